import { closeSync, copyFileSync, linkSync, openSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Experiment } from '../../core/experiment/experiment';
import type { PointResults } from '../../core/messages';
import { writeAt } from './bytes-at';

/** Lists the array files of a launch's points. A point that failed has none. */
export function arraysOf(experiment: Experiment, { points, failures }: PointResults): string[] {
  if (experiment.model.arrays(experiment, points[0]).length === 0) return [];
  const stopped = new Set(failures.map(({ point }) => point));
  return [...points].flatMap((point) => (stopped.has(point) ? [] : experiment.model.arrays(experiment, point)));
}

/** Writes array files in chunks. The first chunk replaces whatever an earlier attempt left. */
export class ArrayWriter {
  readonly lengths = new Map<string, number>();

  constructor(private readonly folder: string) {}

  /** Takes over the files of another folder, up to these lengths. Any bytes past them will be written over. */
  adopt(folder: string, lengths: [file: string, bytes: number][]): void {
    for (const [file, bytes] of lengths) {
      const from = join(folder, file);
      const to = join(this.folder, file);
      rmSync(to, { force: true });
      try {
        linkSync(from, to);
      } catch {
        copyFileSync(from, to);
      }
      this.lengths.set(file, bytes);
    }
  }

  write(file: string, bytes: Uint8Array): void {
    const path = join(this.folder, file);
    const length = this.lengths.get(file) ?? 0;
    if (length === 0) rmSync(path, { force: true });
    const descriptor = openSync(path, length === 0 ? 'w' : 'r+');
    try {
      writeAt(descriptor, bytes, length);
    } finally {
      closeSync(descriptor);
    }
    this.lengths.set(file, length + bytes.length);
  }
}
