import { EventEmitter } from 'node:events';
import { expect, test } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { decideSharing } from '../../src/engine/schedule/choice/sharing';
import { solvePoints } from '../../src/engine/schedule/solve';
import { cells } from '../support/experiments';
import { waves } from '../support/wave';

const load = (experiment) => loadExperiment(JSON.stringify(experiment));
const plane = (side, more = {}) => load(waves([side, side], { order: 2, boundaries: 'soft', steps: 20_000, ...more }));

/** Devices by their node-steps a second. */
const ranks = ({ launchGroups }, rates, more = {}) =>
  Object.entries(rates).map(([label, rate]) => ({
    instance: { label },
    stepsPerSecond: rate / launchGroups[0].resources.nodes,
    leastStep: 3e-6,
    startup: 0,
    memoryShare: Infinity,
    ...more[label],
  }));
const decide = (work, rates, mode, more) => decideSharing(work, ranks(work, rates, more), mode);
const labelsOf = (sharing) => sharing.ranks.map(({ instance }) => instance.label);

test('a large grid is shared by speed, with a thin macrocell on each side of the cut', () => {
  const { division, reason } = decide(plane(4096), { gpu0: 9e9, cpu: 3e9 }, 'auto');
  expect(division.loads[0] / division.loads[1]).toBeCloseTo(3, 0);
  expect(division.cuts.homes).toEqual([0, 0, 1, 1]);
  expect(division.exchangeInterval).toBeGreaterThan(8);
  expect(reason).toMatch(/^they share 4 macrocells, and need about .*, against .* on gpu0 alone$/);
});

test.each([
  ['auto', 256, { gpu0: 9e9, cpu: 3e9 }, /would be slower/],
  ['auto', 8192, { gpu0: 150e9, cpu: 13e9 }, /would (be slower|save too little)/],
  ['all', 1024, { gpu0: 90e9, cpu: 10e9 }, /would be slower/],
])('%s does not split %i² on %j, and says why', (mode, side, rates, reason) => {
  const sharing = decide(plane(side), rates, mode);
  expect(labelsOf(sharing)).toEqual(['gpu0']);
  expect(sharing.reason).toMatch(reason);
});

test('a device that would only hold the others up is left out', () => {
  const work = plane(4096, { macrocells: [2, 2] });
  expect(labelsOf(decide(work, { gpu0: 5e9, gpu1: 5e9, cpu: 1e8 }, 'all'))).toEqual(['gpu0', 'gpu1']);
  expect(decide(work, { gpu0: 5e9, gpu1: 5e9, cpu: 1e8 }, 'listed').division.cuts.homes).toHaveLength(4);
  expect(labelsOf(decide(work, { gpu0: 5e9, gpu1: 5e9, cpu: 1e8 }, 'listed'))).toHaveLength(3);
});

test('a list is obeyed, unless that is prohibitive and the file asks for no macrocells', () => {
  const line = (more) => load(waves([3000], { boundaries: 'soft', steps: 1e7, ...more }));
  const rates = { gpu0: 3e10, gpu1: 3e10 };
  expect(labelsOf(decide(plane(64), rates, 'listed'))).toHaveLength(2);
  expect(decide(line(), rates, 'listed').reason).toMatch(/would be slower/);
  expect(labelsOf(decide(line({ macrocells: [2] }), rates, 'listed'))).toHaveLength(2);
  expect(decide(line({ macrocells: [1] }), rates, 'listed').reason).toMatch(/it has 1 macrocell/);
});

test('a point that fits no device alone is shared within their memory', () => {
  const sharing = decide(plane(4096), { gpu0: 90e9, cpu: 3e9 }, 'auto', {
    gpu0: { memoryShare: 0.6 },
    cpu: { memoryShare: 0.9 },
  });
  expect(sharing.division.loads[0]).toBeLessThanOrEqual(0.6);
  expect(sharing.division.loads[1]).toBeLessThanOrEqual(0.9);
  expect(sharing.reason).toMatch(/too large for any one/);
});

test('cells are shared by speed', () => {
  const { division } = decide(load(cells({ size: 1e5, steps: 1e6 })), { gpu0: 4e9, cpu: 1e9 }, 'auto');
  expect(division.cuts).toEqual([[0, 80_000, 100_000]]);
});

/** Starts a point on two equal cards with these shares of its memory, and gives the loads with which they join. */
function loadsWithMemory(shares) {
  const work = plane(4096);
  const { memoryBytes } = work.launchGroups[0].resources;
  const cards = shares.map((_, i) => ({ id: `gpu${i}`, kind: 'gpu', name: 'Card' }));
  const shared = { sharing: decide(work, { gpu0: 9e9, gpu1: 9e9 }, 'listed'), mode: 'listed' };
  return new Promise((resolve, reject) => {
    const open = async (card) => {
      const api = {
        availableBytes: async (bytes) => Math.min(bytes, shares[cards.indexOf(card)] * memoryBytes),
        bindingBytes: async () => Infinity,
        joinGroup: async (_, { loads }) => (resolve(loads), Promise.reject(new Error('seen enough'))),
        leaveGroup: async () => undefined,
      };
      return Object.assign(new EventEmitter(), { api, tell() {} });
    };
    const engine = { devices: { threads: 1, open, isOpen: () => true }, costs: { known() {} } };
    const listener = { signal: new AbortController().signal };
    solvePoints(engine, work, { devices: cards, shared }, { folder: '' }, listener).catch(reject);
  });
}

test('a card that turns out to have little memory gets a smaller share, and too little in all is refused', async () => {
  const [small, large] = await loadsWithMemory([0.3, 0.9]);
  expect(small).toBeLessThanOrEqual(0.3);
  expect(small + large).toBeGreaterThanOrEqual(1);
  await expect(loadsWithMemory([0.3, 0.4])).rejects.toThrow(/This needs .* of memory, and Card can give/);
});
