/** A marine survey over folded layers, judged by the exact direct wave and by reciprocity. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { present } from '../../src/core/assert';
import { NpyFile } from '../../src/engine/store/npy/file';
import { recordSize } from '../../src/engine/store/npy/header';
import { percentOff, remembered, type AnswerCheck, type BenchJob } from './job';
import { pickRows } from './rows';

const SHOTS = { from: 100, to: 9880, count: 64 };
const RECEIVERS = 500;
const SPACING = 20;
const DEPTH = 40;
const WATER_SPEED = 1500;
const FREQUENCY = 6;
const SAMPLE_INTERVAL = 0.004;
const SAMPLES = 1501;
/** The sea floor's echo reaches no receiver within these samples. */
const DIRECT_SAMPLES = 150;
/** These shots lie on receivers. */
const RECIPROCAL_PAIRS = [
  [0, 21],
  [21, 42],
  [42, 63],
];

/** Below 460 m of water, the speed rises in steps from 1,700 to 4,700 m/s. */
const LAYERS = 'max(0, floor((y - 460 + 0.06*(x - 5000) + 150*sin(x/900)) / 280))';
const EARTH = `${WATER_SPEED} + min(1, floor(y/460)) * min(3200, 200 + 300*${LAYERS})`;

interface ShotTrace {
  shot: number;
  receiver: number;
}

const positionOf = (shot: number): number => SHOTS.from + ((SHOTS.to - SHOTS.from) * shot) / (SHOTS.count - 1);
const receiverAt = (shot: number): number => Math.round(positionOf(shot) / SPACING);

function ricker(time: number): number {
  const square = (Math.PI * (FREQUENCY * time - 1.5)) ** 2;
  return (1 - 2 * square) * Math.exp(-square);
}

/** The wavelet convolved with the Green's function of the plane, with the delay written as (r/c)·cosh u. */
function freeWave(distance: number, time: number): number {
  const du = 0.005;
  let sum = 0;
  for (let u = du / 2; u < 3; u += du) sum += ricker(time - (distance / WATER_SPEED) * Math.cosh(u));
  return (sum * du) / (2 * Math.PI);
}

/** The free surface adds an image of the opposite sign. */
const directWave = remembered((offset) =>
  Array.from(
    { length: DIRECT_SAMPLES },
    (_, i) => freeWave(offset, i * SAMPLE_INTERVAL) - freeWave(Math.hypot(offset, 2 * DEPTH), i * SAMPLE_INTERVAL),
  ),
);

interface PickedTraces {
  /** The number of rows in the whole table. */
  count: number;
  values: Map<ShotTrace, number[]>;
}

function readCsv(folder: string, traces: ShotTrace[]): PickedTraces {
  const rowsOf = ({ shot, receiver }: ShotTrace): number[] =>
    Array.from({ length: SAMPLES }, (_, i) => (shot * SAMPLES + i) * RECEIVERS + receiver);
  const { count, rows } = pickRows(join(folder, 'probes/cable.csv'), traces.flatMap(rowsOf));
  const valuesOf = (trace: ShotTrace): number[] => rowsOf(trace).map((row) => Number(rows.get(row)?.at(-1)));
  return { count, values: new Map(traces.map((trace) => [trace, valuesOf(trace)])) };
}

/** A record has a shot's number first, and its receivers at one time last. */
function readNpy(folder: string, traces: ShotTrace[]): PickedTraces {
  const file = join(folder, 'probes/cable.npy');
  const { size: count, layout } = NpyFile.read(file, (table) => table);
  const bytes = readFileSync(file).subarray(layout.start);
  const size = recordSize(layout.fields);
  const valuesOf = ({ shot, receiver }: ShotTrace): number[] =>
    Array.from({ length: SAMPLES }, (_, i) => {
      const at = size * (shot * SAMPLES + i);
      return bytes.readInt32LE(at) === shot ? bytes.readFloatLE(at + size - 4 * (RECEIVERS - receiver)) : NaN;
    });
  return { count, values: new Map(traces.map((trace) => [trace, valuesOf(trace)])) };
}

function checkGathers(folder: string, read: typeof readCsv): AnswerCheck[] {
  const near = Array.from({ length: SHOTS.count }, (_, shot) => ({
    shot,
    receiver: receiverAt(shot) + (shot < SHOTS.count / 2 ? 10 : -10),
  }));
  const pairs = RECIPROCAL_PAIRS.map(([a, b]) => [
    { shot: a, receiver: receiverAt(b) },
    { shot: b, receiver: receiverAt(a) },
  ]);
  const { count, values } = read(folder, [...near, ...pairs.flat()]);
  const valuesOf = (trace: ShotTrace): number[] => present(values.get(trace), 'a trace');
  const direct = near.map((trace) =>
    percentOff(valuesOf(trace), directWave(Math.abs(trace.receiver * SPACING - positionOf(trace.shot)))),
  );
  const reciprocal = pairs.map(([there, back]) => percentOff(valuesOf(there), valuesOf(back)));
  return [
    { label: 'Rows missing or extra', error: Math.abs(count - SHOTS.count * SAMPLES * RECEIVERS), limit: 0 },
    { label: 'Direct wave of every shot, % of its peak', error: Math.max(...direct), limit: 1 },
    { label: 'Reciprocity over 3 km, % of the peak', error: Math.max(...reciprocal), limit: 0.1 },
  ];
}

export const shots: BenchJob = {
  title: '64 shots over a layered earth, with 500 receivers for 6 s',
  experiment: {
    model: 'wave',
    order: 8,
    grid: { points: [RECEIVERS, 174], spacing: SPACING },
    medium: { speed: EARTH },
    boundaries: { 'y-': 'soft' },
    sources: { shot: { kind: 'point', position: [5000, DEPTH], signal: { kind: 'ricker', frequency: FREQUENCY } } },
    probes: { cable: { kind: 'line', from: [0, DEPTH], to: [(RECEIVERS - 1) * SPACING, DEPTH], count: RECEIVERS } },
    duration: (SAMPLES - 1) * SAMPLE_INTERVAL,
    sampleInterval: SAMPLE_INTERVAL,
    sweep: { 'sources.shot.position.0': SHOTS },
  },
  check: (_, folder) => checkGathers(folder, readCsv),
};

export const binaryShots: BenchJob = {
  title: `${shots.title}, written as .npy`,
  experiment: { ...shots.experiment, record: { format: 'npy' } },
  check: (_, folder) => checkGathers(folder, readNpy),
};
