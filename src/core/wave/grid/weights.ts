/** Weights on cells, which are numbered with the last axis fastest. A cell may stand more than once. */
export interface CellWeights {
  cells: number[];
  /** Where cells are elements: which of an element's values each weight is on. See `flowIndicesOf`. */
  nodes?: number[];
  weights: number[];
}

/** What a source can add to. What it adds to the pressure, each relaxation remembers too. */
export const SOURCE_TARGETS = ['pressure', 'rate'] as const;
export type SourceTarget = (typeof SOURCE_TARGETS)[number];
