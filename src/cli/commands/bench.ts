import { benchmark, type Benchmarks } from '../../api/benchmarks';
import { formatCount, formatNumber, formatScaled, formatSeconds } from '../../core/format';
import { standardCells } from '../../core/neuron/model';
import { refuse } from '../../core/problem';
import { product } from '../../core/product';
import { formatGiga } from '../../core/profile/figures';
import { PROBLEM_NAMES, type ProblemName } from '../../core/profile/sizes';
import { describeShape } from '../../core/wave/grid';
import { standardWaves } from '../../core/wave/model';
import { table, withSession } from '../context';
import { benchSizes } from './bench-sizes';

interface BenchOptions {
  device?: string;
  threads?: number;
  seconds?: number;
  /** True for every problem. */
  sizes?: true | ProblemName;
  out?: string;
}

const SIZES = [302, 30_002, 1_000_000];
const GRIDS: [points: number[], order: number][] = [
  [[3000], 2],
  [[256, 256], 2],
  [[2048, 2048], 2],
  [[160, 160, 160], 8],
];

async function benchStandard(benchmarks: Benchmarks, seconds: number): Promise<void> {
  console.error('In f32: firing squid cells with dt = 0.01 ms and spikes counted, and waves whose speed varies.');
  for (const info of benchmarks.devices) {
    const cells = [['cells', 'throughput', 'one step', 'one simulated second']];
    const grids = [['grid', 'throughput', 'one step', 'order']];
    const columns = (lanes: number, element: string, stepsPerSecond: number): string[] => [
      formatScaled(lanes * stepsPerSecond, `${element}-steps/s`),
      `${formatNumber(1e6 / stepsPerSecond)} µs`,
    ];
    for (const size of SIZES) {
      const stepsPerSecond = await benchmarks.stepsPerSecond(info, standardCells(size), seconds);
      cells.push([formatCount(size), ...columns(size, 'cell', stepsPerSecond), formatSeconds(1e5 / stepsPerSecond)]);
    }
    for (const [points, order] of GRIDS) {
      const stepsPerSecond = await benchmarks.stepsPerSecond(info, standardWaves(points, order), seconds);
      grids.push([describeShape(points), ...columns(product(points), 'point', stepsPerSecond), String(order)]);
    }
    console.log(`\n${info.id}: ${info.name}\n${table(cells)}\n\n${table(grids)}`);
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
      ? benchSizes(benchmarks, sizes === true ? PROBLEM_NAMES : [sizes], options)
      : benchStandard(benchmarks, seconds);
  return withSession(threads, (session) =>
    benchmark(session, device === undefined || device === 'auto' ? 'all' : device, measure),
  );
}
