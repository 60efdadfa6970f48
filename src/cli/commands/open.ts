import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { refuse, suggest } from '../../core/problem';
import { load, ROOT } from '../context';

/** Opens the workbench. The script finds Electron, and fetches it on first use. */
export async function open(file: string | undefined, commands: string[]): Promise<void> {
  if (file !== undefined) {
    if (!existsSync(file) && /^[\w-]+$/.test(file))
      refuse('', `There is no such file or command. ${suggest(file, commands)}`);
    await load(file, {});
  }
  const { status } = spawnSync(process.execPath, [join(ROOT, 'scripts/window.js'), ...(file ? [resolve(file)] : [])], {
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
}
