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

/** The size from which the GPU is the faster: 0 if it always is, and Infinity if it is not at the largest. */
export function overtakingSize(cpu: SizeTiming[], gpu: SizeTiming[]): number | undefined {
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

/** The timings of one problem, for each device. */
export function curvesOf(timings: SizeTiming[]): { device: DeviceInfo; timings: SizeTiming[] }[] {
  const devices = new Map(timings.map(({ device }) => [device.id, device]));
  return [...devices].map(([id, device]) => ({ device, timings: timings.filter((timing) => timing.device.id === id) }));
}

/** For each GPU among the timings of one problem. */
export function overtakings(timings: SizeTiming[], nodeNoun: string): { size: number; sentence: string }[] {
  const curves = curvesOf(timings);
  const cpu = curves.find(({ device }) => device.kind === 'cpu')?.timings ?? [];
  return curves.flatMap(({ device, timings: own }) => {
    const size = device.kind === 'gpu' ? overtakingSize(cpu, own) : undefined;
    if (size === undefined) return [];
    const count = (elements: number): string => `${formatCount(elements)} ${nodeNoun}s`;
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
