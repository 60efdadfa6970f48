import { ROOT } from '../src/api/installation';
import { withEngine } from './engine';
import { loadExperiment } from '../src/core/models';
import { Scope } from '../src/core/experiment/scope';
import type { DeviceInfo } from '../src/core/messages';
import { standardCells } from '../src/core/neuron/model';
import type { JsonObject } from '../src/core/schema/fields';
import { standardWaves } from '../src/core/wave/model';
import type { Engine } from '../src/engine/schedule/engine';
import { listAdapters, openAdapter } from '../src/engine/backend/gpu/adapters';
import type { GpuBackend } from '../src/engine/backend/gpu/backend';
import { runJob } from '../src/engine/schedule/jobs/run';
import { loadPhysics } from '../src/engine/models';
import { softwareDrivers } from '../src/engine/system/paths';
import { inTurns, ratios, report, summarise, wholeRun, withScratch } from './harness';

/** What a sweep takes to solve on the fastest device. */
const SWEEP_SECONDS = 5.2;
/** A device that is this many times slower than the fastest would take minutes, and is only given by its rate. */
const FAR_SLOWER = 2;

/** Some points, each of which is `one`. A sweep has more on a GPU, so that they fill it. */
interface Sweep {
  one: JsonObject;
  points: { cpu: number; gpu: number };
}

const SINGLE = { cpu: 1, gpu: 1 };
const CASES: Record<string, Sweep> = {
  'sweep of cells': { one: standardCells(100), points: { cpu: 400, gpu: 10_000 } },
  'sweep of grids': { one: standardWaves([256, 256]), points: { cpu: 128, gpu: 1024 } },
  '100,000 cells': { one: standardCells(100_000), points: SINGLE },
  '4096² grid': { one: standardWaves([4096, 4096]), points: SINGLE },
};

const sweepOf = (one: JsonObject, count: number, steps: number): JsonObject => ({
  ...one,
  steps: Math.ceil(steps),
  ...(count > 1 && { sweep: { seed: { from: 1, to: count, count } } }),
});

/** The steps a second of a whole sweep, by a short run of as many of its points as fill the device. */
async function sweepRate({ devices }: Engine, device: DeviceInfo, one: JsonObject, count: number): Promise<number> {
  const sample = Math.min(count, device.kind === 'gpu' ? Infinity : 16 * devices.threads);
  const { api } = await devices.open(device);
  return ((await api.measure(sweepOf(one, sample, 1e8), 0.3)).stepsPerSecond * sample) / count;
}

const processSeconds = (experiment: JsonObject, device: string, threads?: number) => async (): Promise<number> =>
  (await wholeRun(experiment, device, { threads })).processSeconds;

/** Two devices of one thread each against one. */
export async function twoCpusBench(): Promise<void> {
  for (const [name, { one, points }] of Object.entries(CASES)) {
    const rate = await withEngine(1, (engine) => sweepRate(engine, engine.devices.cpu, one, points.cpu));
    const sweep = sweepOf(one, points.cpu, SWEEP_SECONDS * rate);
    const solving: Record<string, number[]> = { cpu: [], 'cpu,cpu': [] };
    const timed = (device: string) => async (): Promise<number> => {
      const run = await wholeRun(sweep, device, { threads: 1 });
      solving[device].push(run.solveSeconds);
      return run.processSeconds;
    };
    // Two cores may share a cache or a core's units, so this is the most that two devices could gain.
    const half = sweepOf(one, points.cpu, (SWEEP_SECONDS * rate) / 2);
    const apart = async (): Promise<number> => {
      const runs = await Promise.all([0, 1].map(() => wholeRun(half, 'cpu', { threads: 1 })));
      return Math.max(...runs.map((run) => run.solveSeconds));
    };
    const { alone, pair, halves } = await inTurns({ alone: timed('cpu'), pair: timed('cpu,cpu'), halves: apart });
    report(`${name}: one single-thread CPU device, seconds`, summarise(alone));
    report('Two are this many times as fast, whole process', summarise(ratios(alone, pair)));
    report('The same, solving alone', summarise(ratios(solving.cpu, solving['cpu,cpu'])));
    report('Two unrelated processes with half the steps each, solving', summarise(ratios(solving.cpu, halves)));
  }
}

/** `all` and `auto` against each single device, as whole processes. */
async function allAndAuto(name: string): Promise<void> {
  const { one, points } = CASES[name];
  const { count, singles } = await withEngine(undefined, async (engine) => {
    const found = (await engine.devices.list()).filter(({ software }) => !software);
    const count = found.length > 1 ? points.gpu : points.cpu;
    const singles = [];
    for (const device of found) singles.push({ id: device.id, rate: await sweepRate(engine, device, one, count) });
    // As on a machine that has been used before.
    const { calibration } = loadExperiment(JSON.stringify(one)).experiment.model;
    await Promise.all([engine.costs.measure(engine.devices.cpu, calibration), engine.costs.gpus(calibration)]);
    return { count, singles };
  });
  const fastest = Math.max(...singles.map(({ rate }) => rate));
  const sweep = sweepOf(one, count, SWEEP_SECONDS * fastest);
  const rivals = singles.filter(({ rate }) => FAR_SLOWER * rate > fastest).map(({ id }) => id);
  const seconds = await inTurns(
    Object.fromEntries([...rivals, 'all', 'auto'].map((id) => [id, processSeconds(sweep, id)])),
  );
  for (const { id, rate } of singles) {
    if (!rivals.includes(id))
      report(`${name}: ${id} by its rate in a short run, times slower`, summarise([fastest / rate]));
    else {
      report(`${name}: ${id} alone, seconds`, summarise(seconds[id]));
      for (const choice of ['all', 'auto'])
        report(`Time of ${choice} over that`, summarise(ratios(seconds[choice], seconds[id])));
    }
  }
}

export async function devicesBench(): Promise<void> {
  for (const name of Object.keys(CASES)) await allAndAuto(name);
}

/** Seconds for the steps of an experiment: batches of one size, with the next always queued, and nothing else. */
async function bareSeconds(backend: GpuBackend, source: JsonObject, batch: number): Promise<number> {
  const { experiment, launchGroups } = loadExperiment(JSON.stringify(source));
  const physics = await loadPhysics(experiment);
  const plan = physics.plan(new Scope(experiment), launchGroups[0].resources);
  const solver = await physics.solver(backend, plan);
  try {
    await backend.device.queue.onSubmittedWorkDone();
    const [started, size] = [performance.now(), Math.min(batch, solver.maxSteps)];
    let before: Promise<unknown> | undefined;
    for (let step = 0; step < plan.steps; step += size) {
      const next = solver.advance(Math.min(size, plan.steps - step), false);
      await before;
      before = next;
    }
    await before;
    return (performance.now() - started) / 1000;
  } finally {
    solver.dispose();
  }
}

/** The solving of a job, through scheduler, host and stepper, against a bare loop around the same solver. */
export function schedulerBench(): Promise<void> {
  return withEngine(undefined, async (engine) => {
    const gpu = (await engine.devices.gpus()).at(0);
    report('GPU', gpu?.name ?? 'none');
    if (!gpu) return;
    const backend = await openAdapter((await listAdapters(softwareDrivers(ROOT)))[0]);
    const cases: Record<string, JsonObject> = gpu.software
      ? { '1,000 cells': standardCells(1000), '256² grid': standardWaves([256, 256]) }
      : { '1,000,000 cells': standardCells(1e6), '8192² grid': standardWaves([8192, 8192]) };
    for (const [name, one] of Object.entries(cases)) {
      const { stepsPerSecond } = await (await engine.devices.open(gpu)).api.measure(one, 0.3);
      const experiment = { ...one, steps: Math.ceil(2 * stepsPerSecond) };
      /** From the first word of the host to the results, on the engine's clock. */
      const job = (): Promise<number> =>
        withScratch(async (folder) => {
          const times: number[] = [];
          const note = (): void => void times.push(performance.now());
          const options = {
            folder,
            device: gpu.id,
            csv: 'plain' as const,
            force: false,
            signal: new AbortController().signal,
          };
          await runJob(engine, loadExperiment(JSON.stringify(experiment)), {
            ...options,
            onProgress: () => times.length === 0 && note(),
            onResults: note,
          });
          return (times[1] - times[0]) / 1000;
        });
      const seconds = await inTurns({
        bare: () => bareSeconds(backend, experiment, Math.ceil(0.05 * stepsPerSecond)),
        job,
      });
      report(`${name}: a bare loop, seconds`, summarise(seconds.bare));
      report(
        'What a job takes more, %',
        summarise(
          ratios(seconds.job, seconds.bare).map((ratio) => ratio - 1),
          100,
        ),
      );
    }
    backend.device.destroy();
  });
}
