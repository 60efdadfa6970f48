/** Branched cells whose parts differ, which are stepped in zones and solved in chains. */
import { describe, expect, test } from 'vitest';
import { circuit, exp, inject, loadWith, REST, runWith } from '../support/circuit';
import { CPU, CPU_F64, GPU, sharedEngine } from '../support/engine';
import { mechanismsOf, MODEL_FILES, valuesAt } from '../support/nmodl';
import { expectWithin, range } from '../support/numbers';
import { resultsIn, rowsOfPoint } from '../support/results';
import { scratchPath } from '../support/scratch';
import { begin, inAttempts } from '../support/stops';

test('Rallpack 2 follows its equivalent cylinder', async () => {
  const branches = Object.fromEntries(
    range(1023).map((i) => {
      const level = Math.floor(Math.log2(i + 1));
      return [
        `b${i}`,
        {
          length: 32 / 2 ** (level / 3),
          diameter: 16 / 2 ** ((2 * level) / 3),
          compartments: 1,
          parent: i > 0 ? `b${(i - 1) >> 1}` : undefined,
        },
      ];
    }),
  );
  const cell = { morphology: { kind: 'tree', branches }, channels: { leak: { gmax: 0.025, reversal: REST } } };
  const probes = { root: { target: 'c', branch: 'b0' }, tip: { target: 'c', branch: 'b1022' } };
  const results = await CPU.run(
    circuit(
      { c: { cell } },
      { duration: 250, dt: 0.05, sampleInterval: 1, stimuli: { drive: inject('c', 0.1, { branch: 'b0' }) }, probes },
    ),
  );
  // The cylinder is 16 um across and 320 um long, with a length constant of 4000 um and a time constant of 40 ms.
  const [length, steady] = [0.08, ((0.1e-9 * 4e4) / (Math.PI * 16e-4 * 320e-4)) * 1000];
  const exact = (share, time) =>
    range(200).reduce((v, n) => {
      const rate = 1 + ((n * Math.PI) / length) ** 2;
      const shape = (n > 0 ? 2 : 1) * Math.cos(n * Math.PI * 0.05) * Math.cos(n * Math.PI * share);
      return v - (steady * shape * Math.expm1((-rate * time) / 40)) / rate;
    }, REST);
  const times = range(250).map((i) => i + 1);
  expectWithin(
    valuesAt(results, 'root_mV', times),
    times.map((time) => exact(0.05, time)),
    1e-3,
  );
  expectWithin(
    valuesAt(results, 'tip_mV', times),
    times.map((time) => exact(0.95, time)),
    1e-3,
  );
});

const branch = (parent, length, diameter, part = 'basal') => ({
  parent,
  length,
  diameter,
  part,
  compartments: length / 5,
});

/** A soma from NMODL files, an axon with typed channels, and passive dendrites: 261 compartments in all. */
const pyramid = (more = {}, size = 1) =>
  circuit(
    {
      c: {
        size,
        cell: {
          preset: 'squid',
          morphology: {
            kind: 'tree',
            branches: {
              soma: branch(undefined, 20, 20, 'soma'),
              axon: { ...branch('soma', 400, 1, 'axon'), at: 0 },
              trunk: branch('soma', 300, 3),
              left: branch('trunk', 250, 1),
              right: branch('trunk', 215, 1.5),
              oblique: { ...branch('trunk', 115, 1), at: 0.5 },
            },
          },
          channels: { na: { regions: ['active'] }, k: { regions: ['active'] } },
          mechanisms: Object.fromEntries(
            Object.entries(mechanismsOf('goldman', 'buffer', 'chain')).map(([name, keys]) => [
              name,
              { ...keys, regions: ['soma'] },
            ]),
          ),
          regions: {
            soma: { part: 'soma' },
            active: { part: 'axon' },
            far: { part: 'basal', from: 200, capacitance: '1 + distance/500' },
          },
        },
      },
    },
    {
      duration: 3,
      dt: 0.05,
      temperature: 16,
      stimuli: { drive: inject('c', 1.5) },
      probes: {
        v: { target: 'c' },
        tip: { target: 'c', branch: 'left', at: 1 },
        axon: { target: 'c', branch: 'axon' },
        ca: { target: 'c', variable: 'cai' },
      },
      ...more,
    },
  );

describe.each([CPU, GPU])('a cell of several zones on $name', (backEnd) => {
  test('agrees with float64', async () => {
    const [exact, actual] = [
      await runWith(CPU_F64, pyramid(), MODEL_FILES),
      await runWith(backEnd, pyramid(), MODEL_FILES),
    ].map((results) => results.table('traces'));
    expect(Math.max(...exact.numbers('axon_mV'))).toBeGreaterThan(0);
    for (const column of ['v_mV', 'tip_mV', 'axon_mV'])
      expectWithin(actual.numbers(column), exact.numbers(column), 0.01, column);
  });

  test('gives each point of a sweep the bytes of its single run', async () => {
    const amplitudes = range(backEnd === CPU ? 9 : 2).map((i) => `${0.5 * i + 1} nA`);
    const swept = await runWith(backEnd, pyramid({ sweep: { 'stimuli.drive.amplitude': amplitudes } }), MODEL_FILES);
    const alone = await runWith(backEnd, pyramid(), MODEL_FILES);
    expect(rowsOfPoint(swept.table('traces'), 1)).toEqual(rowsOfPoint(alone.table('traces'), 0));
  });

  test('resumes, with plastic synapses on it, to the bytes of an unbroken run', async () => {
    const input = {
      kind: 'poisson',
      target: 'c',
      rate: 2000,
      weight: 0.5,
      sites: { count: 5 },
      synapse: exp(2, { plasticity: { max: 1 } }),
    };
    const changes = range(5).map((i) => ({ step: 10 * (i + 1), set: { temperature: 6.3 } }));
    const branches = { soma: branch(undefined, 20, 20, 'soma'), twig: branch('soma', 20, 1) };
    const cell = {
      preset: 'squid',
      morphology: { kind: 'tree', branches },
      channels: { na: { regions: ['soma'] }, k: { regions: ['soma'] } },
      regions: { soma: { part: 'soma' } },
    };
    const stimuli = { drive: inject('c', 0.5), input };
    const loaded = loadWith(
      circuit({ c: { cell } }, { duration: 3, dt: 0.05, stimuli, changes, record: { weightInterval: 1 } }),
    );
    const [unbroken, options] = [scratchPath(), { device: backEnd.device, engine: sharedEngine }];
    await begin(loaded, unbroken, options);
    const { folder, shares } = await inAttempts(loaded, 2, options);
    expect(shares[0]).toSatisfy((share) => share > 0 && share < 1);
    expect(resultsIn(folder).bytes()).toEqual(resultsIn(unbroken).bytes());
    expect(new Set(resultsIn(folder).table('weights').text('weight_nS')).size).toBeGreaterThan(3);
  });
});
