import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { estimate } from '../../src/core/experiment/estimate';
import { loadExperiment } from '../../src/core/models';
import { runJob } from '../../src/engine/schedule/jobs/run';
import { mergeShards } from '../../src/engine/store/shards/merge';
import { RowReader } from '../../src/engine/store/shards/rows';
import { pointsOfShard } from '../../src/engine/store/shards/assignment';
import { circuit, exp, inject, project } from '../support/circuit';
import { sharedEngine } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { range } from '../support/numbers';
import { contentsOf, resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { comparable } from '../support/shards';
import { npyOf, pointSource, probesAt, waves } from '../support/wave';

const never = () => new AbortController().signal;
const load = (experiment, files = {}) =>
  loadExperiment(JSON.stringify(experiment), [], { read: (name) => Buffer.from(files[name]) });
const run = (loaded, folder, more = {}) =>
  runJob(sharedEngine, loaded, { folder, device: 'cpu', csv: 'plain', force: false, signal: never(), ...more });
const shard = (loaded, folder, index, count, more = {}) => run(loaded, folder, { shard: { index, count }, ...more });
const merge = (folders, out, more = {}) => mergeShards(folders, { out, force: false, signal: never(), ...more });

const DIVERGING = load(
  cells({
    size: 3,
    cell: { v0: -64 },
    duration: 5,
    sampleInterval: 0.5,
    probes: { v: probe('v'), all: probe('v', 'all') },
    sweep: { 'populations.cells.size': [2, 5], 'stimuli.drive.amplitude': [1, 300, 2] },
  }),
);
const network = (weight) =>
  load(
    circuit(
      { worm: { namesFrom: 'edges.csv', cell: 'squid' } },
      {
        duration: 8,
        stimuli: { touch: inject('worm', 0.2) },
        projections: {
          p: project('worm', 'worm', exp(2), 5, { connect: { kind: 'edges', file: 'edges.csv' }, delay: 1 }),
        },
        record: { connections: true },
        sweep: { 'projections.p.weight': [1, 5, 9], seed: [1, 2] },
      },
    ),
    { 'edges.csv': `Source,Target,Weight\n"é, one",B,${weight}\nB,"C ""3""",2\n` },
  );
const WAVES = load(
  waves([12, 10], {
    steps: 30,
    medium: { speed: { file: 'map.npy' } },
    sources: { s: pointSource([2, 2], { kind: 'ricker', frequency: 0.1, delay: 8 }) },
    probes: { ...probesAt([[4, 8]]), row: { kind: 'line', from: [1, 1], to: [9, 1], count: 3 } },
    fields: { peak: { kind: 'peak', format: 'both' } },
    sweep: { steps: [20, 30], 'sources.s.position.0': [2, 3, 4, 5, 6, 7] },
  }),
  {
    'map.npy': npyOf(
      [12, 10],
      range(120).map((i) => 1 + i / 200),
    ),
  },
);

test.each([
  ['diverging cells of two sizes', 'cpu', 'semicolon', 4, DIVERGING, 'probes/all.csv'],
  ['diverging cells of two sizes', 'gpu', 'plain', 2, DIVERGING, 'traces.csv'],
  ['a named network, with empty shards,', 'cpu', 'plain', 8, network(3), 'connections.csv'],
  ['waves with fields', 'cpu', 'plain', 5, WAVES, 'fields/peak.11.npy'],
])('shards of %s on the %s merge to the bytes of one run (%s)', async (_, device, csv, count, loaded, file) => {
  const [whole, out] = [scratchPath(), scratchPath()];
  await run(loaded, whole, { device, csv });
  await Promise.all(range(count).map((i) => shard(loaded, out, i + 1, count, { device, csv })));
  expect(readdirSync(out)).toEqual(['shards']);
  expect(existsSync(join(out, `shards/1-of-${count}/run.json`))).toBe(false);
  await merge([out], out);
  expect(comparable(out)).toEqual(comparable(whole));
  expect(comparable(out)).toHaveProperty([file]);
  const { state, points, files, devices } = resultsIn(whole).record();
  expect(resultsIn(out).record()).toMatchObject({ state, points, files, devices });
  expect(points.failed).toBe(loaded === DIVERGING ? 2 : 0);
  expect(readFileSync(join(out, 'timings.csv'), 'utf8').match(/^\d+/gm)).toEqual(range(points.total).map(String));
});

test.each([1, 3, 7, 40, 500])('%i shares hold each point once, and differ by no more than one point', (count) => {
  const loaded = load(
    cells({ sweep: { temperature: range(10), 'populations.cells.size': [1, 30, 100], duration: [5, 50] } }),
  );
  const shares = range(count).map((i) => pointsOfShard(loaded, { index: i + 1, count }));
  const points = shares.flatMap(({ launchGroups }) => launchGroups.flatMap((shape) => [...shape.points]));
  expect(points.sort((a, b) => a - b)).toEqual(range(60));
  const works = shares.map((share) => estimate(share).work);
  const largest = Math.max(...loaded.launchGroups.map(({ resources }) => resources.nodes * resources.steps));
  expect(Math.max(...works)).toBeLessThanOrEqual(Math.max(largest, (1.1 * estimate(loaded).work) / count));
});

test('rows are read whole through a buffer smaller than they are, also with a quoted line break', () => {
  const file = scratchPath('rows.csv');
  writeFileSync(file, 'point,name\n1,"a\n12,b"\n1,c\n12,a long name\n');
  const reader = new RowReader(file, 4);
  expect(String(reader.row())).toBe('point,name\n');
  const rowsOf = (point) => {
    let text = '';
    while (reader.take(point, (bytes, from, to) => (text += bytes.toString('utf8', from, to))));
    return text;
  };
  expect([0, 1, 12].map(rowsOf)).toEqual(['', '1,"a\n12,b"\n1,c\n', '12,a long name\n']);
  expect(reader.exhausted).toBe(true);
});

describe('with three shards, each in a folder of its own', () => {
  const folders = [scratchPath(), scratchPath(), scratchPath()];
  beforeAll(() => Promise.all(folders.map((folder, i) => shard(network(3), folder, i + 1, 3))));

  async function refused(given, message) {
    const out = scratchPath();
    await expect(merge(given, out)).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  }
  function tampered(file, edit) {
    const copy = scratchPath();
    cpSync(folders[2], copy, { recursive: true });
    const path = join(copy, 'shards/3-of-3', file);
    if (edit) writeFileSync(path, edit(readFileSync(path, 'utf8')));
    else rmSync(path);
    return [folders[0], folders[1], copy];
  }

  test('a merge takes them in any order, and replaces results only by force', async () => {
    const out = scratchPath();
    await merge([join(folders[2], 'shards/3-of-3'), join(folders[0], 'shards'), folders[1]], out);
    const before = contentsOf(out);
    await expect(merge(folders, out)).rejects.toThrow('add --force');
    await expect(merge(folders.slice(1), out, { force: true })).rejects.toThrow('Missing: shard 1 of 3');
    await expect(merge(folders, out, { force: true, signal: AbortSignal.abort() })).rejects.toThrow('aborted');
    expect(contentsOf(out)).toEqual(before);
    await merge(folders, out, { force: true });
    expect(resultsIn(out).bytes()['spikes.csv']).toBe(before['spikes.csv']);
  });

  test('missing, unfinished and repeated shards are named', async () => {
    await refused([folders[0]], 'Missing: shards 2-3 of 3');
    await refused([...folders, folders[1]], 'Shard 2/3 is given twice');
    await refused([scratchPath()], 'There is no such folder');
    const killed = scratchPath();
    mkdirSync(join(killed, 'shards/.unfinished-3-of-3-x'), { recursive: true });
    await refused([folders[0], killed], /Unfinished: shard 3 of 3.*\nMissing: shard 2 of 3/);
  });

  test('a foreign shard is named, with what differs', async () => {
    const foreign = async (loaded, count, more, message) => {
      const folder = scratchPath();
      await shard(loaded, folder, 1, count, more);
      await refused([folder, folders[1], folders[2]], new RegExp(`1-of-${count}: This shard does not .*${message}`));
    };
    await foreign(network(4), 3, {}, 'edges.csv has other contents');
    await foreign(network(3), 4, {}, 'one of 4 shards, not of 3');
    await foreign(network(3), 3, { csv: 'semicolon' }, '--csv is semicolon, not plain');
    await foreign(DIVERGING, 3, {}, ' is .*, not ');
  });

  test('a damaged shard is named', async () => {
    await refused(tampered('cells.csv'), 'cells.csv is missing');
    await refused(
      tampered('shard.json', (text) => text.slice(0, 50)),
      'shard.json is garbled',
    );
    await refused(
      tampered('shard.json', (text) => text.padEnd(64e6 + 1)),
      /shard.json cannot be read.* 64 MB/,
    );
    await refused(
      tampered('spikes.csv', (text) => text.slice(0, -5)),
      /spikes.csv has \d+ bytes/,
    );
    await refused(
      tampered('cells.csv', (text) => text.replace('\n2,', '\n0,')),
      'rows that are out of place',
    );
  });

  test('of two attempts at one shard, one stands, and only force replaces it', async () => {
    const out = scratchPath();
    const attempts = await Promise.allSettled([0, 1].map(() => shard(network(3), out, 2, 3)));
    expect(attempts.flatMap(({ reason }) => reason?.message ?? [])).toEqual([expect.stringContaining('shard 2/3')]);
    await shard(network(3), out, 2, 3, { force: true });
    expect(readdirSync(join(out, 'shards'))).toEqual(['2-of-3']);
  });
});
