/** The connections of a projection at one point, in compressed sparse rows by source. A gap junction is listed once. */
export interface Wiring {
  /** The connections of source cell s are from `starts[s]` up to `starts[s + 1]`. */
  starts: Uint32Array;
  /** The target cells, in ascending order for each source. */
  targets: Uint32Array;
  /** An edge list's weights, times the draws in nS if `weight` is a spread. Without this array, all strengths are 1. */
  strengths?: Float32Array;
  /**
   * The delays in ms, if they differ: an edge list's, plus distance / `speed`, plus the draws if `delay` is a spread.
   */
  delays?: Float64Array;
  /** A segment and a share of it for each connection's two ends, where a NeuroML network gives them. */
  sourcePlaces?: Float64Array;
  targetPlaces?: Float64Array;
}
