"""Times NEURON on the branched cell of bench/models.ts. Prints the seconds of the time loop, then the spike count.

Usage: neuron_tree.py BRANCHES COMPARTMENTS DT DURATION NANOAMPS
"""

import sys
import time

from neuron import h

branches, compartments = map(int, sys.argv[1:3])
dt, duration, current = map(float, sys.argv[3:])
soma = h.Section()
soma.L = soma.diam = 30
soma.insert("hh")
tree = [h.Section() for _ in range(branches)]
for i, branch in enumerate(tree):
    branch.L, branch.diam, branch.nseg = 60, 0.5, compartments
    branch.connect(tree[(i - 1) // 2] if i else soma)
    branch.insert("pas")
    branch.g_pas, branch.e_pas = 0.3e-3, -54.3
for section in h.allsec():
    section.Ra = 100
clamp = h.IClamp(soma(0.5))
clamp.dur, clamp.amp = 1e9, current

h.dt = dt
h.secondorder = 2
h.CVode().cache_efficient(1)
detector, spikes = h.NetCon(soma(0.5)._ref_v, None, sec=soma), h.Vector()
detector.threshold = 0
detector.record(spikes)
context = h.ParallelContext()
context.set_maxstep(10)
h.finitialize(-65)
started = time.perf_counter()
context.psolve(duration)
print(time.perf_counter() - started, len(spikes))
