/** Wave experiments to build on, and their results. Unless a test says otherwise, the spacing and the speed are 1. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createHash } from 'node:crypto';
import { join, relative } from 'node:path';
import { loadExperiment } from '../../src/core/models';
import { diskInputs } from '../../src/engine/store/inputs/disk';
import { runJob } from '../../src/engine/schedule/jobs/run';
import { sharedEngine } from './engine';
import { largest, largestError } from './numbers';
import { resultsIn } from './results';
import { scratchPath } from './scratch';

export const ORDERS = [2, 4, 8];
export const AXES = ['x', 'y', 'z'];

/** dB/cm in 1 neper a metre. */
export const NEPER = 0.2 / Math.LN10;

export const waves = (points, { spacing = 1, absorbingPoints, medium, ...rest } = {}) => ({
  model: 'wave',
  grid: { points, spacing, absorbingPoints },
  medium: { speed: 1, ...medium },
  ...rest,
});

export const ricker = (frequency, more = {}) => ({ kind: 'ricker', frequency, ...more });
export const pointSource = (position, signal) => ({ kind: 'point', position, signal });
export const probesAt = (positions) => Object.fromEntries(positions.map((position, i) => [`p${i}`, { position }]));

/** From a list in the order x-, x+, y-, … */
export const sidesOf = (sides) => Object.fromEntries(sides.map((side, i) => [AXES[i >> 1] + '-+'[i & 1], side]));

/** Writes files, given by name, and gives their paths. */
export const filesOnDisk = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, contents]) => {
      const path = scratchPath('input');
      writeFileSync(path, contents);
      return [name, path];
    }),
  );

export function loadWaves(experiment, files = {}) {
  const paths = filesOnDisk(files);
  return loadExperiment(
    JSON.stringify(experiment),
    [],
    diskInputs((name) => paths[name] ?? scratchPath('missing')),
  );
}

export function npyOf(shape, values) {
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${shape},), }`.padEnd(117) + '\n';
  return Buffer.concat([
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}`, 'latin1'),
    Buffer.from(Float64Array.from(values).buffer),
  ]);
}

function readNpy(path) {
  const bytes = readFileSync(path);
  const start = 10 + bytes.readUInt16LE(8);
  const header = /'<f([48])', 'fortran_order': False, 'shape': \((.*)\)/.exec(bytes.toString('latin1', 10, start));
  const shape = header[2].match(/\d+/g).map(Number);
  const values = new (header[1] === '4' ? Float32Array : Float64Array)(new Uint8Array(bytes.subarray(start)).buffer);
  if (values.length !== shape.reduce((a, b) => a * b)) throw new Error(`${path} does not fill its shape.`);
  return { shape, values };
}

/** A digest of each file that is promised to be the same on every run. */
export function digestsOf(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !['timings.csv', 'run.json'].includes(entry.name))
    .map(({ parentPath, name }) => join(parentPath, name));
  const digest = (path) => createHash('sha1').update(readFileSync(path)).digest('hex');
  return Object.fromEntries(paths.map((path) => [relative(folder, path).replaceAll('\\', '/'), digest(path)]));
}

/** Runs an experiment on a back end, with the `files` that it names. `devices` is a list that begins with its kind. */
export async function runWaves(
  { device, precision },
  experiment,
  { files, engine = sharedEngine, devices = device } = {},
) {
  const folder = scratchPath();
  const loaded = loadWaves({ ...experiment, precision }, files);
  const options = { folder, device: devices, csv: 'plain', force: false, signal: new AbortController().signal };
  const { failures } = await runJob(engine, loaded, options);
  const results = resultsIn(folder);
  if (results.record().devices[0].kind !== device) throw new Error(`The run did not go to the ${device}.`);
  let traces;
  const column = (name, point) => (traces ??= results.table('traces')).where('point', point).numbers(name);
  return {
    ...results,
    failures,
    dt: loaded.launchGroups[0].resources.dt,
    times: (point = 0) => column('time_s', point),
    trace: (name, point = 0) => column(`${name}_Pa`, point),
    field: (name) => readNpy(join(folder, 'fields', `${name}.npy`)),
    digests: () => digestsOf(folder),
  };
}

/** The largest error, as a share of the largest expected value. */
export const relativeError = (actual, expected) => largestError(actual, expected) / largest(expected);

export const decibels = (ratio) => 20 * Math.log10(ratio);

/** The indices of every point of a grid, with the last axis fastest. */
export const placesIn = (points) =>
  points.reduce((all, count) => all.flatMap((at) => Array.from({ length: count }, (_, i) => [...at, i])), [[]]);

/** Seeded draws, by a linear congruence. */
export function draws(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9);
  const uniform = (from = 0, to = 1) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return from + ((to - from) * state) / 2 ** 32;
  };
  return { uniform, pick: (options) => options[Math.floor(uniform(0, options.length))], chance: (p) => uniform() < p };
}
