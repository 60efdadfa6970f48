import { describe, expect, test } from 'vitest';
import { DEGREES, elements } from '../support/dg';
import { CPU_F64, GPU } from '../support/engine';
import { largestError, range } from '../support/numbers';
import { AXES, pointSource, probesAt, ricker, runWaves, sidesOf } from '../support/wave';

const { PI, cos, sin, hypot, log2 } = Math;

/** A standing wave in a unit box, with another kind of side on each axis. */
const MODE = [
  { sides: ['rigid', 'soft'], k: 1.5 * PI, formula: (x) => `cos(1.5*pi*${x})`, at: (x) => cos(1.5 * PI * x) },
  { sides: ['periodic', 'periodic'], k: 2 * PI, formula: (x) => `sin(2*pi*${x}+1)`, at: (x) => sin(2 * PI * x + 1) },
  { sides: ['soft', 'soft'], k: PI, formula: (x) => `sin(pi*${x})`, at: (x) => sin(PI * x) },
];

/** The root mean square of the error along a slanted line, at all times. */
async function modeError(backEnd, dimensions, degree, count) {
  const axes = MODE.slice(0, dimensions);
  const [from, to] = [
    [0, 0.02, 0.93],
    [1, 0.97, 0.11],
  ].map((place) => place.slice(0, dimensions));
  const results = await runWaves(
    backEnd,
    elements(
      axes.map(() => count + 1),
      {
        degree,
        spacing: 1 / count,
        duration: 0.25,
        sampleInterval: 0.025,
        boundaries: sidesOf(axes.flatMap(({ sides }) => sides)),
        initial: { pressure: axes.map(({ formula }, axis) => formula(AXES[axis])).join('*') },
        probes: { line: { kind: 'line', from, to, count: 102 } },
      },
    ),
  );
  const table = results.table('probes/line');
  const [times, indices, values] = ['time_s', 'index', 'line_Pa'].map((name) => table.numbers(name));
  const exact = (t, share) =>
    axes.reduce(
      (all, { at }, axis) => all * at(from[axis] + share * (to[axis] - from[axis])),
      cos(hypot(...axes.map(({ k }) => k)) * t),
    );
  return hypot(...values.map((value, i) => value - exact(times[i], indices[i] / 101))) / Math.sqrt(values.length);
}

describe.each([1, 2, 3])('in %iD', (dimensions) => {
  const orderOn = async (backEnd, degree, count) =>
    log2(
      (await modeError(backEnd, dimensions, degree, count)) / (await modeError(backEnd, dimensions, degree, 2 * count)),
    );

  test.each(DEGREES)('degree %i converges at one order more', async (degree) => {
    const order = await orderOn(CPU_F64, degree, [16, 8, degree > 2 ? 4 : 8][dimensions - 1]);
    expect(Math.abs(order - degree - 1)).toBeLessThan(0.25);
  });

  // Coarse grids keep the error well above float32's.
  test.each([[1, 4], [2], [3]][dimensions - 1])('and so does degree %i on a GPU', async (degree) => {
    const order = await orderOn(GPU, degree, degree > 2 ? 3 : 6);
    expect(Math.abs(order - degree - 1)).toBeLessThan(0.25);
  });
});

describe.each([
  ['rk2', 2],
  ['rk4', 4],
])('%s', (integrator, order) => {
  test.each([
    ['a point source', pointSource([4.3], ricker(0.4))],
    ['a surface', { kind: 'plane', position: [4], signal: ricker(0.4) }],
  ])(`is of order ${order} in time, with %s, loss and absorbing sides`, async (_, source) => {
    const traces = [];
    for (const halvings of range(3)) {
      const scene = elements([9], {
        ...{ integrator, degree: 2, dt: 0.05 / 2 ** halvings, duration: 12, sampleInterval: 0.1 },
        medium: { attenuation: 0.004, attenuationPower: 0 },
        sources: { source },
        probes: probesAt([[6.6]]),
      });
      traces.push((await runWaves(CPU_F64, scene)).trace('p0'));
    }
    const found = log2(largestError(traces[0], traces[1]) / largestError(traces[1], traces[2]));
    expect(Math.abs(found - order)).toBeLessThan(0.1);
  });
});
