/** The work, memory and output of a whole experiment, known before it runs. */
import type { Loaded } from './load';

export interface Estimate {
  /** The node-steps to solve, with an estimate of those in a study's trials. */
  work: number;
  /** The memory that the largest point needs. */
  memoryBytes: number;
  /** The size of the results as CSV, without events, whose number is not known ahead. */
  outputBytes: number;
}

/** About how many node-steps the trials of a study take. It is 0 once the study has concluded. */
export function trialWork({ experiment: { study, trials }, launchGroups }: Loaded): number {
  const count = study && !trials ? study.trialsPerPoint : 0;
  return launchGroups.reduce(
    (sum, { points, resources: { nodes, steps } }) => sum + count * points.length * nodes * steps,
    0,
  );
}

export function estimate(loaded: Loaded): Estimate {
  const { experiment, launchGroups } = loaded;
  const { model, settings, axes, study } = experiment;
  const summaryRow = 50 + 8 * (axes.length + model.measures(settings).length) + (study ? 60 + 8 * axes.length : 0);
  const total = { work: trialWork(loaded), memoryBytes: 0, outputBytes: 0 };
  for (const { points: group, resources } of launchGroups) {
    total.work += group.length * resources.nodes * resources.steps;
    total.memoryBytes = Math.max(total.memoryBytes, resources.memoryBytes);
    total.outputBytes += group.length * (summaryRow + resources.sampleBytes);
  }
  return total;
}

/** One core solves this many node-steps in about the time that a thread takes to start and load the engine. */
const IN_PROCESS_WORK = 5e6;
/** Set-up time grows with memory however few the steps, and cannot be cancelled in the caller's own thread. */
const IN_PROCESS_BYTES = 4e6;

/** Whether a run is so small that it would end before worker threads had started. */
export function fitsInProcess(loaded: Loaded): boolean {
  const { work, memoryBytes } = estimate(loaded);
  return work <= IN_PROCESS_WORK && memoryBytes <= IN_PROCESS_BYTES;
}
