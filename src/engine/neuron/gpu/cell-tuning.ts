/** Fits the kernel of independent cells to a GPU's compiler. Nothing here changes a result. */
import type { Adapter } from '../../backend/gpu/adapter';
import { WORKGROUP_SIZE } from '../../backend/gpu/backend';

export interface CellTuning {
  /** The invocations of a workgroup. */
  threads: number;
  reservedRegisters: number;
}

/**
 * NVIDIA's compiler aims at few registers, and steps a cell's gates one after another to stay within them. It overlaps
 * the gates if a workgroup is one warp, and another part of the kernel needs nearly 64 registers anyway.
 */
export const cellTuningOf = ({ backend, name }: Adapter): CellTuning =>
  backend === 'vulkan' && /nvidia/i.test(name)
    ? { threads: 32, reservedRegisters: 56 }
    : { threads: WORKGROUP_SIZE, reservedRegisters: 0 };

/** Prints a function with a loop that keeps `count` values alive. The loop never runs, since no step is negative. */
export function printReservation(count: number): string {
  const each = (line: (i: number) => string): string => Array.from({ length: count }, (_, i) => line(i + 1)).join('\n');
  const body = `if batch.start < 0 {
${each((i) => `var kept${i} = samples[lane + ${i}];`)}
for (var left = u32(batch.end); left > 0u; left--) {
${each((i) => `kept${i} = kept${i} * kept${(i % count) + 1} + 1;`)}
}
${each((i) => `samples[lane + ${i}] = kept${i};`)}
}`;
  return `fn reserveRegisters(lane: u32) {\n${count > 0 ? body : ''}\n}`;
}
