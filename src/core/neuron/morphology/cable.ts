/** A cylinder along x, in equal compartments. */
import type { Compartments } from './compartments';
import { AXON } from './skeleton';

/** The memo holds about this many compartments, and forgets the cables used longest ago. */
const MEMO_COMPARTMENTS = 1_000_000;
const memo = new Map<string, Compartments>();
let held = 0;

const weightOf = ({ count }: Compartments): number => count + 50;

function build(length: number, diameter: number, count: number): Compartments {
  const [step, radius] = [length / count, diameter / 2];
  const reach = new Float64Array(count).fill(step / 2 / (Math.PI * radius ** 2));
  const pieces = new Float32Array(8 * count);
  for (let i = 0; i < count; i++) pieces.set([i * step, 0, 0, radius, (i + 1) * step, 0, 0, radius], 8 * i);
  return {
    count,
    parent: new Int32Array(count).map((_, i) => i - 1),
    area: new Float64Array(count).fill(Math.PI * diameter * step),
    ownReach: reach,
    parentReach: reach.slice().fill(0, 0, 1),
    atParentStart: new Uint8Array(count),
    type: new Int32Array(count).fill(AXON),
    distance: new Float64Array(count).map((_, i) => (i + 0.5) * step),
    halfLength: new Float64Array(count).fill(step / 2),
    frustaOf: (i, half) => [{ start: (i + half / 2) * step, length: step / 2, startRadius: radius, endRadius: radius }],
    soma: 0,
    at: (share) => Math.min(count - 1, Math.floor(share * count)),
    ofNode: () => undefined,
    pieces,
    pieceCompartment: new Int32Array(count).map((_, i) => i),
    pieceNode: new Float64Array(count).fill(-1),
    warnings: [],
  };
}

export function cableOf(length: number, diameter: number, count: number): Compartments {
  const key = `${length} ${diameter} ${count}`;
  const cable = memo.get(key) ?? build(length, diameter, count);
  if (!memo.delete(key)) held += weightOf(cable);
  memo.set(key, cable);
  for (const [oldKey, old] of memo) {
    if (held <= MEMO_COMPARTMENTS) break;
    memo.delete(oldKey);
    held -= weightOf(old);
  }
  return cable;
}
