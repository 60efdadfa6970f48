/** Finds swept parameters that no formula reads. */
import type { Problem } from '../problem';
import type { Experiment } from './experiment';

/** The names in every formula within a value, whichever kind of key holds it. */
function namesWithin(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  if ('kind' in value && value.kind === 'name' && 'name' in value) return [String(value.name)];
  return (value instanceof Map ? [...value.values()] : Object.values(value)).flatMap(namesWithin);
}

/** These are warnings and not errors, since a column in a table of points may only label its rows. */
export function unusedAxes({ settings, changes, axes }: Experiment): Problem[] {
  const { parameters, ...rest } = settings;
  const swept = [...parameters].filter(([, { path }]) => axes.some((axis) => axis.path === path));
  if (swept.length === 0) return [];
  const used = new Set(namesWithin([{ ...rest, sweep: undefined }, changes]));
  for (const name of used) for (const other of namesWithin(parameters.get(name))) used.add(other);
  return swept
    .filter(([name]) => !used.has(name))
    .map(([name, { path }]) => ({
      path,
      message: `Nothing uses this parameter, so varying it changes no result. Write "${name}" in a value or a formula.`,
    }));
}
