/** What the commands share. */
import { fileURLToPath } from 'node:url';
import { Engine } from '../engine/schedule/engine';
import { stayAwake } from '../api/awake';

export const EXIT = { failed: 1, badInput: 2, interrupted: 130 } as const;

/** The folder with package.json; the build puts every file of the command line two below it. */
export const ROOT = fileURLToPath(new URL(/* @vite-ignore */ '../..', import.meta.url));

export async function withEngine<T>(
  threads: number | undefined,
  use: (engine: Engine) => Promise<T>,
  inProcess = false,
): Promise<T> {
  const engine = new Engine({ root: ROOT, node: process.execPath, threads, inProcess });
  const letSleep = stayAwake();
  try {
    return await use(engine);
  } finally {
    letSleep();
    engine.close();
  }
}

/** Left-aligned columns. */
export function table(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
