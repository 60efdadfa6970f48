/** The files that a job makes, and the place that takes them. */
import { join } from 'node:path';
import type { Loaded } from '../../core/experiment/load';
import type { Failure } from '../../core/messages';
import { SUMMARY_FILE, TIMINGS_FILE } from '../../core/experiment/model';
import { PROFILE_FILES } from '../../core/profile/report';
import { portable } from './inputs/portable';
import { ResultFolder } from './folder';
import { EXPERIMENT_FILE, WORK_FOLDER } from './names';
import { recordOf, type RunFacts } from './record';
import { isResumable, type WorkFolder } from './work';

export interface Claim {
  /** The folder for the spool and the new files. */
  work: WorkFolder;
  /**
   * Writes the record, moves the files into place, and returns any new warnings. The work folder can still be resumed.
   */
  finish(facts: RunFacts, failures: Failure[]): Promise<string[]>;
  /** Removes the work folder. If `finish` was not called, the destination is then as it was found. */
  close(): Promise<void>;
}

/** A place for results. In each method, `files` are those that the job may write. */
export interface Destination {
  /** Throws if the destination cannot take the files. It changes nothing. */
  check(files: string[]): void;
  /** Whether a claim would drop an unfinished run. */
  dropsWork(): boolean;
  claim(files: string[]): Promise<Claim>;
}

/** Lists the files of the results, without run.json. A point that failed has no arrays. */
export function resultFiles({ experiment, launchGroups }: Loaded, failures: Failure[] = []): string[] {
  const { model, settings, study } = experiment;
  const stopped = new Set(failures.map(({ point }) => point));
  const points = model.arrays(experiment, 0).length > 0 ? launchGroups.flatMap((group) => [...group.points]) : [];
  return [
    ...(study ? [study.file] : []),
    SUMMARY_FILE,
    ...model.tables(settings).map(({ file }) => file),
    ...points.sort((a, b) => a - b).flatMap((point) => (stopped.has(point) ? [] : model.arrays(experiment, point))),
    TIMINGS_FILE,
    EXPERIMENT_FILE,
    ...portable(experiment).copies.values(),
  ];
}

/** Lists every file that a job may write. `report` says whether the job is profiled. */
export const plannedFiles = (loaded: Loaded, report: boolean, failures: Failure[] = []): string[] => [
  ...resultFiles(loaded, failures),
  ...(report ? PROFILE_FILES : []),
];

export const claimOf = (folder: ResultFolder): Claim => ({
  work: folder.held,
  finish: async (facts) => folder.publish(recordOf(facts), await folder.held.stage(facts.files)),
  close: () => folder.abandon(),
});

/** A folder for the results of a whole run. */
export const wholeRun = (path: string, force: boolean): Destination => ({
  check: (files) => ResultFolder.check(path, files, force),
  dropsWork: () => isResumable(join(path, WORK_FOLDER)),
  claim: async (files) => claimOf(await ResultFolder.claim(path, files, force)),
});
