import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { killWithParent, ROOT } from '../../api/installation';
import { EXIT } from '../context';
import { load } from '../load';

/** Opens the workbench. The script finds Electron, and fetches it on first use. */
export async function open(file?: string): Promise<void> {
  if (file !== undefined) await load(file, {});
  const child = spawn(process.execPath, [join(ROOT, 'scripts/window.js'), ...(file ? [resolve(file)] : [])], {
    stdio: 'inherit',
  });
  killWithParent(child, 'TERM');
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  await once(child, 'exit');
  process.exitCode = child.exitCode ?? EXIT.interrupted;
}
