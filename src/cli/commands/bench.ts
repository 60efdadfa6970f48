import { formatCount, formatNumber, formatScaled, formatSeconds } from '../../core/format';
import { standardCells } from '../../core/neuron/model';
import { refuse } from '../../core/problem';
import { product } from '../../core/product';
import { formatGiga } from '../../core/profile/figures';
import { PROBLEM_NAMES, type ProblemName } from '../../core/profile/sizes';
import { describeShape } from '../../core/wave/grid';
import { standardWaves } from '../../core/wave/model';
import { devicesNamed } from '../../engine/schedule/devices/choose';
import { freshPeaks } from '../../engine/schedule/devices/peaks';
import { table, withEngine } from '../context';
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

export function bench(options: BenchOptions): Promise<void> {
  const { device, threads, seconds = 1, sizes, out } = options;
  if (out !== undefined && !sizes) refuse('', '--out writes the timings of --sizes. Add that, or leave --out out.');
  return withEngine(threads, async ({ devices, costs }) => {
    const chosen = await devicesNamed(devices, device === undefined || device === 'auto' ? 'all' : device);
    if (sizes) {
      const distinct = [...new Map(chosen.map((info) => [info.id, info])).values()];
      await benchSizes(devices, distinct, sizes === true ? PROBLEM_NAMES : [sizes], options);
      return;
    }
    console.error('In f32: firing squid cells with dt = 0.01 ms and spikes counted, and waves whose speed varies.');
    for (const info of chosen) {
      const { api } = await devices.open(info);
      const cells = [['cells', 'throughput', 'one step', 'one simulated second']];
      const grids = [['grid', 'throughput', 'one step', 'order']];
      const columns = (lanes: number, element: string, stepsPerSecond: number): string[] => [
        formatScaled(lanes * stepsPerSecond, `${element}-steps/s`),
        `${formatNumber(1e6 / stepsPerSecond)} µs`,
      ];
      for (const size of SIZES) {
        const { stepsPerSecond } = await api.measure(standardCells(size), seconds);
        cells.push([formatCount(size), ...columns(size, 'cell', stepsPerSecond), formatSeconds(1e5 / stepsPerSecond)]);
      }
      for (const [points, order] of GRIDS) {
        const { stepsPerSecond } = await api.measure(standardWaves(points, order), seconds);
        grids.push([describeShape(points), ...columns(product(points), 'point', stepsPerSecond), String(order)]);
      }
      console.log(`\n${info.id}: ${info.name}\n${table(cells)}\n\n${table(grids)}`);
      const { bytesPerSecond, flopsPerSecond } = await freshPeaks(devices, info);
      console.log(
        `\nPeaks: ${formatGiga(bytesPerSecond, 'B/s')} in a copy, and ${formatGiga(flopsPerSecond, 'FLOP/s')} in multiply-adds.`,
      );
    }
    await costs.forget();
    console.error('\n"auto" will measure its costs afresh on the next run.');
  });
}
