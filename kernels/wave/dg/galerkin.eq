# One stage of discontinuous Galerkin, with the element and the time step as units. `courant` is the speed of sound,
# and `slowness` its inverse; in a solid both are 0. A `flow` is the velocity times the bulk modulus, so its
# divergence is the fall of pressure. Times the slowness, it is the pressure of a wave that carries it.

# The upwind flux: the exact solution where two media meet. `share` is 0 before a rigid wall and 1 before a soft one.
# `mismatch` is what the wave that comes in through the face lacks, and `outward` the flow that leaves, as a pressure.
shareOf(impedance, beyond) = impedance / (impedance + beyond)
mismatch(share, pressure, outward, pressureBeyond, outwardBeyond) = share * jump - outward
  jump = (pressure - pressureBeyond) + (outward + outwardBeyond)

# Along one axis. `lifted` spreads the mismatches of the two faces over the nodes between them.
pressureRate(flowSlope, lifted, courant) = -flowSlope - courant * lifted
flowRate(pressureSlope, lifted, courant) = courant * courant * (lifted - pressureSlope)

# A perfectly matched layer makes an element's width complex, for the flux too. Along its axis, this is the rate of
# the flow, and of the part of the pressure that this axis has made.
stretchedRate(rate, value, scale, damping) = scale * rate - damping * value

# Loss, by relaxations. Each remembers the recent changes of pressure, and yields to them with its strength.
relaxedRate(rate, memory, strength) = rate - strength * memory
memoryRate(rate, memory, decay) = rate - decay * memory

advanced(base, share, rate) = flush(base + share * rate)
