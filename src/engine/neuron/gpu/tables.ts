/** Builds the shaders' `tables`, which stay the same for a solver's life. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { DelayBuffer } from '../delay-buffer';

/** The words in a route's header, as kernels/neuron/spike-delivery.wgsl reads it. An absent array has the offset 0. */
export const ROUTE_WORDS = 9;

type Words = Int32Array | Uint32Array | Float32Array;

/** Lays arrays one after another, each once. */
export class WordTable {
  readonly placed = new Map<Words, number>();
  length = 1;

  add(array: Words | undefined): number {
    if (!array) return 0;
    const at = this.placed.get(array) ?? this.length;
    if (!this.placed.has(array)) this.length += array.length;
    this.placed.set(array, at);
    return at;
  }
}

export interface SpikeRouting {
  delayBuffer: DelayBuffer;
  /** Each population has `count` headers for the first point, and then `count` for the next. */
  routes: { at: number; count: number }[];
}

export function addRoutes(
  { populations, zones, projections, points }: NeuronPlan,
  delayBuffer: DelayBuffer,
  table: WordTable,
): SpikeRouting {
  const routes = populations.map((_, population) => {
    const leaving = [...projections.keys()].filter((i) => projections[i].from === population);
    const headers = new Int32Array(ROUTE_WORDS * leaving.length * points);
    for (let point = 0, at = 0; at < headers.length; point++) {
      for (const i of leaving) {
        const { wiring, delays, fixedScale } = projections[i].routes[point];
        const { rows, pitch, at: ring } = delayBuffer.rings[i];
        const arrays = [
          wiring.starts,
          wiring.targets,
          wiring.strengths,
          typeof delays === 'number' ? undefined : delays,
        ];
        const delay = typeof delays === 'number' ? delays : 0;
        headers.set(
          [
            ...arrays.map((array) => table.add(array)),
            delay,
            0,
            ring + point * zones[projections[i].to].size * projections[i].ports,
            rows,
            pitch,
          ],
          at,
        );
        new Float32Array(headers.buffer)[at + 5] = fixedScale;
        at += ROUTE_WORDS;
      }
    }
    return { at: table.add(headers), count: leaving.length };
  });
  return { delayBuffer, routes };
}
