/** The rounds of a job's study and the scores of their trials, in a file that only grows. A resumed job replays them. */
import { closeSync, existsSync, openSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { version } from '../../../package.json';
import type { RoundLimits } from '../../core/study/study';
import { framesIn, writeFrame } from './frames';
import type { WorkFolder } from './work';

const LOG_FILE = 'study';
const TAG = { round: 0, scores: 1, work: 2 };

/** The scores of some trials, which are numbered within their round. */
export interface ScoredTrials {
  trials: Uint32Array;
  scores: Float64Array;
}

export interface LoggedRound {
  limits: RoundLimits;
  /** The last round of a log may lack some of its trials. */
  launches: ScoredTrials[];
}

/** The node-steps of a job's study that are safe on disk. The job may be running. */
export function studyWorkIn(folder: string): number {
  const file = join(folder, LOG_FILE);
  const frames = existsSync(file) ? [...framesIn(file, TAG.work)] : [];
  return (frames.at(-1)?.value() as number | undefined) ?? 0;
}

export class StudyLog {
  private readonly file: string;

  constructor(private readonly work: WorkFolder) {
    this.file = join(work.path, LOG_FILE);
  }

  /** Gives the rounds of earlier attempts. Before the last one it cuts off what is damaged or of another release. */
  *rounds(): Generator<LoggedRound, undefined> {
    if (!existsSync(this.file)) return;
    let round: LoggedRound | undefined;
    let bytes = 0;
    for (const frame of framesIn(this.file)) {
      if (frame.tag === TAG.round) {
        const { limits, program } = frame.value() as { limits: RoundLimits; program: string };
        if (program !== version) break;
        if (round) yield round;
        round = { limits, launches: [] };
      } else if (frame.tag === TAG.scores) {
        round?.launches.push(frame.value() as ScoredTrials);
      }
      bytes = frame.end;
    }
    truncateSync(this.file, bytes);
    if (round) yield round;
  }

  beginRound(limits: RoundLimits): void {
    this.append(TAG.round, { limits, program: version });
  }

  /** `work` is that of the whole study so far. */
  addScores(scored: ScoredTrials, work: number): void {
    this.append(TAG.scores, scored);
    this.append(TAG.work, work);
  }

  private append(tag: number, value: unknown): void {
    this.work.lock.check();
    const descriptor = openSync(this.file, 'a');
    try {
      writeFrame(descriptor, value, tag);
    } finally {
      closeSync(descriptor);
    }
  }
}
