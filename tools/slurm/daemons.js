/** Starts daemons, and later finds and stops those and no others. Linux only. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync, openSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

/** @typedef {{ name: string, pid: number, birth: string }} Daemon */

/** @param {string} folder */
export const daemonList = (folder) => join(folder, 'daemons.tsv');

/**
 * An id is given out again after its process ends, so a process is known by its id and when it began.
 * @param {number} pid
 */
function birthOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${boot} ${fields[19]}`;
  } catch {
    return undefined;
  }
}

/** @param {Daemon} daemon */
const isAlive = ({ pid, birth }) => birthOf(pid) === birth;

/**
 * Those that were started for this folder, and still run.
 * @param {string} folder
 */
export function daemonsOf(folder) {
  const lines = existsSync(daemonList(folder)) ? readFileSync(daemonList(folder), 'utf8').split('\n') : [];
  return lines
    .filter(Boolean)
    .map((line) => line.split('\t'))
    .map(([name, pid, birth]) => ({ name, pid: Number(pid), birth }))
    .filter(isAlive);
}

/**
 * @param {string} folder
 * @param {string} name
 * @param {string[]} args They must keep it in the foreground, so that its id stays the same.
 * @param {NodeJS.ProcessEnv} env
 */
export async function startDaemon(folder, name, args, env) {
  const log = openSync(join(folder, `${name}.out`), 'a');
  const child = spawn(name, args, { cwd: folder, env, detached: true, stdio: ['ignore', log, log] });
  await once(child, 'spawn');
  child.unref();
  const pid = child.pid ?? 0;
  appendFileSync(daemonList(folder), `${name}\t${pid}\t${birthOf(pid) ?? 'ended'}\n`);
}

/**
 * Says whether the condition came true in time.
 * @param {() => unknown} condition
 * @param {number} seconds
 */
export async function until(condition, seconds) {
  for (const end = Date.now() + 1000 * seconds; Date.now() < end;) {
    if (await condition()) return true;
    await setTimeout(100);
  }
  return false;
}

/** @param {Daemon} daemon */
export async function stopDaemon(daemon) {
  for (const signal of ['SIGTERM', 'SIGKILL']) {
    if (isAlive(daemon)) process.kill(daemon.pid, signal);
    if (await until(() => !isAlive(daemon), 10)) return;
  }
}

/**
 * The addresses at which a daemon listens, as the kernel lists them: in hexadecimal, with the lowest byte first.
 * @param {Daemon} daemon
 */
export function listeningAt({ pid }) {
  const links = readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return [readlinkSync(`/proc/${pid}/fd/${descriptor}`)];
    } catch {
      return [];
    }
  });
  const listening = '0A';
  return ['tcp', 'tcp6', 'udp', 'udp6']
    .filter((table) => existsSync(`/proc/net/${table}`))
    .flatMap((table) =>
      readFileSync(`/proc/net/${table}`, 'utf8')
        .split('\n')
        .map((line) => line.trim().split(/\s+/))
        .filter((row) => links.includes(`socket:[${row[9]}]`) && (table.startsWith('udp') || row[3] === listening))
        .map((row) => row[1]),
    );
}

/** @param {string} address From `listeningAt`. */
export const isLoopback = (address) => /^([0-9A-F]{6}7F|0{24}01000000):/.test(address);
