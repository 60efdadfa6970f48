/** The files that a job makes, and the place that takes them. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Loaded } from '../../core/experiment/load';
import type { Failure } from '../../core/messages';
import { portable } from '../input-files';
import { EXPERIMENT_FILE, RECORD_FILE, ResultFolder } from './folder';
import { jsonText, recordOf, type RunFacts } from './record';

export const SUMMARY_FILE = 'summary.csv';
export const TIMINGS_FILE = 'timings.csv';

export interface Claim {
  /** Where the spool and the new files go. */
  work: string;
  /** Writes the record, and moves the files into place. */
  finish(facts: RunFacts, failures: Failure[]): Promise<void>;
  /** Leaves things as they were found. */
  abandon(): Promise<void>;
}

/** `files` are those that the job may write. */
export interface Destination {
  /** Refuses early, and changes nothing. */
  check(files: string[]): void;
  claim(files: string[]): Promise<Claim>;
}

/** All but the record. A point that stopped has no arrays. */
export function resultFiles({ experiment, shapes }: Loaded, failures: Failure[] = []): string[] {
  const { model, settings } = experiment;
  const stopped = new Set(failures.map(({ point }) => point));
  const points = model.arrays(experiment, 0).length > 0 ? shapes.flatMap((shape) => [...shape.points]) : [];
  return [
    SUMMARY_FILE,
    ...model.tables(settings).map(({ file }) => file),
    ...points.sort((a, b) => a - b).flatMap((point) => (stopped.has(point) ? [] : model.arrays(experiment, point))),
    TIMINGS_FILE,
    EXPERIMENT_FILE,
    ...portable(experiment).copies.values(),
  ];
}

/** A folder for the results of a whole run. */
export function wholeRun(path: string, force: boolean): Destination {
  return {
    check: (files) => ResultFolder.check(path, files, force),
    async claim(files) {
      const folder = await ResultFolder.claim(path, files, force);
      return {
        work: folder.work,
        async finish(facts) {
          await writeFile(join(folder.work, RECORD_FILE), jsonText(recordOf(facts)));
          await folder.commit(facts.files);
        },
        abandon: () => folder.abandon(),
      };
    },
  };
}
