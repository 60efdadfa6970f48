/** Small experiments to build on. */

export const step = (amplitude, more = {}) => ({ kind: 'step', target: 'cells', amplitude, ...more });

/** One population, `cells`, with one stimulus, `drive`. */
export function cells({ size = 1, cell = 'squid', drive = step(10), ...rest } = {}) {
  return {
    version: 1,
    model: 'neuron',
    ...('steps' in rest ? {} : { duration: 20 }),
    populations: { cells: { size, cell } },
    stimuli: { drive },
    ...rest,
  };
}

/** A time constant of 2 ms, and 2 mV for each uA/cm2. */
export const PASSIVE = { channels: { leak: { gmax: 0.5, reversal: -65 } } };

export const probe = (variable, cell = 0, target = 'cells') => ({ target, cell, variable });

/** Probes of the first cell, by name. */
export const probesOf = (variables) =>
  Object.fromEntries(Object.entries(variables).map(([name, variable]) => [name, probe(variable)]));

/** A run that outlasts any test, and has to be stopped. */
export const ENDLESS = cells({ size: 256, steps: 2e9, record: { spikes: false } });
