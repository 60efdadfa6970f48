/** A real Slurm of one node, on loopback, that touches nothing outside its folder. */
import { randomBytes } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { ensureSystemPackages, hasApt } from '../../scripts/setup/debian.js';
import { captured } from '../../scripts/setup/processes.js';
import { SetupError } from '../../scripts/setup/report.js';
import { configFile, configOf, mungeSocket } from './config.js';
import { daemonList, daemonsOf, isLoopback, listeningAt, startDaemon, stopDaemon, until } from './daemons.js';

const DAEMONS = ['munged', 'slurmctld', 'slurmd'];

/**
 * The environment in which Slurm's commands speak to this cluster, and to no other.
 * @param {string} folder
 * @returns {NodeJS.ProcessEnv}
 */
export const environmentOf = (folder) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^S(LURM|BATCH|CANCEL|QUEUE|INFO)_/.test(name)),
  ),
  PATH: `${process.env.PATH ?? ''}:/usr/sbin`,
  SLURM_CONF: configFile(folder),
});

async function freePorts() {
  const servers = [0, 1].map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => /** @type {import('node:net').AddressInfo} */ (server.address()).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/**
 * A folder is emptied and its processes ended, so it must be one that `start` made, for this user.
 * @param {string} folder
 */
function checkOwn(folder) {
  if (!existsSync(folder)) return;
  if (statSync(folder).uid !== userInfo().uid || (readdirSync(folder).length > 0 && !existsSync(daemonList(folder))))
    throw new SetupError(`${folder} is not a folder that this script made for you. Name a new one.`);
}

/** @param {string} folder */
async function checkMachine(folder) {
  if (!hasApt()) throw new SetupError('This needs Debian or a relative of it, for the package slurm-wlm.');
  if (!/^[\w./-]{1,70}$/.test(folder))
    throw new SetupError(`Slurm's configuration and sockets cannot take the path ${folder}. Name a short, plain one.`);
  // Slurm has no setting for the address to listen at: it takes that of the host's name.
  const outer = (await lookup(hostname(), { all: true, family: 4 })).find(({ address }) => !address.startsWith('127.'));
  if (outer)
    throw new SetupError(
      `Slurm would listen at ${outer.address}, where the name ${hostname()} leads. Give that name a loopback address in /etc/hosts.`,
    );
}

/** @param {string} folder An absolute path. */
export async function start(folder) {
  await checkMachine(folder);
  checkOwn(folder);
  if (daemonsOf(folder).length > 0) throw new SetupError(`A Slurm is running in ${folder}. Stop it first.`);
  await ensureSystemPackages(['slurm-wlm', 'munge'], 'Slurm');
  rmSync(folder, { recursive: true, force: true });
  // munged wants every folder above its socket open to all.
  for (const name of ['state', 'spool']) mkdirSync(join(folder, name), { recursive: true, mode: 0o755 });
  writeFileSync(daemonList(folder), '');
  writeFileSync(join(folder, 'munge.key'), randomBytes(128), { mode: 0o600 });
  writeFileSync(configFile(folder), configOf(folder, await freePorts()));

  const env = environmentOf(folder);
  /** @type {(what: string, condition: () => unknown) => Promise<void>} */
  const expect = async (what, condition) => {
    if (await until(condition, 30)) return;
    const logs = DAEMONS.map((name) => join(folder, `${name}.out`)).filter((log) => existsSync(log));
    throw new SetupError(`${what} did not come up.\n${logs.map((log) => readFileSync(log, 'utf8')).join('\n')}`);
  };
  try {
    const files = ['key', 'pid', 'seed', 'log'].map((kind) => `--${kind}-file=${folder}/munge.${kind}`);
    await startDaemon(folder, 'munged', ['--foreground', `--socket=${mungeSocket(folder)}`, ...files], env);
    await expect('munged', () => existsSync(mungeSocket(folder)));
    await startDaemon(folder, 'slurmctld', ['-D', '-f', configFile(folder)], env);
    await startDaemon(folder, 'slurmd', ['-D', '-N', 'node', '-f', configFile(folder)], env);
    await expect('Slurm', async () => (await captured(['sinfo', '-h', '-o', '%T'], { env })).stdout.trim() === 'idle');
    const addresses = daemonsOf(folder).flatMap(listeningAt);
    if (addresses.length < 2 || !addresses.every(isLoopback))
      throw new SetupError(`Slurm was not seen to listen on loopback alone (${addresses.join(', ')}), and is stopped.`);
  } catch (error) {
    for (const daemon of daemonsOf(folder).reverse()) await stopDaemon(daemon);
    throw error;
  }
}

/**
 * Cancels its jobs, ends its daemons and removes its folder. Says whether any was running.
 * @param {string} folder
 */
export async function stop(folder) {
  checkOwn(folder);
  const [daemons, env] = [daemonsOf(folder), environmentOf(folder)];
  if (daemons.length === DAEMONS.length) {
    await captured(['scancel', '--partition=local'], { env });
    await until(async () => (await captured(['squeue', '--noheader'], { env })).stdout === '', 20);
  }
  for (const daemon of daemons.toReversed()) await stopDaemon(daemon);
  rmSync(folder, { recursive: true, force: true });
  return daemons.length > 0;
}
