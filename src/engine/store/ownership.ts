/** Tells the files that a run wrote, which a later run may replace, from the user's own. */
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import * as z from 'zod/mini';
import { readRecordJson, readStart } from './inputs/plain-file';
import { rename } from './inputs/rename';
import { MOVING_FILE, PLAIN_FILE, RECORD_FILE } from './names';
import { orNothing } from './owner';

const HASHED_BYTES = 2 ** 20;
const FILES_NAMED = 5;
/** A copy of a folder may give its files times that lie this far apart, in ms. */
const COPYING_TIME = 10_000;

const LISTING = z.object({ files: z.array(z.string()) });
/** Other programs write a run.json too, so a list of files alone does not make it a run's. */
const RECORD = z.extend(LISTING, {
  version: z.number(),
  program: z.string(),
  fingerprints: z.optional(z.record(z.string(), z.string())),
});

const recordIn = (folder: string) => orNothing(() => RECORD.parse(readRecordJson(join(folder, RECORD_FILE))));

/** Lists the files that runs have written into a folder, run.json among them. */
export function filesOfRuns(folder: string): Set<string> {
  const record = recordIn(folder);
  const moving = orNothing(() => LISTING.parse(readRecordJson(join(folder, MOVING_FILE))));
  const listed = [...(record ? [RECORD_FILE, ...record.files] : []), ...(moving?.files ?? [])];
  return new Set(listed.filter((file) => PLAIN_FILE.test(file)));
}

/** Says which of the user's files stand where a run would write these, if any do. */
export function clashIn(folder: string, files: string[]): string | undefined {
  const written = filesOfRuns(folder);
  const inodeOf = (file: string): bigint | undefined =>
    orNothing(() => lstatSync(join(folder, file), { bigint: true }).ino);
  // On Windows and macOS, names that differ only in case are one file.
  const alike = new Map([...written].map((file) => [file.toLowerCase(), file]));
  const own = [RECORD_FILE, ...files].filter((file) => {
    const inode = written.has(file) ? undefined : inodeOf(file);
    const otherCase = alike.get(file.toLowerCase());
    return inode !== undefined && (otherCase === undefined || inodeOf(otherCase) !== inode);
  });
  return own.length > 0 ? wouldReplace(own) : undefined;
}

export function wouldReplace(files: string[]): string {
  const more = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : '';
  const named = files.slice(0, FILES_NAMED).join(', ') + more;
  const pronoun = files.length > 1 ? 'them' : 'it';
  return `The results would replace ${named}, which no run wrote. Move ${pronoun} away, or choose another folder.`;
}

/** A fingerprint is a file's size and a digest of its start. Reading all of a large table would slow every run. */
function fingerprintOf(path: string): string {
  const stats = statSync(path);
  const start = stats.isFile() ? readStart(path, Math.min(stats.size, HASHED_BYTES)) : '';
  return `${stats.size}:${createHash('sha1').update(start).digest('hex').slice(0, 12)}`;
}

/** Field arrays get no fingerprint: a sweep may have a million, and no editor saves them in place. */
const isEditable = (file: string): boolean => !/^fields\/.*\.npy$/.test(file);

export const fingerprintsOf = (folder: string, files: string[]): Record<string, string> =>
  Object.fromEntries(files.filter(isEditable).map((file) => [file, fingerprintOf(join(folder, file))]));

/** Spikewave 0.1.0 kept no fingerprints. It wrote its record last, so a file that is newer has been changed. */
const isNewerThanRecord = (folder: string, file: string): boolean =>
  statSync(join(folder, file)).mtimeMs > statSync(join(folder, RECORD_FILE)).mtimeMs + COPYING_TIME;

function freeName(folder: string, file: string): string {
  const { dir, name, ext } = posix.parse(file);
  for (let n = 1; ; n++) {
    const next = posix.join(dir, `${name}.edited${n > 1 ? `-${n}` : ''}${ext}`);
    if (!existsSync(join(folder, next))) return next;
  }
}

/** Renames each file that was changed after a run wrote it, unless the next run's is the same. Gives a warning for each. */
export async function setEditsAside(folder: string, next: Record<string, string | undefined>): Promise<string[]> {
  const warnings: string[] = [];
  const { files = [], fingerprints } = recordIn(folder) ?? {};
  for (const file of fingerprints ? Object.keys(fingerprints) : files.filter(isEditable)) {
    if (!PLAIN_FILE.test(file) || !existsSync(join(folder, file))) continue;
    const found = fingerprintOf(join(folder, file));
    const isEdited = fingerprints ? found !== fingerprints[file] : isNewerThanRecord(folder, file);
    if (!isEdited || found === next[file]) continue;
    const kept = freeName(folder, file);
    await rename(join(folder, file), join(folder, kept));
    warnings.push(`${file} was changed after the earlier run wrote it, so it is kept as ${kept}.`);
  }
  return warnings;
}
