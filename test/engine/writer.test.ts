import { existsSync, mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Assembler } from '../../src/engine/store/assemble';
import { Printers } from '../../src/engine/store/printers';
import { newSpool, SpoolWriter } from '../../src/engine/store/spool';
import { Writer } from '../../src/engine/store/writer';
import { range } from '../support/numbers';
import { ROOT, scratchPath } from '../support/scratch';

const columns = ['point', 'time_s', 'index', 'p_Pa'].map((name) => ({ name, type: name === 'p_Pa' ? 'f32' : 'f64' }));
const tables = [{ file: 'probes/line.csv', columns }];
const valueOf = (point, time, index) => (point - time + index) / 8;

/** Spools a batch for each list of times, as a line probe of `group` positions gives it. */
function spooled(folder, points, batches, group) {
  mkdirSync(folder, { recursive: true });
  const spool = newSpool(folder);
  const writer = new SpoolWriter(spool, 1, points.length === 1);
  const stages = batches.map((times) => {
    const bytes = Buffer.alloc(points.length * times.length * (12 + 4 * group));
    let at = 0;
    for (const point of points)
      for (const time of times) {
        at = bytes.writeDoubleLE(time, bytes.writeUInt32LE(point, at));
        for (let index = 0; index < group; index++) at = bytes.writeFloatLE(valueOf(point, time, index), at);
      }
    writer.append([{ packing: { codes: 'udnf', shared: 2, group }, bytes }]);
    const done = { measures: new Float64Array(), failures: [], seconds: 1, device: 'cpu', dt: 1, work: 1 };
    return { ...done, points: Uint32Array.from(points), spool, extents: structuredClone(writer.extents) };
  });
  writer.close();
  return stages;
}

const textOf = (points, times, groupOf) =>
  'point,time_s,index,p_Pa\n' +
  points
    .flatMap((point) => times.map((time) => [point, time]))
    .map(([point, time]) => range(groupOf(point)).map((i) => `${point},${time},${i},${valueOf(point, time, i)}\n`))
    .flat()
    .join('');

/** `early` lists the states of a launch that the writer hears of during the solve. */
async function written(folder, launches, { threads = 1, early = [] } = {}) {
  const writer = new Writer(
    { scripts: join(ROOT, 'out/node'), inProcess: false, threads },
    threads > 1 ? 2 ** 26 : 0,
    true,
  );
  const assembly = { folder, style: 'plain', tables, axes: [], measures: [], timeUnit: 's', nodeNoun: 'point' };
  const path = join(folder, tables[0].file);
  const rows = () => (existsSync(path) ? readFileSync(path, 'latin1').split('\n').length - 2 : 0);
  try {
    for (const launch of early) {
      writer.begin({ ...assembly, launches: [launch] });
      await expect.poll(rows, { timeout: 60_000, interval: 200 }).toBe(launch.extents[0][0].rows);
    }
    const points = launches.reduce((sum, launch) => sum + launch.points.length, 0);
    await writer.assemble({ ...assembly, points, launches }, () => undefined);
    return readFileSync(path, 'latin1');
  } finally {
    await writer.close();
  }
}

test.each([1, 3])('launches that interleave are written in order of point by %i threads', async (threads) => {
  const folder = scratchPath();
  const batches = [[0], [1]];
  // A record of the second launch is larger than a reader's buffer, and than a piece.
  const launches = [spooled(folder, [0, 2], batches, 700).at(-1), spooled(folder, [1], batches, 140_000).at(-1)];
  const text = await written(folder, launches, { threads });
  expect(text === textOf([0, 1, 2], [0, 1], (point) => (point === 1 ? 140_000 : 700))).toBe(true);
});

test('rows that were written during the solve are continued, or replaced if their launch was lost', async () => {
  const folder = scratchPath();
  const stages = spooled(folder, [0], [[0, 1], [2], [3, 4]], 2000);
  const expected = textOf([0], range(5), () => 2000);
  expect(await written(folder, [stages[2]], { early: stages.slice(0, 2) })).toBe(expected);
  const lost = spooled(folder, [0], [[7]], 2000);
  expect(await written(folder, [stages[2]], { early: lost })).toBe(expected);
});

test("a sweep's .npy is written during the solve, and again if its rows are not as expected", async () => {
  const file = 'probes/line.npy';
  const finished = async (folder, launch, early, samples, beforeEnd = () => undefined) => {
    const assembler = new Assembler(new Printers());
    const tabled = {
      folder,
      style: 'plain',
      tables: [{ file, columns: columns.with(0, { name: 'point', type: 'integer' }) }],
    };
    for (const stage of early) await assembler.begin({ ...tabled, launches: [stage], samples });
    beforeEnd();
    const rest = { points: 3, axes: [], measures: [], timeUnit: 's', nodeNoun: 'point' };
    await assembler.finish({ ...tabled, ...rest, launches: [launch] }, () => undefined);
    return readFileSync(join(folder, file), 'latin1');
  };
  const folder = scratchPath();
  const stages = spooled(folder, [0, 1, 2], [[0, 1], [2], [3, 4]], 5);
  const lost = spooled(folder, [0, 1, 2], [[7, 8]], 5);
  const expected = await finished(folder, stages[2], [], 5);
  for (const samples of [4, 5, 6])
    expect(await finished(folder, stages[2], stages.slice(0, 2), samples)).toBe(expected);
  expect(await finished(folder, stages[2], lost, 5)).toBe(expected);

  const batch = spooled(folder, [0, 1], [[0, 1, 2]], 5)[0];
  const uneven = { ...batch, points: Uint32Array.of(0, 1, 2) };
  expect(await finished(folder, uneven, [uneven], 2)).toBe(await finished(folder, uneven, [], 2));

  // Rows that are in their places are not read again.
  const spoil = () =>
    writeFileSync(`${stages[0].spool}-0.rows`, Buffer.alloc(stages[1].extents[0][1].end), { flag: 'r+' });
  expect(await finished(folder, stages[2], stages.slice(0, 2), 5, spoil)).toBe(expected);
});

test('a spool that is cut short fails the writer', async () => {
  const folder = scratchPath();
  const launches = spooled(folder, [0], [range(10)], 2000);
  truncateSync(`${launches[0].spool}-0.rows`, 9000);
  await expect(written(folder, launches)).rejects.toThrow('A spool file was cut short.');
});
