import { describe, expect, test } from 'vitest';
import { expectSpikes } from '../support/accuracy';
import { BACK_ENDS } from '../support/engine';
import { cells, PASSIVE, probe, probesOf, step } from '../support/experiments';
import { reference } from '../support/reference';

const raised = reference({ duration: 50, current: (t) => (t < 7.77 ? 0 : t < 30 ? 10 : 25) });

describe.each(BACK_ENDS)('changes on $name', ({ run }) => {
  test('act at their steps, in whatever order they are listed', async () => {
    const changes = [
      { step: 3000, set: { 'stimuli.drive.amplitude': 25 } },
      { step: 777, set: { 'stimuli.drive.amplitude': '10 uA/cm2' } },
    ];
    expectSpikes(await run(cells({ duration: 50, drive: step(0), changes })), raised());
  });

  test('give the very voltages of a stimulus that starts then', async () => {
    const probes = probesOf({ v: 'v', n: 'k.n' });
    const changes = [{ step: 123, set: { 'parameters.level': 5 } }];
    const changed = await run(cells({ parameters: { level: 0 }, drive: step('2 * level'), changes, probes }));
    const timed = await run(cells({ drive: step(10, { start: 1.23 }), probes }));
    expect(changed.table('traces').rows).toEqual(timed.table('traces').rows);
  });

  test('apply from the start at step 0, and not at all after the end', async () => {
    const changes = [0, 5000].map((at) => ({ step: at, set: { temperature: 12 + at / 1000 } }));
    const changed = await run(cells({ changes }));
    expect(changed.table('spikes').rows).toEqual((await run(cells({ temperature: 12 }))).table('spikes').rows);
  });

  test('can spread a shared value across the cells, and overrule a sweep', async () => {
    const results = await run(
      cells({
        size: 3,
        duration: 2,
        sampleInterval: 2,
        cell: PASSIVE,
        probes: { i: probe('stimulus', 'all') },
        sweep: { 'stimuli.drive.amplitude': [1, 2] },
        changes: [{ step: 100, set: { 'stimuli.drive.amplitude': { from: 4, to: 6 } } }],
      }),
    );
    expect(results.table('probes/i').numbers('i_uA/cm2')).toEqual([1, 1, 1, 4, 5, 6, 2, 2, 2, 4, 5, 6]);
  });

  test("reach a parameter in a gate's formula", async () => {
    const channels = { c: { gmax: 0, reversal: 0, gates: { x: { inf: 'goal', tau: 1 } } } };
    const changes = [{ step: 100, set: { 'parameters.goal': 0.75 } }];
    const probes = probesOf({ x: 'c.x' });
    const experiment = cells({
      duration: 3,
      sampleInterval: 1,
      parameters: { goal: 0.25 },
      cell: { channels },
      changes,
      probes,
    });
    const x = (await run(experiment)).table('traces').numbers('x');
    expect(x.slice(0, 2)).toEqual([0.25, 0.25]);
    // Gates live on half steps, so they meet a change up to half a step early.
    expect(Math.abs(x[3] - (0.75 - 0.5 * Math.exp(-2)))).toBeLessThan(0.005 * 0.5 * Math.exp(-1.99));
  });
});
