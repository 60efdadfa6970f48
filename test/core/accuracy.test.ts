import { expect, test } from 'vitest';
import { load } from '../support/problems';

const slowChannel = { gmax: 1, reversal: -77, gates: { s: { inf: '1/(1+exp(-v/10))', tau: 1000 } } };

test.each([
  ['the squid cell', {}, 'squid', []],
  ['a coarse step', { dt: 0.25 }, 'squid', ['dt']],
  ['a very fine step', { dt: 0.0001 }, 'squid', []],
  ['a slow gate, which needs none', {}, { channels: { slow: slowChannel } }, []],
])('warns as needed of %s', (_, keys, cell, paths) => {
  const { warnings } = load({ model: 'neuron', duration: 10, populations: { cells: { cell } }, ...keys });
  expect(warnings.map(({ path }) => path)).toEqual(paths);
});
