/** What ten times the points, steps and input cost, how fast CSV is written, and what checkpoints cost. */
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../src/api/installation';
import { loadExperiment } from '../src/core/models';
import type { CsvStyle } from '../src/core/messages';
import type { JsonObject } from '../src/core/schema/fields';
import { Engine } from '../src/engine/schedule/engine';
import { diskInputs } from '../src/engine/store/inputs/disk';
import { runJob } from '../src/engine/schedule/jobs/run';
import type { RunFacts } from '../src/engine/store/record';
import { cellsFor, inTurns, ratios, report, summarise, withScratch } from './harness';

interface Case {
  experiment: JsonObject;
  /** The contents of the one file that it names. */
  input?: string;
  csv?: CsvStyle;
  checkpointSeconds?: number;
}

const lines = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');

function traced(size: number, duration: number, more: JsonObject = {}): JsonObject {
  const [target] = Object.keys(cellsFor(size, duration).populations as JsonObject);
  return { ...cellsFor(size, duration), probes: { v: { target, cell: 'all', variable: 'v' } }, ...more };
}

const pulse = (points: number, steps: number, amplitude: number, more: JsonObject = {}): JsonObject => ({
  model: 'wave',
  grid: { points: [points, points], spacing: '0.1 mm' },
  medium: { speed: 1500 },
  steps,
  sources: { shot: { kind: 'point', position: [0.002, 0.002], signal: { kind: 'ricker', frequency: 1e6, amplitude } } },
  probes: { mic: { position: [0.004, 0.004] } },
  ...more,
});

/** Each at a size, and so with work in proportion to it. */
const GROWING: Record<string, (size: number) => Case> = {
  'Points of a sweep, from 20,000': (size) => ({
    experiment: { ...cellsFor(1, 5), sweep: { 'stimuli.drive.amplitude': { from: 8, to: 12, count: 20_000 * size } } },
  }),
  'Points with traces, from 1,000': (size) => ({
    experiment: traced(1, 20, { sampleInterval: 0.1, sweep: { temperature: { from: 6, to: 9, count: 1000 * size } } }),
  }),
  'Steps of 100 cells with traces, from 50,000': (size) => ({
    experiment: traced(100, 500 * size, { sampleInterval: 0.25 }),
  }),
  'Steps of a wave, from 2,000': (size) => ({ experiment: pulse(200, 2000 * size, 1) }),
  'Rows of an edge list, from 50,000': (size) => ({
    experiment: {
      ...cellsFor(5000, 1),
      projections: {
        net: {
          ...{ from: 'cells', to: 'cells', connect: { kind: 'edges', file: 'edges.csv' } },
          ...{ synapse: { kind: 'exp', tau: 2, reversal: 0 }, weight: 0.01, delay: 1 },
        },
      },
    },
    input: `pre,post\n${lines(50_000 * size, (i) => `${i % 5000},${(i + 1 + Math.floor(i / 5000)) % 5000}`)}`,
  }),
};

const film = { fields: { film: { kind: 'series', interval: 2e-7, format: 'csv' } } };
const WRITTEN: Record<string, Case> = {
  Voltages: { experiment: traced(1000, 30) },
  'Voltages, with semicolons': { experiment: traced(1000, 30), csv: 'semicolon' },
  'Voltages in f64': { experiment: traced(1000, 20, { precision: 'f64' }) },
  'A field of faint pressures': { experiment: pulse(200, 400, 1e-9, film) },
  'A field of megapascals': { experiment: pulse(200, 400, 1e9, film) },
};

const KEPT: Record<string, JsonObject> = {
  '100,000 cells': { ...cellsFor(100_000, 100), record: { spikes: false } },
  'A grid of 1,000²': pulse(1000, 6000, 1),
};

export async function scalingBench(device: string): Promise<void> {
  const engine = new Engine({ root: ROOT, node: process.execPath });
  /** From the experiment's text to its files. */
  const run = ({ experiment, input = '', csv = 'plain', checkpointSeconds }: Case) =>
    withScratch(async (scratch) => {
      const [file, folder] = [join(scratch, 'input'), join(scratch, 'out')];
      writeFileSync(file, input);
      const started = performance.now();
      const loaded = loadExperiment(
        JSON.stringify(experiment),
        [],
        diskInputs(() => file),
      );
      const { signal } = new AbortController();
      await runJob(engine, loaded, { folder, device, csv, force: false, signal, checkpointSeconds });
      const seconds = (performance.now() - started) / 1000;
      const { files, timings } = JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')) as RunFacts;
      const tables = files.filter((name) => name.endsWith('.csv') && dirname(name) !== 'inputs');
      const bytes = tables.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
      return { seconds, rate: bytes / timings.writeSeconds };
    });
  const against = async (base: Case, other: Case): Promise<string> => {
    const times = await inTurns({
      base: async () => (await run(base)).seconds,
      other: async () => (await run(other)).seconds,
    });
    return summarise(ratios(times.other, times.base));
  };
  try {
    console.log('  The time of ten times the work, as a multiple');
    for (const [name, at] of Object.entries(GROWING)) report(name, await against(at(1), at(10)));
    console.log('  Writing CSV, in MB/s');
    for (const [name, given] of Object.entries(WRITTEN))
      report(name, summarise((await inTurns({ rate: async () => (await run(given)).rate })).rate, 1e-6));
    console.log('  The time with checkpoints, as a multiple of that without');
    for (const [name, experiment] of Object.entries(KEPT))
      report(name, await against({ experiment, checkpointSeconds: Infinity }, { experiment }));
  } finally {
    engine.close();
  }
}
