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

  test('a time of the last spike that starts far in the past is as good as none', async () => {
    const starts = ['0', '-1e9', '-1e99'];
    const names = starts.map((_, i) => `c${i}`);
    const each = (entry) => Object.fromEntries(names.map((name, i) => [name, entry(name, i)]));
    const synapse = (name) => ({ kind: 'nmodl', file: name });
    const experiment = circuit(
      each(() => ({ cell: PASSIVE })),
      {
        duration: 4,
        stimuli: each((target) => ({ kind: 'spikes', target, times: [1, 2, 3], weight: 3, synapse: synapse(target) })),
        probes: each((target) => ({ target })),
      },
    );
    const files = each((_, i) => MODEL_FILES['tiring.mod'].replace('last = 0', `last = ${starts[i]}`));
    const results = await runWith(backEnd, experiment, files);
    const [usual, ...others] = names.map((name) => valuesAt(results, `${name}_mV`, [2, 3, 4]));
    expect(usual[2]).toBeGreaterThan(-60);
    for (const voltages of others) expectWithin(voltages, usual, 1e-4);
  });

  test('a chain of events keeps its period between the steps, and two in one step keep their order', async () => {
    const metronome = `NEURON { POINT_PROCESS Metronome } STATE { beats latest }
      INITIAL { net_send(0.53, 3) net_send(0.51, 2) net_send(0, 1) }
      NET_RECEIVE(weight) { if (flag == 1) { beats = beats + 1 net_send(0.34, 1) } else { latest = flag } }`;
    const probes = Object.fromEntries(
      ['beats', 'latest'].map((name) => [name, { target: 'c', variable: `m.${name}` }]),
    );
    const cell = { ...PASSIVE, mechanisms: { m: { file: 'm.mod' } } };
    const experiment = circuit({ c: { cell } }, { duration: 10, dt: 0.1, probes });
    const results = await runWith(backEnd, experiment, { 'm.mod': metronome });
    expect(valuesAt(results, 'beats', [5, 10])).toEqual([15, 30]);
    expect(valuesAt(results, 'latest', [1])).toEqual([3]);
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

test("a file's names are only names", async () => {
  const traceWith = async (text, parameters) => {
    const synapse = { kind: 'nmodl', file: 's.mod', parameters };
    const stimuli = { s: { kind: 'spikes', target: 'c', times: [0.5, 1], weight: 3, synapse } };
    const experiment = circuit({ c: { cell: PASSIVE } }, { duration: 2, stimuli, probes: { v: { target: 'c' } } });
    return valuesAt(await runWith(CPU, experiment, { 's.mod': text }), 'v_mV', [1, 2]);
  };
  const names = { tau: '__proto__', g: 'constructor', left: 'prototype', recovery: 'eval', last: 'toString' };
  const renamed = MODEL_FILES['tiring.mod'].replace(/\b(?:tau|g|left|recovery|last)\b/g, (name) => names[name]);
  expect(await traceWith(renamed, { ['__proto__']: 5 })).toEqual(
    await traceWith(MODEL_FILES['tiring.mod'], { tau: 5 }),
  );
});

test('a conserved sum that the reactions do not keep replaces the equation of its last state', async () => {
  const scheme = `NEURON { SUFFIX m } STATE { a b lost idle } INITIAL { a = 0.75  idle = 0.25 }
    BREAKPOINT { SOLVE leaking METHOD sparse }
    KINETIC leaking { ~ a <-> lost (0.5, 0)  CONSERVE idle + a + b = 1 }`;
  const probes = Object.fromEntries(['a', 'b', 'idle'].map((name) => [name, { target: 'c', variable: `m.${name}` }]));
  const cell = { ...PASSIVE, mechanisms: { m: { file: 'm.mod' } } };
  const results = await runWith(CPU, circuit({ c: { cell } }, { duration: 2, probes }), { 'm.mod': scheme });
  const values = Object.keys(probes).flatMap((name) => valuesAt(results, name, [2]));
  expectWithin(values, [0.75 / Math.E, 0.75 - 0.75 / Math.E, 0.25], 1e-4);
});
