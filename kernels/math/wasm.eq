# WebAssembly has no exp or log.

# log(2) is split in two, so that k times the first part is exact.
exp(x) = twoTo(k) * expSeries(bounded - k * 0.693359375 + k * 0.00021219444005469057)
  bounded = clamp(x, -expLimit, expLimit)
  k = round(bounded * 1.4426950408889634)

# The square root makes the log of a negative number undefined.
log(x) = k * 0.6931471805599453 + 2 * atanhSeries((m - 1) / (m + 1)) + 0 * sqrt(x)
  k = exponent(x * 1.4142135623730951)
  m = x * twoTo(-k)

# Subnormal numbers are slow, and WebAssembly cannot turn them off. This rounds to a multiple of a normal one.
flush(x) = x + negligible - negligible

# WebAssembly rounds every operation as it is written.
opaque(x) = x
