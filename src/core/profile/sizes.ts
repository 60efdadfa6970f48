/** Time against the size of a problem, and where a GPU overtakes the CPU. */
import { formatCount } from '../format';
import type { DeviceInfo } from '../messages';

export interface SizeTiming {
  /** A key of `SIZE_BENCHMARKS`. */
  problem: string;
  device: DeviceInfo;
  size: number;
  stepSeconds: number;
  setupSeconds: number;
}

/**
 * The size above which the GPU is faster, by log-log interpolation. It is 0 if the GPU always is, and Infinity if it is
 * not at the largest size.
 */
export function crossoverSize(cpu: SizeTiming[], gpu: SizeTiming[]): number | undefined {
  const leads = gpu.flatMap(({ size, stepSeconds }) => {
    const rival = cpu.find((timing) => timing.size === size);
    return rival ? { size, lead: Math.log(rival.stepSeconds / stepSeconds) } : [];
  });
  if (leads.length === 0) return undefined;
  const behind = leads.findLastIndex(({ lead }) => lead <= 0);
  if (behind < 0) return 0;
  if (behind === leads.length - 1) return Infinity;
  const [before, after] = leads.slice(behind);
  return before.size * (after.size / before.size) ** (before.lead / (before.lead - after.lead));
}

/** Groups the timings of one problem by device. */
export function curvesOf(timings: SizeTiming[]): { device: DeviceInfo; timings: SizeTiming[] }[] {
  const devices = new Map(timings.map(({ device }) => [device.id, device]));
  return [...devices].map(([id, device]) => ({ device, timings: timings.filter((timing) => timing.device.id === id) }));
}

/** Gives the crossover size of each GPU among the timings of one problem, with a sentence that states it. */
export function crossovers(timings: SizeTiming[], nodeNoun: string): { size: number; sentence: string }[] {
  const curves = curvesOf(timings);
  const cpu = curves.find(({ device }) => device.kind === 'cpu')?.timings ?? [];
  return curves.flatMap(({ device, timings: own }) => {
    const size = device.kind === 'gpu' ? crossoverSize(cpu, own) : undefined;
    if (size === undefined) return [];
    const count = (nodes: number): string => `${formatCount(nodes)} ${nodeNoun}s`;
    const largest = Math.min(...[cpu, own].map((curve) => curve[curve.length - 1].size));
    const finding =
      size === 0
        ? `is faster than the CPU at every size from ${count(own[0].size)}`
        : size === Infinity
          ? `is still behind the CPU at ${count(largest)}`
          : `overtakes the CPU at about ${count(Number(size.toPrecision(2)))}`;
    return { size, sentence: `${device.id} ${finding}.` };
  });
}

export function sizesCsv(timings: SizeTiming[]): string {
  const rows = timings.map(({ problem, device, size, stepSeconds, setupSeconds }) => [
    problem,
    device.id,
    size,
    ...[stepSeconds, setupSeconds].map((seconds) => Number(seconds.toPrecision(4))),
  ]);
  return [['problem', 'device', 'size', 'step_s', 'setup_s'], ...rows].map((row) => `${row.join(',')}\n`).join('');
}
