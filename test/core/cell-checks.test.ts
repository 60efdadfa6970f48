/** What is refused in the mechanisms, regions and synapses of a cell. */
import { expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { loadExperiment } from '../../src/core/models';
import { InputError } from '../../src/core/problem';
import { cable, circuit, exp, passive, project } from '../support/circuit';
import { mechanismsOf, MODEL_FILES } from '../support/nmodl';

const usingIon = (valence) => `NEURON { SUFFIX m USEION x READ xi, ex WRITE ix ${valence} } BREAKPOINT { ix = v - ex }`;
const TEXTS = {
  ...MODEL_FILES,
  'pointer.mod': 'NEURON { POINT_PROCESS m POINTER pre NONSPECIFIC_CURRENT i } BREAKPOINT { i = v - pre }',
  'shunt.mod': 'NEURON { POINT_PROCESS m NONSPECIFIC_CURRENT i } BREAKPOINT { i = v }',
  'permeable.mod': MODEL_FILES['tiring.mod']
    .replace('NONSPECIFIC_CURRENT i', 'USEION ca WRITE ica')
    .replace('i = g', 'ica = g'),
  'bare.mod': usingIon(''),
  'one.mod': usingIon('VALENCE 1'),
  'two.mod': usingIon('VALENCE 2'),
  'trains.csv': 'time,cell\n1,0\n2,2\n',
};
const FILES = Object.fromEntries(Object.entries(TEXTS).map(([name, text]) => [name, Buffer.from(text)]));

function problemsWith({ cell, ...more }) {
  const populations = { c: { cell: { ...cable(100, 1, 10), ...cell } }, from: passive(2) };
  try {
    loadExperiment(JSON.stringify(circuit(populations, { duration: 1, dt: 0.01, ...more })), [], inputsFrom(FILES));
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}

const POOL = { tau: 10, depth: 1 };
const region = (r, more) => ({ regions: { r }, ...more });
const placed = (file, more) => region({}, { mechanisms: { m: { file, ...more } } });
const traced = { morphology: { kind: 'neurolucida', file: 'cell.asc' } };

test.each([
  ['capacitance', 'formula in distance', { capacitance: { from: 1, to: 2 } }],
  ['regions.r', 'one compartment has no regions', region({}, { morphology: undefined })],
  ['regions.r.group', 'no group "tuft"', region({ group: 'tuft' })],
  ['regions.r.gmax.leek', 'Did you mean "leak"?', region({ gmax: { leek: 1 } })],
  ['regions.r.reversal.na', 'no channel "na"', region({ reversal: { na: 1 } })],
  ['regions.r.mechanisms.m', 'no mechanism "m"', region({ mechanisms: { m: {} } })],
  [
    'regions.r.reversal.k',
    'from "nernst"',
    region({ reversal: { k: 1 } }, { channels: { k: { gmax: 1, nernst: { inside: 100, outside: 4 } } } }),
  ],
  ['regions.r.calcium', 'no calcium pool', region({ calcium: { tau: 1 } })],
  ['regions.r.calcium', 'either "depth" or "gain"', region({ calcium: { depth: 1, gain: 1 } }, { calcium: POOL })],
  ['calcium.regions', 'no region "tuft"', { calcium: { ...POOL, regions: ['tuft'] } }],
  ['mechanisms.m.regions', 'no region "tuft"', placed('stepped.mod', { regions: ['tuft'] })],
  ['mechanisms.m.parameters.gbr', 'Did you mean "gbar"?', placed('stepped.mod', { parameters: { gbr: 1 } })],
  ['mechanisms.leak', 'A channel has this name too', { mechanisms: { leak: { file: 'stepped.mod' } } }],
  ['mechanisms.m.file', 'POINTER pre needs a source', placed('pointer.mod')],
  ['mechanisms.m.regions', 'lies at one place', placed('shunt.mod', { regions: ['r'] })],
  ['mechanisms.m', 'covers an area', placed('stepped.mod', { at: 0.5 })],
  ['mechanisms.m.branch', 'Did you mean "dend[0]"?', { ...placed('shunt.mod', { branch: 'dend0' }), ...traced }],
  ['mechanisms.buffer', 'both set ca inside', { calcium: POOL, mechanisms: mechanismsOf('buffer') }],
  ['ions.x.valence', 'No file states it', placed('bare.mod')],
  ['ions.x.valence', 'The files give 1 and 2', { mechanisms: mechanismsOf('one', 'two') }],
  ['ions.X', 'Did you mean "x"?', { ...placed('one.mod'), ions: { X: { inside: 1 } } }],
])('%s: %s', (key, message, cell) => {
  expect(problemsWith({ cell })).toMatchObject([
    { path: `populations.c.cell.${key}`, message: expect.stringContaining(message) },
  ]);
});

const from = (file, more) => ({ kind: 'nmodl', file, ...more });
const train = (synapse, more) => ({
  stimuli: { s: { kind: 'spikes', target: 'c', times: [0], weight: 1, synapse, ...more } },
});
const joined = (synapse, more) => ({ projections: { p: project('from', 'c', synapse, 1, more) } });

test.each([
  ['parameters.ca', 'Choose another', { cell: { calcium: POOL }, parameters: { ca: 1 } }],
  ['stimuli.s.synapse.file', 'needs a POINT_PROCESS', train(from('stepped.mod'))],
  ['stimuli.s.synapse.file', 'no NET_RECEIVE', train(from('shunt.mod'))],
  ['stimuli.s.synapse.file', 'needs a source cell', train(from('pointer.mod'))],
  [
    'projections.p.synapse.file',
    'cannot use the ion ca',
    { ...joined(from('permeable.mod')), cell: { calcium: POOL } },
  ],
  ['stimuli.s', 'either "times" or "file"', train(exp(2), { file: 'trains.csv' })],
  ['stimuli.s.file', 'Line 3: the cells count from 0 to 0', train(exp(2), { file: 'trains.csv', times: undefined })],
  ['stimuli.s.sites', 'not both', train(exp(2), { at: 0.5, sites: { count: 2 } })],
  ['stimuli.s.sites.region', 'no region "tuft"', train(exp(2), { sites: { count: 2, region: 'tuft' } })],
  ['projections.p.synapse.presynaptic', 'set "presynaptic" to "pre"', joined(from('pointer.mod'))],
  ['projections.p.synapse.presynaptic', 'has no POINTER', joined(from('tiring.mod', { presynaptic: 'pre' }))],
  [
    'projections.p.synapse.gate',
    "only the source's voltage",
    joined({ kind: 'graded', reversal: 0, gate: { inf: 'ca', tau: 1 } }),
  ],
  [
    'changes',
    'projections.p.connect.probability cannot change',
    {
      ...joined(from('tiring.mod'), { connect: { kind: 'random', probability: 1 } }),
      changes: [{ step: 5, set: { 'projections.p.connect.probability': 0.5 } }],
    },
  ],
])('%s: %s', (path, message, keys) => {
  expect(problemsWith(keys)).toMatchObject([{ path, message: expect.stringContaining(message) }]);
});

test('what the messages advise is accepted', () => {
  const apart = {
    regions: { near: { to: 50 }, far: { from: 50 } },
    calcium: { ...POOL, regions: ['near'] },
    mechanisms: { buffer: { file: 'buffer.mod', regions: ['far'] } },
  };
  expect(problemsWith({ cell: apart })).toEqual([]);
  expect(problemsWith({ cell: { ...placed('bare.mod'), ions: { x: { valence: 2 } } } })).toEqual([]);
  expect(problemsWith(joined(from('pointer.mod', { presynaptic: 'pre' })))).toEqual([]);
});
