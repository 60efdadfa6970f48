/**
 * The journal is an append-only file of a job's finished launches. With the checkpoints, it says what the job has done.
 */
import { closeSync, existsSync, openSync, readdirSync, rmSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { version } from '../../../package.json';
import type { Experiment } from '../../core/experiment/experiment';
import type { DeviceChoice, DeviceInfo } from '../../core/messages';
import { renameSync } from './inputs/rename';
import { arraysOf } from './arrays';
import type { FinishedLaunch } from './launch';
import { CHECKPOINT_SUFFIX, checkpointAt, newCheckpoint, type Checkpoint } from './checkpoint';
import { framesIn, writeFrame } from './frames';
import { hasWidth, isSpoolName, SPOOL_NAME, spoolIsWhole } from './spool';
import type { WorkFolder } from './work';

const JOURNAL_FILE = 'journal';
/** A longer entry counts as damaged, so its points run again. */
const ENTRY_BYTES = 1e9;
/** An entry that names no release was written by this one. */
const FIRST_RELEASE = '0.1.0';

/** The devices that a resumed job should use again, and the number of threads that its engine had. */
export interface JournalChoice {
  choice: DeviceChoice;
  threads: number;
}

export interface JournalLaunch extends FinishedLaunch {
  /** The devices that `device` names. */
  devices: DeviceInfo[];
  /** The release that solved the launch. */
  program: string;
  /** The warnings that arose since the previous launch. */
  notices?: string[];
}

export interface JobHistory {
  recorded?: JournalChoice;
  launches: JournalLaunch[];
  /** No point is in two checkpoints, or in both a checkpoint and a launch. */
  checkpoints: Checkpoint[];
}

function readJournal(work: string): Omit<JobHistory, 'checkpoints'> & { bytes: number } {
  const found: ReturnType<typeof readJournal> = { launches: [], bytes: 0 };
  const file = join(work, JOURNAL_FILE);
  for (const frame of existsSync(file) ? framesIn(file, undefined, ENTRY_BYTES) : []) {
    const entry = { program: FIRST_RELEASE, ...(frame.value() as JournalChoice | Omit<JournalLaunch, 'program'>) };
    // Another release's choice is not used, since it may hold a decomposition that this release would plan otherwise.
    if ('choice' in entry) found.recorded = entry.program === version ? entry : undefined;
    else if (isSpoolName(entry.spool)) found.launches.push({ ...entry, spool: join(work, entry.spool) });
    found.bytes = frame.end;
  }
  return found;
}

const checkpointsIn = (work: string): Checkpoint[] =>
  readdirSync(work).flatMap((name) => (name.endsWith(CHECKPOINT_SUFFIX) ? (checkpointAt(join(work, name)) ?? []) : []));

/** Another release may lay a state out otherwise, or step it by other equations, so one release solves all of a point. */
const isCurrent = ({ program }: Checkpoint): boolean => program === version;

/**
 * For a point that was run more than once, the latest launch counts, or the furthest checkpoint if it has no launch.
 */
function withCheckpoints(work: string, launches: JournalLaunch[]): Pick<JobHistory, 'launches' | 'checkpoints'> {
  const checkpoints = checkpointsIn(work)
    .filter(isCurrent)
    .sort((a, b) => b.work - a.work);
  const last = [...launches, ...checkpoints].reduce((most, { points }) => Math.max(most, points.at(-1) ?? 0), 0);
  const taken = new Uint8Array(last + 1);
  const takes = ({ points }: { points: Uint32Array }): boolean => {
    if (points.some((point) => taken[point])) return false;
    for (const point of points) taken[point] = 1;
    return true;
  };
  return { launches: launches.toReversed().filter(takes).reverse(), checkpoints: checkpoints.filter(takes) };
}

/** Reads what a job has done. This changes nothing, so the job may be running. */
export function historyIn(work: string): JobHistory {
  const { recorded, launches } = readJournal(work);
  return { recorded, ...withCheckpoints(work, launches) };
}

/** Lists every launch that has finished, whether or not its output is still there. */
export const journalLaunches = (work: string): JournalLaunch[] => readJournal(work).launches;

/** Adds up the node-steps of launches and checkpoints. */
export const workDone = ({ launches, checkpoints }: Pick<JobHistory, 'launches' | 'checkpoints'>): number =>
  launches.reduce((sum, { work, points }) => sum + work * points.length, 0) +
  checkpoints.reduce((sum, { work }) => sum + work, 0);

/** Whether a launch has the columns that this release writes. It may lack the last of the measures. */
function hasColumns({ model, settings }: Experiment, { points, measures, extents }: FinishedLaunch): boolean {
  const tables = model.tables(settings);
  return (
    measures.length <= points.length * model.measures(settings).length &&
    extents.length === tables.length &&
    extents.every((list, table) => list.every((extent) => hasWidth(extent, tables[table].columns.length)))
  );
}

/** Releases add measures at the end. The points of an earlier one have no value for those. */
export function widened(launch: JournalLaunch, width: number): JournalLaunch {
  const own = launch.measures.length / launch.points.length;
  if (own >= width) return launch;
  const measures = new Float64Array(launch.points.length * width).fill(NaN);
  launch.points.forEach((_, i) => measures.set(launch.measures.subarray(i * own, (i + 1) * own), i * width));
  return { ...launch, measures };
}

/** Moves a launch's arrays to their place, if the job stopped before it had. Says whether all its output is there. */
function settle(work: string, experiment: Experiment, launch: FinishedLaunch): boolean {
  for (const file of arraysOf(experiment, launch)) {
    const made = join(launch.spool, file);
    const kept = join(work, file);
    if (existsSync(kept)) continue;
    if (!existsSync(made)) return false;
    renameSync(made, kept);
  }
  return spoolIsWhole(launch.spool, launch.extents);
}

/**
 * Renames a checkpoint. A device of the last attempt may not have stopped yet, and would replace or remove it under its
 * old name.
 */
function renamed(checkpoint: Checkpoint, work: string): Checkpoint | undefined {
  const file = newCheckpoint(work);
  try {
    renameSync(checkpoint.file, file);
  } catch (error) {
    if (existsSync(checkpoint.file)) throw error;
    return undefined;
  }
  return { ...checkpoint, file };
}

export class Journal {
  constructor(private readonly work: WorkFolder) {}

  /** Takes up what a job left, and removes what is of no more use. */
  recover(experiment: Experiment, notice: (message: string) => void): JobHistory {
    const { path } = this.work;
    const { recorded, launches: all, bytes } = readJournal(path);
    if (existsSync(join(path, JOURNAL_FILE))) truncateSync(join(path, JOURNAL_FILE), bytes);
    // Another release's study may have concluded on other values.
    const usable = experiment.study ? all.filter(({ program }) => program === version) : all;
    if (usable.length < all.length) notice('Another release of Spikewave began this search, so it starts again.');
    const fitting = usable.filter((launch) => launch.program === version || hasColumns(experiment, launch));
    if (fitting.length < usable.length)
      notice('Another release of Spikewave recorded some points with other columns, so they are solved again.');
    if (!checkpointsIn(path).every(isCurrent))
      notice('The points that another release of Spikewave left half solved start again. Finished points are kept.');
    const width = experiment.model.measures(experiment.settings).length;
    const whole = fitting.filter((launch) => settle(path, experiment, launch)).map((launch) => widened(launch, width));
    const { launches, checkpoints: found } = withCheckpoints(path, whole);
    const checkpoints = found.flatMap((checkpoint) => renamed(checkpoint, path) ?? []);
    const used = new Set(checkpoints.map(({ file }) => basename(file)));
    for (const { spool, extents } of [...launches, ...checkpoints]) {
      used.add(basename(spool));
      for (const extent of extents.flat()) if (extent.spool) used.add(extent.spool);
    }
    for (const name of readdirSync(path)) {
      const owner = name.includes(CHECKPOINT_SUFFIX) ? name : SPOOL_NAME.exec(name)?.[0];
      if (owner && !used.has(owner)) rmSync(join(path, name), { recursive: true, force: true, maxRetries: 5 });
    }
    return { recorded, launches, checkpoints };
  }

  /** Appends an entry. A launch's profile records are left out, since a profile covers one attempt. */
  add(entry: JournalChoice | JournalLaunch): void {
    this.work.lock.check();
    const descriptor = openSync(join(this.work.path, JOURNAL_FILE), 'a');
    try {
      writeFrame(
        descriptor,
        'choice' in entry
          ? { ...entry, program: version }
          : { ...entry, spool: basename(entry.spool), records: undefined },
      );
    } finally {
      closeSync(descriptor);
    }
  }
}
