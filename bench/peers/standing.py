"""The standing wave of README.md, set up in float32 with NumPy or any library like it."""

import math
from functools import reduce

import numpy as np

WEIGHTS = {2: [1.0], 8: [8 / 5, -1 / 5, 8 / 315, -1 / 560]}


class Standing:
    def __init__(self, rank, side, order, steps, courant, halves, *sampled):
        self.rank, self.side, self.steps = int(rank), int(side), int(steps)
        self.weights = WEIGHTS[int(order)]
        self.squared = float(courant) ** 2
        self.phase = math.pi * int(halves) / (self.side - 1)
        self.sampled = (np.array(sampled, dtype=int),) * self.rank

    def arrays(self, xp):
        """The pressure, its change since the step before, and the squared Courant number. All are 0 on the rim."""
        reach, index = len(self.weights), np.arange(self.side)
        inside = (index >= reach) & (index < self.side - reach)

        def spread(line):
            return reduce(lambda a, b: a[..., None] * b, [xp.asarray(line.astype(np.float32))] * self.rank)

        # A start from rest is even in time, and the mode is an eigenvector of the stencil.
        fall = sum(w * 2 * math.sin((i + 1) * self.phase / 2) ** 2 for i, w in enumerate(self.weights))
        pressure = spread(inside * np.sin(self.phase * index))
        return pressure, pressure * (self.rank * self.squared * fall), spread(inside) * self.squared
