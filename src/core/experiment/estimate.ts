import type { Loaded } from './load';

export interface Estimate {
  /** Element-steps, with about those of a study's trials. */
  work: number;
  /** For the largest point. */
  memoryBytes: number;
  /** All CSV but the events, whose number is not known ahead. */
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

/** The element-steps that one core solves in about the time that a thread takes to start and load the engine. */
const SLIGHT_WORK = 5e6;
/** Setting up takes its time by size, however few the steps, and nothing interrupts it in the caller's own thread. */
const SLIGHT_BYTES = 4e6;

/** Whether a run would be over before threads for it had started. */
export function fitsInProcess(loaded: Loaded): boolean {
  const { work, memoryBytes } = estimate(loaded);
  return work <= SLIGHT_WORK && memoryBytes <= SLIGHT_BYTES;
}
