# One leapfrog step of the pressure, with the spacing and the time step as units.
# `rate` is the change of pressure in a step. Keeping it, and not the pressure before, saves the digits that long
# float32 runs need. `stepFraction` is a half on the first step, and 1 after it.

# The flux along the link between two nodes of an axis. `mass` is the sum of the densities of the unit links between
# them. With this arithmetic mean, no contrast of density makes the scheme stiffer.
flux(from, to) = to - from
fluxThrough(from, to, mass) = (to - from) / mass

# Beside a solid, a unit link's density is negative where the solid narrows the link, and -2^40 where it closes it. A
# longer link of the stencil is used only if all the unit links that it spans are whole.
isWhole(density) = when(less(0, density), 1, 0)
isOpen(density) = when(less(-2^39, density), 1, 0)
gatedFlux(from, to, mass, gate) = gate * (to - from) / mass

# The same flux with the stencil's weight, for each unit of difference in pressure.
conductance(weight, mass, gate) = weight * gate / mass

# The Dirichlet term of the ghost-fluid method: the flux from a node into the soft solids beside it.
grounded(laplacian, pressure, grounding) = laplacian - grounding * pressure

stepStiffness(stiffness, stepFraction) = stepFraction * stiffness
nextRate(rate, stepStiffness, laplacian) = flush(rate + stepStiffness * laplacian)
nextPressure(pressure, change) = pressure + change

# A split-field perfectly matched layer (PML), in first-order form. Along the layer's axis, the flows through a node's
# two faces and that axis's part of the pressure all obey (1 + stretch·d)·u' + d·u = forcing. This is the change of one
# of them by the trapezoid rule, with absorption = d / (1 + d·lag) and lag = stretch + 1/2.
dampedChange(value, forcing, absorption, lag) = forcing - absorption * (value + lag * forcing)
nextFlow(flow, stepFraction, faceFlux, absorption, lag) = flush(flow + dampedChange(flow, stepFraction * faceFlux, absorption, lag))
partChange(part, stiffness, low, high, absorption, lag) = dampedChange(part, stiffness * (high - low), absorption, lag)
nextPart(part, change) = flush(part + change)

# In the PML the unsplit rest of the pressure has no restoring force, so a little damping keeps rounding errors from
# adding up.
leakedRate(rate, absorption) = rate - 0.0001 * absorption * rate

# Attenuation by a generalised standard linear solid. Each relaxation has a memory variable, which follows the recent
# changes of pressure and reduces the next change by its strength.
relaxedChange(change, memory, strength) = change - strength * memory
nextMemory(memory, change, decay) = flush(memory - decay * memory + change)

# A wall with an impedance takes a flow in proportion to the pressure. By the trapezoid rule, the other half of that flow
# is in the stiffness.
drainedChange(change, pressure, damping) = change - damping * pressure

# Westervelt's equation is the linear one in q = p − nonlinearity·p². This gives the change of p from that of q, by one
# step of fixed-point iteration. In this conservative form a shock moves at the right speed.
steepenedChange(change, pressure, nonlinearity) = change / (slope - nonlinearity * change / slope)
  slope = 1 - 2 * nonlinearity * pressure

nextPeak(peak, pressure, weight) = when(less(0, weight), max(peak, abs(pressure)), peak)
nextMeanSquare(meanSquare, pressure, weight) = meanSquare + weight * (pressure * pressure - meanSquare)
nextPositive(positive, pressure, weight) = when(less(0, weight), max(positive, pressure), positive)
nextNegative(negative, pressure, weight) = when(less(0, weight), max(negative, -pressure), negative)

# A phasor is the running mean of the pressures, each turned by the angle that the tone has gone through since. That
# needs no clock, as in Goertzel's algorithm. `turn` is the sine of a step's angle, and `bend` its cosine less 1.
turned(own, other, weight, bend, turn) = own + when(less(0, weight), bend * own + turn * other, 0)
nextReal(real, imaginary, pressure, weight, bend, turn) = turned(real + weight * (pressure - real), weight * imaginary - imaginary, weight, bend, turn)
nextImaginary(real, imaginary, pressure, weight, bend, turn) = turned(imaginary - weight * imaginary, real + weight * (pressure - real), weight, bend, turn)
