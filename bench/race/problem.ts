import type { JsonObject } from '../../src/core/schema/fields';

export interface Problem {
  title: string;
  element: 'cell' | 'point';
  /** Element-steps. */
  work: number;
  experiment: JsonObject;
  /** The same for a peer, as in bench/peers/README.md. */
  args: string[];
  /** Finds the answers among Spikewave's tables. */
  answers(rowsOf: (file: string) => string[][]): number[];
  /** How far answers are from a reference that shares no code with any entrant. */
  error(answers: number[]): number;
  errorUnit: string;
}

/** Whole numbers spread evenly from one to another, both included. */
export const spread = (from: number, to: number, count: number): number[] => [
  ...new Set(Array.from({ length: count }, (_, i) => Math.round(from + ((to - from) * i) / (count - 1)))),
];
