import type { JsonObject } from '../../src/core/schema/fields';
import type { RowsOf } from '../harness';
import type { Peer } from '../peers/peers';

/** One comparison of a job's results with what they should be. */
export interface AnswerCheck {
  /** Says what is compared, and in which unit. */
  label: string;
  error: number;
  /** A larger error is a wrong answer. */
  limit: number;
}

/** The peers that solve a job on a GPU, to the same limits of error. */
export interface JobRace {
  /** The arguments of each, as in bench/peers/README.md. */
  peers: [name: Peer, args: string[]][];
  /** Makes the job's own checks of a peer's answers and files. */
  check(answers: number[], folder: string): AnswerCheck[];
  /** Describes the grid behind any entrant's files. */
  gridOf(folder: string): string;
}

/** A whole job, as a user would bring it. */
export interface BenchJob {
  title: string;
  experiment: JsonObject;
  /** If given, the job runs on this many threads of the CPU, whatever device the suite has. */
  cpuThreads?: number;
  check(rowsOf: RowsOf, folder: string): AnswerCheck[];
  race?: JobRace;
}

/** Computes each reference once, for all rounds. */
export function remembered<T>(compute: (key: number) => T): (key: number) => T {
  const known = new Map<number, T>();
  return (key) => {
    const value = known.get(key) ?? compute(key);
    known.set(key, value);
    return value;
  };
}

/** The greatest difference, in percent of the greatest expected value. */
export const percentOff = (found: ArrayLike<number>, expected: number[]): number =>
  (100 * Math.max(...expected.map((value, i) => Math.abs(found[i] - value)))) / Math.max(...expected.map(Math.abs));
