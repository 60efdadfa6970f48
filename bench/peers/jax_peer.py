"""JAX, with the whole time loop in one compiled function. README.md has the arguments that follow the first.

Compiling is not part of the solve. If the first argument is `unrolled`, so is the loop of the cells, which lets XLA
fuse several steps.
"""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from standing import Standing


def timed(step, state, fixed, steps, unroll):
    def march(state, fixed):
        return jax.lax.fori_loop(0, steps, lambda _, each: step(each, fixed), state, unroll=unroll)

    compiled = jax.jit(march, donate_argnums=0).lower(state, fixed).compile()
    jax.block_until_ready((state, fixed))
    started = time.perf_counter()
    last = jax.block_until_ready(compiled(state, fixed))[0]
    return time.perf_counter() - started, last


def rates(v):
    def rising(x):
        return jnp.where(jnp.abs(x) < 0.01, 1 + 0.5 * x, x / (1 - jnp.exp(-x)))

    return [
        (rising(0.1 * (v + 40)), 4 * jnp.exp((v + 65) * (-1 / 18))),
        (0.07 * jnp.exp(-0.05 * (v + 65)), 1 / (1 + jnp.exp(-0.1 * (v + 35)))),
        (0.1 * rising(0.1 * (v + 55)), 0.125 * jnp.exp(-0.0125 * (v + 65))),
    ]


def cells(count, steps, dt, *sampled):
    dt = float(dt)

    def step(state, drive):
        v, *gates = state
        m, h, n = (a / (a + b) + (x - a / (a + b)) * jnp.exp(-dt * (a + b)) for x, (a, b) in zip(gates, rates(v)))
        na, k = 120 * m**3 * h, 36 * n**4
        return v + (drive - na * (v - 50) - k * (v + 77) - 0.3 * (v + 54.3)) / (1 / dt + 0.5 * (na + k + 0.3)), m, h, n

    v = jnp.full(int(count), -65, jnp.float32)
    state = (v, *(a / (a + b) for a, b in rates(v)))
    unroll = 10 if sys.argv[1] == "unrolled" else 1
    seconds, last = timed(step, state, jnp.linspace(8, 12, int(count)), int(steps), unroll)
    return seconds, np.asarray(last)[[int(i) for i in sampled]]


def waves(*arguments):
    wave = Standing(*arguments)
    reach, side = len(wave.weights), wave.side

    def step(state, pull):
        now, before = state
        padded = jnp.pad(now, reach)

        def near(axis, offset):
            corner = [reach + offset * (each == axis) for each in range(wave.rank)]
            return jax.lax.slice(padded, corner, [first + side for first in corner])

        links = ((w, axis, i + 1) for i, w in enumerate(wave.weights) for axis in range(wave.rank))
        curvature = sum(w * (near(axis, -i) + near(axis, i) - 2 * now) for w, axis, i in links)
        return 2 * now - before + pull * curvature, now

    now, rate, pull = wave.arrays(jnp)
    # Two steps a turn leave each array where it was, so nothing is copied.
    seconds, last = timed(step, (now, now - rate), pull, wave.steps, 2)
    return seconds, np.asarray(last[wave.sampled])


seconds, answers = {"cells": cells, "waves": waves}[sys.argv[2]](*sys.argv[3:])
print(seconds, *answers)
