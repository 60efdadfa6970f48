"""NEURON on independent squid cells. Usage: neuron_cells.py tables|exact cells …, as in README.md.

It gets its fastest settings for one thread: the built-in hh, cache-efficient order, and the time loop in C.
Its rate tables have a row for each mV, which is faster than the exact rates and less accurate.
"""

import math
import sys
import time

from neuron import h

rates, _, count, steps, dt, *sampled = sys.argv[1:]
count = int(count)
cells = []
for i in range(count):
    soma = h.Section()
    soma.L = soma.diam = math.sqrt(1000 / math.pi)  # 1000 um2
    soma.insert("hh")
    clamp = h.IClamp(soma(0.5))
    clamp.dur = 1e9
    clamp.amp = 0.08 + 0.04 * i / max(count - 1, 1)
    cells.append((soma, clamp))

h.usetable_hh = rates == "tables"
h.dt = float(dt)
h.secondorder = 2
h.CVode().cache_efficient(1)
context = h.ParallelContext()
context.set_maxstep(10)
h.finitialize(-65)
started = time.perf_counter()
context.psolve(int(steps) * h.dt)
print(time.perf_counter() - started, *(cells[int(i)][0](0.5).v for i in sampled))
