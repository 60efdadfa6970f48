/** NMODL files give what NEURON gives. test/fixtures/nmodl has the files, and NEURON's values. */
import { describe, expect, test } from 'vitest';
import { EXAMPLES } from '../../src/core/examples';
import { parseSource } from '../../src/core/experiment/source';
import { circuit, clamp, inject, runWith, spikesOf } from '../support/circuit';
import { BACK_ENDS, CPU } from '../support/engine';
import { PASSIVE } from '../support/experiments';
import { mechanismsOf, MODEL_FILES, NEURON, valuesAt } from '../support/nmodl';
import { expectWithin, largest } from '../support/numbers';
import { rowsOfPoint } from '../support/results';

const clamped = (more = {}, pump = {}) =>
  circuit(
    {
      c: {
        cell: {
          mechanisms: { ...mechanismsOf('goldman', 'buffer', 'chain', 'stepped', 'pump', 'chloride'), ...pump },
          ions: { cl: { inside: 8, outside: 130 } },
        },
      },
    },
    {
      duration: 10,
      temperature: 30,
      stimuli: { hold: clamp('c', -10, { holding: -80, tail: -50, start: 1, stop: 7 }) },
      probes: Object.fromEntries(Object.keys(COLUMNS).map((variable) => [variable, { target: 'c', variable }])),
      ...more,
    },
  );

/** Each variable's unit here, and how many of that NEURON's unit is. */
const COLUMNS = {
  ...Object.fromEntries(['ica', 'ik', 'ina', 'icl'].map((name) => [name, ['uA/cm2', 1000]])),
  cai: ['mM', 1],
  nai: ['mM', 1],
  ena: ['mV', 1],
};

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  test('channels, schemes and pools under a clamp', async () => {
    const results = await runWith(backEnd, clamped(), MODEL_FILES);
    for (const [name, [unit, factor]] of Object.entries(COLUMNS)) {
      const expected = NEURON.clamp[name].map((value) => value * factor);
      const span = /^(nai|ena)$/.test(name) ? Math.max(...expected) - Math.min(...expected) : largest(expected);
      expectWithin(valuesAt(results, `${name}_${unit}`, NEURON.clamp.times), expected, 0.003 * span, name);
    }
  });

  test('point processes with a state for each connection, and with events of their own', async () => {
    const train = (file, more) => ({
      kind: 'spikes',
      target: 'c',
      weight: 3,
      synapse: { kind: 'nmodl', file },
      ...more,
    });
    const experiment = circuit(
      { c: { cell: PASSIVE } },
      {
        duration: 10,
        stimuli: {
          tiring: train('tiring.mod', { file: 'trains.csv', sites: { count: 2 } }),
          release: train('release.mod', { times: [5, 8] }),
        },
        probes: { v: { target: 'c' } },
      },
    );
    const results = await runWith(backEnd, experiment, {
      ...MODEL_FILES,
      'trains.csv': 'time,site\n1,0\n2,1\n3,0\n4.5,0\n7,1\n',
    });
    expectWithin(valuesAt(results, 'v_mV', NEURON.synapses.times), NEURON.synapses.v, 0.02);
  });

  test('the example of a published cell fires when it does in NEURON', async () => {
    const { sweep, probes, ...experiment } = parseSource(
      EXAMPLES.find(({ name }) => name === 'published-cell').text,
    ).value;
    expect([sweep, probes]).not.toContain(undefined);
    const duration = backEnd.device === 'gpu' ? 80 : 500;
    const results = await runWith(backEnd, { ...experiment, duration, dt: 0.005 }, MODEL_FILES);
    expectWithin(
      spikesOf(results, 'pyramidal'),
      NEURON.published.filter((time) => time < duration),
      0.1,
    );
  });

  test('a Neurolucida cell with a conductance that rises with distance', async () => {
    const cell = {
      morphology: { kind: 'neurolucida', file: 'cell.asc', maxLength: 10 },
      channels: { leak: { gmax: '0.2 + distance/200', reversal: -65 } },
    };
    const experiment = circuit(
      { c: { cell } },
      { duration: 3, dt: 0.02, stimuli: { drive: inject('c', 0.2) }, probes: { v: { target: 'c' } } },
    );
    const { times, v } = NEURON.reconstruction;
    expectWithin(valuesAt(await runWith(backEnd, experiment, MODEL_FILES), 'v_mV', times), v, 0.02);
  });
});

test("a sweep of a file's parameters, in any unit, gives what each value gives alone", async () => {
  const path = 'populations.c.cell.mechanisms.stepped.parameters.gbar';
  const swept = await runWith(CPU, clamped({ sweep: { [path]: ['1 mS/cm2', '5 mS/cm2'] } }), MODEL_FILES);
  const alone = await runWith(
    CPU,
    clamped({}, { stepped: { file: 'stepped.mod', parameters: { gbar: 0.005 } } }),
    MODEL_FILES,
  );
  expect(rowsOfPoint(swept.table('traces'), 1)).toEqual(rowsOfPoint(alone.table('traces'), 0));
  expect(rowsOfPoint(swept.table('traces'), 0)).not.toEqual(rowsOfPoint(alone.table('traces'), 0));
});
