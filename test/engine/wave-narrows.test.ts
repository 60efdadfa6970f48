/** Layers, slits and ducts that are far narrower than a spacing, and things that lie on curved faces. */
import { expect, test } from 'vitest';
import { CPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import { apart, aroundCylinder, phasorOf, throughSlab, times, turn } from '../support/scattering';
import { probesAt, relativeError, ricker, runWaves, waves } from '../support/wave';
import { wavelet } from '../support/wave-reference';

const k = 2 * Math.PI;
const TONE = { kind: 'sine', frequency: 1, ramp: 4 };
const steady = (grid, regions, probes, more = {}) => ({
  ...{ model: 'wave', duration: 16, sampleInterval: 0.125, record: { window: [14, 16] }, grid },
  medium: { speed: 1, regions },
  sources: { s: { kind: 'plane', position: grid.size.map((_, axis) => (axis ? 0 : 0.25)), signal: TONE } },
  probes: probesAt(probes),
  ...more,
});
const heard = (results, probe, point = 0) => phasorOf(results.times(point), results.trace(`p${probe}`, point));
const rigid = (min, max) => ({ shape: 'box', min, max, solid: 'rigid' });

test('a film of air in water passes what its thickness says, wherever it lies between two points', async () => {
  const [thickness, air] = [0.007, { speed: 0.229, density: 0.0012 }];
  const film = { shape: 'box', min: ['at'], max: [`at + ${thickness}`], speed: air.speed, density: 1.2 };
  const starts = range(5).map((i) => 1 + (i + 0.3) / (5 * 32));
  const more = { parameters: { at: 1 }, sweep: { 'parameters.at': starts } };
  const results = await runWaves(CPU, steady({ size: [2], spacing: 1 / 32 }, { film }, [[1.75]], more));
  const exact = Math.hypot(...throughSlab(k, thickness, air));
  for (const point of range(5)) expect(Math.hypot(...heard(results, 0, point)) / exact).toBeCloseTo(1, 1);
});

test('a slit of a tenth of a spacing lets through as much as a duct of that width does', async () => {
  const [length, share] = [0.1, 0.02];
  const regions = { below: rigid([0.5, 0], [0.5 + length, 0.053]), above: rigid([0.5, 0.055], [0.5 + length, 0.1]) };
  const boundaries = { 'y-': 'rigid', 'y+': 'rigid' };
  const results = await runWaves(
    CPU,
    steady({ size: [1, 0.1], spacing: 0.02 }, regions, [[0.9, 0.05]], { boundaries }),
  );
  // A narrow duct acts as a dense fluid. Each mouth of a slit of width w lengthens it by (w / π)(1 + ln(1 / (4 share))).
  const mouths = ((2 * 0.002) / Math.PI) * (1 - Math.log(4 * share));
  const exact = Math.hypot(...throughSlab(k, length + mouths, { speed: 1, density: 1 / share }));
  expect(Math.hypot(...heard(results, 0)) / exact).toBeCloseTo(1, 1);
});

test.each([
  { points: [61, 6], min: [2.15], max: [2.45] },
  { points: [61, 6, 6], min: [2.15, 3.1], max: [2.45, 3.3] },
])('a plane drives a duct that holds no point, on $points', async ({ points, min, max }) => {
  const block = rigid(
    points.map(() => 0),
    points.map((count) => count - 1),
  );
  const duct = { shape: 'box', min: [0, ...min], max: [60, ...max], speed: 1 };
  const middle = min.map((least, i) => (least + max[i]) / 2);
  const scene = waves(points, {
    ...{ order: 4, dt: 0.2, duration: 180, sampleInterval: 1, medium: { regions: { block, duct } } },
    sources: { s: { kind: 'plane', position: [10, ...middle], signal: ricker(1 / 60) } },
    probes: probesAt([[50, ...middle]]),
  });
  const results = await runWaves(CPU, scene);
  const exact = results.times().map((t) => wavelet(1 / 60).at(t - 40));
  expect(relativeError(results.trace('p0'), exact)).toBeLessThan(0.01);
});

test('a probe on the face of a rigid formula hears the wave there', async () => {
  const [center, radius, angles] = [[1.313, 1.2071], 0.53, [0.4, 1.7, 2.9]];
  const ring = angles.map((angle) => [center[0] + radius * Math.cos(angle), center[1] + radius * Math.sin(angle)]);
  const rod = { shape: 'formula', where: `${radius}^2 - (x - ${center[0]})^2 - (y - ${center[1]})^2`, solid: 'rigid' };
  const results = await runWaves(CPU, steady({ size: [2.5, 2.5], spacing: 1 / 24 }, { rod }, ring));
  const exact = aroundCylinder({ k, radius, filling: { solid: 'rigid' } }, radius, angles);
  const errors = exact.map((p, i) => apart(heard(results, i), times(p, turn(k * (center[0] - 0.25)))));
  expect(largest(errors)).toBeLessThan(0.03);
});

test('a bowl on a rigid backing is as loud at its focus as one in the open', async () => {
  const [focus, radius] = [[20.3, 24], 16];
  const bowl = { kind: 'bowl', position: [focus[0] - radius, 24], focus, diameter: 20, signal: ricker(1 / 24) };
  const backing = { block: rigid([0, 0], [48, 48]), hollow: { shape: 'sphere', center: focus, radius, speed: 1 } };
  const peakWith = async (regions) => {
    const scene = { order: 8, dt: 0.2, duration: 60, medium: { regions }, sources: { bowl } };
    return largest((await runWaves(CPU, waves([49, 49], { ...scene, probes: probesAt([focus]) }))).trace('p0'));
  };
  expect((await peakWith(backing)) / (await peakWith({}))).toBeCloseTo(1, 1);
});

test('the grid that is chosen for a burst with a sharp onset keeps it to 1%', async () => {
  const signal = { kind: 'burst', frequency: 1, cycles: 3, envelope: 'rectangular' };
  const scene = { sources: { s: { kind: 'plane', position: [0.25], signal } }, duration: 9, record: {} };
  const results = await runWaves(CPU, { ...steady({ size: [5] }, {}, [[4.75]], scene), sampleInterval: 0.01 });
  const exact = results.times().map((t) => (t > 4.5 && t < 7.5 ? Math.sin(k * (t - 4.5)) : 0));
  expect(relativeError(results.trace('p0'), exact)).toBeLessThan(0.01);
});
