/** The wave model's entry in the registry. */
import type { ModelModule, SizeBenchmark } from '../experiment/model-module';
import { WAV } from '../files/wav';
import { product } from '../product';
import { range } from '../range';
import { AXES, type JsonObject } from '../schema/fields';
import { WAVE_EXAMPLES } from './examples';
import { withoutFormerDefaults } from './former-defaults';
import { describeShape } from './grid/grid';
import { WAVE_WATCH } from './live';
import { standardWaves, waveModelOf } from './model';
import { waveSchema } from './schema/experiment';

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

const ninePowers = (first: number, factor: number): number[] => range(9).map((i) => first * factor ** i);

/** The JSON Schema of a file whose grid has this many axes. */
function withAxes(count: number): JsonObject {
  const having = (key: string, value: JsonObject): JsonObject => ({ properties: { [key]: value }, required: [key] });
  const list = { minItems: count, maxItems: count };
  return having('grid', { anyOf: [having('points', list), having('size', list)] });
}

export const waveModule: ModelModule = {
  modelOf: waveModelOf,
  schemas: [
    ...[1, 2].map((count) => ({ when: withAxes(count), schema: waveSchema(count) })),
    { schema: waveSchema(3) },
  ],
  keysNote:
    'It shows a grid of three axes; with fewer, positions are shorter and some keys and kinds fall away. [Waves](waves.md) explains the model. A key marked † may vary in space. The amplitude of a surface is in Pa.',
  labels: {
    records: ['sources', 'medium.regions'],
    silentKeys: ['signal'],
    measures: {
      ...Object.fromEntries(
        AXES.flatMap(
          (axis) =>
            [
              [`peak_${axis}`, `peak at ${axis}`],
              [`width_${axis}`, `−6 dB width in ${axis}`],
              [`width_3dB_${axis}`, `−3 dB width in ${axis}`],
            ] as const,
        ),
      ),
      area: '−6 dB area',
      area_3dB: '−3 dB area',
      volume: '−6 dB volume',
      volume_3dB: '−3 dB volume',
      ...Object.fromEntries(
        ['isppa', 'ispta', 'edt', 't20', 't30', 'c50', 'c80'].map((name) => [name, name.toUpperCase()]),
      ),
    },
  },
  formats: [WAV],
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
