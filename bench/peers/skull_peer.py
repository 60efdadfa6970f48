"""A bowl through a plate of bone, by the k-space method or a stencil, with skull.cu. README.md has the arguments."""

import json
import math
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import cupy as cp
import numpy as np

LAYER = 10  # The PML's thickness in cells, and its nepers a cell at the rim, are k-Wave's defaults.
NEPERS = 2
RAMP_PERIODS = 2
DEPTH = 4


class Stencil:
    """Staggered differences of order 8, in two passes a step."""

    def __init__(self, run):
        self.run = run

    @staticmethod
    def accepts(size):
        return True

    @staticmethod
    def corrections(turn):
        """Factors of the speeds and of the source. These slower speeds cancel leapfrog's error at the tone."""
        return math.sin(turn / 2) / (turn / 2), 1

    def step(self, pressure, flow, material, *rest):
        self.run.on_nodes("stencilFlow", pressure, flow, material)
        self.run.on_nodes("stencilPressure", flow, pressure, material, *rest)


class KSpace:
    """The k-space pseudospectral method, in ten real FFTs and four other passes a step."""

    def __init__(self, run):
        from cupyx.scipy.fftpack import get_fft_plan

        nx, ny, nz = run.shape
        self.run = run
        self.slopes = cp.empty((3, nx, ny, nz), cp.float32)
        self.spectra = cp.empty((3, nx, ny, nz // 2 + 1), cp.complex64)
        # The plans are called directly, since cupy.fft would add a copy and a pass that scales.
        self.forward = get_fft_plan(self.slopes[0], value_type="R2C")
        self.inverse = get_fft_plan(self.spectra[0], value_type="C2R")

    @staticmethod
    def accepts(size):
        return 210**12 % size == 0  # It has no prime factor above 7.

    @staticmethod
    def corrections(turn):
        return 1, math.cos(turn / 2)

    def differentiate(self, *fields):
        for axis, field in enumerate(fields):
            self.forward.fft(field, self.spectra[axis], -1)
        blocks = -(-self.spectra[0].size // 256)
        self.run.launch("differentiate", (blocks,), (256,), self.spectra, np.int32(len(fields) == 1))
        for axis in range(3):
            self.inverse.fft(self.spectra[axis], self.slopes[axis], 1)
        return self.slopes

    def step(self, pressure, flow, material, *rest):
        self.run.on_nodes("spectralFlow", self.differentiate(pressure), flow, material)
        self.run.on_nodes("spectralPressure", self.differentiate(*flow), pressure, material, *rest)


class Kernels:
    def __init__(self, shape, **constants):
        self.shape = shape
        constants.update(zip(["NX", "NY", "NZ"], shape), LAYER=LAYER, DEPTH=DEPTH)
        spell = lambda value: f"{value:e}f" if isinstance(value, float) else str(value)
        head = "".join(f"#define {name} {','.join(map(spell, np.ravel(v).tolist()))}\n" for name, v in constants.items())
        source = Path(__file__).with_name("skull.cu").read_text(encoding="utf8")
        self.module = cp.RawModule(code=head + source, options=("--use_fast_math",))

    def launch(self, name, blocks, threads, *arguments):
        self.module.get_function(name)(blocks, threads, arguments)

    def on_nodes(self, name, *arguments):
        nx, ny, nz = self.shape
        self.launch(name, (-(-nz // 32), ny // 8, nx // DEPTH), (32, 8), *arguments)

    def zeros(self, *count, dtype=cp.float32):
        """Arrays of the grid's shape, with room for a stencil's reach before the first and after the last."""
        nx, ny, nz = self.shape
        return cp.zeros((math.prod(count) * nx + 8, ny, nz), dtype)[4:-4].reshape(*count, nx, ny, nz)


def bowl_points(radius, diameter):
    """Points of equal area on a golden spiral, about eight a square cell, from the bowl's bottom. Also their area."""
    depth = radius - math.sqrt(radius**2 - diameter**2 / 4)
    area = 2 * math.pi * radius * depth
    index = np.arange(round(8 * area))
    x = depth * (index + 0.5) / index.size
    across = np.sqrt(x * (2 * radius - x)) * np.exp(1j * math.pi * (3 - math.sqrt(5)) * index)
    return np.stack([x, across.real, across.imag], axis=1), area / index.size


def solve(method, scene, spacing, courant):
    """Gives the seconds of the time loop, and the amplitudes on the axis."""
    water, plate = scene.water, scene.plate
    dt = courant * spacing / plate.speed
    steps, first = (math.ceil(t / dt) for t in (scene.window[1], scene.window[0]))
    turn = 2 * math.pi * scene.frequency * dt
    length, radius = round(scene.length / spacing), round(scene.width / spacing / 2)
    fit = lambda cells: next(n for n in range(cells + 2 * LAYER, 2**16) if n % 8 == 0 and method.accepts(n))
    nx, ny, nz = shape = fit(length), fit(2 * radius), fit(2 * radius)
    # The plate's faces lie midway between nodes, where they do the least harm.
    front = LAYER + round(scene.plateAt / spacing)
    cell_of = lambda x: front - 0.5 + (x - scene.plateAt) / spacing

    slower, source_factor = method.corrections(turn)
    speeds = np.array([water.speed, plate.speed]) * dt / spacing * slower
    densities = np.array([1, plate.density / water.density])
    # Damping the pressure gives the tone its complex wavenumber, which is k (1 + i loss).
    loss = np.array([0, plate.attenuation * 5 * math.log(10) * plate.speed * dt / turn])
    points, area = bowl_points(scene.radius / spacing, scene.diameter / spacing)
    points += [cell_of(scene.bowlAt), ny // 2, nz // 2]
    run = Kernels(
        shape,
        DENSITY=densities,
        STIFFNESS=densities * speeds**2 / (1 - loss**2),
        KEPT=np.exp(-turn * loss / (1 - loss**2)),
        DAMPING=NEPERS * courant,
        REFERENCE_SPEED=speeds[0],
        BOWL_PLANES=int(points[:, 0].max()) + 5,
    )
    pressure, peak, bowl, flow, parts = run.zeros(), run.zeros(), run.zeros(), run.zeros(3), run.zeros(3)
    material = run.zeros(dtype=cp.uint8)
    material[front : front + round(plate.thickness / spacing)] = 1
    run.launch("spread", (len(points),), (8, 8, 8), bowl, cp.asarray(points.astype(np.float32)))
    positions = cp.asarray(cell_of(np.linspace(scene.axis.start, scene.length, scene.axis.count)).astype(np.float32))
    samples = cp.zeros((steps - first, scene.axis.count), cp.float32)
    phases = turn * (np.arange(steps) + 0.5)
    ramp = np.sin(np.minimum(phases / (4 * RAMP_PERIODS), math.pi / 2)) ** 2
    drives = (2 * speeds[0] * scene.amplitude * area * source_factor * ramp * np.sin(phases)).astype(np.float32)
    stepper = method(run)

    cp.cuda.Device().synchronize()
    started = time.perf_counter()
    for step, drive in enumerate(drives):
        stepper.step(pressure, flow, material, parts, peak, bowl, drive, np.int32(step >= first))
        if step >= first:
            run.launch("probe", (scene.axis.count,), (1,), pressure, positions, samples[step - first])
    cp.cuda.Device().synchronize()
    seconds = time.perf_counter() - started

    across = slice(ny // 2 - radius, ny // 2 + radius + 1)
    Path("fields").mkdir(exist_ok=True)
    np.save("fields/beam.npy", cp.asnumpy(peak[LAYER : LAYER + length + 1, across, across]))
    tone = np.stack([np.cos(phases[first:]), np.sin(phases[first:])], axis=1)
    return seconds, np.hypot(*np.linalg.lstsq(tone, cp.asnumpy(samples), rcond=None)[0])


if __name__ == "__main__":
    name, text, spacing, courant = sys.argv[1:]
    scene = json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))
    seconds, amplitudes = solve({"k-space": KSpace, "stencil": Stencil}[name], scene, float(spacing), float(courant))
    print(seconds, *amplitudes)
