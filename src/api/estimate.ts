/** What an experiment will take, worked out without running it. */
import { endsWhenSteady } from '../core/experiment/common-keys';
import { estimate } from '../core/experiment/estimate';
import { dimensionsOf } from '../core/experiment/axes';
import type { Loaded } from '../core/experiment/load';
import { nodeNounOf, SUMMARY_FILE, type ResourceEstimate } from '../core/experiment/model';
import type { DeviceInfo } from '../core/messages';
import { estimateJob } from '../engine/schedule/choice/job';
import { refuseTooLarge } from '../engine/schedule/devices/free-memory';
import type { Engine } from '../engine/schedule/engine';
import { writeSeconds } from '../engine/schedule/estimate/estimator';
import { freeCpuMemory } from '../engine/system/memory';

/** The least and the most among the sweep's points. */
export type Extremes = [least: number, most: number];

/** What follows from the experiment alone. */
export interface SizeEstimate {
  model: string;
  precision: 'f32' | 'f64';
  points: number;
  /** For each dimension of the sweep, its length and the paths that move along it. */
  sweep: { count: number; paths: string[] }[];
  /** The paths that a threshold search seeks, and about how many trials it takes for each point. */
  search?: { paths: string[]; trials: number };
  /** The cells, compartments or grid points of one sweep point, and what they are called. */
  nodes: Extremes;
  nodeName: string;
  timeUnit: string;
  dt: Extremes;
  steps: Extremes;
  duration: Extremes;
  /** Whether the run ends at its steady state, so that its length, work and output are only forecasts. */
  untilSteady: boolean;
  /** The values that were chosen for keys which the experiment leaves out, by path. */
  chosen: Record<string, Extremes>;
  /** The largest error to expect, as a share of the peak, where the model can tell. */
  expectedError?: number;
  /** Nodes times steps, over all points and the trials of their search. */
  work: number;
  /** The memory of the largest point, and the most that this machine's CPU can give to one. */
  memoryBytes: number;
  cpuMemoryBytes: number;
  /** The size of the results as CSV, without events such as spikes, whose number is not known ahead. */
  outputBytes: number;
  /** The files of results, with the arrays of the first point. */
  files: string[];
  warnings: string[];
}

export interface RunEstimate extends SizeEstimate {
  /** The devices that a run would use, and why, as in run.json. */
  devices: DeviceInfo[];
  deviceReason: string;
  /** The expected time to start those devices and solve every point. */
  seconds: number;
  /** The further time to write the results, for a run into a folder. */
  writeSeconds: number;
}

/** Adds the devices and the time. A device whose speed is not known yet is measured first. */
export async function withTime(
  engine: Engine,
  device: string,
  loaded: Loaded,
  size: SizeEstimate,
): Promise<RunEstimate> {
  const { devices, reason, seconds } = await estimateJob(engine, device, loaded);
  return {
    ...size,
    devices,
    deviceReason: reason,
    seconds,
    writeSeconds: writeSeconds(size.outputBytes, engine.devices.threads),
  };
}

export function estimateOf(loaded: Loaded, warnings: string[]): SizeEstimate {
  const { experiment, launchGroups } = loaded;
  const { model, settings, axes, points, study } = experiment;
  const totals = estimate(loaded);
  const cpuMemoryBytes = freeCpuMemory();
  // Only the CPU computes in f64, so no GPU can take a point that is too large for it.
  if (settings.precision === 'f64' && totals.memoryBytes > cpuMemoryBytes)
    refuseTooLarge({ kind: 'cpu', name: 'CPU' }, cpuMemoryBytes, loaded);
  const extremes = (value: (resources: ResourceEstimate) => number): Extremes => {
    const values = Float64Array.from(launchGroups, ({ resources }) => value(resources)).sort();
    return [values[0], values[values.length - 1]];
  };
  const chosen = Object.fromEntries(
    Object.keys(launchGroups[0].resources.chosen ?? {}).map((path) => [
      path,
      extremes((each) => each.chosen?.[path] ?? NaN),
    ]),
  );
  const dt = extremes((each) => each.dt);
  return {
    model: model.name,
    precision: settings.precision,
    points,
    sweep: dimensionsOf(axes).map((joint) => ({ count: joint[0].values.length, paths: joint.map(({ path }) => path) })),
    search: study && { paths: study.sought.map(({ path }) => path), trials: study.trialsPerPoint },
    nodes: extremes(({ nodes }) => nodes),
    nodeName: nodeNounOf(experiment),
    timeUnit: model.timeUnit,
    dt,
    steps: extremes(({ steps }) => steps),
    duration: extremes((each) => each.dt * each.steps),
    untilSteady: endsWhenSteady(settings),
    chosen: settings.dt ? chosen : { ...chosen, dt },
    expectedError: extremes(({ expectedError }) => expectedError ?? 0)[1] || undefined,
    ...totals,
    cpuMemoryBytes,
    files: [
      ...(study ? [study.file] : []),
      SUMMARY_FILE,
      ...model.tables(settings).map(({ file }) => file),
      ...model.arrays(experiment, 0),
    ],
    warnings,
  };
}
