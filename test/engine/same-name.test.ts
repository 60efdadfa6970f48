import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { atAddress, tellApart } from '../../src/engine/schedule/devices/same-name';
import { softwareDrivers } from '../../src/engine/system/paths';
import { openEngine, simulate } from '../support/engine';
import { cells } from '../support/experiments';
import { VULKAN } from '../support/platform';
import { ROOT, scratchPath } from '../support/scratch';

const ADDRESSES = ['0000:01:00.0', '0000:41:00.0', '0000:c1:00.0'];
const selections = () => ({ each: ADDRESSES.map(atAddress), control: atAddress('ffff:ff:1f.7') });

/** Cards as their name and the index of their address. `layer` narrows a listing to the cards that match. */
async function sortOut(cards, layer = (all, matching) => (matching.length > 0 ? matching.slice(-1) : all)) {
  const adapters = cards.map(([name, at]) => ({ backend: 'vulkan', name, software: false, at }));
  const listUnder = vi.fn(async ({ DRI_PRIME }) =>
    layer(
      adapters,
      adapters.filter(({ at }) => atAddress(ADDRESSES[at]).DRI_PRIME === DRI_PRIME),
    ),
  );
  const found = await tellApart(adapters, selections, listUnder);
  return {
    cards: found.cards.map(({ adapter, selection }) => [adapter.name, selection?.DRI_PRIME].join(' ').trim()),
    unreachable: found.unreachable.map(({ name }) => name),
    listings: listUnder.mock.calls.length,
  };
}

describe('cards of one name', () => {
  const namesakes = [
    ['Card', 2],
    ['Card', 0],
    ['Other', 1],
  ];

  test('are each chosen by their address', async () => {
    expect(await sortOut(namesakes)).toMatchObject({
      cards: ['Card pci-0000_01_00_0!', 'Card pci-0000_c1_00_0!', 'Other'],
      unreachable: [],
    });
  });

  test.each([
    ['the choice has no effect', (all) => all],
    ['every choice gives the first card', (all) => all.slice(0, 1)],
    ['a choice only changes their order', (all) => all.toReversed()],
    ['listing fails', () => Promise.reject(new Error('crashed'))],
  ])('count as one where %s', async (_, layer) => {
    expect(await sortOut(namesakes, layer)).toMatchObject({ cards: ['Card', 'Other'], unreachable: ['Card'] });
  });

  test('count as one where two drivers offer one card', async () => {
    const found = await sortOut([namesakes[0], namesakes[0]]);
    expect(found).toMatchObject({ cards: ['Card pci-0000_c1_00_0!'], unreachable: ['Card'] });
  });

  test("include one whose name is part of an earlier card's", async () => {
    const cards = [
      ['Card Ti', 0],
      ['Card', 1],
    ];
    expect((await sortOut(cards)).cards).toEqual(['Card Ti', 'Card pci-0000_41_00_0!']);
    expect((await sortOut(cards, (all) => all)).unreachable).toEqual(['Card']);
    expect(await sortOut(cards.toReversed())).toMatchObject({ cards: ['Card', 'Card Ti'], listings: 0 });
  });
});

// A machine with a GPU of its own may have no software driver.
test.runIf(VULKAN && softwareDrivers(ROOT).length > 0)('two copies of a software driver are two devices', async () => {
  const [original] = softwareDrivers(ROOT);
  const { ICD, ...rest } = JSON.parse(readFileSync(original, 'utf8'));
  const manifest = { ...rest, ICD: { ...ICD, library_path: resolve(dirname(original), ICD.library_path) } };
  const copies = [scratchPath('a.json'), scratchPath('b.json')];
  for (const copy of copies) writeFileSync(copy, JSON.stringify(manifest));
  vi.stubEnv('VK_ICD_FILENAMES', copies.join(delimiter));
  vi.stubEnv('VK_DRIVER_FILES', copies.join(delimiter));
  onTestFinished(() => vi.unstubAllEnvs());

  const engine = openEngine();
  const gpus = await engine.devices.gpus();
  expect(gpus.map(({ id, name }) => [id, name])).toEqual(['gpu0', 'gpu1'].map((id) => [id, gpus[0].name]));
  const results = await simulate(cells(), { engine, device: 'gpu1' });
  expect([results.table('timings').text('device'), results.table('spikes').rows.length]).toEqual([['gpu1'], 2]);
});
