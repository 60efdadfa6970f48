import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { refuse, suggest } from '../../core/problem';
import { EXIT, load, ROOT } from '../context';

/** Opens the workbench. The script finds Electron, and fetches it on first use. */
export async function open(file: string | undefined, commands: string[]): Promise<void> {
  if (file !== undefined) {
    if (!existsSync(file) && /^[\w-]+$/.test(file))
      refuse('', `There is no such file or command. ${suggest(file, commands)}`);
    await load(file, {});
  }
  const child = spawn(process.execPath, [join(ROOT, 'scripts/window.js'), ...(file ? [resolve(file)] : [])], {
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? EXIT.interrupted;
}
