import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU, CPU_F64, openEngine, simulate } from '../support/engine';
import { cells, probe, step } from '../support/experiments';

/** Some cells leave the CPU's gate tables, which must not change their neighbours. */
const experiment = {
  ...cells({
    size: 302,
    duration: 15,
    sampleInterval: 0.5,
    seed: 42,
    parameters: { level: '0.3 nA' },
    cell: { preset: 'squid', capacitance: { kind: 'normal', mean: 1, sd: 0.1 } },
    probes: { v: probe('v', 301), h: probe('na.h', 'all') },
    changes: [{ step: 700, set: { temperature: 10 } }],
    sweep: { 'parameters.level': ['0.2 nA', '0.25 nA', '0.3 nA'] },
  }),
  stimuli: {
    drive: step({ kind: 'uniform', min: '-0.45 nA', max: 'level' }),
    noise: { kind: 'noise', target: 'cells', sd: 3 },
  },
};

test.each([CPU, CPU_F64])('$name gives the same bytes on any number of threads', async ({ run }) => {
  const large = {
    ...experiment,
    populations: { cells: { ...experiment.populations.cells, size: 1501 } },
    sampleInterval: 5,
  };
  const expected = (await run(large, { engine: openEngine(1) })).bytes();
  for (const threads of [2, 3, 7])
    expect((await run(large, { engine: openEngine(threads) })).bytes()).toEqual(expected);
});

describe.each(BACK_ENDS)('$name gives the same bytes', ({ run, device }) => {
  test('on repeat, and from the experiment.json that it wrote', async () => {
    const expected = (await run(experiment)).bytes();
    expect(Object.keys(expected)).toEqual([
      'experiment.json',
      'probes/h.csv',
      'spikes.csv',
      'summary.csv',
      'traces.csv',
    ]);
    expect((await run(experiment)).bytes()).toEqual(expected);
    expect((await simulate(expected['experiment.json'], { device })).bytes()).toEqual(expected);
  });

  test('when the device is opened twice', async () => {
    const twice = await run(experiment, { device: `${device},${device}` });
    expect(twice.bytes()).toEqual((await run(experiment)).bytes());
  });
});
