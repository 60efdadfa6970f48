/** Turns given spike trains into lists that a kernel walks through; see `trainEntry` in kernels/neuron/synapses.eq. */
import { readInput } from '../../experiment/inputs';
import { longestOf, pick, snap, type Values } from '../../experiment/scope';
import { formatCount } from '../../format';
import { compacted, type Membrane } from '../../mechanism/membrane';
import { NEVER } from '../../mechanism/slots';
import { quote, refuse } from '../../problem';
import type { NeuronScope, SynapticStimulus } from '../schema';
import { readSpikeTimes, type SpikeTimes } from './spike-times';

export type SpikeTrain = Extract<SynapticStimulus, { kind: 'spikes' }>;

/** The most entries of all lists together. */
const MAX_ENTRIES = 16_000_000;
/** A step is stored as two halves, since a float32 does not count past 2^24. */
const HALF = 2 ** 16;

export function fileOfTrain(scope: NeuronScope, { file, columns }: SpikeTrain, path: string): SpikeTimes | undefined {
  const read = (bytes: Uint8Array): SpikeTimes => readSpikeTimes(bytes, columns);
  return file === undefined
    ? undefined
    : readInput(scope.experiment.inputs, file, `${path}.file`, JSON.stringify(['spikes', columns]), read);
}

export function checkTrain(
  scope: NeuronScope,
  train: SpikeTrain,
  path: string,
  counts: { cells: number; sites: number },
): void {
  if (!train.times === !train.file) refuse(path, 'Give either "times" or "file".');
  const listed = fileOfTrain(scope, train, path);
  for (const key of ['cells', 'sites'] as const) {
    const row = listed?.[key]?.findIndex((index) => index >= counts[key]) ?? -1;
    if (listed && row >= 0)
      refuse(
        `${path}.file`,
        `Cannot use ${quote(train.file)}. Line ${listed.lines[row]}: the ${key} count from 0 to ${formatCount(counts[key] - 1)}, so there is no ${String(listed[key]?.[row])}.`,
      );
  }
}

/** A lane's place in the launch, and the sites whose spikes it gets. */
export interface TrainLane {
  point: number;
  cell: number;
  sites: readonly number[];
}

/** Sums spikes by step. A linear synapse shares each between the two steps around it, and any other takes the nearest. */
function entriesOf(steps: number[], isLinear: boolean): number[] {
  const amounts = new Map<number, number>();
  const add = (step: number, amount: number): unknown =>
    amount > 0 && amounts.set(step, (amounts.get(step) ?? 0) + amount);
  for (const exact of steps) {
    const step = isLinear ? Math.floor(exact) : Math.round(exact);
    add(step, isLinear ? 1 - (exact - step) : 1);
    add(step + 1, isLinear ? exact - step : 0);
  }
  const sorted = [
    [-1, 0],
    ...[...amounts].filter(([step]) => step < NEVER - 1).sort(([a], [b]) => a - b),
    [NEVER - 1, 0],
  ];
  return sorted.flatMap(([step, amount]) => [Math.floor(step / HALF), step - HALF * Math.floor(step / HALF), amount]);
}

/**
 * Fills the slots `KEY:first` and `KEY:last`, and appends the lists to `recorded`. `laneAt` describes the first `period`
 * lanes and all later ones, of `count` in all.
 */
export function planTrain(
  { path, key, train, isLinear }: { path: string; key: string; train: SpikeTrain; isLinear: boolean },
  { scope, of, slots, dt }: Membrane & { scope: NeuronScope },
  lanes: { count: number; period: number; laneAt: (lane: number) => TrainLane },
  recorded: number[],
): void {
  const listed = fileOfTrain(scope, train, path);
  const rows = new Map<string, number[]>();
  listed?.times.forEach((time, row) => {
    const owner = `${listed.cells?.[row] ?? ''} ${listed.sites?.[row] ?? ''}`;
    rows
      .set(owner, rows.get(owner) ?? [])
      .get(owner)
      ?.push(time);
  });
  const start = of(train.start);
  const stop: Values = train.stop ? of(train.stop) : Infinity;
  const keyOfPoint = scope.keyOf(`${path}.times`);
  const differs = listed?.cells !== undefined || keyOfPoint(0) !== '';
  const [first, last] = [0, 1].map(
    () => new Float64Array(differs ? lanes.count : Math.max(lanes.period, longestOf([start, stop]))),
  );
  const lists = new Map<string, [first: number, last: number]>();
  for (let lane = 0; lane < first.length; lane++) {
    const { point, cell, sites } = lanes.laneAt(lane);
    const owners = sites.map((site) => `${listed?.cells ? cell : ''} ${listed?.sites ? site : ''}`);
    const name = [keyOfPoint(point), pick(start, lane), pick(stop, lane), ...owners].join();
    let list = lists.get(name);
    if (!list) {
      const times = owners.flatMap((owner) => train.times?.map(scope.at(point)) ?? rows.get(owner) ?? []);
      const moments = times.map((time) => time + pick(start, lane)).filter((time) => time < pick(stop, lane));
      const entries = entriesOf(
        moments.map((time) => snap(time / dt)),
        isLinear,
      );
      lists.set(name, (list = [recorded.length, entries.length / 3 - 1]));
      for (const entry of entries) recorded.push(entry);
      if (recorded.length > 3 * MAX_ENTRIES)
        refuse(path, `These are too many spikes. The limit is about ${formatCount(MAX_ENTRIES / 2)}.`);
    }
    [first[lane], last[lane]] = list;
  }
  slots.int(`${key}:first`, compacted(first));
  slots.float(`${key}:last`, compacted(last));
}
