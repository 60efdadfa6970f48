/** Seeded scenes that mix every feature. */
import { AXES, draws, NEPER, ORDERS, sidesOf, waves } from './wave';

const WALLS = ['absorbing', 'soft', 'rigid'];

/** All that the two sides of an axis can be. */
export const SIDE_PAIRS = [['periodic', 'periodic'], ...WALLS.flatMap((low) => WALLS.map((high) => [low, high]))];

/** No speed is above 1.2, so that the step is stable at any order. */
export function randomScene(seed, points, more = {}) {
  const { uniform, pick, chance } = draws(seed);
  const dimensions = points.length;
  const longest = AXES[points.indexOf(Math.max(...points))];
  const sides = points.map((_, axis) => SIDE_PAIRS[axis === 0 ? seed % 10 : Math.floor(uniform(0, 10))]);
  const place = () => points.map((count) => pick([0, count - 1, ...[1, 2, 3, 4].map(() => uniform(0, count - 1))]));
  const inner = () => points.map((count) => uniform(0.2, 0.8) * (count - 1));
  const signal = () => {
    const [frequency, amplitude] = [uniform(0.06, 0.12), uniform(0.5, 2)];
    return pick([
      { kind: 'ricker', frequency, amplitude, delay: 1 / frequency },
      { kind: 'burst', frequency, amplitude, cycles: 2 },
      { kind: 'sine', frequency, amplitude, ramp: 0, phase: 40 },
      { kind: 'chirp', from: frequency / 2, to: frequency, length: 25, amplitude },
    ]);
  };
  const facing = () => ({
    ...(dimensions > 1 && { angle: pick([0, 90, uniform(-180, 180)]) }),
    ...(dimensions > 2 && { elevation: pick([0, uniform(-90, 90)]) }),
  });
  const surface = () => {
    const position = inner();
    const others = [
      { kind: 'disc', diameter: uniform(1, 9), ...facing() },
      { kind: 'bowl', focus: position.map((x) => x + 4), diameter: uniform(2, 9) },
      { kind: 'array', elements: 4, pitch: 1.7, steer: uniform(-30, 30), ...facing() },
    ];
    const fitting = others.filter(
      () =>
        dimensions > 1 &&
        position.every((x, axis) => Math.min(x, points[axis] - 1 - x) > 4 || !sides[axis].includes('absorbing')),
    );
    const periodic = sides.some(([side]) => side === 'periodic');
    return { position, signal: signal(), ...pick([{ kind: 'plane', ...(!periodic && facing()) }, ...fitting]) };
  };
  const ball = (filling) => ({
    shape: 'sphere',
    center: inner(),
    radius: uniform(0.1, 0.2) * Math.max(...points),
    ...filling,
  });
  const lossy = chance(0.5);
  return waves(points, {
    order: ORDERS[seed % 3],
    dt: 0.3,
    steps: 100 + seed,
    sampleInterval: 0.3 * pick([1, 1, 3]),
    absorbingPoints: pick([4, 5, 7, 10]),
    boundaries: sidesOf(sides.flat()),
    medium: {
      speed: `0.9 + 0.2*sin(${longest}/3 + x/5)`,
      attenuation: lossy ? 0.01 * NEPER : 0,
      attenuationPower: 0,
      regions: {
        ...(chance(0.6) && { lump: ball({ speed: 1.15, density: pick([30, 2500]) }) }),
        ...(chance(0.4) && { wall: ball({ solid: 'rigid' }) }),
        ...(chance(0.4) && { hole: ball({ solid: 'soft' }) }),
      },
    },
    initial: {
      pressure: `sin(${AXES.slice(0, dimensions)
        .map((axis) => `${axis}*${uniform(0.3, 0.8)}`)
        .join(' + ')} + 1)`,
    },
    sources: chance(0.85) ? { point: { kind: 'point', position: place(), signal: signal() }, surface: surface() } : {},
    probes: {
      a: { position: place() },
      b: { position: inner() },
      line: { kind: 'line', from: place(), to: place(), count: 7 },
    },
    fields: {
      last: { kind: 'snapshot' },
      all: { kind: 'series', interval: 0.3 * 37 },
      ...(chance(0.5) && { peak: { kind: 'peak' }, rms: { kind: 'rms' } }),
    },
    record: { window: [3, 25] },
    ...more,
  });
}
