import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { closeSync, openSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { unfinishedIn, unfinishedShards } from '../../src/engine/store/unfinished';
import { mergeShards } from '../../src/engine/store/shards/merge';
import { framesIn, writeFrame } from '../../src/engine/store/frames';
import { openEngine } from '../support/engine';
import { delayCpu } from '../support/faults';
import { imposedGpu, imposeEnv } from '../support/imposed';
import { expectWithin, range } from '../support/numbers';
import { contentsOf, resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';
import { begin, finish, network, never, stopped, stoppingAfterLaunch, stoppingPast } from '../support/stops';
import { digestsOf, loadWaves, pointSource, probesAt, ricker, waves } from '../support/wave';

/** Three launches of two points, each with many frames. */
const sweep = loadWaves(
  waves([20, 16], {
    order: 2,
    boundaries: 'soft',
    dt: 0.5,
    sources: { shot: pointSource([9, 9], ricker(0.08)) },
    probes: probesAt([[14, 12]]),
    fields: { film: { kind: 'series', interval: 1 } },
    sweep: { steps: [40, 42, 44], 'sources.shot.signal.frequency': [0.06, 0.08] },
  }),
);

const references = {};
async function unbroken(device = 'cpu') {
  const folder = scratchPath();
  return (references[device] ??= begin(sweep, folder, { device }).then(() => digestsOf(folder)));
}

/** With one launch finished, and a checkpoint of the next. */
async function halfDone(options = {}) {
  const folder = scratchPath();
  expect(await stopped(begin(sweep, folder, { ...stoppingPast(folder, 0.4), ...options }))).toBe(true);
  return folder;
}

const inWork = (folder, pattern) =>
  readdirSync(join(folder, '.unfinished'))
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, '.unfinished', name));

test('a stopped sweep shows no results, says how far it is, and can be moved and finished', async () => {
  const [first, folder] = [await halfDone(), scratchPath()];
  expect(readdirSync(first)).toEqual(['.unfinished']);
  const { share, pointsDone, ...rest } = unfinishedIn(first);
  expect(rest).toMatchObject({ points: 6, running: false, experiment: { model: 'wave' } });
  expect(share).toBeGreaterThan(0.4);
  await expect(begin(sweep, first)).rejects.toThrow(/unfinished run.*spikewave resume.*--force/);

  const [seen, shares] = [[], []];
  await stopped(finish(first, stoppingPast(first, share)));
  renameSync(first, folder);
  await finish(folder, {
    onResults: ({ points }) => seen.push(...points),
    onProgress: (now) => now.phase === 'solving' && shares.push(now.share),
  });
  expect(seen).toEqual(range(6));
  expect(pointsDone).toBeGreaterThanOrEqual(2);
  expect(Math.min(...shares)).toBeGreaterThanOrEqual(share);
  expect(digestsOf(folder)).toEqual(await unbroken());
  expect(unfinishedIn(folder)).toBeUndefined();
  await expect(finish(folder)).rejects.toThrow('no unfinished run');
});

test('unfinished work goes only by force, and not for a device that does not exist', async () => {
  const forced = await halfDone();
  await expect(begin(sweep, forced, { force: true, device: 'abacus' })).rejects.toThrow('no device');
  expect(unfinishedIn(forced).share).toBeGreaterThan(0.4);
  await begin(sweep, forced, { force: true });
  expect(digestsOf(forced)).toEqual(await unbroken());
});

test('while a job holds the folder, nothing else resumes or replaces it', async () => {
  const folder = await halfDone();
  const engine = openEngine(1);
  let refusals;
  // The job gets its device only once the others have had their answer.
  delayCpu(engine, () => refusals);
  const onChoice = () =>
    (refusals = Promise.allSettled([unfinishedIn(folder), finish(folder), begin(sweep, folder, { force: true })]));
  await finish(folder, { engine, onChoice });
  const busy = { reason: { message: expect.stringMatching(/Another run .* is writing here/) } };
  expect(await refusals).toMatchObject([{ value: { running: true } }, busy, busy]);
});

test('a lock counts for nothing if its process id now belongs to another process', async () => {
  let name;
  const folder = scratchPath();
  const onChoice = () => ([name] = inWork(folder, /\.lock$/));
  await stopped(begin(sweep, folder, { ...stoppingPast(folder, 0), onChoice }));
  writeFileSync(name, '');
  expect(unfinishedIn(folder).running).toBe(true);
  renameSync(name, name.replace(/\w+(\.\w+\.lock)$/, 'earlier$1'));
  await finish(folder);
  expect(digestsOf(folder)).toEqual(await unbroken());
});

describe('damage costs work, and never a right result', () => {
  const flipLast = (file) => {
    const bytes = readFileSync(file);
    bytes[bytes.length - 100] ^= 1;
    writeFileSync(file, bytes);
  };
  test.each([
    ['a journal with half an entry', /^journal$/, (file) => appendFileSync(file, Buffer.alloc(40, 1))],
    ['a journal cut short', /^journal$/, (file) => truncateSync(file, 30)],
    ['a checkpoint with a wrong bit', /\.checkpoint$/, flipLast],
    ['a spool cut short', /\.rows$/, (file) => truncateSync(file, 8)],
    ['arrays that are gone', /^fields$/, (path) => readdirSync(path).forEach((name) => rmSync(join(path, name)))],
  ])('%s', async (_, pattern, damage) => {
    const folder = await halfDone();
    // One attempt more clears away the files that count for nothing.
    await stopped(finish(folder, { signal: AbortSignal.abort() }));
    const files = inWork(folder, pattern);
    expect(files).not.toEqual([]);
    files.forEach(damage);
    await finish(folder);
    expect(digestsOf(folder)).toEqual(await unbroken());
  });

  test.each([
    ['job.json', /"format": 2/, '"format": 3', /format 3, and this version .* reads formats 1 and 2/],
    ['job.json', /$/, ' '.repeat(64e6), /job.json cannot be read.* 64 MB/],
    ['experiment.json', /0\.06/, '0.07', /experiment.json was changed/],
  ])('%s with another %s is refused', async (name, was, is, message) => {
    const folder = await halfDone();
    const file = join(folder, '.unfinished', name);
    writeFileSync(file, readFileSync(file, 'utf8').replace(was, is));
    await expect(finish(folder)).rejects.toThrow(message);
  });
});

test('a job that fails while it moves its files in leaves no record, and can be resumed', async () => {
  const folder = scratchPath();
  const probes = { row: { kind: 'line', from: [1, 1], to: [9, 1], count: 3 } };
  await begin(loadWaves({ ...sweep.experiment.filled, probes }), folder);
  const before = contentsOf(folder);
  const obstacle = join(folder, 'fields/film.3.npy');
  expect(await stopped(begin(sweep, folder, { ...stoppingPast(folder, 0.4), force: true }))).toBe(true);
  expect(Object.keys(before).map((file) => readFileSync(join(folder, file), 'utf8'))).toEqual(Object.values(before));
  rmSync(obstacle);
  mkdirSync(obstacle);
  await expect(finish(folder)).rejects.toThrow('film.3.npy');
  expect([existsSync(join(folder, 'summary.csv')), existsSync(join(folder, 'run.json'))]).toEqual([true, false]);
  rmSync(obstacle, { recursive: true });
  await finish(folder);
  expect(digestsOf(folder)).toEqual(await unbroken());
});

test('a shard is resumed, and merges with the others', async () => {
  const [out, shard] = [scratchPath(), { index: 1, count: 2 }];
  await stopped(begin(sweep, out, { shard, ...stoppingAfterLaunch(() => unfinishedShards(out)[0]) }));
  await expect(begin(sweep, out, { shard })).rejects.toThrow('unfinished run');
  await begin(sweep, out, { shard: { index: 2, count: 2 } });
  const [attempt] = unfinishedShards(out);
  expect(unfinishedIn(attempt)).toMatchObject({ shard, pointsDone: 1, points: 3 });
  await finish(attempt);
  await mergeShards([out], { out, force: false, signal: never() });
  rmSync(join(out, 'shards'), { recursive: true });
  expect(digestsOf(out)).toEqual(await unbroken());
});

describe('a GPU', () => {
  const engine = openEngine(1);

  /** Kills its process once a checkpoint is past each share. */
  function killing(folder, shares, notices) {
    const opened = vi.spyOn(engine.devices, 'open');
    const onProgress = () => {
      const latest = opened.mock.settledResults.at(-1).value;
      if (latest.closed || !(unfinishedIn(folder).share > shares[0])) return;
      shares.shift();
      latest.fail('it was lost');
    };
    return { engine, device: 'gpu', checkpointSeconds: 0, onProgress, onNotice: (text) => notices.push(text) };
  }

  test('that dies goes on from its checkpoint, and points that it loses for good can be resumed', async () => {
    const [folder, notices] = [scratchPath(), []];
    await begin(sweep, folder, killing(folder, [0.02, 0.1], notices));
    expect(notices).toEqual([expect.stringMatching(/goes on from its last checkpoint/)]);
    expect(resultsIn(folder).table('summary').text('status')).toEqual(['failed', 'failed', 'ok', 'ok', 'ok', 'ok']);
    expect(unfinishedIn(folder).pointsDone).toBe(4);
    await finish(folder, { engine });
    expect(resultsIn(folder).record()).toMatchObject({ state: 'complete', devices: [{ id: 'gpu0' }] });
    expect(digestsOf(folder)).toEqual(await unbroken('gpu'));
  });

  test('that is gone hands a checkpoint to the CPU, if much solving is behind it', async () => {
    const [loaded, folder, whole] = [
      loadWaves(network({ changes: range(9).map((i) => ({ step: 80 * (i + 1), set: { temperature: 6 + i } })) })),
      scratchPath(),
      scratchPath(),
    ];
    await stopped(begin(loaded, folder, { engine, device: 'gpu', ...stoppingPast(folder, 0) }));
    await stopped(finish(folder, { engine, signal: AbortSignal.abort() }));
    const [file] = inWork(folder, /\.checkpoint$/);
    const frames = [...framesIn(file)];
    const descriptor = openSync(file, 'w');
    for (const { tag, value } of frames)
      writeFrame(descriptor, tag === 0 ? { ...value(), seconds: 1e4 } : value(), tag);
    closeSync(descriptor);
    await finish(folder, { device: 'cpu' });
    await begin(loaded, whole);
    const [mixed, pure] = [folder, whole].map(resultsIn);
    expect(mixed.table('timings').numbers('seconds')[0]).toBeGreaterThanOrEqual(1e4);
    expectWithin(...[mixed, pure].map((run) => run.table('spikes').numbers('time_ms')), 0.002, 'spike times');
  });

  test('that is gone is named, and another device goes on', async () => {
    const [folder, notices, without] = [await halfDone({ engine, device: 'gpu' }), [], openEngine(1)];
    imposeEnv(imposedGpu({ cards: [] }).env);
    await finish(folder, { engine: without, onNotice: (text) => notices.push(text) });
    expect(notices).toEqual([expect.stringMatching(/^gpu0, .*: it is no longer there/)]);
    const devices = resultsIn(folder).table('timings').text('device');
    expect([devices[0], devices.at(-1)]).toEqual(['gpu0', 'cpu']);
    const [gpu, cpu, digests] = [await unbroken('gpu'), await unbroken(), digestsOf(folder)];
    const film = (point) => `fields/film.${point}.npy`;
    devices.forEach((id, point) => expect(digests[film(point)]).toBe((id === 'cpu' ? cpu : gpu)[film(point)]));
  });
});
