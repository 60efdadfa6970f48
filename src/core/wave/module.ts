/** The wave model's entry in the registry. */
import type { ModelModule, SizeBenchmark } from '../experiment/model-module';
import { product } from '../product';
import { WAVE_EXAMPLES } from './examples';
import { withoutFormerDefaults } from './former-defaults';
import { describeShape } from './grid/grid';
import { WAVE_WATCH } from './live';
import { standardWaves, waveModelOf } from './model';

function grid(dimensions: number, side: number, order: number) {
  const counts = new Array<number>(dimensions).fill(side);
  return {
    size: product(counts),
    experiment: () => standardWaves(counts, order),
    label: describeShape(counts),
    note: () => String(order),
  };
}

const grids = (dimensions: number, order: number, sides: number[]): SizeBenchmark => ({
  title: `Waves in ${dimensions}D, order ${order}`,
  nodeNoun: 'point',
  cases: sides.map((side) => grid(dimensions, side, order)),
});

const ninePowers = (first: number, factor: number): number[] =>
  Array.from({ length: 9 }, (_, i) => first * factor ** i);

export const waveModule: ModelModule = {
  modelOf: waveModelOf,
  watch: WAVE_WATCH,
  completeWatch: (_, given) => ({ field: 'pressure', slices: [], volume: false, ...given }),
  examples: WAVE_EXAMPLES,
  sizeBenchmarks: {
    line: grids(1, 2, ninePowers(64, 4)),
    plane: grids(2, 2, ninePowers(16, 2)),
    volume: grids(3, 8, [16, 24, 40, 64, 100, 160, 256]),
  },
  speedBenchmark: {
    about: 'waves whose speed varies',
    nodeNoun: 'point',
    headings: ['grid', 'order'],
    cases: [grid(1, 3000, 2), grid(2, 256, 2), grid(2, 2048, 2), grid(3, 160, 8)],
  },
  withoutFormerDefaults,
};
