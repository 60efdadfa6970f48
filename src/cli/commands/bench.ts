import { benchmark, type Benchmarks } from '../../api/benchmarks';
import { formatNumber, formatScaled } from '../../core/format';
import { SIZE_BENCHMARKS, SPEED_BENCHMARKS } from '../../core/models';
import { refuse } from '../../core/problem';
import { formatGiga } from '../../core/profile/figures';
import { table, withSession } from '../context';
import { benchSizes } from './bench-sizes';

interface BenchOptions {
  device?: string;
  threads?: number;
  seconds?: number;
  /** True for every problem. */
  sizes?: true | string;
  out?: string;
}

async function benchStandard(benchmarks: Benchmarks, seconds: number): Promise<void> {
  console.error(`In f32: ${SPEED_BENCHMARKS.map(({ about }) => about).join(', and ')}.`);
  for (const info of benchmarks.devices) {
    const tables = [];
    for (const { headings, nodeNoun, cases } of SPEED_BENCHMARKS) {
      const rows = [[headings[0], 'throughput', 'one step', headings[1]]];
      for (const { label, size, experiment, note } of cases) {
        const stepsPerSecond = await benchmarks.stepsPerSecond(info, experiment(), seconds);
        const throughput = formatScaled(size * stepsPerSecond, `${nodeNoun}-steps/s`);
        rows.push([label, throughput, `${formatNumber(1e6 / stepsPerSecond)} µs`, note(stepsPerSecond)]);
      }
      tables.push(table(rows));
    }
    console.log(`\n${info.id}: ${info.name}\n${tables.join('\n\n')}`);
    const { bytesPerSecond, flopsPerSecond } = await benchmarks.peaks(info);
    console.log(
      `\nPeaks: ${formatGiga(bytesPerSecond, 'B/s')} in a copy, and ${formatGiga(flopsPerSecond, 'FLOP/s')} in multiply-adds.`,
    );
  }
  await benchmarks.forgetCosts();
  console.error('\n"auto" will measure its costs afresh on the next run.');
}

export function bench(options: BenchOptions): Promise<void> {
  const { device, threads, seconds = 1, sizes, out } = options;
  if (out !== undefined && !sizes) refuse('', '--out writes the timings of --sizes. Add that, or leave --out out.');
  const measure = (benchmarks: Benchmarks): Promise<void> =>
    sizes
      ? benchSizes(benchmarks, sizes === true ? Object.keys(SIZE_BENCHMARKS) : [sizes], options)
      : benchStandard(benchmarks, seconds);
  return withSession(threads, (session) =>
    benchmark(session, device === undefined || device === 'auto' ? 'all' : device, measure),
  );
}
