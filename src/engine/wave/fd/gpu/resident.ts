/** Prints the kernel that keeps a 1D grid in registers, and packs its injections. */
import stepSource from '../../../../../kernels/wave/fd/resident-step.wgsl?raw';
import source from '../../../../../kernels/wave/fd/resident.wgsl?raw';
import { range } from '../../../../core/range';
import { SOURCE_TARGETS } from '../../../../core/wave/grid/weights';
import { VECTOR } from '../../../../core/wave/math/floats';
import type { WaveMember } from '../../../../core/wave/plan';
import { fillTemplate } from '../../../compiler/wat';
import { repeatLines } from '../../../compiler/wgsl';
import type { Adapter } from '../../../backend/gpu/adapter';
import type { WeightTable } from '../../method/weight-tables';
import type { FdLayout } from '../layout';
import type { LineTiling } from './line-tiling';
import { printCell, printCommon } from './shaders';

interface VectorInjection {
  key: number;
  channel: number;
  weights: number[];
}

/**
 * How many steps the loop is unrolled by. Only a card's Vulkan driver is known to compile 32 quickly. Direct3D's
 * compiler takes up to 10 s for 32 and under 1 s for 8, and SwiftShader takes minutes for more than 16.
 */
const unrolledSteps = ({ backend, software }: Adapter): number => (backend === 'vulkan' && !software ? 32 : 8);

/**
 * Regroups injections into a row for each channel on each vector. The row's target is the channel, and its weights are
 * a vector for each of `SOURCE_TARGETS`. A vector's rows keep the order of its member's injections, so that a cell's
 * sum is the same wherever its block begins.
 */
export function injectionsByVector(
  { key, target, start, index, weight }: WeightTable,
  members: WaveMember[],
  cells: number,
): WeightTable {
  const width = SOURCE_TARGETS.length * VECTOR;
  const rows = new Map<string, VectorInjection>();
  target.forEach((cell, row) => {
    for (let entry = start[row]; entry < start[row + 1]; entry++) {
      const made = { key: key[row] - (cell % VECTOR), channel: index[entry] >> 2, weights: range(width, 0, 0) };
      const found = rows.get(`${made.key} ${made.channel}`) ?? made;
      rows.set(`${made.key} ${made.channel}`, found);
      found.weights[VECTOR * (index[entry] & 3) + (cell % VECTOR)] += weight[entry];
    }
  });
  const orders = members.map(({ injections }) => new Map(injections.map(({ channel }, order) => [channel, order])));
  const orderOf = (row: VectorInjection): number => orders[Math.floor(row.key / cells)].get(row.channel) ?? 0;
  const all = [...rows.values()].sort((a, b) => a.key - b.key || orderOf(a) - orderOf(b));
  return {
    key: Int32Array.from(all, (row) => row.key),
    target: Int32Array.from(all, ({ channel }) => channel),
    start: Int32Array.from(range(all.length + 1, 0, width)),
    index: new Int32Array(all.length * width),
    weight: Float64Array.from(all.flatMap(({ weights }) => weights)),
  };
}

export function printResident(
  layout: FdLayout,
  { groupSize, own, tiles, halo, invocations, passed, overhang }: LineTiling,
  driven: boolean,
  adapter: Adapter,
): string {
  const { order } = layout.scheme;
  const valueAt = (value: number): string => `cell${value >> 2}.pressure[${value & 3}]`;
  const haloAt = (i: number): string =>
    i < order / 2 ? `before[${VECTOR - order / 2 + i}]` : `after[${i - order / 2}]`;
  const lines = (list: string[]): string => list.join('\n');
  const parts = {
    pass: lines(passed.map((value, i) => `passed[bank + ${i * groupSize}u + local] = ${valueAt(value)};`)),
    receive: lines([
      ...range(order).map((i) => `${haloAt(i)} = sign${i} * passed[bank + place${i}];`),
      ...overhang.map(
        ({ value, source: [place, sign] }) =>
          `if (isLast && local == GROUP_SIZE - 1u) { ${valueAt(value)} = ${sign} * passed[bank + ${place}u]; }`,
      ),
    ]),
    pressures: range(own)
      .map((vector) => `cell${vector}.pressure`)
      .join(', '),
  };
  const stepAt = (offset: number): string =>
    fillTemplate(stepSource, { ...parts, offset, bank: (offset % 2) * passed.length * groupSize });
  // Unrolling pays only for the cheapest steps, which have three arrays at order 2.
  const unrolled = order === 2 && Object.keys(layout.arrays).length === 3 ? unrolledSteps(adapter) : 2;
  const kernel = fillTemplate(source, {
    findHalo: lines(
      range(order).map(
        (i) => `let place${i} = tables[halo + ${2 * i}u]; let sign${i} = bitcast<f32>(tables[halo + ${2 * i + 1}u]);`,
      ),
    ),
    unrolled: lines(range(unrolled).map(stepAt)),
    single: stepAt(0),
    loaded: tiles > 1 ? 'now' : 'pressure',
  });
  const constants = { GROUP_SIZE: groupSize, OWN: own, PASSED: passed.length, UNROLL: unrolled, HAS_SOURCES: driven };
  const common = printCommon(layout, { ...constants, TILES: tiles, HALO: halo, INVOCATIONS: invocations });
  return lines([common, printCell(layout, tiles > 1 ? 'nextState' : 'state'), repeatLines(kernel, own)]);
}
