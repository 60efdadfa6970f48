import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU_F64 } from '../support/engine';
import { largestError } from '../support/numbers';
import { AXES, ORDERS, placesIn, runWaves, waves } from '../support/wave';

const last = { last: { kind: 'snapshot' } };

/** The error of a standing wave in a rigid unit box, whose phase at the end is given by its angular frequency. */
async function modeError(backEnd, { dimensions, cells, turns, phaseOf, ...rest }) {
  const points = Array(dimensions).fill(cells + 1);
  const k = turns * Math.PI;
  const pressure = AXES.slice(0, dimensions)
    .map((axis) => `cos(${k}*${axis})`)
    .join('*');
  const experiment = waves(points, {
    spacing: 1 / cells,
    boundaries: 'rigid',
    initial: { pressure },
    fields: last,
    ...rest,
  });
  const swing = Math.cos(phaseOf(k * Math.sqrt(dimensions)));
  const exact = placesIn(points).map((place) => place.reduce((p, i) => p * Math.cos((k * i) / cells), swing));
  return largestError((await runWaves(backEnd, experiment)).field('last').values, exact);
}

// The next term of the error is (kh)² times a small factor, which moves an observed order by a few per cent.
describe.each(ORDERS)('order %i', (order) => {
  test.each([1, 2, 3])('is the order in space of a standing wave in %iD', async (dimensions) => {
    const [dt, steps] = [0.004 / Math.sqrt(dimensions), 42];
    // Leapfrog's own frequency leaves only the error in space.
    const phaseOf = (omega) => 2 * steps * Math.asin((omega * dt) / 2);
    const errorAt = (cells) => modeError(CPU_F64, { dimensions, cells, turns: 3, phaseOf, order, dt, steps });
    const observed = Math.log2((await errorAt(16)) / (await errorAt(32)));
    expect(Math.abs(observed / order - 1)).toBeLessThan(0.03);
  });

  /** From three grids at one time step. */
  async function selfConvergence(medium) {
    const fields = [];
    for (const thinning of [1, 2, 4]) {
      const cells = 48 * thinning;
      const initial = { pressure: 'sin(4*pi*x)' };
      const experiment = waves([cells + 1], { spacing: 1 / cells, order, medium, initial, fields: last });
      const results = await runWaves(CPU_F64, { ...experiment, boundaries: 'periodic', dt: 0.002, steps: 150 });
      fields.push(results.field('last').values.filter((_, i) => i % thinning === 0));
    }
    return Math.log2(largestError(fields[0], fields[1]) / largestError(fields[1], fields[2]));
  }

  test('holds where the speed varies smoothly', async () => {
    const observed = await selfConvergence({ speed: '1 + 0.2*sin(2*pi*x)' });
    expect(Math.abs(observed / order - 1)).toBeLessThan(0.03);
  });

  test('is at least 2 where the density varies, as the trapezoid rule that averages it is', async () => {
    const observed = await selfConvergence({ density: '1000 + 400*sin(2*pi*x)' });
    expect(observed).toBeGreaterThan(1.9);
  });
});

test.each(BACK_ENDS)('the order in time is 2 on $name', async (backEnd) => {
  const phaseOf = (omega) => omega * 1.6;
  const errorAt = (dt) =>
    modeError(backEnd, { dimensions: 2, cells: 16, turns: 2, phaseOf, order: 8, dt, duration: 1.6 });
  const observed = Math.log2((await errorAt(0.02)) / (await errorAt(0.01)));
  expect(Math.abs(observed / 2 - 1)).toBeLessThan(0.03);
});
