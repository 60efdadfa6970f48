"""Times NEURON on independent squid cells, and prints cell-steps a second.

Usage: neuron_cells.py CELLS STEPS
It gets its fastest settings for one thread: the built-in hh with rate tables, cache-efficient order,
and the time loop in C. Building the cells is not timed.
"""

import math
import sys
import time

from neuron import h

cells, steps = map(int, sys.argv[1:])
kept = []
for i in range(cells):
    soma = h.Section()
    soma.L = soma.diam = math.sqrt(1000 / math.pi)  # 1000 um2
    soma.insert("hh")
    clamp = h.IClamp(soma(0.5))
    clamp.dur = 1e9
    clamp.amp = 0.08 + 0.04 * i / cells  # 8 to 12 uA/cm2
    kept.append((soma, clamp))

h.dt = 0.01
h.secondorder = 2
h.CVode().cache_efficient(1)
context = h.ParallelContext()
context.set_maxstep(10)
h.finitialize(-65)
started = time.perf_counter()
context.psolve(steps * h.dt)
print(cells * steps / (time.perf_counter() - started))
