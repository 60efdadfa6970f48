import { expect, test } from 'vitest';
import { load } from '../support/problems';

const slowChannel = { gmax: 1, reversal: -77, gates: { s: { inf: '1/(1+exp(-v/10))', tau: 1000 } } };

test.each([
  ['the squid cell', {}, 'squid', []],
  ['a coarse step', { dt: 0.25 }, 'squid', ['dt']],
  ['a step too fine for f32', { dt: 0.0001 }, 'squid', ['precision']],
  ['a slow gate in f32', {}, { channels: { slow: slowChannel } }, ['precision']],
  ['a slow gate in f64', { precision: 'f64' }, { channels: { slow: slowChannel } }, []],
])('warns as needed of %s', (_, keys, cell, paths) => {
  const { warnings } = load({ model: 'neuron', duration: 10, populations: { cells: { cell } }, ...keys });
  expect(warnings.map(({ path }) => path)).toEqual(paths);
});
