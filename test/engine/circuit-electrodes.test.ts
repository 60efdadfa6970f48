/** Potentials outside a cell: those that stimulate it, and those that it makes. */
import { describe, expect, test } from 'vitest';
import { cable, circuit, inject, measure, probesAlong, REST, runWith } from '../support/circuit';
import { BACK_ENDS, CPU, GPU } from '../support/engine';
import { valuesAt } from '../support/nmodl';
import { expectWithin, range } from '../support/numbers';

/** A cable of 500 um, whose length constant is 500 um and whose time constant is 0.5 ms. */
const MEMBRANE = { channels: { leak: { gmax: 2, reversal: REST } }, axialResistivity: 100 };
const rod = (stimuli, probes, more = {}) =>
  circuit({ c: { cell: cable(500, 20, 50, MEMBRANE) } }, { duration: 6, dt: 0.05, stimuli, probes, ...more });
const outside = (amplitude, keys) => ({ kind: 'step', target: 'c', amplitude, ...keys });

const fibre = (stimulus, more = {}, cell = 'mrg') =>
  circuit({ c: { cell } }, { duration: 1, stimuli: { pulse: stimulus }, ...more });
const ELECTRODE = { electrode: { position: [11_500, 1000, 0], conductivity: 0.2 } };

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  test('a uniform field, given as such or as a table, polarises a cable as theory says', async () => {
    const places = [0, 0.25, 1];
    const expected = places.map((at) => REST + (10 * Math.sinh(at - 0.5)) / Math.cosh(0.5));
    const files = { 'ramp.csv': 'x (mm),potential (V)\n-1,0.04\n1,-0.04\n' };
    for (const stimulus of [outside('20 V/m', { field: {} }), outside('0.5 mA', { potential: { file: 'ramp.csv' } })]) {
      const results = await runWith(backEnd, rod({ stimulus }, probesAlong('c', places)), files);
      expectWithin(
        places.map((_, i) => valuesAt(results, `p${i}_mV`, [6])[0]),
        expected,
        0.005,
      );
    }
  });

  test("the potential outside is that of the membrane's currents", async () => {
    const position = [100, 60, 0];
    const results = await backEnd.run(
      rod({ drive: inject('c', 5, { at: 0 }) }, { lfp: { target: 'c', electrode: { position, conductivity: 0.3 } } }),
    );
    // At steady state 5 nA leave as cosh(1 − x/500), and 1 nA makes 1000 / (4 pi sigma r) uV.
    const parts = range(5000)
      .map((i) => (i + 0.5) / 10)
      .map((x) => (5 * Math.cosh(1 - x / 500)) / (5000 * Math.sinh(1)) / Math.hypot(x - position[0], position[1]));
    const expected = (1000 * parts.reduce((a, b) => a + b)) / (4 * Math.PI * 0.3);
    expectWithin(valuesAt(results, 'lfp_uV', [6]), [expected], 1e-3 * expected);
  });
});

test('a biphasic pulse returns its charge', async () => {
  const pulse = { kind: 'biphasic', target: 'c', amplitude: 10, width: 0.2, gap: 0.1, ratio: 4, start: 0.5, period: 2 };
  const results = await CPU.run(
    circuit({ c: { cell: {} } }, { duration: 4, stimuli: { pulse }, probes: { v: { target: 'c' } } }),
  );
  expectWithin(
    valuesAt(results, 'v_mV', [0.7, 0.8, 1.2, 1.6, 2.7, 4]),
    [2, 2, 1, 0, 2, 0].map((rise) => REST + rise),
    1e-4,
  );
});

describe('the fibre of McIntyre, Richardson and Grill, against their model in NEURON at a vanishing step', () => {
  test.each([
    ['a cathode', ELECTRODE, -0.1199e6],
    ['an anode', ELECTRODE, 0.5929e6],
    ['a current into a node', { node: 10 }, 0.9938],
  ])('has the threshold of %s within 1%%', async (_, place, nA) => {
    const sweep = { 'stimuli.pulse.amplitude': [0.99, 1.01].map((share) => `${share * nA} nA`) };
    const results = await CPU.run(fibre(outside('1 nA', { ...place, stop: 0.1 }), { sweep }));
    expect(results.table('summary').numbers('c.spike_count')).toEqual([0, 1]);
  });

  test('conducts at 56.9 m/s', async () => {
    const cell = { preset: 'mrg', morphology: { nodes: 41 } };
    const results = await CPU.run(fibre(outside('2 nA', { node: 2, stop: 0.1 }), { record: { timing: true } }, cell));
    expect(measure(results, 'c.velocity_m/s') / 56.87).toBeCloseTo(1, 1);
  });

  test('has the same voltages on a GPU, with a synapse of its own on it', async () => {
    const cell = { preset: 'mrg', morphology: { nodes: 4 } };
    const synapse = { kind: 'exp', tau: 1, reversal: 0, shortTerm: {} };
    const experiment = fibre(
      outside('-0.1 mA', { electrode: { position: [1150, 300, 0] }, stop: 0.05 }),
      {
        duration: 0.3,
        probes: {
          v: { target: 'c', node: 3 },
          myelin: { target: 'c', node: 1, variable: 'myelin' },
          lfp: { target: 'c', electrode: { position: [2000, 100, 0] } },
        },
      },
      cell,
    );
    experiment.stimuli.input = {
      kind: 'spikes',
      target: 'c',
      times: [0.02],
      weight: 20,
      synapse,
      sites: { nodes: [0, 3] },
    };
    const [exact, actual] = [await CPU.run({ ...experiment }), await GPU.run(experiment)].map((results) =>
      results.table('traces'),
    );
    expect(Math.max(...exact.numbers('v_mV'))).toBeGreaterThan(0);
    for (const column of ['v_mV', 'myelin_mV', 'lfp_uV'])
      expectWithin(actual.numbers(column), exact.numbers(column), 0.05, column);
  });
});
