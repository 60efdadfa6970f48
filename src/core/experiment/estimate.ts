import type { Loaded } from './load';

export interface Estimate {
  /** Element-steps. */
  work: number;
  /** For the largest point. */
  memoryBytes: number;
  /** All CSV but the events, whose number is not known ahead. */
  outputBytes: number;
}

export function estimate({ experiment, shapes }: Loaded): Estimate {
  const { model, settings, axes } = experiment;
  const summaryRow = 50 + 8 * (axes.length + model.measures(settings).length);
  const total = { work: 0, memoryBytes: 0, outputBytes: 0 };
  for (const { points: group, outline } of shapes) {
    total.work += group.length * outline.lanes * outline.steps;
    total.memoryBytes = Math.max(total.memoryBytes, outline.memoryBytes);
    total.outputBytes += group.length * (summaryRow + outline.sampleBytes);
  }
  return total;
}
