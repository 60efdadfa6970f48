/**
 * A lock keeps a folder to one writer. The holder leaves an empty file whose name identifies it. A full disk can thus
 * be locked too, and a stale lock can be recognised.
 */
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, problemWith } from '../../core/problem';
import { orNothing, ownerOf, ownPrefix, type OwnerProcess } from './owner';

/** A lock file's name has its owner, and a random part that tells two claims of one process apart. */
const MARKER = /^\d+(?:\.\w+){3}\.lock$/;
/** A holder that cannot be looked up, as on another machine, shows that it lives by touching its file this often. */
const TOUCH_MS = 5000;
const SILENT_MS = 60_000;
const TRIES = 6;

export const isMarker = (name: string): boolean => MARKER.test(name);

/** Returns the living process that has locked a folder, if there is one. */
export function holderOf(folder: string, except?: string): OwnerProcess | undefined {
  for (const name of orNothing(() => readdirSync(folder)) ?? []) {
    const owner = name !== except && isMarker(name) && ownerOf(name);
    const touched = (): number => orNothing(() => statSync(join(folder, name)).mtimeMs) ?? 0;
    if (owner && (owner.lives ?? Date.now() - touched() < SILENT_MS)) return owner;
  }
  return undefined;
}

/** `source` is the folder as the user named it. */
export function busy(source: string, { pid, here }: OwnerProcess): InputError {
  const message = here
    ? `Another run (process ${pid}) is writing here. Wait for it, or choose another folder.`
    : `Another run (process ${pid} on another machine) is writing here. If it has ended, try again in a minute.`;
  return new InputError([problemWith(source, message)]);
}

export class Lock {
  private readonly timer: NodeJS.Timeout;

  /** Each contender leaves a marker and then looks for others. Two that see each other back off for random times. */
  static async take(folder: string, source: string): Promise<Lock> {
    const own = `${ownPrefix()}${randomBytes(4).toString('hex')}.lock`;
    for (let tries = 1; ; tries++) {
      const holder = holderOf(folder);
      if (holder && tries > 1) throw busy(source, holder);
      try {
        mkdirSync(folder, { recursive: true });
        writeFileSync(join(folder, own), '');
        const rival = holderOf(folder, own);
        if (!rival) break;
        rmSync(join(folder, own), { force: true });
        if (tries === TRIES) throw busy(source, rival);
      } catch (error) {
        // The last holder may be removing the folder.
        if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || tries === TRIES) throw error;
      }
      await sleep(5 + 20 * Math.random());
    }
    const left = readdirSync(folder).filter((name) => name !== own && isMarker(name));
    for (const name of left) rmSync(join(folder, name), { force: true });
    return new Lock(join(folder, own));
  }

  private constructor(private readonly marker: string) {
    const touch = (): void => void utimes(marker, new Date(), new Date()).catch(() => undefined);
    this.timer = setInterval(touch, TOUCH_MS).unref();
  }

  /** The lock is lost if the folder is deleted, or if another machine took this process for dead. */
  get held(): boolean {
    return existsSync(this.marker);
  }

  check(): void {
    if (!this.held) throw new Error('The folder for the results was removed, or taken over by another run.');
  }

  release(): void {
    clearInterval(this.timer);
    rmSync(this.marker, { force: true });
  }
}
