# One leapfrog step of the pressure, with the spacing and the time step as units.
# `rate` is the change of pressure in a step. Keeping it, and not the pressure before, saves the digits that long
# float32 runs need. `stride` is a half on the first step, and 1 after it.

# What flows along the link between two points of an axis. `mass` sums the densities between them, by the
# trapezoid rule and twice over. Averaged like this, no contrast of density can make the scheme stiffer.
flux(from, to) = to - from
fluxThrough(from, to, mass) = (to - from) / mass

pull(stiffness, stride) = stride * stiffness
nextRate(rate, pull, curvature) = flush(rate + pull * curvature)
nextPressure(pressure, change) = pressure + change

# A perfectly matched layer, in first-order form. Along its axis, the flows through a point's two faces and the
# part of the pressure that they make all obey (1 + stretch·d)·u' + d·u = drive. This is the change of one of them
# by the trapezoid rule, with absorption = d / (1 + d·lag) and lag = stretch + 1/2.
dampedChange(value, drive, absorption, lag) = drive - absorption * (value + lag * drive)
nextFlow(flow, stride, faceFlux, absorption, lag) = flush(flow + dampedChange(flow, stride * faceFlux, absorption, lag))
partChange(part, stiffness, low, high, absorption, lag) = dampedChange(part, stiffness * (high - low), absorption, lag)
nextPart(part, change) = flush(part + change)

# Nothing restores the rest of the pressure in a layer, so a little damping keeps rounding from adding up there.
leakedRate(rate, absorption) = rate - 0.0001 * absorption * rate

# Loss, by one relaxation: a share of each change is given back, through a low-pass filter with this gain.
relaxedChange(memory, change, relaxation, gain) = memory + gain * relaxation * change
nextMemory(relaxed, change, relaxation, gain) = flush(relaxed - 2 * gain * relaxed + gain * relaxation * change)

nextPeak(peak, pressure, weight) = when(less(0, weight), max(peak, abs(pressure)), peak)
nextMeanSquare(meanSquare, pressure, weight) = meanSquare + weight * (pressure * pressure - meanSquare)
