/**
 * The weights of a block's sources and probes, as compressed sparse row (CSR) matrices over the block's own addresses.
 */
import { range } from '../../../core/range';
import { SOURCE_TARGETS } from '../../../core/wave/grid/weights';
import type { WaveMember, WavePlan } from '../../../core/wave/plan';
import { sharedFloats, sharedIntegers } from '../../system/shared-arrays';
import { imagesOf, membersOf, positionsOf, type GridBlock } from './block';

export interface WeightTable {
  /** Each row's `Addressing.keyOf`, in ascending order. */
  key: Int32Array;
  /** An injection's row adds to the value at this address. A probe's row writes the partial sum with this number. */
  target: Int32Array;
  /** The first entry of each row, and then the end of the last row. */
  start: Int32Array;
  /**
   * An injection's entry has four times its channel, plus its place in `SOURCE_TARGETS`. A probe's entry has an
   * address.
   */
  index: Int32Array;
  weight: Float64Array;
}

export interface WeightTables {
  injections: WeightTable;
  probes: WeightTable;
  /**
   * A position is sampled as partial sums, one for each element or each key that it touches, so that its value does
   * not depend on which thread steps which cells. This gives the position, among all members', of each partial sum.
   */
  positionOfPartial: Int32Array;
}

/**
 * How a method finds a cell, given its member within the block and its place from the block's first held cell. Keys and
 * addresses grow evenly from one member to the next.
 */
export interface Addressing {
  /** Numbers the units of work, so that the rows of one unit lie together. */
  keyOf(member: number, place: number[]): number;
  addressOf(member: number, place: number[]): number;
  /** The distance between the values of one element. */
  nodeStep: number;
}

/** Collects entries, and groups those of one key and target into a row, in the order that they were added. */
function tableOf(
  fill: (add: (key: number, target: number, index: number, weight: number) => void) => void,
): WeightTable {
  const [keys, targets, indices, weights] = range(4).map((): number[] => []);
  fill((key, target, index, weight) => {
    keys.push(key);
    targets.push(target);
    indices.push(index);
    weights.push(weight);
  });
  const compare = (a: number, b: number): number => keys[a] - keys[b] || targets[a] - targets[b];
  const order = keys.map((_, i) => i).sort(compare);
  const { length } = order;
  const [key, target, start, index] = range(4).map(() => sharedIntegers(length + 1));
  const weight = sharedFloats(length);
  let rows = 0;
  for (let i = 0; i < length; i++) {
    const entry = order[i];
    if (i === 0 || compare(entry, order[i - 1]) !== 0) {
      key[rows] = keys[entry];
      target[rows] = targets[entry];
      start[rows++] = i;
    }
    index[i] = indices[entry];
    weight[i] = weights[entry];
  }
  start[rows] = length;
  return {
    key: key.subarray(0, rows),
    target: target.subarray(0, rows),
    start: start.subarray(0, rows + 1),
    index: index.subarray(0, length),
    weight,
  };
}

/** A source is injected into every copy of a cell that the block holds. */
function injectionsOf(plan: WavePlan, block: GridBlock, addressing: Addressing): WeightTable {
  const imagesAt = imagesOf(plan.grid, block);
  return tableOf((add) => {
    for (const [member, { injections }] of membersOf(plan, block).entries()) {
      for (const { cellWeights, channel } of injections) {
        for (const [field, name] of SOURCE_TARGETS.entries()) {
          const { cells = [], nodes, weights = [] } = cellWeights[name] ?? {};
          let images: number[][] = [];
          cells.forEach((cell, i) => {
            if (cell !== cells[i - 1]) images = imagesAt(cell);
            for (const place of images) {
              const address = addressing.addressOf(member, place) + (nodes?.[i] ?? 0) * addressing.nodeStep;
              add(addressing.keyOf(member, place), address, 4 * channel + field, weights[i]);
            }
          });
        }
      }
    }
  });
}

type ProbeTables = Omit<WeightTables, 'injections'>;

/** Repeats the first `length` values, adding `step` once more to each copy. `extra` places are left at the end. */
function repeated(values: Int32Array, length: number, copies: number, step: number, extra = 0): Int32Array {
  const all = sharedIntegers(copies * length + extra);
  for (let copy = 0, at = 0; copy < copies; copy++)
    for (let i = 0; i < length; i++) all[at++] = values[i] + copy * step;
  return all;
}

/** Makes the tables of members that share their probes from those of the first. */
function sharedProbesOf(plan: WavePlan, block: GridBlock, addressing: Addressing): ProbeTables {
  const { members } = block;
  const { probes, positionOfPartial } = probesOf(plan, { ...block, members: 1 }, addressing);
  const rows = probes.key.length;
  const entries = probes.index.length;
  const origin = block.held.map(() => 0);
  const start = repeated(probes.start, rows, members, entries, 1);
  start[members * rows] = members * entries;
  const weight = sharedFloats(members * entries);
  for (let member = 0; member < members; member++) weight.set(probes.weight, member * entries);
  return {
    probes: {
      key: repeated(probes.key, rows, members, addressing.keyOf(1, origin) - addressing.keyOf(0, origin)),
      target: repeated(probes.target, rows, members, rows),
      start,
      index: repeated(
        probes.index,
        entries,
        members,
        addressing.addressOf(1, origin) - addressing.addressOf(0, origin),
      ),
      weight,
    },
    positionOfPartial: repeated(positionOfPartial, rows, members, plan.members[0].positions.length),
  };
}

function probesOf(plan: WavePlan, block: GridBlock, addressing: Addressing): ProbeTables {
  const [first, ...others] = membersOf(plan, block);
  if (others.length > 0 && others.every(({ positions }) => positions === first.positions))
    return sharedProbesOf(plan, block, addressing);
  const positions: number[] = [];
  const probes = tableOf((add) => {
    for (const { member, index, cellWeights, places } of positionsOf(plan, block)) {
      const { cells, nodes, weights } = cellWeights;
      const partials = new Map<number, number>();
      places.forEach((place, i) => {
        if (nodes && cells[i] !== cells[i - 1]) partials.clear();
        const key = addressing.keyOf(member, place);
        const partial = partials.get(key) ?? positions.push(index) - 1;
        partials.set(key, partial);
        add(key, partial, addressing.addressOf(member, place) + (nodes?.[i] ?? 0) * addressing.nodeStep, weights[i]);
      });
    }
  });
  return { probes, positionOfPartial: Int32Array.from(positions) };
}

/**
 * Gives a block's last table again after a change that leaves its inputs as they were. `inputsOf` lists all that the
 * table takes from a member. A plan's weights never change, so they are compared by identity.
 */
function cached<Table>(
  make: (plan: WavePlan, block: GridBlock, addressing: Addressing) => Table,
  inputsOf: (member: WaveMember) => unknown[],
): typeof make {
  const last = new WeakMap<GridBlock, { inputs: unknown[]; table: Table }>();
  return (plan, block, addressing) => {
    const inputs = plan.members.flatMap((member) => [...inputsOf(member), 'end']);
    const known = last.get(block);
    if (known?.inputs.length === inputs.length && inputs.every((input, i) => input === known.inputs[i]))
      return known.table;
    const table = make(plan, block, addressing);
    last.set(block, { inputs, table });
    return table;
  };
}

const cachedInjections = cached(injectionsOf, ({ injections }) =>
  injections.flatMap(({ cellWeights, channel }) => [cellWeights, channel]),
);
const cachedProbes = cached(probesOf, ({ positions }) => positions);

export const weightTablesOf = (plan: WavePlan, block: GridBlock, addressing: Addressing): WeightTables => ({
  injections: cachedInjections(plan, block, addressing),
  ...cachedProbes(plan, block, addressing),
});
