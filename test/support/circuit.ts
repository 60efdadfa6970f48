/** Circuits to build on, in ms, mV, nS, pF and nA. */
import { loadExperiment } from '../../src/core/models';
import { diskInputs } from '../../src/engine/store/inputs/disk';
import { runJob } from '../../src/engine/schedule/jobs/run';
import { sharedEngine } from './engine';
import { PASSIVE } from './experiments';
import { resultsIn } from './results';
import { scratchPath } from './scratch';
import { filesOnDisk } from './wave';

/** The whole membrane of a PASSIVE cell. */
export const SOMA = { capacitance: 10, leak: 5 };
export const REST = -65;

export const circuit = (populations, rest) => ({ version: 1, model: 'neuron', populations, ...rest });
export const passive = (size = 1) => ({ size, cell: PASSIVE });
export const inject = (target, nA, more = {}) => ({ kind: 'step', target, amplitude: `${nA} nA`, ...more });
export const clamp = (target, level, more = {}) => ({ kind: 'clamp', target, level, ...more });
export const exp = (tau, more = {}) => ({ kind: 'exp', tau, reversal: 0, ...more });
export const exp2 = (rise, tau, more = {}) => ({ kind: 'exp2', rise, tau, reversal: 0, ...more });
export const GAP = { kind: 'gap' };

export const project = (from, to, synapse, weight, more = {}) => ({
  from,
  to,
  connect: { kind: 'all' },
  synapse,
  weight,
  ...more,
});

/** Rallpack 1's membrane: a time constant of 40 ms, and a length constant of 1 mm at a diameter of 1 um. */
export const MEMBRANE = { channels: { leak: { gmax: 0.025, reversal: REST } }, axialResistivity: 100 };

export const cable = (length, diameter, compartments, cell = MEMBRANE) => ({
  ...cell,
  morphology: { kind: 'cable', length, diameter, compartments },
});

/** Probes of the voltage, named p0, p1 and so on. */
export const probesAlong = (target, locations) =>
  Object.fromEntries(locations.map((at, i) => [`p${i}`, { target, at }]));

export function loadWith(experiment, files = {}) {
  const paths = filesOnDisk(files);
  return loadExperiment(
    JSON.stringify(experiment),
    [],
    diskInputs((name) => paths[name] ?? scratchPath('missing')),
  );
}

/** As a back end's `run`, with input files given by name. */
export async function runWith({ device, precision }, experiment, files) {
  const folder = scratchPath();
  const options = { folder, device, csv: 'plain', force: false, signal: new AbortController().signal };
  await runJob(sharedEngine, loadWith({ ...experiment, precision }, files), options);
  return resultsIn(folder);
}

/** The trace of one cell, from a probe of many. */
export function traceOf(results, probe, cell, point = 0) {
  const table = results.table(`probes/${probe}`).where('point', point).where('cell', cell);
  return table.numbers(table.header.at(-1));
}

export const spikesOf = (results, population, cell = 0, point = 0) =>
  results.table('spikes').where('point', point).where('population', population).where('cell', cell).numbers('time_ms');

/** A measure at the first point. */
export const measure = (results, name) => results.table('summary').numbers(name)[0];
