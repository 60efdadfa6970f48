import { describe, expect, test } from 'vitest';
import {
  cable,
  circuit,
  clamp,
  GAP,
  inject,
  passive,
  SOMA,
  project,
  REST,
  spikesOf,
  traceOf,
} from '../support/circuit';
import { cableNetwork, passiveNetwork } from '../support/circuit-reference';
import { BACK_ENDS, CPU_F64, GPU } from '../support/engine';
import { PASSIVE, probe } from '../support/experiments';
import { differences, expectWithin, largestError, range } from '../support/numbers';
import { reference } from '../support/reference';

const TIMING = { duration: 4, dt: 0.01, sampleInterval: 0.2 };
const exactly = (network) => passiveNetwork(network, TIMING.duration, TIMING.sampleInterval);
const somata = (count) => range(count).map(() => SOMA);

/** From a 250th of a cell's leak to 20,000 times it, which evens two cells out in a 200th of a step. */
const WEIGHTS = [0.02, 5, 1000, 100_000];
const sweep = { 'projections.gap.weight': WEIGHTS };

const unequalPair = (more) =>
  circuit(
    { a: passive(), b: { cell: { ...PASSIVE, area: 3000 } } },
    {
      ...TIMING,
      stimuli: { drive: inject('a', 0.1) },
      projections: { gap: project('a', 'b', GAP, 20) },
      probes: { a: { target: 'a' }, b: { target: 'b' } },
      ...more,
    },
  );
const exactPair = (weight) =>
  exactly({ nodes: [SOMA, { capacitance: 30, leak: 15 }], couplings: [[0, 1, weight]], currents: { 0: 0.1 } }).flat();
const bothAt = (results, point) => ['a_mV', 'b_mV'].flatMap(results.table('traces').where('point', point).numbers);

const merged = reference({ duration: 20, current: () => 10 });

describe.each(BACK_ENDS)('gap junctions on $name', ({ run }) => {
  test('join two unequal cells exactly, weak or strong', async () => {
    const results = await run(unequalPair({ sweep }));
    WEIGHTS.forEach((weight, point) =>
      expectWithin(bothAt(results, point), exactPair(weight), 0.002, `voltages at ${weight} nS`),
    );
  });

  test.each([
    ['a chain', { kind: 'distance', range: 25 }, (i, j) => j === i + 1],
    ['all pairs', { kind: 'all' }, (i, j) => j > i],
  ])('within one population stand once for a pair: %s', async (_, connect, joined) => {
    const results = await run(
      circuit(
        { cells: { ...passive(7), layout: { kind: 'line' } } },
        {
          ...TIMING,
          stimuli: { drive: inject('cells', 0.1, { cells: 1 }) },
          projections: { gap: project('cells', 'cells', GAP, 1, { connect }) },
          probes: { v: probe('v', 'all') },
          sweep,
        },
      ),
    );
    WEIGHTS.forEach((weight, point) => {
      const couplings = range(7).flatMap((i) => range(7).flatMap((j) => (joined(i, j) ? [[i, j, weight]] : [])));
      const expected = exactly({ nodes: somata(7), couplings, currents: { 1: 0.1 } }).flat();
      expectWithin(
        range(7).flatMap((cell) => traceOf(results, 'v', cell, point)),
        expected,
        0.002,
        `voltages at ${weight} nS`,
      );
    });
  });

  test('make two squid cells fire as one, when very strong', async () => {
    const results = await run(
      circuit(
        { cells: { size: 2, cell: 'squid' } },
        {
          duration: 20,
          stimuli: { drive: inject('cells', 0.2, { cells: 0 }) },
          projections: { gap: project('cells', 'cells', GAP, 100_000) },
        },
      ),
    );
    for (const cell of [0, 1]) expectWithin(spikesOf(results, 'cells', cell), merged().spikes, 0.005, 'spike times');
  });

  test('join cables at the given places', async () => {
    const [a, b] = [cableNetwork(500, 2, 10), cableNetwork(300, 1, 5, { first: 10 })];
    const results = await run(
      circuit(
        { a: { cell: cable(500, 2, 10) }, b: { cell: cable(300, 1, 5) } },
        {
          ...TIMING,
          stimuli: { drive: inject('a', 0.1, { at: 0.15 }) },
          projections: { gap: project('a', 'b', { ...GAP, fromAt: 0.85 }, 1, { at: 0.3 }) },
          probes: { a: { target: 'a', at: 0.85 }, b: { target: 'b', at: 0.9 } },
          sweep: { 'projections.gap.weight': [1, 10_000] },
        },
      ),
    );
    [1, 10_000].forEach((weight, point) => {
      const couplings = [...a.couplings, ...b.couplings, [8, 11, weight]];
      const exact = exactly({ nodes: [...a.nodes, ...b.nodes], couplings, currents: { 1: 0.1 } });
      expectWithin(bothAt(results, point), [...exact[8], ...exact[14]], 0.002, `voltages at ${weight} nS`);
    });
  });

  test('pull a free cell towards a clamped one, which stays where it is held', async () => {
    const stimuli = { hold: clamp('a', -25, { holding: REST, start: 1 }) };
    const weights = [5, 100_000];
    const results = await run(unequalPair({ stimuli, sweep: { 'projections.gap.weight': weights } }));
    weights.forEach((weight, point) => {
      const nodes = [
        { capacitance: Infinity, leak: 0 },
        { capacitance: 30, leak: 15 },
      ];
      const exact = exactly({ nodes, couplings: [[0, 1, weight]], initial: { 0: -25 } });
      const expected = exact.flatMap((trace) => trace.map((_, i) => (i <= 5 ? REST : trace[i - 5])));
      expectWithin(bothAt(results, point), expected, 0.005, `voltages at ${weight} nS`);
    });
  });
});

test('gap junctions are second order', async () => {
  const results = await CPU_F64.run(unequalPair({ sweep: { dt: [0.04, 0.02, 0.01] } }));
  const errors = range(3).map((point) => largestError(bothAt(results, point), exactPair(20)));
  expectWithin(differences(errors.map(Math.log2)), [-2, -2], 0.1, 'orders');
});

test('a sheet too large for one workgroup gives the same on a GPU as in float64', async () => {
  const near = { kind: 'distance', range: 21 };
  const sheet = {
    model: 'neuron',
    duration: 2,
    dt: 0.025,
    populations: { a: { size: 2025, cell: 'squid' }, b: { size: 49, cell: 'squid' } },
    stimuli: {
      kick: { kind: 'step', target: 'a', cells: [0, 1, 45, 1012], amplitude: 400 },
      hold: { kind: 'clamp', target: 'b', cells: 24, level: -20, start: 0.5 },
    },
    projections: {
      within: { from: 'a', to: 'a', connect: near, synapse: { kind: 'gap' }, weight: 20 },
      across: { from: 'a', to: 'b', connect: near, synapse: { kind: 'gap' }, weight: 5 },
      spikes: {
        from: 'a',
        to: 'b',
        connect: { kind: 'all' },
        synapse: { kind: 'exp', tau: 2, reversal: 0 },
        weight: 1,
        delay: 0.1,
      },
    },
    probes: {
      a: { target: 'a', cell: 46 },
      m: { target: 'a', cell: 46, variable: 'na.m' },
      b: { target: 'b', cell: 48 },
      i: { target: 'b', cell: 24, variable: 'clamp' },
    },
    sweep: { 'projections.within.weight': [20, 100] },
  };
  const [got, wanted] = [(await GPU.run(sheet)).table('traces'), (await CPU_F64.run(sheet)).table('traces')];
  expect(Math.max(...wanted.numbers('a_mV'))).toBeGreaterThan(0);
  for (const [column, tolerance] of Object.entries({ a_mV: 0.005, b_mV: 0.005, m: 1e-4, 'i_uA/cm2': 0.02 }))
    expectWithin(got.numbers(column), wanted.numbers(column), tolerance);
});
