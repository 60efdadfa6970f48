import { Console } from 'node:console';
import { runDaemon } from '../../api/remote/server/daemon';
import { windowRelay } from '../../api/remote/server/relay';
import { serveClient } from '../../api/serve/server';
import { apiService } from '../../api/serve/service';
import { Session } from '../../api/session';
import { refuseSource } from '../../core/problem';
import { interruption } from '../outcome';

/** Gives the real stdout, and sends to stderr whatever else this process or its threads would print there. */
function takeStdout(): NodeJS.WriteStream {
  const { stdout } = process;
  Object.defineProperty(process, 'stdout', { value: process.stderr });
  globalThis.console = new Console(process.stderr);
  return stdout;
}

export async function serve(): Promise<void> {
  if (process.stdin.isTTY || process.stdout.isTTY)
    refuseSource(
      'serve',
      'It speaks a binary protocol to a program, such as the Python package, and not to a terminal.',
    );
  // Each service in this list adds its calls.
  await serveClient(
    process.stdin,
    takeStdout(),
    (emit) => [apiService(new Session()), windowRelay(emit)],
    interruption(),
  );
}

export const daemon = (): Promise<void> => runDaemon(interruption());
