/** A GPU digests lines of 2,048 positions and more, unless it is a rank of a process group. */
import { expect, test } from 'vitest';
import { CPU, GPU, openEngine } from '../support/engine';
import { largest, mean } from '../support/numbers';
import { pointSource, ricker, runWaves, waves } from '../support/wave';

const engine = openEngine(1);

const survey = (more) =>
  waves([24, 12], {
    order: 2,
    dt: 0.5,
    steps: 22,
    boundaries: 'soft',
    sources: { s: pointSource([11, 5], ricker(0.1, { delay: 4, amplitude: 1 })) },
    probes: {
      one: { position: [9.5, 4.25] },
      cable: { kind: 'line', from: [1, 3.5], to: [22, 3.5], count: 2049 },
      short: { kind: 'line', from: [9, 5], to: [11, 5], count: 3 },
    },
    ...more,
  });

test.each([CPU, GPU])('the measures of a long line on $name are those of all its samples', async (backEnd) => {
  const sweep = { 'sources.s.signal.amplitude': [1e-20, 1e15] };
  const all = await runWaves(backEnd, survey({ sweep }), { engine });
  const thinned = await runWaves(backEnd, survey({ sweep, sampleInterval: 2 }), { engine });
  expect(thinned.table('summary').rows).toEqual(all.table('summary').rows);
  const cable = all.table('probes/cable');
  const kept = cable.rows.filter(([, time]) => time % 2 === 0 || time === '11');
  expect(thinned.table('probes/cable').rows.join('\n') === kept.join('\n')).toBe(true);
  for (const point of [0, 1]) {
    const values = cable.where('point', point).numbers('cable_Pa').map(Math.fround);
    const summary = all.table('summary').where('point', point);
    const rms = Math.sqrt(mean(values.map((p) => p * p)));
    expect(summary.numbers('cable.peak_Pa')[0] / largest(values)).toBeCloseTo(1, 7);
    expect(summary.numbers('cable.rms_Pa')[0] / rms).toBeCloseTo(1, 6);
  }
});

test('a GPU that digests a line gives the bytes of two that leave it to the host', async () => {
  const experiment = survey({ sampleInterval: 2 });
  const alone = await runWaves(GPU, experiment, { engine });
  const shared = await runWaves(GPU, experiment, { engine, devices: 'gpu,gpu' });
  expect(shared.table('timings').text('device')).toEqual(['gpu0+gpu0:2']);
  expect(shared.digests()).toEqual(alone.digests());
});
