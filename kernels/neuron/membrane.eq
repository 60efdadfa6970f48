# One step of a single-compartment cell, in ms, mV, uA/cm2, mS/cm2 and uF/cm2.
# The voltage lives on whole steps and the gates on half steps, which makes the scheme second order.

# How far the gates move in the step that begins at `step`: they start level with the voltage.
gateStride(step, dt) = dt * min(float(step) + 0.5, 1)

# How far the gates are behind the voltage, which a probe makes up.
gateLag(step, dt) = dt * min(float(step), 0.5)

# The exponential update of dx/dt = opening - rate·x over a time h. With exp(z) taken as 1 + z·q it needs
# one division and no exp, loses no digits at small z, and never overshoots at large z.
relax(x, opening, rate, h) = x + (opening - rate * x) * (h * q / (1 + z * q))
  z = rate * h
  q = series(min(z, 1000), 1, 1/2, 1/6, 1/24)

steadyState(opening, rate) = opening / rate

# Instant gates need the voltage in the middle of the coming step.
voltageAhead(v, before) = v + (v - before) / 2

channelCurrent(conductance, v, reversal) = conductance * (v - reversal)

# Crank-Nicolson, solved for the change in voltage. `inertia` is capacitance / dt.
nextVoltage(v, inward, conductance, inertia) = v + inward / (inertia + conductance / 2)

crossed(before, v, threshold) = both(less(before, threshold), atMost(threshold, v))

# How far into its step a spike falls. It is never 0, so a spike belongs to one step only.
crossingPart(before, v, threshold) = max((threshold - before) / (v - before), 1e-7)

counted(step, part, countFromWhole, countFromPart, countToWhole, countToPart) = both(late, early)
  late = less(0, since(step, countFromWhole, countFromPart) + part)
  early = atMost(since(step, countToWhole, countToPart) + part, 0)
