"""Compiles examples/cobahh.json's network with Brian 2's C++ standalone mode, for one thread.

Usage: brian_cobahh.py FOLDER DT_MS
FOLDER/main then takes its seed from the variable SEED. Its last line of output has the seconds of the time loop
alone, and the number of spikes. Brian gets the fastest form found: exponential Euler as in its own example, full
fast-math so that exp is vectorised, and rates written with exp, which is faster than exprel.
"""

import sys

import brian2 as b
from brian2 import ms, mV, nS, pF

folder, dt = sys.argv[1:]
b.set_device("cpp_standalone", build_on_run=False)
b.prefs.codegen.cpp.extra_compile_args_gcc = ["-w", "-O3", "-ffast-math", "-march=native", "-std=c++11"]
b.defaultclock.dt = float(dt) * ms
b.device.insert_code("main", 'rk_seed(atoi(getenv("SEED")), brian::_mersenne_twister_states[0]);')

# Traub and Miles's cell, of 20,000 um2.
EQUATIONS = """
dv/dt = (10*nS*(-60*mV - v) + 20000*nS*m*m*m*h*(50*mV - v) + 6000*nS*n*n*n*n*(-90*mV - v)
         - ge*v + gi*(-80*mV - v)) / (200*pF) : volt
dm/dt = am*(1 - m) - bm*m : 1
dh/dt = ah*(1 - h) - bh*h : 1
dn/dt = an*(1 - n) - bn*n : 1
dge/dt = -ge/(5*ms) : siemens
dgi/dt = -gi/(10*ms) : siemens
u = v/mV + 63 : 1
am = 0.32*(13 - u)/(exp((13 - u)/4) - 1)/ms : Hz
bm = 0.28*(u - 40)/(exp((u - 40)/5) - 1)/ms : Hz
ah = 0.128*exp((17 - u)/18)/ms : Hz
bh = 4/(1 + exp((40 - u)/5))/ms : Hz
an = 0.032*(15 - u)/(exp((15 - u)/5) - 1)/ms : Hz
bn = 0.5*exp((10 - u)/40)/ms : Hz
"""
cells = b.NeuronGroup(4000, EQUATIONS, threshold="v > -20*mV", refractory="v > -20*mV", method="exponential_euler")
cells.v = "(-65 + 5*randn())*mV"
for gate in "mhn":
    setattr(cells, gate, f"a{gate}/(a{gate} + b{gate})")
for name, draw in {"ge": "(40 + 15*randn())*nS", "gi": "(200 + 120*randn())*nS"}.items():
    setattr(cells, name, draw)
    for _ in range(5):  # A negative conductance is drawn again.
        getattr(cells, name)[f"{name} < 0*nS"] = draw

excitation = b.Synapses(cells[:3200], cells, on_pre="ge += 6*nS", delay=0.1 * ms)
excitation.connect("i != j", p=0.02)
inhibition = b.Synapses(cells[3200:], cells, on_pre="gi += 67*nS", delay=0.1 * ms)
inhibition.connect("i + 3200 != j", p=0.02)
spikes = b.SpikeMonitor(cells, name="spikes")

b.run(1000 * ms)
b.device.insert_code("main", 'std::cout << Network::_last_run_time << " " << brian::_array_spikes_N[0] << std::endl;')
b.device.build(directory=folder, run=False)
