import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readerApi as reader } from '../../src/engine/store/results/api';
import { CsvFile } from '../../src/engine/store/results/csv-file';
import { simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { contentsOf, readTable } from '../support/results';
import { scratchPath } from '../support/scratch';
import { stoppingAfterLaunch } from '../support/stops';
import { comparable } from '../support/shards';

const SWEEP = cells({
  size: 3,
  sampleInterval: 0.05,
  probes: { v: probe('v'), m: probe('na.m'), all: probe('v', 'all') },
  sweep: { 'stimuli.drive.amplitude': { from: 0, to: 22, count: 12 } },
});
const MEASURES = ['cells.spike_count', 'cells.rate_Hz'];
const ALL = { measures: MEASURES, from: 0, count: 12 };

let plain, semicolon, shards;
beforeAll(async () => {
  plain = await simulate(SWEEP);
  semicolon = await simulate(SWEEP, { csv: 'semicolon' });
  shards = scratchPath();
  for (const index of [1, 2, 3]) await simulate(SWEEP, { folder: shards, shard: { index, count: 3 } });
});

function summaryOf({ points, measures }) {
  const rows = Array.from(points, (point, i) => [point, ...measures.subarray(2 * i, 2 * i + 2)]);
  return rows.sort((a, b) => a[0] - b[0]);
}

describe('a folder of results', () => {
  test('gives the same numbers in either style of CSV, and as shards', async () => {
    const [summary, traces, spikes, all] = ['summary', 'traces', 'spikes', 'probes/all'].map(plain.table);
    const columns = ['point', ...MEASURES].map(summary.numbers);
    const expected = summary.rows.map((_, i) => columns.map((column) => column[i]));
    for (const folder of [plain.folder, semicolon.folder, shards]) {
      const before = contentsOf(folder);
      expect(reader.contentsOf(folder)).toMatchObject({ finished: true, points: 12, done: 12 });
      expect(summaryOf(reader.summary(folder, ALL))).toEqual(expected);
      expect(summaryOf(reader.summary(folder, { ...ALL, from: 5, count: 3 }))).toEqual(expected.slice(5, 8));
      for (let point = 0; point < 12; point++) {
        const read = await reader.point(folder, { point, buckets: 1000 });
        const [v, m, , , third] = read.traces;
        expect([...v.time]).toEqual(traces.where('point', point).numbers('time_ms'));
        expect([...v.values]).toEqual(traces.where('point', point).numbers('v_mV'));
        expect([...m.values]).toEqual(traces.where('point', point).numbers('m'));
        expect([...third.values]).toEqual(all.where('point', point).where('cell', 2).numbers('all_mV'));
        expect([...read.spikes.time]).toEqual(spikes.where('point', point).numbers('time_ms'));
      }
      expect(contentsOf(folder)).toEqual(before);
    }
  });

  test('thins a trace without losing its extremes, and gives every sample of a short span', async () => {
    const rows = plain.table('traces').where('point', 7);
    const [time, v] = ['time_ms', 'v_mV'].map(rows.numbers);
    const [thin] = (await reader.point(plain.folder, { point: 7, buckets: 5 })).traces;
    expect(thin.time.length).toBeLessThanOrEqual(4 * 5 + 1);
    expect([Math.min(...thin.values), Math.max(...thin.values)]).toEqual([Math.min(...v), Math.max(...v)]);
    expect([thin.time[0], thin.time.at(-1)]).toEqual([0, 20]);
    expect([...thin.values]).toEqual([...thin.time].map((at) => v[time.indexOf(at)]));
    const [near] = (await reader.point(plain.folder, { point: 7, buckets: 50, span: [3.02, 3.18] })).traces;
    expect([...near.time]).toEqual([3, 3.05, 3.1, 3.15, 3.2]);
  });

  test('is exported with the bytes that a run in that style writes', async () => {
    for (const [from, csv, like] of [
      [plain.folder, 'semicolon', semicolon],
      [semicolon.folder, 'plain', plain],
      [shards, 'semicolon', semicolon],
    ]) {
      const [target, file] = [scratchPath(), scratchPath('summary.csv')];
      expect(await reader.saveRun(from, target, csv, false)).toBe(true);
      expect(comparable(target)).toEqual(comparable(like.folder));
      expect(JSON.parse(readFileSync(join(target, 'run.json'), 'utf8')).csv).toBe(csv);
      expect(await reader.saveRun(from, target, csv, false)).toBe(false);
      await reader.saveTable(from, { file: 'summary.csv', csv }, file);
      expect(readFileSync(file, 'utf8')).toBe(like.bytes()['summary.csv']);
      await reader.saveTable(from, { file: 'traces.csv', point: 4, csv: 'plain' }, file);
      expect(readTable(file).rows).toEqual(plain.table('traces').where('point', 4).rows);
    }
  });

  test('says which shards it lacks, and shows the others', async () => {
    rmSync(join(shards, 'shards/2-of-3'), { recursive: true });
    expect(reader.contentsOf(shards)).toMatchObject({ finished: false, done: 8, trouble: 'It lacks shard 2 of 3.' });
    expect(summaryOf(reader.summary(shards, ALL)).map(([point]) => point)).toEqual([0, 2, 3, 5, 6, 8, 9, 11]);
    await expect(reader.point(shards, { point: 1, buckets: 9 })).rejects.toThrow('Point 1 has no results yet.');
  });

  test('that is unfinished shows the points that are done', async () => {
    const experiment = cells({ probes: { v: probe('v') }, sweep: { duration: [5, 10, 15], temperature: [6, 12] } });
    const folder = scratchPath();
    const stopped = simulate(experiment, { folder, keep: true, ...stoppingAfterLaunch(() => folder) });
    await expect(stopped).rejects.toThrow();
    const whole = await simulate(experiment);
    const done = summaryOf(reader.summary(folder, ALL));
    expect(done).toHaveLength(2);
    expect(reader.contentsOf(folder)).toMatchObject({ finished: false, resumable: true, points: 6, done: 2 });
    for (const row of done) {
      expect(summaryOf(reader.summary(whole.folder, ALL))).toContainEqual(row);
      const request = { point: row[0], buckets: 1000 };
      expect(await reader.point(folder, request)).toEqual(await reader.point(whole.folder, request));
    }
  });

  test('that is damaged or foreign is refused with the cause', async () => {
    const folder = scratchPath();
    mkdirSync(folder);
    expect(await reader.overview(folder)).toMatchObject({ form: 'empty' });
    const record = (text) => writeFileSync(join(folder, 'run.json'), text);
    record('{"name": "another program"}');
    expect(() => reader.contentsOf(folder)).toThrow("run.json is damaged, or is not one of Spikewave's.");
    record(JSON.stringify({ ...plain.record(), version: 2 }));
    expect(() => reader.contentsOf(folder)).toThrow('A newer version');
    record(JSON.stringify(plain.record()));
    writeFileSync(join(folder, 'summary.csv'), plain.bytes()['summary.csv'].slice(0, -12));
    expect(() => reader.summary(folder, ALL)).toThrow('summary.csv is damaged');
  });
});

test('a point is found in a long table by reading little of it, and its rows are held against those of Excel', () => {
  const path = scratchPath('traces.csv');
  const rows = Array.from({ length: 2 ** 20 - 1 }, (_, i) => `${i >> 4},${i & 15}\n`).join('');
  writeFileSync(path, `point,time_ms\n${rows}`);
  CsvFile.read(path, (file) => {
    const scan = file.scan.bind(file);
    let visited = 0;
    file.scan = (from, visit) => scan(from, (row) => ++visited > 0 && visit(row));
    expect(file.seek(40_000, 3)).toBe(file.start + rows.indexOf('\n40000,3\n') + 1);
    expect(visited).toBeLessThan(1000);
    expect([file.seek(0), file.seek(70_000)]).toEqual([file.start, file.size]);
  });
  expect(reader.passesExcel(path)).toBe(false);
  writeFileSync(path, '65536,0\n', { flag: 'a' });
  expect(reader.passesExcel(path)).toBe(true);
});

describe('a check of accuracy', () => {
  async function check(experiment, point) {
    const { folder } = await simulate(experiment);
    const source = await reader.source(folder);
    const found = {};
    for (const { kind, text } of reader.refinements(folder, source, point)) {
      const rerun = await simulate(text);
      found[kind] = { rerun, ...(await reader.accuracyVerdict(folder, source, point, rerun.folder, kind)).movement };
    }
    return { folder, ...found };
  }

  test('reads the rows of one point of a sweep', async () => {
    const { step: half } = await check(SWEEP, 7);
    const gaps = (table, column) => {
      const fine = half.rerun.table(table).numbers(column);
      const coarse = plain.table(table).where('point', 7).numbers(column);
      return coarse.map((value, i) => Math.abs(fine[i] - value));
    };
    const shifts = gaps('spikes', 'time_ms');
    expect(shifts).toHaveLength(6);
    expect(half.spikes).toMatchObject({ before: 6, after: 6, cells: 0, mostShift: Math.max(...shifts) });
    expect(half.traces.map(({ most }) => most)).toEqual(
      [gaps('traces', 'v_mV'), gaps('traces', 'm'), gaps('probes/all', 'all_mV')].map((all) => Math.max(...all)),
    );
  });

  test('halves the spacing of a wave, and finds the error of a coarse grid', async () => {
    const line = {
      version: 1,
      model: 'wave',
      duration: 0.002,
      order: 2,
      grid: { spacing: 0.02, points: [101] },
      medium: { speed: 343 },
      initial: { pressure: 'exp(-((x - 1) / 0.08)^2)' },
      probes: { mic: { position: [1.5] } },
    };
    const { folder, spacing } = await check(line, 0);
    const traces = readTable(join(folder, 'traces.csv'));
    const exact = traces.numbers('time_s').map((t) => 0.5 * Math.exp(-(((0.5 - 343 * t) / 0.08) ** 2)));
    const error = Math.max(...traces.numbers('mic_Pa').map((p, i) => Math.abs(p - exact[i])));
    expect(JSON.parse(spacing.rerun.bytes()['experiment.json']).grid).toMatchObject({ spacing: 0.01, points: [201] });
    // At second order, half the spacing takes away three quarters of the error.
    expect(spacing.traces[0].most / error).toBeCloseTo(0.75, 1);
  });
});
