/** The manifest describes an unfinished job, so that another process can go on with it. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { FileError } from '../../core/files/error';
import { InputError, problemWith } from '../../core/problem';
import type { Json } from '../../core/schema/fields';
import type { InputPaths } from './inputs/disk';
import { readRecordJson } from './inputs/plain-file';
import { EXPERIMENT_FILE } from './names';
import { digest, IDENTITY } from './identity';
import { jsonText } from './record';
import { MANIFEST_FILE, writeWhole } from './work';

/** The version of the formats of the manifest, the journal, the spool and the checkpoints together. */
export const WORK_FORMAT = 2;
/** Format 1 differs only in that all its rows are plain float64s. */
const READ_FORMATS = [1, WORK_FORMAT];

const count = z.int().check(z.positive());
const MANIFEST = z.object({
  format: z.number(),
  identity: IDENTITY,
  startedAt: z.string(),
  /** The device and the threads, as the user asked for them. */
  device: z.string(),
  threads: z.optional(count),
  shard: z.optional(z.object({ index: count, count })),
  report: z.boolean(),
  /** The warnings about the experiment. */
  warnings: z._default(z.array(z.string()), []),
  /** The number of the job's points. `work` is their node-steps. */
  points: z.number(),
  work: z.number(),
});

export type Manifest = z.infer<typeof MANIFEST>;

export interface Snapshot {
  experiment: Json;
  inputs: InputPaths;
}

export const writeManifest = (work: string, manifest: Manifest): void =>
  writeWhole(join(work, MANIFEST_FILE), jsonText(manifest));

function unfit(source: string, cause: string): InputError {
  return new InputError([problemWith(source, `This run cannot be resumed: ${cause}. Run it again, with --force.`)]);
}

function readOr<T>(source: string, file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const cause =
      error instanceof FileError ? `cannot be read. ${error.message.slice(0, -1)}` : 'is missing or damaged';
    throw unfit(source, `its ${file} ${cause}`);
  }
}

/** `source` is the folder as the user named it. */
export function readManifest(work: string, source: string): Manifest {
  const json = readOr(source, MANIFEST_FILE, () =>
    z.looseObject({ format: z.number() }).parse(readRecordJson(join(work, MANIFEST_FILE))),
  );
  if (!READ_FORMATS.includes(json.format))
    throw unfit(
      source,
      `it has format ${json.format}, and this version of Spikewave reads formats ${READ_FORMATS.join(' and ')}`,
    );
  return readOr(source, MANIFEST_FILE, () => MANIFEST.parse(json));
}

export function readSnapshot(work: string, source: string, { identity }: Manifest): Snapshot {
  return {
    experiment: readOr(source, EXPERIMENT_FILE, () => readRecordJson(join(work, EXPERIMENT_FILE)) as Json),
    inputs: Object.fromEntries(Object.keys(identity.inputs).map((file) => [file, join(work, file)])),
  };
}

/** Refuses to resume if the experiment or an input has changed, since the new results would not match the old. */
export function checkSnapshot(work: string, source: string, { identity }: Manifest): void {
  for (const [file, sum] of Object.entries({ [EXPERIMENT_FILE]: identity.experiment, ...identity.inputs }))
    if (digest(readOr(source, file, () => readFileSync(join(work, file)))) !== sum)
      throw unfit(source, `its ${file} was changed`);
}
