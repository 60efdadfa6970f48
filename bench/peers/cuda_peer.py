"""Runs kernels.cu through CuPy, with fast math. README.md has the arguments. Compiling is not part of the solve."""

import sys
import time
from pathlib import Path

import cupy as cp
import numpy as np
from standing import WEIGHTS, Standing


def kernel(name, side=64):
    folder = Path(__file__).parent
    weights = [f"-DW{i + 1}={weight!r}f" for i, weight in enumerate(WEIGHTS[8])]
    options = ("--use_fast_math", f"-I{folder}", f"-DSIDE={side}", *weights)
    found = cp.RawKernel((folder / "kernels.cu").read_text(encoding="utf8"), name, options)
    found.compile()
    return found


def timed(launch):
    cp.cuda.Device().synchronize()
    started = time.perf_counter()
    launch()
    cp.cuda.Device().synchronize()
    return time.perf_counter() - started


def cells(count, steps, dt, *sampled):
    count, run = int(count), kernel("cells")
    last = cp.zeros(count, cp.float32)
    # Small blocks spread few cells over the whole card.
    block = 256 if count > 100_000 else 32
    arguments = (last, np.int32(count), np.int32(int(steps)), np.float32(dt))
    return timed(lambda: run((-(-count // block),), (block,), arguments)), cp.asnumpy(last)[[int(i) for i in sampled]]


def waves(*arguments):
    wave = Standing(*arguments)
    side, (now, rate, pull) = wave.side, wave.arrays(cp)
    run = kernel(["line", "plane", "cube"][wave.rank - 1], side)
    if wave.rank == 1:
        seconds = timed(lambda: run((1,), (-(-side // 12),), (now, rate, pull, np.int32(wave.steps))))
        return seconds, cp.asnumpy(now)[wave.sampled]
    shape = ((side // 128, side // 8), (32, 8)) if wave.rank == 2 else ((side // 32, side // 16, side // 64), (32, 16))
    pressures = [now, now - rate]

    def march():
        for step in range(wave.steps):
            run(*shape, (pressures[step & 1], pressures[~step & 1], pull))

    return timed(march), cp.asnumpy(pressures[wave.steps & 1][tuple(map(cp.asarray, wave.sampled))])


seconds, answers = {"cells": cells, "waves": waves}[sys.argv[1]](*sys.argv[2:])
print(seconds, *answers)
