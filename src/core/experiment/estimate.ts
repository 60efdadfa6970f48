import type { Loaded } from './load';

export interface Estimate {
  /** Element-steps. */
  work: number;
  /** For the largest point. */
  memoryBytes: number;
  /** All CSV but the events, whose number is not known ahead. */
  outputBytes: number;
}

export function estimate({ experiment, launchGroups }: Loaded): Estimate {
  const { model, settings, axes } = experiment;
  const summaryRow = 50 + 8 * (axes.length + model.measures(settings).length);
  const total = { work: 0, memoryBytes: 0, outputBytes: 0 };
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
