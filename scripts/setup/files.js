import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/**
 * Parses JSON to a value that the caller must give a type.
 * @type {(text: string) => unknown}
 */
export const parseJson = JSON.parse;

/**
 * Makes a folder appear whole or not at all, so that its being there means that it works.
 * @param {string} target
 * @param {(scratch: string) => Promise<string>} assemble Builds the folder somewhere in `scratch`, and gives its path.
 */
export async function installAtomically(target, assemble) {
  mkdirSync(dirname(target), { recursive: true });
  // Beside the target, since a rename cannot cross file systems.
  const scratch = mkdtempSync(join(dirname(target), `.${basename(target)}-`));
  try {
    const assembled = await assemble(scratch);
    // Another set-up may have finished first.
    if (!existsSync(target)) renameSync(assembled, target);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
