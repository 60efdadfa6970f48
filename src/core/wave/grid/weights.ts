/** Weights on cells, which are numbered with the last axis fastest. A cell may appear more than once. */
export interface CellWeights {
  cells: number[];
  /** Where cells are elements: which of an element's values each weight is on. See `flowIndicesOf`. */
  nodes?: number[];
  weights: number[];
}

/** The fields that a source can add to. An injection into the pressure also goes to each memory variable. */
export const SOURCE_TARGETS = ['pressure', 'rate'] as const;
export type SourceTarget = (typeof SOURCE_TARGETS)[number];
