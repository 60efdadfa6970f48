import { afterAll, expect } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { Engine } from '../../src/engine/schedule/engine';
import { runJob } from '../../src/engine/schedule/jobs/run';
import { resultsIn } from './results';
import { ROOT, scratchPath } from './scratch';

const engines = [];
const connections = new Set();
afterAll(() => engines.forEach((engine) => engine.close()));

/** It is closed after the test file. */
export function openEngine(threads = 2) {
  const engine = new Engine({ root: ROOT, node: process.execPath, threads });
  engines.push(engine);
  const open = engine.devices.open.bind(engine.devices);
  engine.devices.open = async (...instance) => {
    const connection = await open(...instance);
    connections.add(connection);
    return connection;
  };
  return engine;
}

export const sharedEngine = openEngine();

/** A job that is cancelled does not wait for its devices, which may write a little more. This waits for them. */
export const devicesAtRest = () =>
  expect.poll(() => [...connections].some((each) => each.listenerCount('progress'))).toBe(false);

/** Runs an experiment, given as an object or as text, into a new folder. */
export async function simulate(experiment, { engine = sharedEngine, folder = scratchPath(), ...options } = {}) {
  const outcome = await runJob(
    engine,
    loadExperiment(typeof experiment === 'string' ? experiment : JSON.stringify(experiment)),
    { folder, device: 'cpu', csv: 'plain', force: false, signal: new AbortController().signal, ...options },
  );
  return { ...outcome, ...resultsIn(folder) };
}

const backEnd = (device, precision) => ({
  name: `${device} ${precision}`,
  device,
  precision,
  /** The gap between 1 and the next number. */
  epsilon: precision === 'f32' ? 2 ** -23 : 2 ** -52,
  async run(experiment, options = {}) {
    const results = await simulate({ ...experiment, precision }, { device, ...options });
    const [{ kind }] = results.record().devices;
    if (kind !== device) throw new Error(`The run was meant for the ${device}, and went to the ${kind}.`);
    return results;
  },
});

export const [CPU, CPU_F64, GPU] = [backEnd('cpu', 'f32'), backEnd('cpu', 'f64'), backEnd('gpu', 'f32')];
export const BACK_ENDS = [CPU, CPU_F64, GPU];
