/** The files that one window is fetching. The window names them by a token and an index, and never by a path. */
import { mkdir, mkdtemp, open, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { deflateRaw } from 'node:zlib';
import { removeTree } from '../../../engine/store/work';
import { PIECE_BYTES, type Download } from '../protocol';

export class Downloads {
  private readonly offered = new Map<number, { paths: string[]; temporary?: string }>();
  private lastToken = 0;

  constructor(private readonly scratch: string) {}

  async offer(folder: string, names: string[], temporary?: string): Promise<Download> {
    const files: Download['files'] = [];
    for (const name of names) files.push({ name, size: (await stat(join(folder, name))).size });
    this.offered.set(++this.lastToken, { paths: names.map((name) => join(folder, name)), temporary });
    return { token: this.lastToken, files };
  }

  /** `write` fills a new folder, which goes when the download is released. It gives the names of the files. */
  async offerNew(write: (folder: string) => Promise<string[]>): Promise<Download> {
    await mkdir(this.scratch, { recursive: true });
    const folder = await mkdtemp(join(this.scratch, 'download-'));
    try {
      return await this.offer(folder, await write(folder), folder);
    } catch (error) {
      await removeTree(folder);
      throw error;
    }
  }

  /** Gives one piece of a file, compressed. */
  async read(token: number, index: number, offset: number): Promise<Uint8Array> {
    const path = this.offered.get(token)?.paths[index];
    if (path === undefined) throw new Error('This file is no longer on offer.');
    const file = await open(path);
    try {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(PIECE_BYTES), 0, PIECE_BYTES, offset);
      return await promisify(deflateRaw)(buffer.subarray(0, bytesRead), { level: 1 });
    } finally {
      await file.close();
    }
  }

  async release(token: number): Promise<void> {
    const temporary = this.offered.get(token)?.temporary;
    this.offered.delete(token);
    if (temporary) await removeTree(temporary);
  }

  async close(): Promise<void> {
    for (const token of this.offered.keys()) await this.release(token);
  }
}
