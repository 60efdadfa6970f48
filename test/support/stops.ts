/** Runs that are stopped, and resumed. */
import { resumeJob } from '../../src/engine/schedule/jobs/resume';
import { unfinishedIn } from '../../src/engine/store/unfinished';
import { runJob } from '../../src/engine/schedule/jobs/run';
import { cable, circuit, exp, exp2, GAP, inject, project } from './circuit';
import { devicesAtRest, sharedEngine } from './engine';
import { probe } from './experiments';
import { scratchPath } from './scratch';

export const never = () => new AbortController().signal;

/** Options that write a checkpoint after each batch, and cancel the job once more than `share` is on the disk. */
export function stoppingPast(folder, share) {
  const stop = new AbortController();
  const onProgress = ({ phase }) => phase === 'solving' && unfinishedIn(folder).share > share && stop.abort();
  return { signal: stop.signal, checkpointSeconds: 0, onProgress };
}

/** Options that cancel a job of several launches between its first and its second. */
export function stoppingAfterLaunch(folderOf) {
  const stop = new AbortController();
  return { signal: stop.signal, onProgress: () => unfinishedIn(folderOf()).pointsDone > 0 && stop.abort() };
}

export const begin = (loaded, folder, { engine = sharedEngine, ...options } = {}) =>
  runJob(engine, loaded, {
    folder,
    device: 'cpu',
    csv: 'plain',
    force: false,
    keep: true,
    signal: never(),
    ...options,
  });

export const finish = (folder, { engine = sharedEngine, ...options } = {}) =>
  resumeJob(engine, folder, { signal: never(), ...options });

/** Whether the job was cancelled. Nothing writes to its folder afterwards. */
export async function stopped(job) {
  const error = await job.then(
    () => undefined,
    (reason) => reason,
  );
  if (error && error.name !== 'AbortError') throw error;
  await devicesAtRest();
  return error !== undefined;
}

/** Stops a job at its next checkpoint, `times` over. Gives its folder, and the shares at which it stood. */
export async function inAttempts(loaded, times, options = {}) {
  const [folder, shares, notices] = [scratchPath(), [], []];
  const common = { engine: options.engine, onNotice: (text) => notices.push(text) };
  let job = begin(loaded, folder, { ...options, ...stoppingPast(folder, 0) });
  while (await stopped(job)) {
    shares.push(unfinishedIn(folder).share);
    job = finish(folder, { ...common, ...(shares.length < times && stoppingPast(folder, shares.at(-1))) });
  }
  return { folder, shares, notices };
}

const random = (probability) => ({ kind: 'random', probability });

/** Every kind of coupling, with spikes on their way at any moment. */
export const network = (more = {}) =>
  circuit(
    {
      e: { size: 21, cell: { preset: 'squid', v0: { kind: 'normal', mean: -65, sd: 3 } } },
      i: { size: 5, cell: 'squid' },
      axon: { size: 2, cell: cable(200, 1, 7, { preset: 'squid', spikeAt: 1 }) },
    },
    {
      duration: 20,
      dt: 0.025,
      sampleInterval: 0.5,
      stimuli: {
        input: { kind: 'poisson', target: 'e', rate: 3000, weight: 1 },
        hiss: { kind: 'noise', target: 'i', mean: 0, sd: 3, tau: 1 },
        drive: inject('axon', 0.1, { at: 0 }),
      },
      projections: {
        ee: project('e', 'e', exp(2), 0.5, { connect: random(0.3), delay: { kind: 'uniform', min: 0.2, max: 5 } }),
        ei: project('e', 'i', exp(2), 1, { connect: random(0.3), delay: 3 }),
        ie: project('i', 'e', exp2(0.5, 4, { reversal: -80 }), 2, { connect: random(0.3), delay: 0.3 }),
        ii: project('i', 'i', GAP, 2),
        ai: project('axon', 'i', exp(1), 1, { delay: 1 }),
      },
      probes: { ve: probe('v', 'all', 'e'), vi: probe('v', 0, 'i'), va: probe('v', 'all', 'axon') },
      record: { connections: true, timing: true, shape: true },
      ...more,
    },
  );
