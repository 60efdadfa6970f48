import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/problem';
import { cable, circuit, clamp, exp, GAP, inject, loadWith, passive, project } from '../support/circuit';

const FILES = {
  'edges.csv': 'source,target\nA,B\nB,Z\n',
  'bare.csv': '1\n2\n3\n',
  'timed.csv': 'time_ms,I_pA\n0,1\n1,2\n',
  'volts.csv': 'time_ms,v_mV\n0,1\n1,2\n',
  'cell.swc': '1 1 0 0 0 5 -1\n2 3 5 0 0 1 1\n3 3 50 0 0 1 2\n',
};
const POPULATIONS = {
  cells: passive(3),
  named: { names: ['A', 'B'], cell: 'squid' },
  axon: { cell: cable(100, 1, 10) },
  tree: { cell: { preset: 'squid', morphology: { kind: 'swc', file: 'cell.swc' } } },
};

function problemsWith({ cell, ...more }) {
  try {
    loadWith(circuit({ ...POPULATIONS, ...(cell && { own: { cell } }) }, { duration: 10, dt: 0.01, ...more }), FILES);
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}

const CELL = 'populations.own.cell';
const projecting = (...args) => ({ projections: { p: project(...args) } });
const stimulus = (s) => ({ stimuli: { s } });
const probing = (p) => ({ probes: { p } });
const channel = (c) => ({ cell: { channels: { c: { gmax: 1, ...c } } } });
const play = (file, more) => stimulus({ kind: 'file', target: 'cells', file, ...more });
const edges = (file) => ({ connect: { kind: 'edges', file } });

/** The keys that make an experiment bad, the path that is blamed, and what the message must say. */
const CASES = {
  projections: [
    [projecting('cell', 'cells', exp(2), 1), 'projections.p.from', 'Did you mean "cells"?'],
    [projecting('cells', 'axons', exp(2), 1), 'projections.p.to', 'Did you mean "axon"?'],
    [projecting('cells', 'cells', exp(2), -1), 'projections.p.weight', 'at least 0'],
    [projecting('cells', 'cells', exp(2), '1 mS/cm2'), 'projections.p.weight', 'nS'],
    [projecting('cells', 'cells', exp(0), 1), 'projections.p.synapse.tau', 'at least'],
    [projecting('cells', 'cells', exp(2), 1, { delay: -1 }), 'projections.p.delay', 'at least 0'],
    [projecting('cells', 'cells', GAP, 1, { delay: 1 }), 'projections.p.delay', 'gap junction'],
    [projecting('cells', 'cells', GAP, 1, { speed: 1 }), 'projections.p.speed', 'gap junction'],
    [projecting('axon', 'cells', exp(2), 1, { at: 0.5 }), 'projections.p.at', 'morphology'],
    [projecting('cells', 'axon', { ...GAP, fromAt: 0.5 }, 1), 'projections.p.synapse.fromAt', 'morphology'],
    [projecting('cells', 'named', exp(2), 1, { connect: { kind: 'oneToOne' } }), 'projections.p.connect', '3'],
    [projecting('named', 'named', exp(2), 1, edges('edges.csv')), 'projections.p.connect.file', '"Z"'],
    [projecting('named', 'named', exp(2), 1, edges('lost.csv')), 'projections.p.connect.file', 'no such file'],
  ],
  stimuli: [
    [stimulus(inject('axon', 1, { amplitude: 10, at: 0 })), 'stimuli.s.amplitude', 'not a density'],
    [stimulus(inject('cells', 1, { at: 0 })), 'stimuli.s.at', 'morphology'],
    [stimulus(inject('axon', 1, { at: 1.5 })), 'stimuli.s.at', 'limit is 1'],
    [stimulus(inject('tree', 1, { node: 9 })), 'stimuli.s.node', 'no SWC point 9'],
    [stimulus(inject('tree', 1, { node: 2, at: 0 })), 'stimuli.s.node', 'not both'],
    [stimulus(inject('cells', 1, { cells: [3] })), 'stimuli.s.cells', '3'],
    [stimulus(inject('named', 1, { cells: ['C'] })), 'stimuli.s.cells', '"C"'],
    [{ stimuli: { a: clamp('cells', 0), b: clamp('cells', 10) } }, 'stimuli.b', 'already has a clamp'],
    [stimulus({ kind: 'poisson', target: 'cells', rate: 1e7, weight: 1 }), 'stimuli.s.rate', 'shorten dt'],
    [play('bare.csv', { unit: 'pA' }), 'stimuli.s.interval', 'no times'],
    [play('bare.csv', { interval: 1 }), 'stimuli.s.unit', 'unit'],
    [play('timed.csv', { interval: 1 }), 'stimuli.s.interval', 'times of its own'],
    [play('volts.csv'), 'stimuli.s.unit', 'not the unit of a current'],
  ],
  cells: [
    [
      channel({ reversal: 0, gates: { x: { inf: 'ca/(ca+1)', tau: 1 } } }),
      `${CELL}.channels.c.gates.x`,
      'no calcium pool',
    ],
    [channel({}), `${CELL}.channels.c.reversal`, 'nernst'],
    [channel({ reversal: 0, nernst: { inside: 1, outside: 2 } }), `${CELL}.channels.c.nernst`, 'not both'],
    [channel({ nernst: { outside: 2 } }), `${CELL}.channels.c.nernst.inside`, 'calcium pool'],
    [channel({ nernst: { inside: 1, outside: 2, valence: 0 } }), `${CELL}.channels.c.nernst.valence`, '-1'],
    [channel({ reversal: 0, block: 50 }), `${CELL}.channels.c.block`, 'limit is 1'],
    [{ cell: { calcium: { tau: 10 } } }, `${CELL}.calcium`, '"depth" or "gain"'],
    [{ cell: { regions: { r: {} } } }, `${CELL}.regions.r`, 'morphology'],
    [
      { cell: { ...cable(100, 1, 10), regions: { r: { gmax: { leek: 1 } } } } },
      `${CELL}.regions.r.gmax.leek`,
      'Did you mean "leak"?',
    ],
    [{ cell: { spikeAt: 1 } }, `${CELL}.spikeAt`, 'morphology'],
  ],
  probes: [
    [probing({ target: 'cells', at: 0.5 }), 'probes.p.at', 'morphology'],
    [probing({ target: 'cells', variable: 'ca' }), 'probes.p.variable', 'no variable "ca"'],
    [probing({ target: 'cells', variable: 'clamp' }), 'probes.p.variable', 'no variable "clamp"'],
    [probing({ target: 'cells', cell: 'A' }), 'probes.p.cell', '"A"'],
    [
      { ...projecting('cells', 'named', exp(2), 1), ...probing({ target: 'cells', variable: 'p.g' }) },
      'probes.p.variable',
      'no variable "p.g"',
    ],
  ],
};

test('the circuit that the cases start from is good', () => {
  expect(problemsWith({})).toEqual([]);
});

describe.each(Object.entries(CASES))('bad %s', (_, cases) => {
  test.each(cases.map(([keys, path, says]) => ({ keys, path, says })))('$path: $says', ({ keys, path, says }) => {
    expect(problemsWith(keys)).toMatchObject([{ path, message: expect.stringContaining(says) }]);
  });
});
