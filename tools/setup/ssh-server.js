/** Makes sure that the tests of a remote machine have OpenSSH. They start a server of their own, on loopback. */
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { ensureSystemPackages, hasApt } from '../../scripts/setup/debian.js';
import { isRoot, onPath } from '../../scripts/setup/processes.js';
import { SetupError } from '../../scripts/setup/report.js';

const PLACES = ['/usr/sbin/sshd', '/usr/bin/sshd'];

/** Debian would start a service for the whole network with the package. This file is its own switch against that. */
function keepServiceOff() {
  mkdirSync('/etc/ssh', { recursive: true });
  writeFileSync(
    '/etc/ssh/sshd_not_to_be_run',
    "Spikewave's tests installed sshd. Delete this file to let its service start.\n",
  );
}

/** @returns {Promise<NodeJS.ProcessEnv>} What to add to the environment of the tests. */
export async function ensureSshServer() {
  if (process.platform === 'win32') return {};
  if (hasApt() && isRoot() && !PLACES.some((path) => existsSync(path))) keepServiceOff();
  if (hasApt()) await ensureSystemPackages(['openssh-client', 'openssh-server'], 'the tests over ssh');
  const sshd = PLACES.find((path) => existsSync(path));
  if (!sshd || !onPath('ssh'))
    throw new SetupError(
      "The tests over ssh need OpenSSH's client and server. Install them with your system's package manager.",
    );
  // Debian's sshd needs this folder when root starts it, and only its system service makes it.
  if (hasApt() && isRoot()) mkdirSync('/run/sshd', { recursive: true, mode: 0o755 });
  return { SPIKEWAVE_SSHD: sshd };
}
