"""Times NEURON on Rallpack 3. Prints the seconds of the time loop, then the spike times at the far end, in ms.

Usage: neuron_axon.py tables|exact
It gets its fastest settings for one thread: the built-in hh, cache-efficient order, and the time loop in C.
Rate tables are faster, and exact rates are what spike times should be compared with.
"""

import sys
import time

from neuron import h

DT = 0.01
axon = h.Section()
axon.L, axon.diam, axon.nseg, axon.Ra = 1000, 1, 1000, 100
axon.insert("hh")
axon.gl_hh, axon.el_hh = 0.025e-3, -65
clamp = h.IClamp(axon(0.0005))
clamp.dur, clamp.amp = 1e9, 0.1

h.usetable_hh = {"tables": 1, "exact": 0}[sys.argv[1]]
h.dt = DT
h.secondorder = 2
h.CVode().cache_efficient(1)
trace = h.Vector().record(axon(0.9995)._ref_v)
context = h.ParallelContext()
context.set_maxstep(10)
h.finitialize(-65)
started = time.perf_counter()
context.psolve(250)
seconds = time.perf_counter() - started

v = list(trace)
print(seconds, *(DT * (i + a / (a - b)) for i, (a, b) in enumerate(zip(v, v[1:])) if a < 0 <= b))
