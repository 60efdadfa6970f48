import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { cacheFolder } from '../../src/engine/system/paths';
import { ROOT } from './scratch';

export const PASSPHRASE = 'correct horse $(battery) "staple"';

/** Where the server's user has Spikewave. A shell would make something else of this name. */
export const PROGRAM = '~/my $(tools); "here"/spikewave';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/**
 * Starts OpenSSH's server on loopback, with keys, settings and a home of its own. With `env`, `ssh` reads only this
 * server's settings, in which every name leads to it: `lab` just works, `guarded` has an unknown host key and a key
 * with a passphrase, `stranger` has a key that is not authorised, and `impostor` is known by another host key.
 */
export async function startSshd() {
  const sshd = process.env.SPIKEWAVE_SSHD;
  if (!sshd) throw new Error('SPIKEWAVE_SSHD is not set. Run this test with "npm test".');
  // The name is short, since the path of a socket is within it.
  const folder = mkdtempSync(join(tmpdir(), 'ssh'));
  const at = (name) => join(folder, name);
  const write = (name, lines) => writeFileSync(at(name), `${lines.join('\n')}\n`, { mode: 0o700 });
  const newKey = (name, passphrase = '') => {
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-C', name, '-N', passphrase, '-f', at(name)]);
    return readFileSync(at(`${name}.pub`), 'utf8').trim();
  };
  const port = await freePort();

  // As under nvm, Node lies beside Spikewave, and neither is on the PATH.
  const tools = at(join('home', PROGRAM.slice(2), '..'));
  for (const name of [tools, at('path'), at('bin')]) mkdirSync(name, { recursive: true });
  symlinkSync(join(ROOT, 'bin/spikewave.js'), join(tools, 'spikewave'));
  symlinkSync(process.execPath, join(tools, 'node'));
  symlinkSync('/bin/sh', at('path/sh'));

  const hostKey = newKey('host');
  write('known_hosts', [`lab ${hostKey}`, `stranger ${hostKey}`, `impostor ${newKey('stranger')}`]);
  write('authorized_keys', [newKey('lab'), newKey('guarded', PASSPHRASE)]);
  const { VK_ICD_FILENAMES, VK_DRIVER_FILES } = process.env;
  const variables = {
    ...{ HOME: at('home'), PATH: at('path'), TMPDIR: folder, SPIKEWAVE_DATA: at('data') },
    ...{ SPIKEWAVE_CACHE: cacheFolder(), VK_ICD_FILENAMES, VK_DRIVER_FILES },
  };
  const settings = Object.entries(variables).flatMap(([name, value]) => (value ? `"${name}=${value}"` : []));
  write('sshd_config', [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey "${at('host')}"`,
    `AuthorizedKeysFile "${at('authorized_keys')}"`,
    `SetEnv ${settings.join(' ')}`,
    ...['PidFile none', 'UsePAM no', 'StrictModes no', 'PermitUserRC no', 'DisableForwarding yes'],
    ...['PasswordAuthentication no', 'KbdInteractiveAuthentication no'],
    // Newer servers turn an address away after a few failed logins.
    ...(hasPenalties(sshd, at('host')) ? ['PerSourcePenalties no'] : []),
  ]);
  write('ssh_config', [
    ...['lab', 'guarded', 'stranger', 'impostor'].flatMap((name) => [
      `Host ${name}`,
      `HostKeyAlias ${name}`,
      `IdentityFile "${at(name === 'impostor' ? 'lab' : name)}"`,
    ]),
    ...['Host *', 'HostName 127.0.0.1', `Port ${port}`, `UserKnownHostsFile "${at('known_hosts')}"`],
    ...['IdentityFile none', 'IdentitiesOnly yes', 'IdentityAgent none', 'GlobalKnownHostsFile /dev/null'],
  ]);
  const ssh = execFileSync('sh', ['-c', 'command -v ssh'], { encoding: 'utf8' }).trim();
  write('bin/ssh', ['#!/bin/sh', `echo $$ > '${at('ssh.pid')}'`, `exec '${ssh}' -F '${at('ssh_config')}' "$@"`]);

  let server;
  const lab = {
    at,
    env: { PATH: at('bin') + delimiter + process.env.PATH },
    fingerprint: execFileSync('ssh-keygen', ['-lf', at('host.pub')], { encoding: 'utf8' }).split(' ')[1],
    /** The process id of the ssh that was started last. */
    sshPid: () => Number(readFileSync(at('ssh.pid'), 'utf8')),
    /** Installs a shell script on the server, and gives its path. */
    script(name, lines) {
      write(name, ['#!/bin/sh', ...lines]);
      return at(name);
    },
    /** The process ids of this server's daemons, which their locks name. */
    daemons: () =>
      readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => /^spikewave-\d+$/.test(name))
        .flatMap(({ name }) => readdirSync(at(name), { recursive: true }))
        .filter((path) => path.endsWith('.lock'))
        .map((path) => parseInt(basename(path))),
    async listen() {
      server = spawn(sshd, ['-D', '-e', '-f', at('sshd_config')], { stdio: ['ignore', 'ignore', 'pipe'] });
      let log = '';
      await new Promise((resolve, reject) => {
        server.stderr.on('data', (text) => (log += text).includes('Server listening') && resolve());
        server.on('exit', () => reject(new Error(`sshd did not start: ${log}`)));
      });
    },
    /** Sessions that have begun go on. */
    async stopListening() {
      if (server.kill()) await once(server, 'exit');
    },
    async close() {
      await lab.stopListening();
      for (const pid of lab.daemons()) {
        try {
          process.kill(pid, 'SIGKILL');
        } catch {
          // It has just ended by itself.
        }
      }
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  await lab.listen();
  return lab;
}

const hasPenalties = (sshd, key) =>
  execFileSync(sshd, ['-T', '-f', '/dev/null', '-h', key], { encoding: 'utf8' }).includes('persourcepenalties');
