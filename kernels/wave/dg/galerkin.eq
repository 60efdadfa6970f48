# One Runge-Kutta stage of the nodal discontinuous Galerkin method, with the element's width and the time step as units.
# `courant` is the speed of sound and `slowness` is its inverse; in a solid both are 0. A `flow` is the velocity times
# the bulk modulus, so its divergence is the fall of pressure. A flow times the slowness is the pressure of the wave
# that carries it.

# The upwind (Godunov) flux, which solves the Riemann problem between two media exactly. `share` is 0 before a rigid
# wall and 1 before a soft one. `mismatch` is the correction to the incoming characteristic, and `outward` is the flow
# that leaves the element, expressed as a pressure.
shareOf(impedance, beyond) = impedance / (impedance + beyond)
mismatch(share, pressure, outward, pressureBeyond, outwardBeyond) = share * jump - outward
  jump = (pressure - pressureBeyond) + (outward + outwardBeyond)

# The rates along one axis. `lifted` is the lift of the two faces' mismatches onto the nodes between them.
pressureRate(flowSlope, lifted, courant) = -flowSlope - courant * lifted
flowRate(pressureSlope, lifted, courant) = courant * courant * (lifted - pressureSlope)

# The perfectly matched layer (PML) stretches an element's width by a complex factor, for the flux too. This gives the
# rate of the flow along the layer's axis, and the rate of that axis's part of the pressure.
stretchedRate(rate, value, scale, damping) = scale * rate - damping * value

# Attenuation by a generalised standard linear solid, with one memory variable for each relaxation.
relaxedRate(rate, memory, strength) = rate - strength * memory
memoryRate(rate, memory, decay) = rate - decay * memory

advanced(base, share, rate) = flush(base + share * rate)
