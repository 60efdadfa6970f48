# One step of a compartment, in ms, mV, uA/cm2, mS/cm2 and uF/cm2.
# The voltage lives on whole steps and the gates on half steps, which makes the scheme second order.

# How far the gates move in the step that begins at `step`: they start level with the voltage.
gateStride(step, dt) = dt * min(float(step) + 0.5, 1)

# How far the gates are behind the voltage, which a probe makes up.
gateLag(step, dt) = dt * min(float(step), 0.5)

# The exponential update of dx/dt = opening - rate·x over a time h. With exp(rate·h) taken as 1 + rate·p it needs
# one division and no exp, loses no digits at a small rate, and never overshoots at a large one.
# The powers of h stand apart so that they are computed outside the time loop.
relaxation(x, opening, rate, h) = (opening - rate * x) * p / (1 + rate * p)
  p = series(min(rate, 1000 / max(h, 1e-20)), h, h^2 / 2, h^3 / 6, h^4 / 24)

# Kahan summation: a state is the sum of two numbers. This is what rounding takes from high + low.
remainder(high, low) = low - opaque(opaque(high + low) - high)

steadyState(opening, rate) = opening / rate

# Instant gates need the voltage and the calcium in the middle of the coming step.
ahead(x, before) = x + (x - before) / 2

channelCurrent(conductance, v, reversal) = conductance * (v - reversal)

# Crank-Nicolson, solved for the change in voltage. `cmOverDt` is capacitance / dt. It would overshoot the reversal of
# a membrane whose conductance passes 2·cmOverDt, so such a stiff membrane goes to its reversal in one step instead.
voltageChange(inward, conductance, cmOverDt) = inward / diagonal(conductance, cmOverDt)
diagonal(conductance, cmOverDt) = max(cmOverDt + conductance / 2, conductance)

# A coupled compartment solves ground·shift = drive + Σ g·(its neighbour's level + shift, less its own), in nS and pA.
# level + shift is the voltage after the step, now and before, weighted 9/16, 3/8 and 1/16. That is second order,
# and where Crank-Nicolson would ring, it leaves a third each step. The two steps after a `jump` are backward Euler.
justAfter(step, edge) = both(reached(step, edge), less(float(step - edge), 2))
stretch(jump) = when(jump, 1, 16/9)
groundOf(jump, conductance, cmOverDt, scale) = diagonal(conductance, cmOverDt) * scale * stretch(jump)
# A level is the rounded voltage. What the weighted voltage has beyond that before the step is a `head` start of the shift.
headOf(jump, v, low, before) = low - when(jump, 0, 1/16) * (v - before)
driveOf(inward, ground, head, scale) = inward * scale + ground * head
coupledChange(jump, shift, head) = (shift - head) * stretch(jump)

# level + shift never overshoots a reversal, but the new voltage is extrapolated from it. An instant gate makes fronts so
# steep that this could pass its reversal, `bound`. The change stops there, unless level + shift has passed it too.
boundedChange(change, v, shift, bound) = when(less((shift - room) * (change - room), 0), room, change)
  room = bound - v

# A clamp is a ground so strong that nothing moves its compartment from its level.
clampGround = 1e15
reached(step, edge) = atMost(0, float(step - edge))
clampCommand(step, start, stop, holding, level, tail) = when(reached(step, stop), tail, when(reached(step, start), level, holding))
# A held voltage would hide a current that is undefined. It takes that value, and so counts as diverged.
heldVoltage(command, inward) = when(beyond(inward, 1e30), inward, command)

# Channels add `supply` − `drain`·ca to the pool, in units of current.
poolChange(ca, supply, drain, gain, rest, rate, h) = relaxation(ca, rest * rate + gain * supply, rate + gain * drain, h)
positive(ca) = max(ca, 1e-12)
nernst(reversal, slope, ca) = reversal - slope * log(positive(ca))

# A current whose reversal follows the pool is logarithmic in the concentration. It is replaced by its chord from `ca`
# to the concentration at which it vanishes. Both terms are positive, so no step takes the pool past that one.
nernstSupply(conductance, v, reversal, slope) = conductance * slope * exprelr((v - reversal) / slope)
nernstDrain(conductance, v, reversal, slope, ca) = conductance * slope * exprelr((reversal - v) / slope) / positive(ca)

crossed(before, v, threshold) = both(less(before, threshold), atMost(threshold, v))

# How far into its step a spike falls. It is never 0, so a spike belongs to one step only.
crossingPart(before, v, threshold) = max((threshold - before) / (v - before), 1e-7)

counted(step, part, countFromWhole, countFromPart, countToWhole, countToPart) = both(late, early)
  late = less(0, since(step, countFromWhole, countFromPart) + part)
  early = atMost(since(step, countToWhole, countToPart) + part, 0)

runningMean(mean, x, count) = mean + (x - mean) / max(count, 1)
