/**
 * A launch in mid-course: where it stands and how much of its output counts, then the pieces of its recorder and of
 * its solver. The file appears whole, by a rename.
 */
import { randomUUID } from 'node:crypto';
import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { version } from '../../../package.json';
import type { DeviceInfo } from '../../core/messages';
import { renameSync } from './inputs/rename';
import type { RestartPoint, SavedState } from '../solver';
import { PLAIN_FILE } from './names';
import { framesIn, writeFrame } from './frames';
import { isSpoolName, spoolIsWhole, type SpoolExtent } from './spool';

const TAGS = { head: 0, recorder: 1, solver: 2, end: 3 };
export const CHECKPOINT_SUFFIX = '.checkpoint';
/** Less solving than this is cheap to repeat: not worth waiting for the disk, nor mixing kinds of device. */
export const COSTLY_SECONDS = 60;

export interface CheckpointHeader {
  points: Uint32Array;
  /** Of the devices that computed it: `cpu`, `gpu`, or both with a plus between. */
  kind: string;
  step: number;
  /** The element-steps done, and the seconds that they took. */
  work: number;
  seconds: number;
  /** The step whose plan is in force, and the next at which the recorder stops. */
  plannedAt: number;
  stop: number;
  /** The name of its spool, the committed rows of each table, and the committed length of each array. */
  spool: string;
  extents: SpoolExtent[][];
  arrays: [file: string, bytes: number][];
}

export interface Checkpoint extends CheckpointHeader {
  file: string;
  /** The release that wrote it. Spikewave 0.1.0 did not say. */
  program?: string;
}

export const newCheckpoint = (folder: string): string => join(folder, randomUUID() + CHECKPOINT_SUFFIX);

export const kindOf = (devices: DeviceInfo[]): string => [...new Set(devices.map(({ kind }) => kind))].sort().join('+');

/** Kinds of device differ in the last digits, so a point changes its kind only where much would be lost otherwise. */
export const canContinueOn = (checkpoint: Checkpoint, kind: string): boolean =>
  checkpoint.kind === kind || checkpoint.seconds >= COSTLY_SECONDS;

/** Waits until a file has reached the disk. */
export async function flush(file: string): Promise<void> {
  const handle = await open(file, 'r+');
  await handle.datasync().finally(() => handle.close());
}

/** `proceed` is asked between pieces. If it declines, or writing fails, the last checkpoint stays. */
export async function writeCheckpoint(
  file: string,
  head: CheckpointHeader,
  pieces: { recorder: Iterable<unknown>; solver: AsyncIterable<unknown> },
  proceed: () => boolean,
): Promise<boolean> {
  const made = `${file}.new`;
  try {
    const descriptor = openSync(made, 'w');
    try {
      writeFrame(descriptor, { ...head, program: version }, TAGS.head);
      for (const piece of pieces.recorder) writeFrame(descriptor, piece, TAGS.recorder);
      for await (const piece of pieces.solver) {
        if (!proceed()) return false;
        writeFrame(descriptor, piece, TAGS.solver);
      }
      writeFrame(descriptor, null, TAGS.end);
    } finally {
      closeSync(descriptor);
    }
    if (head.seconds >= COSTLY_SECONDS) await flush(made);
    renameSync(made, file);
    return true;
  } finally {
    rmSync(made, { force: true });
  }
}

/** Reads only its head. Nothing if there is none, or if some of the output that it counts on is gone. */
export function checkpointAt(file: string): Checkpoint | undefined {
  try {
    const [first] = framesIn(file, TAGS.head);
    const head = first.value() as CheckpointHeader;
    if (!isSpoolName(head.spool) || !head.arrays.every(([name]) => PLAIN_FILE.test(name))) return undefined;
    const spool = join(dirname(file), head.spool);
    const hasArrays = head.arrays.every(([name, bytes]) => statSync(join(spool, name)).size >= bytes);
    return hasArrays && spoolIsWhole(spool, head.extents) ? { ...head, file } : undefined;
  } catch {
    return undefined;
  }
}

/** Reads all of it. */
export function isIntact(file: string): boolean {
  for (const { tag } of framesIn(file)) if (tag === TAGS.end) return true;
  return false;
}

export const savedIn = ({ file, step, plannedAt }: RestartPoint): SavedState => ({
  file,
  step,
  plannedAt,
  chunks: () => chunksIn(file, 'solver'),
});

export function* chunksIn(file: string, of: 'recorder' | 'solver'): Generator<unknown, void> {
  for (const frame of framesIn(file, TAGS[of])) yield frame.value();
}
