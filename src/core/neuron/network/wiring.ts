import type { Scope } from '../../experiment/scope';
import type { Problem } from '../../problem';
import type { NeuronSettings } from '../schema';

/** The connections of a projection at one point, by source. A gap junction stands once. */
export interface Wiring {
  /** Those of source cell s are from `starts[s]` up to `starts[s + 1]`. */
  starts: Uint32Array;
  targets: Uint32Array;
  /** Where they differ: an edge list's weights, times the draws in nS if `weight` is a spread. Otherwise all are 1. */
  strengths?: Float32Array;
  /** In ms, where they differ: an edge list's delays, plus distance / `speed`, plus the draws if `delay` is a spread. */
  delays?: Float64Array;
}

/**
 * A `weight` or `delay` that is no spread is left out, so that points which differ only there share one wiring.
 * With `sourceStride`, only every n-th source has its connections, which are the same as in the whole.
 */
export function wiringOf(scope: Scope<NeuronSettings>, name: string, point = 0, sourceStride = 1): Wiring {
  throw new Error(`${name} ${point} ${sourceStride} ${scope.points.length}`);
}

/** Checks a projection's `connect`, and bounds its size over the scope's points, without making its connections. */
export function surveyWiring(
  scope: Scope<NeuronSettings>,
  name: string,
): { count: number; bytes: number; longestDelay: number; warnings: Problem[] } {
  throw new Error(`${name} ${scope.points.length}`);
}
