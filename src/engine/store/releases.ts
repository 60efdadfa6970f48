/** A run may be begun by one release of Spikewave and finished by another. Its record then says which solved each point. */
import { version } from '../../../package.json';

/** The points that each release solved, ascending, by its version. */
export type SolvedBy = Record<string, number[]>;

/** Lists the points of each release. Returns nothing if this release solved them all. */
export function solvedByOf(parts: { program: string; points: Iterable<number> }[]): SolvedBy | undefined {
  if (parts.every(({ program }) => program === version)) return undefined;
  const found = new Map<string, number[]>();
  for (const { program, points } of parts) {
    const list = found.get(program) ?? [];
    for (const point of points) list.push(point);
    if (list.length > 0) found.set(program, list);
  }
  for (const list of found.values()) list.sort((a, b) => a - b);
  return Object.fromEntries(found);
}

/** Makes one warning for each of these releases other than this one. */
export const releaseWarnings = (programs: string[]): string[] =>
  [...new Set(programs)]
    .filter((program) => program !== version)
    .map(
      (program) =>
        `Spikewave ${program} solved some of the points, and its results may differ from those of ${version}. "solvedBy" in run.json lists them.`,
    );
