/** Changes in a step that are far below the last digit of a float32 still add up. */
import { describe, expect, test } from 'vitest';
import { cable, circuit, exp, exp2, GAP, inject, project } from '../support/circuit';
import { BACK_ENDS, CPU, CPU_F64, GPU } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { expectWithin } from '../support/numbers';

/** A time constant of 100 ms. Each cell below has 30,000 um2 in all, and so 3 nS. */
const SLOW = { v0: -85, channels: { leak: { gmax: 0.01, reversal: -85 } } };
const CELLS = {
  'a cell': { populations: { cells: { cell: { ...SLOW, area: 30_000 } } } },
  'a cable': { populations: { cells: { cell: cable(100, 300 / Math.PI, 4, SLOW) } } },
  'gap-joined cells': {
    populations: { cells: { cell: { ...SLOW, area: 15_000 } }, other: { cell: { ...SLOW, area: 15_000 } } },
    projections: { gap: project('cells', 'other', GAP, 1e5) },
  },
};

const lastOf = (results, column) => results.table('traces').numbers(column).at(-1);

describe.each(BACK_ENDS)('on $name', ({ run }) => {
  test.each(Object.keys(CELLS))('1 pA charges %s at any step', async (name) => {
    const { populations, projections } = CELLS[name];
    for (const dt of [0.01, 0.001]) {
      const stimuli = { drive: inject('cells', 0.001) };
      const more = { projections, dt, duration: 5, sampleInterval: 5, stimuli, probes: { v: probe('v') } };
      const expected = -85 + (1 - Math.exp(-0.05)) / 3;
      expectWithin(lastOf(await run(circuit(populations, more)), 'v_mV'), expected, 2e-5, `voltages at ${dt} ms`);
    }
  });

  test.each([
    ['an exponential', exp(1e4, { initial: 1 })],
    ['a double exponential', exp2(1, 1e4, { initial: 1 })],
  ])('%s synapse of 10 s decays at any step', async (_, synapse) => {
    const drive = { kind: 'poisson', target: 'cells', rate: 0, weight: 1, synapse };
    const projections = { own: project('cells', 'cells', synapse, 0, { delay: 1 }) };
    for (const dt of [0.01, 0.0002]) {
      const probes = { g: probe('drive.g'), own: probe('own.g') };
      const results = await run(cells({ size: 2, drive, projections, dt, duration: 4, sampleInterval: 4, probes }));
      const found = ['g_nS', 'own_nS'].map((column) => lastOf(results, column));
      expectWithin(found, [Math.exp(-4e-4), Math.exp(-4e-4)], 3e-7, `conductances at ${dt} ms`);
    }
  });
});

describe.each([CPU, GPU])('on $name', ({ run }) => {
  test('a squid cell follows a tiny current at fine steps as it does in float64', async () => {
    const experiment = (dt) =>
      cells({ drive: step(0.003), dt, duration: 20, sampleInterval: 2, probes: { v: probe('v') } });
    const exact = (await CPU_F64.run(experiment(0.001))).table('traces').numbers('v_mV');
    for (const dt of [0.005, 0.0005])
      expectWithin((await run(experiment(dt))).table('traces').numbers('v_mV'), exact, 1e-4, `voltages at ${dt} ms`);
  });

  test('a gate that is slow only in the middle of a sweep does not stall', async () => {
    const gates = { x: { inf: 0.9, tau: 'slowness', initial: 0.899 } };
    const results = await run(
      cells({
        cell: { channels: { c: { gmax: 0, reversal: 0, gates } } },
        drive: step(0),
        parameters: { slowness: 1 },
        sweep: { 'parameters.slowness': [1, 1000, 1] },
        sampleInterval: 20,
        probes: { x: probe('c.x') },
      }),
    );
    const x = results.table('traces').where('point', 1).numbers('x');
    expect(x.at(-1)).toBeCloseTo(0.9 - 0.001 * Math.exp(-0.02), 6);
  });
});

test('a cable that creeps through its threshold crosses it once', async () => {
  const cell = cable(100, 300 / Math.PI, 30, { ...SLOW, threshold: -84.99, spikeAt: 0.6 });
  const results = await CPU.run(cells({ cell, drive: step('0.06 pA'), dt: 0.002, duration: 100 }));
  expectWithin(results.table('spikes').numbers('time_ms'), [100 * Math.LN2], 0.2, 'spike times');
});
