"""Brian 2's C++ standalone mode on independent squid cells. Usage: brian_cells.py rk2|written cells …

README.md has the other arguments. `rk2` gives Brian the equations and its cheapest method of second order. `written`
spells out the staggered step, as an expert might. Both have float32, and fast math so that exp is vectorised.
It builds in the current folder, so only the first run compiles everything.
"""

import sys

import brian2 as b
import numpy as np

method, _, count, steps, dt, *sampled = sys.argv[1:]
count, dt = int(count), float(dt)
b.set_device("cpp_standalone", directory=f"brian-{method}")
b.prefs.core.default_float_dtype = np.float32
b.prefs.codegen.cpp.extra_compile_args_gcc = [
    *["-w", "-O3", "-ffast-math", "-march=native", "-std=c++11"],
    "-fsingle-precision-constant",
]
b.defaultclock.dt = dt * b.ms

RATES = {
    "m": ("0.1*(v + 40)/(1 - exp(-0.1*(v + 40)) + 1e-12)", "4*exp(-(v + 65)/18)"),
    "h": ("0.07*exp(-0.05*(v + 65))", "1/(1 + exp(-0.1*(v + 35)))"),
    "n": ("0.01*(v + 55)/(1 - exp(-0.1*(v + 55)) + 1e-12)", "0.125*exp(-(v + 65)/80)"),
}
CURRENT = "drive - na*(v - 50) - k*(v + 77) - 0.3*(v + 54.3)"
CHANNELS = ["na = 120*m*m*m*h", "k = 36*n*n*n*n"]

if method == "rk2":
    gates = [f"d{x}/dt = (({alpha})*(1 - {x}) - ({beta})*{x})/ms" for x, (alpha, beta) in RATES.items()]
    lines = [f"dv/dt = ({CURRENT})/ms", *gates, *CHANNELS, "drive"]
    cells = b.NeuronGroup(count, "\n".join(f"{line} : 1" for line in lines), method="rk2", namespace={"ms": b.ms})
else:
    cells = b.NeuronGroup(count, "\n".join(f"{name} : 1" for name in ["v", "drive", *RATES]))
    gates = [
        f"a = {alpha}\nrate = a + {beta}\n{x} = a/rate + ({x} - a/rate)*exp(-{dt}*rate)"
        for x, (alpha, beta) in RATES.items()
    ]
    cells.run_regularly("\n".join([*gates, *CHANNELS, f"v += ({CURRENT})/({1 / dt} + 0.5*(na + k + 0.3))"]))

cells.v = -65
cells.drive = np.linspace(8, 12, count)
for x, (alpha, beta) in RATES.items():
    setattr(cells, x, f"({alpha})/({alpha} + {beta})")
b.run(int(steps) * b.defaultclock.dt)
print(b.device._last_run_time, *cells.v[:][[int(i) for i in sampled]])
