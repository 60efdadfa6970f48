/** Names the process that owns a file, so that a later one can tell whether it has ended. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** An owner's name has the process id, a digest of its machine, and a digest of its start time. */
const OWNER = /^(\d+)\.(\w+)\.(\w+)\./;
const UNKNOWN = 'unknown';

const short = (text: string): string => createHash('sha1').update(text).digest('hex').slice(0, 12);

export function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Containers on one machine have process ids of their own. */
const MACHINE = short(`${hostname()} ${orNothing(() => readlinkSync('/proc/self/ns/pid')) ?? ''}`);

/**
 * Returns a digest of a process's start time, which tells it from a later process with its id. Returns nothing if it
 * has ended.
 */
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

let own: string | undefined;

/** Returns the prefix for the name of a file that this process owns. */
export const ownPrefix = (): string => (own ??= `${process.pid}.${MACHINE}.${startOf(process.pid) ?? UNKNOWN}.`);

export interface OwnerProcess {
  pid: number;
  /** True if the process runs on this machine. */
  here: boolean;
  /** Absent if the process cannot be looked up. */
  lives?: boolean;
}

/** Returns the owner of a file, if its name begins with an owner's prefix. */
export function ownerOf(name: string): OwnerProcess | undefined {
  const found = OWNER.exec(name);
  if (!found) return undefined;
  const pid = Number(found[1]);
  const here = found[2] === MACHINE;
  const start = found[3];
  const present = here ? startOf(pid) : UNKNOWN;
  return { pid, here, lives: present && [present, start].includes(UNKNOWN) ? undefined : present === start };
}
