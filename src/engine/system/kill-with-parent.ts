import { spawn, type ChildProcess } from 'node:child_process';

/** The guard ignores the signals that a scheduler sends to every process of a job. */
const GUARD = 'trap "" HUP TERM USR1 USR2; read -r _; kill -s "$1" "$2"';

/**
 * Has a child killed if this process dies, however it dies. A child that is busy or stopped cannot see to that
 * itself, so a shell waits for the end of a pipe from here. On Windows, Node's own job object does the same.
 */
export function killWithParent(child: ChildProcess, signal: 'KILL' | 'TERM' = 'KILL'): void {
  if (process.platform === 'win32' || child.pid === undefined) return;
  const guard = spawn('/bin/sh', ['-c', GUARD, 'spikewave-guard', signal, String(child.pid)], {
    stdio: ['pipe', 'ignore', 'ignore'],
    // The guard has a process group of its own, so neither Ctrl-C nor Ctrl-Z reaches it.
    detached: true,
  });
  guard.on('error', () => undefined).unref();
  guard.stdin.on('error', () => undefined);
  child.once('exit', () => guard.kill('SIGKILL'));
}
