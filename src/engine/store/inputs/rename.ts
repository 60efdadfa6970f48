/**
 * Windows does not rename or replace a file that another program has open. A virus scanner or an indexer holds a new
 * file for a moment, and a spreadsheet holds one for as long as it shows it.
 */
import { closeSync, openSync, renameSync as renameOnceSync } from 'node:fs';
import { rename as renameOnce } from 'node:fs/promises';
import stubborn from 'stubborn-fs';

const WINDOWS = process.platform === 'win32';
const RETRY = { timeout: 2000 };

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

function explained(error: unknown, to: string): unknown {
  if (!WINDOWS || !['EPERM', 'EBUSY', 'EACCES'].includes(codeOf(error))) return error;
  return new Error(`${to} is open in another program, or is read-only. Close it, and try again.`, { cause: error });
}

export async function rename(from: string, to: string): Promise<void> {
  try {
    await (WINDOWS ? stubborn.retry.rename(RETRY) : renameOnce)(from, to);
  } catch (error) {
    throw explained(error, to);
  }
}

export function renameSync(from: string, to: string): void {
  try {
    (WINDOWS ? stubborn.retry.renameSync(RETRY) : renameOnceSync)(from, to);
  } catch (error) {
    throw explained(error, to);
  }
}

/** Whether another program has a file open, and lets nobody else write it. */
export function isHeldOpen(file: string): boolean {
  try {
    if (WINDOWS) closeSync(openSync(file, 'r+'));
    return false;
  } catch (error) {
    return codeOf(error) === 'EBUSY';
  }
}
