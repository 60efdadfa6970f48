/** Builds unbranched cells: rows of cylinders along x. */
import { POINT_VALUES, type CompartmentTree } from './compartments';
import { AXON } from './skeleton';

/** The memo holds about this many compartments, and forgets the cells used longest ago. */
const MEMO_COMPARTMENTS = 1_000_000;
const memo = new Map<string, CompartmentTree>();
let memoWeight = 0;

const weightOf = ({ count }: CompartmentTree): number => count + 50;

export function remembered(key: string, build: () => CompartmentTree): CompartmentTree {
  const tree = memo.get(key) ?? build();
  if (!memo.delete(key)) memoWeight += weightOf(tree);
  memo.set(key, tree);
  for (const [oldKey, old] of memo) {
    if (memoWeight <= MEMO_COMPARTMENTS) break;
    memo.delete(oldKey);
    memoWeight -= weightOf(old);
  }
  return tree;
}

/** Joins cylinders end to end. `distance` is the place of each one's middle along x. */
export function rowOf(distance: Float64Array, length: Float64Array, diameter: Float64Array): CompartmentTree {
  const count = length.length;
  const resistance = length.map((own, i) => own / 2 / (Math.PI * (diameter[i] / 2) ** 2));
  const cones = new Float32Array(8 * count);
  const points = new Float64Array(POINT_VALUES * count);
  for (let i = 0; i < count; i++) {
    const start = distance[i] - length[i] / 2;
    cones.set([start, 0, 0, diameter[i] / 2, start + length[i], 0, 0, diameter[i] / 2], 8 * i);
    points.set([start, 0, 0, distance[i], 0, 0, start + length[i]], POINT_VALUES * i);
  }
  return {
    count,
    parent: new Int32Array(count).map((_, i) => i - 1),
    area: length.map((own, i) => Math.PI * diameter[i] * own),
    ownResistance: resistance,
    parentResistance: resistance.map((_, i) => (i > 0 ? resistance[i - 1] : 0)),
    atParentStart: new Uint8Array(count),
    type: new Int32Array(count).fill(AXON),
    distance,
    halfLength: length.map((own) => own / 2),
    diameter,
    points,
    groups: new Map(),
    frustaOf(i, half) {
      const radius = diameter[i] / 2;
      const start = distance[i] + ((half - 1) * length[i]) / 2;
      return [{ start, length: length[i] / 2, startRadius: radius, endRadius: radius }];
    },
    soma: 0,
    at: (share) => Math.min(count - 1, Math.floor(share * count)),
    ofNode: () => undefined,
    along: () => undefined,
    cones,
    coneCompartment: new Int32Array(count).map((_, i) => i),
    coneNode: new Float64Array(count).fill(-1),
    warnings: [],
  };
}

export function cableOf(length: number, diameter: number, count: number): CompartmentTree {
  const step = length / count;
  const each = (value: (i: number) => number): Float64Array => new Float64Array(count).map((_, i) => value(i));
  return remembered(`${length} ${diameter} ${count}`, () =>
    rowOf(
      each((i) => (i + 0.5) * step),
      each(() => step),
      each(() => diameter),
    ),
  );
}
