/**
 * Brings ssh's questions to the window. ssh runs a script for each, which passes the question here through a private
 * Unix socket, and prints the answer. No answer is written to a file, a variable or a command line.
 */
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { writeFile } from 'atomically';
import type { SshPrompt } from '../../../core/bridge/remote';

/** `withdrawn` aborts when ssh no longer waits for the answer. */
export type AskUser = (prompt: SshPrompt, withdrawn: AbortSignal) => Promise<string>;

const SCRIPT = `#!/bin/sh
exec "$SPIKEWAVE_ASKPASS_NODE" -e '
  const socket = require("net").connect(process.env.SPIKEWAVE_ASKPASS_SOCKET);
  socket.write(JSON.stringify([process.argv[1], process.env.SSH_ASKPASS_PROMPT]) + "\\n");
  process.exitCode = 1;
  socket.on("data", () => (process.exitCode = 0)).pipe(process.stdout);
' -- "$1"
`;

function promptOf(line: string): SshPrompt {
  const [text, hint] = JSON.parse(line) as [string, string | null];
  if (hint === 'none') return { text, kind: 'notice' };
  return { text, kind: hint === 'confirm' || /\(yes\/no[^)]*\)\S* *$/.test(text) ? 'yes-no' : 'secret' };
}

/** Gives the variables that ssh needs. The script is kept in `folder`, since a temporary folder may forbid programs. */
export async function startAskpass(
  folder: string,
  node: string,
  ask: AskUser,
): Promise<{ env: NodeJS.ProcessEnv; close: () => Promise<void> }> {
  const script = join(folder, 'askpass');
  await writeFile(script, SCRIPT, { mode: 0o700, timeout: 1000 });
  const temporary = await mkdtemp(join(tmpdir(), 'spikewave-askpass-'));
  const path = join(temporary, 'socket');
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    const withdrawn = new AbortController();
    sockets.add(socket.on('close', () => withdrawn.abort()));
    const answer = async (line: string) => socket.end(`${await ask(promptOf(line), withdrawn.signal)}\n`);
    createInterface(socket)
      .on('error', () => undefined)
      .once('line', (line) => void answer(line).catch(() => socket.destroy()));
  });
  await once(server.listen(path), 'listening');
  return {
    env: {
      SSH_ASKPASS: script,
      SSH_ASKPASS_REQUIRE: 'force',
      SPIKEWAVE_ASKPASS_NODE: node,
      SPIKEWAVE_ASKPASS_SOCKET: path,
    },
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await rm(temporary, { recursive: true, force: true });
    },
  };
}
