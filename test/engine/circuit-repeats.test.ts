import { describe, expect, test } from 'vitest';
import { cable, circuit, exp, exp2, GAP, inject, project } from '../support/circuit';
import { BACK_ENDS, CPU, CPU_F64, GPU, openEngine } from '../support/engine';
import { probe } from '../support/experiments';
import { expectWithin } from '../support/numbers';
import { rowsOfPoint } from '../support/results';

const random = (probability) => ({ kind: 'random', probability });

/** Odd sizes, with every kind of coupling. The arguments are what is swept. */
const network = ({ weight = 1, delay = 0.5, seed = 1, probability = 0.2, diameter = 1, size = 37 } = {}) =>
  circuit(
    {
      e: { size, cell: { preset: 'squid', v0: { kind: 'normal', mean: -65, sd: 3 } } },
      i: { size: 11, cell: 'squid' },
      axon: { size: 3, cell: cable(200, diameter, 7, { preset: 'squid', spikeAt: 1 }) },
    },
    {
      duration: 6,
      dt: 0.025,
      sampleInterval: 1,
      seed,
      stimuli: {
        input: { kind: 'poisson', target: 'e', rate: 3000, weight: 1 },
        drive: inject('axon', 0.1, { at: 0, cells: [0, 2] }),
      },
      projections: {
        ee: project(
          'e',
          'e',
          exp(2),
          { kind: 'uniform', min: 0, max: 1 },
          { connect: random(5 / size), delay: { kind: 'uniform', min: 0.2, max: 2 } },
        ),
        ei: project('e', 'i', exp(2), weight, { connect: random(probability), delay }),
        ie: project('i', 'e', exp2(0.5, 4, { reversal: -80 }), 2, { connect: random(0.3), delay: 0.3 }),
        ii: project('i', 'i', GAP, 2, { connect: random(0.3) }),
        ai: project('axon', 'i', exp(1), 1, { delay: 1 }),
      },
      probes: { ve: probe('v', 'all', 'e'), vi: probe('v', 'all', 'i'), va: probe('v', 'all', 'axon') },
      record: { connections: true },
    },
  );

const SWEPT = {
  weight: ['projections.ei.weight', [1, 3]],
  delay: ['projections.ei.delay', [0.5, 1.3]],
  seed: ['seed', [1, 8]],
  probability: ['projections.ei.connect.probability', [0.2, 0.5]],
  diameter: ['populations.axon.cell.morphology.diameter', [1, 1.7]],
};
const rowsAt = (results, point) =>
  ['spikes', 'probes/ve', 'probes/vi', 'probes/va', 'connections'].map((name) =>
    rowsOfPoint(results.table(name), point),
  );

describe.each(BACK_ENDS)('a network on $name', ({ run }) => {
  test('gives the same bytes again', async () => {
    const results = await run(network());
    expect(new Set(results.table('spikes').text('population'))).toEqual(new Set(['e', 'i', 'axon']));
    expect((await run(network())).bytes()).toEqual(results.bytes());
  });

  test('gives at a point of a sweep what it gives alone', async () => {
    const swept = await run({ ...network(), sweep: Object.fromEntries(Object.values(SWEPT)) });
    const names = Object.keys(SWEPT);
    for (const point of [0b01010, 0b10101]) {
      const values = names.map((name, axis) => [name, SWEPT[name][1][(point >> (names.length - 1 - axis)) & 1]]);
      expect(rowsAt(swept, point), `point ${point}`).toEqual(rowsAt(await run(network(Object.fromEntries(values))), 0));
    }
    const voltages = [0, 1, 2, 4, 8, 16].map((point) => rowsOfPoint(swept.table('probes/vi'), point).join());
    expect(new Set(voltages).size, 'each axis has an effect').toBe(6);
  });
});

const engines = [1, 3].map((threads) => openEngine(threads));

test.each([CPU, CPU_F64])('a network on $name gives the same bytes on any number of threads', async ({ run }) => {
  const experiments = [network({ size: 4099 }), { ...network(), sweep: { seed: [1, 2, 3, 4, 5] } }];
  for (const experiment of experiments) {
    const [one, three] = [await run(experiment, { engine: engines[0] }), await run(experiment, { engine: engines[1] })];
    expect(three.bytes()).toEqual(one.bytes());
  }
});

test('a seed draws the same connections and inputs on every back end', async () => {
  const exact = await CPU_F64.run(network());
  for (const { run } of [CPU, GPU]) {
    const results = await run(network());
    expect(results.table('connections').rows).toEqual(exact.table('connections').rows);
    expectWithin(
      results.table('spikes').numbers('time_ms'),
      exact.table('spikes').numbers('time_ms'),
      0.002,
      'spike times',
    );
  }
});
