/** What the engine needs of a study. The engine asks for trials, evaluates them, and tells the study their scores. */
import type { Trials } from '../experiment/study-plan';
import type { PointResults } from '../messages';

/** Trials that are evaluated together. */
export interface TrialRound extends Required<Trials> {
  /** About how much of the whole study they are, from 0 to 1. */
  share: number;
}

export interface RoundLimits {
  /** So many trials keep the devices busy. With fewer needed, a study may try values ahead of its need for them. */
  filling: number;
  /** A round ends with the point that brings it to this many trials. */
  most: number;
}

/** A table with a row for each point of a study. NaN is a missing value. */
export type StudyColumns = Record<string, Float64Array | string[]>;

export interface StudyTable {
  file: string;
  columns: StudyColumns;
}

export interface Conclusion {
  /** For each sought path, the value at which each of the study's points is to be solved. */
  values: Float64Array[];
  /** The columns of its table that follow `point` and the swept paths. */
  columns: StudyColumns;
  /** A sentence on what it found, if it found anything. */
  answer?: string;
  warnings: string[];
}

/**
 * What a study finds for a point depends neither on the limits of its rounds nor on its other points. The same limits
 * and scores give the same rounds, so a study is resumed by replaying them.
 */
export interface Study {
  /** From 0 to 1. */
  progress(): number;
  /** Gives nothing once the study has ended. */
  ask(limits: RoundLimits): TrialRound | undefined;
  /** The one number that the study needs of each trial in a launch. */
  scoresOf(launch: PointResults): Float64Array;
  tell(round: TrialRound, scores: Float64Array): void;
  conclude(): Conclusion;
}
