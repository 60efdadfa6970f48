# The functions of user formulas, from the few operations that every target has.
# series(x, a, b, c, …) is a + b·x + c·x² + ….

clamp(x, low, high) = min(max(x, low), high)
ceil(x) = -floor(-x)

# The parts of if(a < b, x, y).
isLess(a, b) = when(less(a, b), 1, 0)
isAtMost(a, b) = when(atMost(a, b), 1, 0)
ifTrue(condition, x) = when(less(0, condition), x, 0)
ifFalse(condition, x) = when(less(0, condition), 0, x)

ln(x) = log(x)
log2(x) = log(x) / 0.6931471805599453
log10(x) = log(x) / 2.302585092994046

# A negative number has whole powers only.
realPower(x, y) = when(less(0, abs(x)), sign * exp(y * log(base)), when(less(0, abs(y)), 0, 1))
  base = when(atMost(y, floor(y)), abs(x), x)
  sign = when(less(x, 0), 1 - 2 * (y - 2 * floor(y / 2)), 1)

# x / (exp(x) - 1), by its series where that would cancel.
exprelr(x) = when(less(abs(x), exprelrSeriesLimit), exprelrSeries(x), x / (exp(x) - 1))

sinh(x) = (x / exprelr(x) + x / exprelr(-x)) / 2
cosh(x) = (exp(x) + exp(-x)) / 2
tanh(x) = grown / (grown + 2)
  twice = 2 * clamp(x, -20, 20)
  grown = twice / exprelr(twice)

# The sine of an angle given in turns. WGSL's own is good to only 11 bits.
sinTurns(turns) = sinSeries(2 * pi * folded)
  reduced = turns - round(turns)
  folded = max(min(reduced, 0.5 - reduced), -0.5 - reduced)
sin(x) = sinTurns(x / (2 * pi))
cos(x) = sinTurns(x / (2 * pi) + 0.25)
tan(x) = sin(x) / cos(x)

halfTangent(t) = t / (1 + sqrt(1 + t^2))
atan(x) = 16 * t * series(t^2, 1, -1/3, 1/5, -1/7, 1/9, -1/11, 1/13, -1/15)
  t = halfTangent(halfTangent(halfTangent(halfTangent(clamp(x, -1e18, 1e18)))))
asin(x) = 2 * atan(x / (1 + sqrt(1 - x^2)))
acos(x) = pi / 2 - asin(x)

# A standard normal draw from two random words, by Box and Muller's method.
unitInterval(word) = (float(shiftRight(word, 9)) + 0.5) / 2^23
boxMuller(a, b) = sqrt(max(-2 * log(unitInterval(a)), 0)) * sinTurns(unitInterval(b))

# Drops what is too small to matter. GPUs lose no speed on subnormal numbers, so here it does nothing.
flush(x) = x

# Hides a value from a GPU's compiler, which would otherwise cancel a sum against its parts.
opaque(x) = max(x, -1e30)
