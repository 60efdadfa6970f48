/** The ssh command that starts `spikewave serve` on a host, and what its failures mean. */
import { version } from '../../../../package.json';
import type { SshTarget } from '../../../core/bridge/remote';

/** No part can start with a dash, or holds a character that a shell reads, since ssh may put it in a ProxyCommand. */
const HOST = /^(?<destination>(?:\w[\w.-]*@){0,2}\w[\w.-]*)(?::(?<port>\d{1,5}))?$/;
/** Within single quotes, sh, csh and fish agree on all other characters. */
const PROGRAM = /^(?<home>~?\/)(?<rest>[^'\\!\p{Cc}]+)$/u;

const OPTIONS = [
  // The session has no terminal, forwards no agent, display or port, and runs nothing but the command.
  ...['-T', '-a', '-x', '-o', 'ClearAllForwardings=yes', '-o', 'RemoteCommand=none'],
  // A dead link is noticed within a minute.
  ...['-o', 'ConnectTimeout=20', '-o', 'ServerAliveInterval=10', '-o', 'ServerAliveCountMax=3'],
];

/** ssh hands this to the user's shell. The program's folder goes on the PATH, since nvm and conda keep Node there. */
function remoteCommand(program: string): string {
  if (program === '') return 'spikewave serve --stdio';
  const { home, rest } = PROGRAM.exec(program)?.groups ?? {};
  if (!rest)
    throw new Error(
      "Give the path of spikewave from / or from ~/, such as ~/.local/bin/spikewave. It cannot hold ', \\ or !.",
    );
  return `sh -c 'PATH=\${0%/*}:$PATH; exec "$0" serve --stdio' ${home}'${rest}'`;
}

/** Refuses a host or a path that could be read as anything else. */
export function sshArguments({ host, program }: SshTarget): string[] {
  const { destination, port } = HOST.exec(host)?.groups ?? {};
  if (!destination)
    throw new Error(
      'Give a host as "name", "user@name" or "user@name:port". Options, such as a key or a jump host, belong in ~/.ssh/config.',
    );
  return [...OPTIONS, ...(port ? ['-p', port] : []), '--', destination, remoteCommand(program)];
}

/** No link came about. `isTransient` says that trying again may help, and cannot lock the user's account. */
export class SshError extends Error {
  constructor(
    message: string,
    readonly isTransient = false,
  ) {
    super(message);
  }
}

export const otherVersion = (host: string, theirs: string): SshError =>
  new SshError(`${host} has ${theirs}, and this window is ${version}. Install the same version on both.`);

const NETWORK = /resolve hostname|timed out|timeout|refused|unreachable|no route|reset by|closed by|broken pipe/i;

/** Explains why ssh ended before the server's greeting. ssh's own failures have status 255. */
export function explainExit({ host, program }: SshTarget, status: number | null, stderr: string): SshError {
  const last = stderr.trim().split(/\r?\n/).at(-1) ?? '';
  if (status === 255 || status === null) {
    if (stderr.includes('HAS CHANGED'))
      return new SshError(
        `The key of ${host} is not the one that ssh knows, so this may be another machine. Ask its administrator, and run ssh in a terminal for the details.`,
      );
    if (/Permission denied \(|authentication failures/.test(stderr))
      return new SshError(`${host} refused the login. ssh says: ${last}`);
    return new SshError(`ssh could not connect to ${host}. ${last}`, status === null || NETWORK.test(last));
  }
  if (/env: .?node.?:/.test(stderr))
    return new SshError(
      `Spikewave is on ${host}, but Node.js is not on the PATH of an ssh command there. Give the path of a spikewave that has node beside it.`,
    );
  if (status === 126 || status === 127 || /command not found/i.test(last))
    return new SshError(
      program
        ? `There is no program ${program} on ${host}. "command -v spikewave" there prints its path.`
        : `Spikewave was not found on ${host}. Install version ${version} there. If it is installed, give its path, which "command -v spikewave" there prints.`,
    );
  if (/serve: There is no such file or command|unknown option '--stdio'/.test(stderr))
    return otherVersion(host, 'an older Spikewave');
  return new SshError(`Spikewave did not start on ${host}. ${last || `It ended with status ${status}.`}`);
}
