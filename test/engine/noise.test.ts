import { describe, expect, test } from 'vitest';
import { normal, streamOf } from '../../src/core/random';
import { BACK_ENDS } from '../support/engine';
import { cells, PASSIVE, probe } from '../support/experiments';
import { correlation, deviation, expectWithin, mean, range } from '../support/numbers';

const [MEAN, SD, TAU] = [1.5, 3, 2];
const drive = { kind: 'noise', target: 'cells', mean: MEAN, sd: SD, tau: TAU };
const noisy = (more) => cells({ cell: PASSIVE, drive, probes: { i: probe('stimulus', 'all') }, ...more });

const size = 4096;
/** Four standard errors of a mean of unit variance. The seed is fixed, so a test that passes always does. */
const SLACK = 4 / Math.sqrt(size);

describe.each(BACK_ENDS)('noise on $name', ({ run, epsilon }) => {
  test.each([0.01, 0.1, 1])('has its mean, deviation and correlation time at dt = %d ms', async (dt) => {
    const table = (await run(noisy({ size, dt, duration: 3 * TAU, sampleInterval: TAU }))).table('probes/i');
    const samples = range(4).map((i) => table.where('time_ms', i * TAU).numbers('i_uA/cm2'));
    for (const [lag, values] of samples.entries()) {
      expectWithin(mean(values), MEAN, SD * SLACK, 'mean');
      expectWithin(deviation(values), SD, (SD * SLACK) / Math.SQRT2, 'deviation');
      expectWithin(correlation(samples[0], values), Math.exp(-lag), SLACK, 'correlation in time');
      expectWithin(correlation(values.slice(1), values.slice(0, -1)), 0, SLACK, 'correlation of neighbours');
      expectWithin(mean(values.map((i) => ((i - MEAN) / SD) ** 4)), 3, Math.sqrt(96) * SLACK, 'fourth moment');
    }
  });

  test('moves a passive cell as far as theory says', async () => {
    const results = await run(
      noisy({ size, dt: 0.05, duration: 16, sampleInterval: 16, probes: { v: probe('v', 'all') } }),
    );
    const v = results.table('probes/v').where('time_ms', 16).numbers('v_mV');
    // The resistance is 2, and the membrane passes tau / (tau + its own tau) of the variance.
    const expected = 2 * SD * Math.sqrt(TAU / (TAU + 2));
    expectWithin(mean(v), -65 + 2 * MEAN, expected * SLACK);
    expectWithin(deviation(v), expected, (expected * SLACK) / Math.SQRT2);
  });

  test.each([0, 7, 2 ** 32 - 1])('takes the draws of seed %d that every back end does', async (seed) => {
    const table = (await run(noisy({ size: 5, seed, dt: 0.1, steps: 100 }))).table('probes/i');
    const kept = Math.exp(-0.1 / TAU);
    for (const cell of range(5)) {
      const draw = (step) => normal(seed, streamOf('stimuli.drive'), cell, step);
      const levels = [draw(-1)];
      for (const step of range(100)) levels.push(kept * levels[step] + Math.sqrt(1 - kept ** 2) * draw(step));
      const expected = levels.map((level) => MEAN + SD * level);
      // WGSL's log may be off by 2^-21 near 1, which the square root magnifies in small draws.
      expectWithin(table.where('cell', cell).numbers('i_uA/cm2'), expected, SD * 256 * epsilon);
    }
  });

  test('is independent between two stimuli, and unmoved by the second', async () => {
    const alone = noisy({ size, steps: 1 });
    const pair = await run({
      ...alone,
      populations: { others: alone.populations.cells, ...alone.populations },
      stimuli: { second: { ...drive, target: 'others' }, drive },
      probes: { ...alone.probes, j: probe('stimulus', 'all', 'others') },
    });
    const atStart = (name) => pair.table(`probes/${name}`).where('time_ms', 0).numbers(`${name}_uA/cm2`);
    expectWithin(correlation(atStart('i'), atStart('j')), 0, SLACK);
    expect(pair.table('probes/i').rows).toEqual((await run(alone)).table('probes/i').rows);
  });
});
