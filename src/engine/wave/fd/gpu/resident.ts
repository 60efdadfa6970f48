/** The kernel that keeps a short line in one workgroup, and how its invocations pass values to each other. */
import stepSource from '../../../../../kernels/wave/resident-step.wgsl?raw';
import source from '../../../../../kernels/wave/resident.wgsl?raw';
import { fold, range } from '../../../../core/wave/grid';
import { DRIVEN } from '../../../../core/wave/taps';
import { fillTemplate } from '../../../compiler/wat';
import { VECTOR, type Layout } from '../layout';
import type { TapTable } from '../tap-tables';
import { extentOf, printCell, printCommon, repeatLines } from './shaders';

/** What every WebGPU device allows. */
const MAX_GROUP_SIZE = 256;
const WORKGROUP_VALUES = 4096;
/** More than this would not stay in registers. */
const MAX_OWN = 8;

/** Where a cell's pressure is passed, and the sign with which it is read. */
type Source = [place: number, sign: number];

export interface Residence {
  groupSize: number;
  /** The vectors of one invocation. */
  own: number;
  /** Which of its own values each invocation passes. */
  passed: number[];
  /** For each invocation, the values before its own and then those after. */
  halos: Source[][];
  /** The last invocation's own values that lie in the margin. */
  overhang: { value: number; source: Source }[];
}

/** Nothing unless the grid is a short line. A piece of one has zeros beyond its joints, and a deeper halo for that. */
export function residenceOf(layout: Layout): Residence | undefined {
  const { axis: whole, count, joints, margin } = layout.spans[2];
  const own = Math.ceil(extentOf(layout)[2] / MAX_GROUP_SIZE);
  if (layout.outer !== 2 || !whole || Math.max(whole.cells, count) > MAX_OWN * MAX_GROUP_SIZE * VECTOR)
    return undefined;
  const [low, high] = [whole.low, whole.high].map((side, end) => (joints[end] ? 'absorbing' : side));
  const axis = { ...whole, low, high, cells: count };
  const length = VECTOR * own;
  const groupSize = Math.ceil(count / length);
  const passed: number[] = [];
  const sourceOf = (wanted: number): Source => {
    const { cell, sign } = fold(axis, wanted);
    if (sign === 0) return [0, 0];
    if (!passed.includes(cell % length)) passed.push(cell % length);
    return [passed.indexOf(cell % length) * groupSize + Math.floor(cell / length), sign];
  };
  const end = groupSize * length;
  const halos = range(groupSize, 0, length).map((first) =>
    [...range(margin, first - margin), ...range(margin, first + length)].map((cell): Source =>
      cell < count + margin ? sourceOf(cell) : [0, 0],
    ),
  );
  const overhang = range(Math.min(margin, end - count), count).map((cell) => ({
    value: cell % length,
    source: sourceOf(cell),
  }));
  if (passed.length === 0) passed.push(0);
  return 2 * passed.length * groupSize <= WORKGROUP_VALUES ? { groupSize, own, passed, halos, overhang } : undefined;
}

/** A row for each channel on each vector. Its target is the channel, and its weights are a vector for each of `DRIVEN`. */
export function drivesByVector({ key, target, start, index, weight }: TapTable): TapTable {
  const width = DRIVEN.length * VECTOR;
  const rows = new Map<string, { key: number; channel: number; weights: number[] }>();
  target.forEach((cell, row) => {
    for (let entry = start[row]; entry < start[row + 1]; entry++) {
      const made = { key: key[row] - (cell % VECTOR), channel: index[entry] >> 2, weights: range(width, 0, 0) };
      const found = rows.get(`${made.key} ${made.channel}`) ?? made;
      rows.set(`${made.key} ${made.channel}`, found);
      found.weights[VECTOR * (index[entry] & 3) + (cell % VECTOR)] += weight[entry];
    }
  });
  const all = [...rows.values()];
  return {
    key: Int32Array.from(all, (row) => row.key),
    target: Int32Array.from(all, ({ channel }) => channel),
    start: Int32Array.from(range(all.length + 1, 0, width)),
    index: new Int32Array(all.length * width),
    weight: Float64Array.from(all.flatMap(({ weights }) => weights)),
  };
}

export function printResident(
  layout: Layout,
  { groupSize, own, passed, overhang }: Residence,
  driven: boolean,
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
          `if (local == GROUP_SIZE - 1u) { ${valueAt(value)} = ${sign} * passed[bank + ${place}u]; }`,
      ),
    ]),
    pressures: range(own)
      .map((vector) => `cell${vector}.pressure`)
      .join(', '),
  };
  const stepAt = (turn: number): string =>
    fillTemplate(stepSource, { ...parts, turn, bank: (turn % 2) * passed.length * groupSize });
  // Only the lightest steps notice the cost of their loop.
  const turns = order === 2 && Object.keys(layout.sheets).length === 3 ? 8 : 2;
  const kernel = fillTemplate(source, {
    findHalo: lines(
      range(order).map(
        (i) => `let place${i} = tables[halo + ${2 * i}u]; let sign${i} = bitcast<f32>(tables[halo + ${2 * i + 1}u]);`,
      ),
    ),
    turns: lines(range(turns).map(stepAt)),
    turn: stepAt(0),
  });
  const constants = { GROUP_SIZE: groupSize, OWN: own, PASSED: passed.length, TURNS: turns, DRIVEN: driven };
  return lines([printCommon(layout, constants), printCell(layout), repeatLines(kernel, own)]);
}
