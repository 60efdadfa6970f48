# One step of a compartment, in ms, mV, uA/cm2, mS/cm2 and uF/cm2.
# The voltage lives on whole steps and the gates on half steps, which makes the scheme second order.

# How far the gates move in the step that begins at `step`: they start level with the voltage.
gateStride(step, dt) = dt * min(float(step) + 0.5, 1)

# How far the gates are behind the voltage, which a probe makes up.
gateLag(step, dt) = dt * min(float(step), 0.5)

# The exponential update of dx/dt = opening - rate·x over a time h. With exp(z) taken as 1 + z·q it needs
# one division and no exp, loses no digits at small z, and never overshoots at large z.
relaxation(x, opening, rate, h) = (opening - rate * x) * (h * q / (1 + z * q))
  z = rate * h
  q = series(min(z, 1000), 1, 1/2, 1/6, 1/24)

# A slow state is the sum of two numbers, the second holding what rounding took from the first.
# `opaque` keeps a compiler from cancelling the sum against its parts.
opaque(x) = max(x, -1e30)
roundedSum(high, low) = opaque(high + low)
remainder(high, low) = low - opaque(roundedSum(high, low) - high)

steadyState(opening, rate) = opening / rate

# Instant gates need the voltage and the calcium in the middle of the coming step.
ahead(x, before) = x + (x - before) / 2

channelCurrent(conductance, v, reversal) = conductance * (v - reversal)

# Crank-Nicolson, solved for the change in voltage. `inertia` is capacitance / dt.
nextVoltage(v, inward, conductance, inertia) = v + inward / (inertia + conductance / 2)

# Synapses so strong that Crank-Nicolson would overshoot their reversal count for more, and reach it in one step.
damped(conductance, synaptic, inertia) = conductance + max(synaptic - 2 * inertia, 0)

# A coupled compartment solves ground·shift = drive + Σ g·(its neighbour's level + shift, less its own), in nS and pA.
# level + shift is the voltage after the step, now and before, weighted 9/16, 3/8 and 1/16. That is second order,
# and where Crank-Nicolson would ring, it leaves a third each step. The two steps after a `jump` are backward Euler.
justAfter(step, edge) = both(reached(step, edge), less(float(step - edge), 2))
stretch(jump) = when(jump, 1, 16/9)
groundOf(jump, conductance, inertia, scale) = (inertia + conductance / 2) * scale * stretch(jump)
levelOf(jump, v, before) = v - when(jump, 0, 1/16) * (v - before)
shifted(jump, v, shift) = v + shift * stretch(jump)

# A clamp is a ground so strong that nothing moves its compartment from its level.
clampGround = 1e15
reached(step, edge) = atMost(0, float(step - edge))
clampCommand(step, start, stop, holding, level, tail) = when(reached(step, stop), tail, when(reached(step, start), level, holding))
# A held voltage would hide a current that is undefined. It takes that value, and so counts as diverged.
heldVoltage(command, inward) = when(beyond(inward, 1e30), inward, command)

poolChange(ca, current, gain, rest, rate, dt) = relaxation(ca, rest * rate - gain * current, rate, dt)
positive(ca) = max(ca, 1e-12)
nernst(reversal, slope, ca) = reversal - slope * log(positive(ca))

crossed(before, v, threshold) = both(less(before, threshold), atMost(threshold, v))

# How far into its step a spike falls. It is never 0, so a spike belongs to one step only.
crossingPart(before, v, threshold) = max((threshold - before) / (v - before), 1e-7)

counted(step, part, countFromWhole, countFromPart, countToWhole, countToPart) = both(late, early)
  late = less(0, since(step, countFromWhole, countFromPart) + part)
  early = atMost(since(step, countToWhole, countToPart) + part, 0)

runningMean(mean, x, count) = mean + (x - mean) / max(count, 1)
