import { writeFile } from 'atomically';
import type { Benchmarks } from '../../api/benchmarks';
import { formatCount, formatQuantity } from '../../core/format';
import { messageOf, refuse } from '../../core/problem';
import { SIZE_BENCHMARKS } from '../../core/models';
import { curvesOf, crossovers, sizesCsv, type SizeTiming } from '../../core/profile/sizes';
import { table } from '../context';

function describe(problem: string, timings: SizeTiming[]): string {
  const { title, nodeNoun } = SIZE_BENCHMARKS[problem];
  const curves = curvesOf(timings);
  const rows = [...new Set(timings.map(({ size }) => size))].map((size) => [
    formatCount(size),
    ...curves.map((curve) => {
      const timing = curve.timings.find((own) => own.size === size);
      return timing ? formatQuantity(timing.stepSeconds, 's') : '';
    }),
  ]);
  return [
    `\n${title}: the time of one step`,
    table([[`${nodeNoun}s`, ...curves.map(({ device }) => device.id)], ...rows]),
    ...crossovers(timings, nodeNoun).map(({ sentence }) => sentence),
  ].join('\n');
}

export async function benchSizes(
  benchmarks: Benchmarks,
  problems: readonly string[],
  { seconds, out }: { seconds?: number; out?: string },
): Promise<void> {
  console.log(benchmarks.devices.map(({ id, name }) => `${id}: ${name}`).join('\n'));
  const all: SizeTiming[] = [];
  for (const problem of problems) {
    const timings = [];
    for await (const timing of benchmarks.timeSizes(problem, seconds)) timings.push(timing);
    console.log(describe(problem, timings));
    all.push(...timings);
  }
  if (out === undefined) return;
  await writeFile(out, sizesCsv(all), { timeout: 0 }).catch((error: unknown) =>
    refuse('', `${out} cannot be written: ${messageOf(error)}`),
  );
  console.error(`\nWrote ${out}`);
}
