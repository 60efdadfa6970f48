/** Data files by the digest of their contents. Each end of a link has a store, so that a file crosses the link once. */
import { subtle } from 'node:crypto';
import { readdir, rm, stat, utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { writeFile } from 'atomically';

/** A key is a SHA-256 digest, and then the file's extension. */
const KEY = /^[0-9a-f]{64}(\.\w{1,8})?$/;
const KEPT_MS = 30 * 24 * 3600 * 1000;

/** An unchanged file is read into the same array each time, so dragging a slider hashes nothing. */
const digests = new WeakMap<Uint8Array, string>();

export async function keyOf(name: string, bytes: Uint8Array): Promise<string> {
  const digest = digests.get(bytes) ?? Buffer.from(await subtle.digest('SHA-256', bytes)).toString('hex');
  digests.set(bytes, digest);
  return digest + (/\.\w{1,8}$/.exec(name)?.[0] ?? '');
}

export class InputStore {
  constructor(private readonly folder: string) {}

  pathOf(key: string): string {
    if (!KEY.test(key)) throw new Error('A data file was named by something other than its digest.');
    return join(this.folder, key);
  }

  /** Asking also marks the file as used. */
  has(key: string): Promise<boolean> {
    return utimes(this.pathOf(key), new Date(), new Date()).then(
      () => true,
      () => false,
    );
  }

  async add(key: string, bytes: Uint8Array): Promise<void> {
    const path = this.pathOf(key);
    if ((await keyOf(key, bytes)) !== key) throw new Error('A data file arrived that does not match its digest.');
    await writeFile(path, bytes, { timeout: 1000 });
  }

  /** Removes the files that have not been used for 30 days. A run has copies of its own. */
  async prune(): Promise<void> {
    const removeIfOld = async (path: string): Promise<void> => {
      if (Date.now() - (await stat(path)).mtimeMs > KEPT_MS) await rm(path);
    };
    const names = await readdir(this.folder).catch(() => []);
    await Promise.allSettled(names.map((name) => removeIfOld(join(this.folder, name))));
  }
}
