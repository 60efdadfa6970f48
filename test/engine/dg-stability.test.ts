import { describe, expect, test } from 'vitest';
import { DEGREES, echo, elements } from '../support/dg';
import { CPU, GPU } from '../support/engine';
import { largest, range } from '../support/numbers';
import {
  AXES,
  decibels,
  draws,
  loadWaves,
  NEPER,
  pointSource,
  probesAt,
  ricker,
  runWaves,
  sidesOf,
} from '../support/wave';
import { SIDE_PAIRS } from '../support/wave-scenes';

/** The step that the refusal of a longer one names. */
function largestStep(scene) {
  try {
    loadWaves({ ...scene, dt: 1 });
  } catch ({ message }) {
    return Number(/largest step that works is (\S+) s/.exec(message)[1]);
  }
  throw new Error('The step was not refused.');
}

const noise = (dimensions) =>
  `sin(1000*sin(${AXES.slice(0, dimensions)
    .map((axis, i) => `${37 + 14 * i}*${axis}`)
    .join(' + ')}))`;

const WALLS = SIDE_PAIRS.filter((sides) => !sides.includes('absorbing'));

/** Every element is as fast as the step allows, and may be far denser or lighter than its neighbours. */
function harshScene(seed, dimensions, degree, integrator, steps) {
  const { pick, chance } = draws(seed);
  const points = [[12], [6, 5], [3, 3, 3]][dimensions - 1];
  const lump = (solid, x) => ({ shape: 'box', min: points.map(() => x - 0.5), max: points.map(() => x + 0.5), solid });
  const scene = elements(points, {
    ...{ degree, integrator, steps },
    boundaries: sidesOf(points.flatMap((_, axis) => pick(dimensions < 3 || axis === 2 ? SIDE_PAIRS : WALLS))),
    medium: {
      density: pick([1000, `10^(3 + 2*${noise(dimensions)})`, `10^(3 + 0.3*${noise(dimensions)})`]),
      ...(chance(0.4) && { attenuation: pick([0.01, 0.24]) * 2 * Math.PI * NEPER, referenceFrequency: 1 }),
      regions: chance(0.5) ? { wall: lump('rigid', 0.5), hole: lump('soft', 1.5) } : {},
    },
    initial: { pressure: noise(dimensions) },
    fields: { last: { kind: 'snapshot' } },
  });
  return { ...scene, dt: largestStep(scene) };
}

const CASES = [1, 2, 3].flatMap((dimensions) =>
  DEGREES.flatMap((degree) => ['rk2', 'rk4'].map((integrator) => [dimensions, degree, integrator])),
);

// Energy may gather in the densest elements, where it makes 100 times the pressure. A growth of 1% a step makes more.
test.each(CASES)(
  'noise does not grow at the largest step, in %iD at degree %i with %s',
  async (dimensions, degree, integrator) => {
    const scene = harshScene(
      100 * dimensions + 10 * degree + Number(integrator[2]),
      dimensions,
      degree,
      integrator,
      [3000, 1000, 600][dimensions - 1],
    );
    const results = await runWaves(CPU, scene);
    expect(results.failures).toEqual([]);
    expect(largest([...results.field('last').values])).toBeLessThan(scene.medium.density === 1000 ? 2 : 100);
  },
);

test.each(CASES.filter(([dimensions]) => dimensions < 3))(
  'nor with the strongest loss, in %iD at degree %i with %s',
  async (dimensions, degree, integrator) => {
    for (const [side, attenuationPower] of [
      ['soft', 1],
      ['rigid', 1],
      ['soft', 0.3],
    ]) {
      const scene = elements([[12], [4, 4]][dimensions - 1], {
        ...{ degree, integrator, steps: 800, boundaries: { all: 'soft', 'x-': side } },
        medium: { attenuation: 0.24 * 2 * Math.PI * NEPER, attenuationPower, referenceFrequency: 1 },
        sources: { s: pointSource([1.3, 1.4].slice(0, dimensions), ricker(1)) },
        initial: { pressure: noise(dimensions) },
        fields: { last: { kind: 'snapshot' } },
      });
      const results = await runWaves(CPU, { ...scene, dt: largestStep(scene) });
      expect(largest([...results.field('last').values])).toBeLessThan(2);
    }
  },
);

test.each([2, 3, 4])('rk2 does not double the worst wave of degree %i in a long run', async (degree) => {
  const scene = elements([33], {
    ...{ degree, integrator: 'rk2', steps: 6000, boundaries: 'periodic' },
    initial: { pressure: 'sin(2*pi*x*n/32)' },
    parameters: { n: 1 },
    sweep: { 'parameters.n': { from: 1, to: 24, count: 24 } },
    fields: { peak: { kind: 'peak' } },
  });
  const results = await runWaves(CPU, { ...scene, dt: largestStep(scene) });
  const growth = largest(range(24).map((point) => largest([...results.field(`peak.${point}`).values])));
  expect(growth).toBeLessThan(2);
  // The bound is not far off, or it would refuse steps that work.
  expect(growth).toBeGreaterThan(1.3);
});

describe.each([CPU, GPU])('on $name', (backEnd) => {
  const PLANE = {
    points: [13, 11],
    source: [5, 4],
    probes: [
      [0, 4],
      [5, 10],
      [0, 0],
      [12, 10],
      [8, 6],
    ],
  };
  const cases = [
    { ...PLANE, degree: 3, most: -70 },
    { ...PLANE, degree: 2, layered: true, most: -70 },
    { points: [16], source: [6], probes: [[0], [15]], degree: 1, most: -70 },
  ];
  test.each(backEnd === CPU ? cases : cases.slice(-1))(
    'the echo at degree $degree on $points points is below $most dB',
    async ({ most, ...scene }) => {
      const found = await echo(backEnd, scene);
      expect(found).toBeLessThan(most);
    },
  );
});

test('nothing stays or grows in the absorbing layers over a long run', async () => {
  const results = await runWaves(
    CPU,
    elements([4, 4], {
      ...{ degree: 2, steps: 20_000, dt: 0.1, sampleInterval: 0.5 },
      sources: { s: pointSource([1.3, 1.6], ricker(0.1, { delay: 20 })) },
      probes: probesAt([[3, 0]]),
    }),
  );
  const trace = results.trace('p0');
  expect(decibels(largest(trace.slice(-1000)) / largest(trace))).toBeLessThan(-100);
});

test('a sealed room keeps its mean pressure in float32', async () => {
  const results = await runWaves(
    CPU,
    elements([5, 4], {
      ...{ degree: 1, steps: 100_000, dt: 0.2, boundaries: 'rigid', fields: { last: { kind: 'snapshot' } } },
      initial: { pressure: '1 + cos(pi*x/4)' },
    }),
  );
  expect(largest([...results.field('last').values].map((p) => p - 1))).toBeLessThan(1e-4);
});
