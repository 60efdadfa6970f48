/**
 * A checkpoint saves a launch in mid-run. A header says where the launch stands and how much of its output is valid.
 * Chunks with the state of its recorder and its solver follow. The file appears whole, by a rename.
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
/**
 * Fewer seconds of solving are cheap to repeat, and justify neither waiting for the disk nor mixing kinds of device.
 */
export const COSTLY_SECONDS = 60;

export interface CheckpointHeader {
  points: Uint32Array;
  /** The kind of the devices that computed the state: `cpu`, `gpu`, or both with a plus between. */
  kind: string;
  step: number;
  /** The node-steps done. `seconds` is the time that they took. */
  work: number;
  seconds: number;
  /** The step at which the present plan was made. `stop` is the next step at which the recorder reads the state. */
  plannedAt: number;
  stop: number;
  /**
   * The name of the launch's spool. `extents` are the committed rows of each table, and `arrays` the committed length
   * of each array.
   */
  spool: string;
  extents: SpoolExtent[][];
  arrays: [file: string, bytes: number][];
}

export interface Checkpoint extends CheckpointHeader {
  file: string;
  /** The release that wrote the checkpoint. It is absent from those of Spikewave 0.1.0. */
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

/** `proceed` is asked between chunks. If it returns false, or writing fails, the previous checkpoint stays. */
export async function writeCheckpoint(
  file: string,
  head: CheckpointHeader,
  chunks: { recorder: Iterable<unknown>; solver: AsyncIterable<unknown> },
  proceed: () => boolean,
): Promise<boolean> {
  const made = `${file}.new`;
  try {
    const descriptor = openSync(made, 'w');
    try {
      writeFrame(descriptor, { ...head, program: version }, TAGS.head);
      for (const chunk of chunks.recorder) writeFrame(descriptor, chunk, TAGS.recorder);
      for await (const chunk of chunks.solver) {
        if (!proceed()) return false;
        writeFrame(descriptor, chunk, TAGS.solver);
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

/**
 * Reads a checkpoint's header. Returns nothing if there is none, or if some of the output that it refers to is gone.
 */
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

/** Reads a whole checkpoint, and says whether every checksum holds. */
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
