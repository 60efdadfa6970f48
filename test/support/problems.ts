import { loadExperiment } from '../../src/core/models';
import { InputError } from '../../src/core/problem';

/** Loads text, or an object laid out one key to a line. `set` is as for --set. */
export function load(experiment, set = {}) {
  const text = typeof experiment === 'string' ? experiment : JSON.stringify(experiment, null, 2);
  return loadExperiment(
    text,
    Object.entries(set).map(([path, value]) => ({ path, value, source: '--set' })),
  );
}

/** What loading refuses; nothing, for a good experiment. Any other error is thrown. */
export function problemsOf(experiment, set = {}) {
  try {
    load(experiment, set);
    return [];
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
}
