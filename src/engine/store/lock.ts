/**
 * Keeps a folder to one writer. The holder leaves an empty file whose name says who it is, so that a full disk can
 * be locked too, and a lock that was left behind is known as such.
 */
import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, statSync } from 'node:fs';
import { writeFileSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../core/problem';

/** The process id, its machine, its start, and what tells two claims of one process apart. */
const MARKER = /^(\d+)\.(\w+)\.(\w+)\.\w+\.lock$/;
/** A holder that cannot be looked up shows that it lives by touching its file. */
const [TOUCH_MS, SILENT_MS] = [5000, 60_000];
const TRIES = 6;
const UNKNOWN = 'unknown';

export const isMarker = (name: string): boolean => MARKER.test(name);

const short = (text: string): string => createHash('sha1').update(text).digest('hex').slice(0, 12);

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Containers on one machine have process ids of their own. */
const MACHINE = short(`${hostname()} ${orNothing(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`);

/** What tells a process from a later one with its id. Nothing if it has ended. */
function startOf(pid: number): string | undefined {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return undefined;
  }
  const found = orNothing(() => {
    if (process.platform === 'linux') {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ');
      return [fields[0], fields[19], readFileSync('/proc/sys/kernel/random/boot_id', 'utf8')];
    }
    if (process.platform === 'win32') return undefined;
    const options = { encoding: 'utf8', env: { LC_ALL: 'C', TZ: 'UTC' } } as const;
    return execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], options)
      .trim()
      .split(/\s+/);
  });
  if (!found) return UNKNOWN;
  const [state, ...start] = found;
  return state.startsWith('Z') ? undefined : short(start.join());
}

let ownStart: string | undefined;

export interface Holder {
  pid: number;
  /** It runs on this machine. */
  here: boolean;
}

/** The living process that has locked a folder, if there is one. */
export function holderOf(folder: string, except?: string): Holder | undefined {
  for (const name of orNothing(() => readdirSync(folder)) ?? []) {
    const found = name === except ? null : MARKER.exec(name);
    if (!found) continue;
    const [pid, here, start] = [Number(found[1]), found[2] === MACHINE, found[3]];
    const present = here ? startOf(pid) : UNKNOWN;
    if (!present) continue;
    const touched = orNothing(() => statSync(join(folder, name)).mtimeMs) ?? 0;
    if ([present, start].includes(UNKNOWN) ? Date.now() - touched < SILENT_MS : present === start) return { pid, here };
  }
  return undefined;
}

/** `source` is the folder as the user named it. */
export function busy(source: string, { pid, here }: Holder): InputError {
  const message = here
    ? `Another run (process ${pid}) is writing here. Wait for it, or choose another folder.`
    : `Another run (process ${pid} on another machine) is writing here. If it has ended, try again in a minute.`;
  return new InputError([{ path: '', source, message }]);
}

export class Lock {
  private readonly timer: NodeJS.Timeout;

  /** Each leaves a marker and then looks for others. Two that see each other step back, for different times. */
  static async take(folder: string, source: string): Promise<Lock> {
    ownStart ??= startOf(process.pid);
    const own = `${process.pid}.${MACHINE}.${ownStart ?? UNKNOWN}.${randomBytes(4).toString('hex')}.lock`;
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

  /** It is lost if the folder is deleted, or if another machine took this process for dead. */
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
