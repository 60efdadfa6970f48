/** Tables of spike times and of extracellular potentials, as other programs write them. */
import { expect, test } from 'vitest';
import { potentialAt, readPotential } from '../../src/core/neuron/stimuli/potential-file';
import { readSpikeTimes } from '../../src/core/neuron/synapses/spike-times';

test.each([
  ['time_ms,cell\n1,0\n2.5,1\n'],
  ['Neuron;Time (s)\r\n0;0,001\r\n1;0,0025\r\n'],
  ['timestamps population node_ids\n1.0 v1 0\n2.5 v1 1\n'],
  ['0\t1\n1\t2.5\n', { time: 2, cell: 1 }],
])('spike times in %j', (text, columns) => {
  const { times, cells } = readSpikeTimes(Buffer.from(text), columns);
  expect([[...times], [...cells]]).toEqual([
    [1, 2.5],
    [0, 1],
  ]);
});

test.each([
  ['1 0\n2 1\n', 'Say so with "columns"'],
  ['time\n1\n-2\n', 'Line 3: -2 is not a time'],
  ['time,cell\n1,0.5\n', 'Line 2: 0.5 is not an index'],
  ['time,population\n1,a\n2,b\n', 'Keep the rows of one'],
])('spike times in %j are refused', (text, message) => {
  expect(() => readSpikeTimes(Buffer.from(text))).toThrow(message);
});

test.each([
  ['x_mm,potential_mV\n0,1\n1,3\n'],
  ['X Mm,Potential M V\n0,1\n1,3\n'],
  ['V (V);x (µm)\n0,003;1000\n0,001;0\n'],
  ['% Dimension:    3\n% Length unit:  mm\n% x    y    z    V (V)\n0  0  0  0.001\n1  0  0  0.003\n'],
  ['% Dimension,3\n% Length unit,µm\n% x,y,z,V (V)\n0,0,0,0.001\n1000,0,0,0.003\n'],
  ['0 1\n1 3\n', { 'x (mm)': 1, 'potential (mV)': 2 }],
])('a potential in %j', (text, columns) => {
  expect(potentialAt(readPotential(Buffer.from(text), columns), [250, 0, 0])).toBeCloseTo(1.5, 12);
});

test.each([
  ['x,V (V)\n0,1\n1,3\n', '{"x (um)": 1}'],
  ['x (mm),V (rel)\n0,1\n1,3\n', '{"potential (mV)": 2}'],
  ['x_mm,y_mm,V_mV\n0,0,1\n1,0,2\n0,1,3\n', 'do not fill a line or a grid'],
])('a potential in %j is refused', (text, message) => {
  expect(() => readPotential(Buffer.from(text))).toThrow(message);
});
