/** Builds a cable: a cylinder along x, in equal compartments. */
import type { CompartmentTree } from './compartments';
import { AXON } from './skeleton';

/** The memo holds about this many compartments, and forgets the cables used longest ago. */
const MEMO_COMPARTMENTS = 1_000_000;
const memo = new Map<string, CompartmentTree>();
let memoWeight = 0;

const weightOf = ({ count }: CompartmentTree): number => count + 50;

function build(length: number, diameter: number, count: number): CompartmentTree {
  const step = length / count;
  const radius = diameter / 2;
  const resistance = new Float64Array(count).fill(step / 2 / (Math.PI * radius ** 2));
  const cones = new Float32Array(8 * count);
  for (let i = 0; i < count; i++) cones.set([i * step, 0, 0, radius, (i + 1) * step, 0, 0, radius], 8 * i);
  return {
    count,
    parent: new Int32Array(count).map((_, i) => i - 1),
    area: new Float64Array(count).fill(Math.PI * diameter * step),
    ownResistance: resistance,
    parentResistance: resistance.slice().fill(0, 0, 1),
    atParentStart: new Uint8Array(count),
    type: new Int32Array(count).fill(AXON),
    distance: new Float64Array(count).map((_, i) => (i + 0.5) * step),
    halfLength: new Float64Array(count).fill(step / 2),
    frustaOf: (i, half) => [{ start: (i + half / 2) * step, length: step / 2, startRadius: radius, endRadius: radius }],
    soma: 0,
    at: (share) => Math.min(count - 1, Math.floor(share * count)),
    ofSwcId: () => undefined,
    cones,
    coneCompartment: new Int32Array(count).map((_, i) => i),
    coneSwcId: new Float64Array(count).fill(-1),
    warnings: [],
  };
}

export function cableOf(length: number, diameter: number, count: number): CompartmentTree {
  const key = `${length} ${diameter} ${count}`;
  const cable = memo.get(key) ?? build(length, diameter, count);
  if (!memo.delete(key)) memoWeight += weightOf(cable);
  memo.set(key, cable);
  for (const [oldKey, old] of memo) {
    if (memoWeight <= MEMO_COMPARTMENTS) break;
    memo.delete(oldKey);
    memoWeight -= weightOf(old);
  }
  return cable;
}
