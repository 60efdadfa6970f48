/** Names the process that owns a file, so that a later one can tell whether it has ended. */
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';

/** The process id, its machine, and its start. */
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

let own: string | undefined;

/** The start of a name that says that this process owns the file. */
export const ownPrefix = (): string => (own ??= `${process.pid}.${MACHINE}.${startOf(process.pid) ?? UNKNOWN}.`);

export interface OwnerProcess {
  pid: number;
  /** It runs on this machine. */
  here: boolean;
  /** Left out where that cannot be looked up. */
  lives?: boolean;
}

/** The owner, if the name begins with one's prefix. */
export function ownerOf(name: string): OwnerProcess | undefined {
  const found = OWNER.exec(name);
  if (!found) return undefined;
  const [pid, here, start] = [Number(found[1]), found[2] === MACHINE, found[3]];
  const present = here ? startOf(pid) : UNKNOWN;
  return { pid, here, lives: present && [present, start].includes(UNKNOWN) ? undefined : present === start };
}
