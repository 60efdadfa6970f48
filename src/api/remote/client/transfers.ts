/** Moves files across one link. The remote machine sends only bytes: this end chooses every path. */
import { createWriteStream } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import type { RemoteStatus } from '../../../core/bridge/remote';
import type { Experiment } from '../../../core/experiment/experiment';
import { checkSize, LIMITS } from '../../../core/files/limits';
import { checkDisk } from '../../../engine/store/disk';
import { checkDeviceNames } from '../../../engine/store/folder';
import { copyOf } from '../../../engine/store/inputs/portable';
import { PLAIN_FILE } from '../../../engine/store/names';
import { keyOf, type InputStore } from '../input-store';
import { PIECE_BYTES, type Download, type InputKeys } from '../protocol';
import type { SshLink } from './link';

/** A download asks for this many pieces ahead, which hides the link's latency. */
const PIECES_AHEAD = 4;
const DISK_ADVICE = 'Free some space on this computer.';

const sizeOf = ({ files }: Download): number => files.reduce((sum, { size }) => sum + size, 0);

export class Transfers {
  /** The data files that the remote machine has, or is being sent. */
  private readonly uploads = new Map<string, Promise<void>>();

  constructor(
    private readonly link: Pick<SshLink, 'call'>,
    private readonly store: InputStore,
    private readonly report: (transfer: RemoteStatus['transfer']) => void,
  ) {}

  /** Sends those of an experiment's data files that the remote machine lacks, and no other file. */
  async sendInputs(experiment: Experiment): Promise<InputKeys> {
    const keys: [string, string][] = [];
    for (const name of new Set(experiment.files.values())) {
      const bytes = copyOf(experiment, name);
      const key = await keyOf(name, bytes);
      const upload = this.uploads.get(key) ?? this.upload(name, key, bytes);
      this.uploads.set(key, upload);
      await upload.catch((error: unknown) => {
        this.uploads.delete(key);
        throw error;
      });
      keys.push([name, key]);
    }
    return Object.fromEntries(keys);
  }

  /** Brings a run's data file into this computer's store, if it is not there, and gives its path. */
  async fetchInput(id: string, name: string, key: string): Promise<string> {
    if (!(await this.store.has(key))) {
      const download = await this.link.call('offerInput', [id, name]);
      await this.receive(download, basename(name), async (piecesOf) => {
        checkSize(sizeOf(download), LIMITS.array);
        await this.store.add(key, await buffer(piecesOf(0)));
      });
    }
    return this.store.pathOf(key);
  }

  fetchFile(download: Download, path: string): Promise<void> {
    return this.receive(download, 'the table', async (piecesOf) => {
      checkDisk(dirname(path), sizeOf(download), DISK_ADVICE);
      await pipeline(piecesOf(0), createWriteStream(path));
    });
  }

  /** Fills an empty folder. It takes only the names that a run gives its files. */
  fetchResults(download: Download, folder: string, signal?: AbortSignal): Promise<void> {
    return this.receive(download, 'the results', async (piecesOf) => {
      const names = download.files.map(({ name }) => name);
      if (!names.every((name) => PLAIN_FILE.test(name)))
        throw new Error('The remote machine sent a file that is not one of the results. Nothing was saved.');
      checkDeviceNames(folder, names);
      checkDisk(folder, sizeOf(download), DISK_ADVICE);
      for (const [index, name] of names.entries()) {
        await mkdir(dirname(join(folder, name)), { recursive: true });
        await pipeline(piecesOf(index), createWriteStream(join(folder, name), { flags: 'wx' }), { signal });
      }
    });
  }

  private async upload(name: string, key: string, bytes: Uint8Array): Promise<void> {
    // With a copy here, showing the run later fetches nothing.
    if (!(await this.store.has(key))) await this.store.add(key, bytes);
    if (await this.link.call('hasInput', [key])) return;
    const count = Math.max(Math.ceil(bytes.length / PIECE_BYTES), 1);
    try {
      for (let index = 0; index < count; index++) {
        if (count > 1) this.report({ label: `Sending ${basename(name)}`, share: index / count });
        const piece = bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES);
        const packed = await promisify(deflateRaw)(piece, { level: 1 });
        await this.link.call('addInput', [key, index, packed, index === count - 1]);
      }
    } finally {
      if (count > 1) this.report(undefined);
    }
  }

  /** Lets `use` read the files of a download, each no further than its stated size, and then releases it. */
  private async receive(
    download: Download,
    what: string,
    use: (piecesOf: (index: number) => AsyncGenerator<Buffer>) => Promise<void>,
  ): Promise<void> {
    const { link, report } = this;
    const { token, files } = download;
    const total = sizeOf(download);
    let received = 0;
    async function* piecesOf(index: number): AsyncGenerator<Buffer> {
      const { size } = files[index];
      const asked: Promise<Uint8Array>[] = [];
      for (let offset = 0, next = 0; offset < size; offset += PIECE_BYTES) {
        for (; next < size && asked.length < PIECES_AHEAD; next += PIECE_BYTES) {
          asked.push(link.call('readPiece', [token, index, next]));
          // After one piece has failed, nothing awaits the others.
          asked[asked.length - 1].catch(() => undefined);
        }
        const [packed] = asked.splice(0, 1);
        const piece = await promisify(inflateRaw)(await packed, { maxOutputLength: PIECE_BYTES });
        if (piece.length !== Math.min(PIECE_BYTES, size - offset))
          throw new Error('A file changed on the remote machine while it was fetched.');
        received += piece.length;
        if (total > PIECE_BYTES) report({ label: `Fetching ${what}`, share: received / total });
        yield piece;
      }
    }
    try {
      if (!files.every(({ size }) => Number.isSafeInteger(size) && size >= 0))
        throw new Error('The remote machine gave a file no size.');
      await use(piecesOf);
    } finally {
      report(undefined);
      link.call('release', [token]).catch(() => undefined);
    }
  }
}
