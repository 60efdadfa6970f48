# One step of a compartment, in ms, mV, uA/cm2, mS/cm2 and uF/cm2.
# The voltage is kept at whole steps and the gates at half steps. This staggered scheme is second order, like NEURON's
# with secondorder = 2.

# The time for which the gates move in the step that begins at `step`. They start at time 0, so the first is half a step.
gateInterval(step, dt) = dt * min(float(step) + 0.5, 1)

# The time by which the gates are behind the voltage. A probe advances them by this much.
gateLag(step, dt) = dt * min(float(step), 0.5)

# The Rush-Larsen (exponential Euler) change of x, where dx/dt = opening - rate·x, over a time h. exp(rate·h) is taken
# as 1 + rate·p from its Taylor series. That needs one division and no exp, loses no digits at a small rate, and never
# overshoots at a large one. The powers of h are separate terms so that they are computed outside the time loop.
rushLarsen(x, opening, rate, h) = (opening - rate * x) * p / (1 + rate * p)
  p = series(min(rate, 1000 / max(h, 1e-20)), h, h^2 / 2, h^3 / 6, h^4 / 24)

# Kahan summation keeps a variable as the sum of two numbers. This is the rounding error of high + low.
kahanError(high, low) = low - opaque(opaque(high + low) - high)

steadyState(opening, rate) = opening / rate

# A concentration stays above 0, so that its logarithm is finite.
positive(concentration) = max(concentration, 1e-12)

# Extrapolates x linearly to the middle of the coming step, where instant gates need the voltage.
extrapolated(x, before) = x + (x - before) / 2

# The Crank-Nicolson change in voltage. It would overshoot the reversal of a membrane whose conductance passes
# 2·cmOverDt, so such a stiff membrane goes to its reversal in one step instead.
voltageChange(inward, conductance, cmOverDt) = inward / membraneDiagonal(conductance, cmOverDt)
membraneDiagonal(conductance, cmOverDt) = max(cmOverDt + conductance / 2, conductance)

# A coupled compartment solves diagonal·delta = rhs + Σ g·(its neighbour's base + delta, less its own), in nS and pA.
# `diagonal` is the membrane's part of the matrix diagonal; the solve adds the conductances g to the neighbours.
# `base` is the present voltage, rounded. base + delta is the mean of the next, present and last voltages with the
# weights 9/16, 3/8 and 1/16. That is modified Crank-Nicolson: it is second order, and a mode that would ring under
# Crank-Nicolson falls to a third each step. The two steps after a `jump` are backward Euler (Rannacher's start).
justAfter(step, edge) = both(reached(step, edge), less(float(step - edge), 2))
inverseWeight(jump) = when(jump, 1, 16/9)
diagonalOf(jump, conductance, cmOverDt, scale) = membraneDiagonal(conductance, cmOverDt) * scale * inverseWeight(jump)
# This part of delta is known before the solve. `low` is the voltage's low part in Kahan summation.
knownDelta(jump, v, low, before) = low - when(jump, 0, 1/16) * (v - before)
rhsOf(inward, diagonal, known, scale) = inward * scale + diagonal * known
# A connection with a lane of its own adds this to the diagonal of the compartment that it ends on.
attachedDiagonal(jump, conductance) = conductance / 2 * inverseWeight(jump)
coupledChange(jump, delta, known) = (delta - known) * inverseWeight(jump)

# base + delta never overshoots a reversal, but the new voltage is extrapolated from it. An instant gate makes fronts so
# steep that the voltage could pass its reversal, `bound`. The change stops there, unless base + delta has passed it too.
boundedChange(change, v, delta, bound) = when(less((delta - margin) * (change - margin), 0), margin, change)
  margin = bound - v

# A clamp uses the penalty method: its diagonal is so large that nothing moves the compartment from its base.
clampDiagonal = 1e15
reached(step, edge) = atMost(0, float(step - edge))
clampCommand(step, start, stop, holding, level, tail) = when(reached(step, stop), tail, when(reached(step, start), level, holding))
# A held voltage would hide a current that is undefined. The voltage takes that current's value, and so counts as diverged.
heldVoltage(command, inward) = when(beyond(inward, 1e30), inward, command)

crossed(before, v, threshold) = both(less(before, threshold), atMost(threshold, v))

# The fraction of its step at which a spike falls, by linear interpolation. It is never 0, so a spike has only one step.
crossingPart(before, v, threshold) = max((threshold - before) / (v - before), 1e-7)

# Says whether a moment lies in the window that the measures cover.
counted(step, part, countFromWhole, countFromPart, countToWhole, countToPart) = both(late, early)
  late = less(0, since(step, countFromWhole, countFromPart) + part)
  early = atMost(since(step, countToWhole, countToPart) + part, 0)

runningMean(mean, x, count) = mean + (x - mean) / max(count, 1)
