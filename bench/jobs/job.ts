import type { JsonObject } from '../../src/core/schema/fields';
import type { RowsOf } from '../harness';

/** One comparison of a job's results with what they should be. */
export interface AnswerCheck {
  /** Says what is compared, and in which unit. */
  label: string;
  error: number;
  /** A larger error is a wrong answer. */
  limit: number;
}

/** A whole job, as a user would bring it. */
export interface BenchJob {
  title: string;
  experiment: JsonObject;
  /** If given, the job runs on this many threads of the CPU, whatever device the suite has. */
  cpuThreads?: number;
  check(rowsOf: RowsOf, folder: string): AnswerCheck[] | Promise<AnswerCheck[]>;
}

/** The greatest difference, in percent of the greatest expected value. */
export const percentOff = (found: ArrayLike<number>, expected: number[]): number =>
  (100 * Math.max(...expected.map((value, i) => Math.abs(found[i] - value)))) / Math.max(...expected.map(Math.abs));
