import { endsWhenSteady } from '../../core/experiment/common-keys';
import type { Experiment } from '../../core/experiment/experiment';
import { Scope } from '../../core/experiment/scope';
import { launchGroupsOf, type LaunchGroup } from '../../core/experiment/launch-groups';
import type { Timing } from '../../core/experiment/timing';
import { InputError, type Problem } from '../../core/problem';
import type { DeviceRecord } from '../../core/profile/record';
import { whileFinishing } from '../backend/gpu/polling';
import { loadPhysics } from '../models';
import type { PackedRows } from '../rows';
import type { Backend, Output, Physics } from '../solver';
import { chunksIn, savedIn, type Checkpoint } from '../store/checkpoint';
import { MemoryOutput } from '../store/memory-output';
import { SpoolWriter, type SpoolExtent } from '../store/spool';
import { beginRecord, dropRecord, endRecord } from './records';
import { onBehalfOf } from '../trace/timeline';
import { Checkpointer } from './checkpointer';
import type { LaunchRequest, Measurement } from './protocol';
import type { LaunchResult } from '../store/launch';
import { Stepper } from './stepper';

/** Solves a launch: either this device alone, or the process group in which it is rank 0. */
export interface Executor {
  physics: Physics;
  /** Returns what each device did, once it has taken this many steps of the plan. */
  records(plan: Timing, steps: number): Promise<DeviceRecord[]>;
}

export interface LaunchListener {
  notice: (message: string) => void;
  /** Hears where the rows of the launch lie so far. */
  spooled: (extents: SpoolExtent[][]) => void;
}

/** A listener hears of new rows once they take this many bytes. */
const ANNOUNCED_BYTES = 2 ** 21;
/** A sweep's list of extents grows with each batch, so its new rows must also be this share of the earlier ones. */
const ANNOUNCED_SHARE = 1 / 32;

/** A run that may go on past its forecast, up to `limit`, nears a share of 1 ever more slowly. */
function progressOf(done: number, forecast: number, limit: number): number {
  const share = done / forecast;
  return limit === forecast || share < 0.8 ? share : 1 - 0.04 / (share - 0.6);
}

/** Sets up one solver for the given points, with their rows going to `store`. */
async function prepare(
  backend: Backend,
  experiment: Experiment,
  { points, resources }: LaunchGroup,
  store: (rows: PackedRows[]) => void,
  physics: Physics,
  from?: Checkpoint,
) {
  const scope = new Scope(experiment, points);
  const simulation = {
    experiment,
    planAt: (step: number) => physics.plan(new Scope(experiment, points, step), resources),
    consume: (batch: unknown) => store(recorder.rows(batch)),
  };
  const nodes = resources.nodes * points.length;
  const stepper = await (from
    ? Stepper.resume(physics, backend, simulation, nodes, savedIn(from))
    : Stepper.create(physics, backend, simulation, nodes));
  const recorder = physics.recorder(scope, stepper.plannedAt === 0 ? stepper.plan : simulation.planAt(0));
  if (from) await recorder.restore(chunksIn(from.file, 'recorder'), stepper.solver);
  return { stepper, recorder };
}

/** Turns bad input into a value, since an error loses its class on the way to the engine. */
export function problemsOf(error: unknown): Problem[] {
  if (error instanceof InputError) return error.problems;
  throw error;
}

/** Runs points to their end. `proceed` is told the progress, and cancels the launch by returning false. */
export async function runLaunch(
  backend: Backend,
  experiment: Experiment,
  request: LaunchRequest,
  proceed: (share: number) => boolean,
  {
    executor,
    notice = () => undefined,
    spooled = () => undefined,
  }: Partial<LaunchListener> & { executor?: Executor } = {},
): Promise<LaunchResult | undefined> {
  const listener = { notice, spooled };
  if (executor) return solve(backend, experiment, request, proceed, executor, listener);
  const physics = await loadPhysics(experiment);
  return onBehalfOf(request, () => {
    const record = beginRecord(backend, request.job);
    const records: Executor['records'] = async (plan, steps) => [
      await endRecord(backend, record, { physics, plan, steps }),
    ];
    return solve(backend, experiment, request, proceed, { physics, records }, listener).finally(() =>
      dropRecord(record),
    );
  });
}

async function solve(
  backend: Backend,
  experiment: Experiment,
  request: LaunchRequest,
  proceed: (share: number) => boolean,
  executor: Executor,
  { notice, spooled }: LaunchListener,
): Promise<LaunchResult | undefined> {
  const { timeline } = backend;
  const { points, spool } = request;
  const { physics } = executor;
  const writer = new SpoolWriter(spool, experiment.model.tables(experiment.settings).length, points.length === 1);
  const checkpointer = timeline.during('setup', () => new Checkpointer(request, writer, notice));
  const { from, arrays } = checkpointer;
  const memory = request.hold && new MemoryOutput(request.hold);
  let announced = 0;
  const output: Output = memory ?? {
    rows(tables) {
      writer.append(tables);
      const least = Math.max(ANNOUNCED_BYTES, points.length > 1 ? ANNOUNCED_SHARE * announced : 0);
      if (writer.bytes < announced + least) return;
      announced = writer.bytes;
      spooled(writer.extents);
    },
    bytes: (file, bytes) => arrays.write(file, bytes),
  };
  const { stepper, recorder } = await timeline.until('setup', () =>
    prepare(backend, experiment, request, (rows) => output.rows(rows), physics, from),
  );
  try {
    const started = performance.now();
    const seconds = (): number => (from?.seconds ?? 0) + (performance.now() - started) / 1000;
    const { steps } = stepper.plan;
    const first = stepper.step;
    const share = (): number => progressOf(stepper.done, request.resources.steps, steps);
    // A share above 0 tells the engine that setting up is over.
    const wanted = (): boolean => proceed(stepper.done > first ? share() : 0);
    let stop = from?.stop ?? recorder.nextStop(0);
    let kept = first;
    while (!recorder.exhausted && (stepper.step < steps || stepper.step === stop)) {
      if (!wanted()) return undefined;
      if (stepper.done > kept && stepper.step < steps && checkpointer.due) {
        await stepper.drain();
        const state = { step: (kept = stepper.step), plannedAt: stepper.plannedAt, stop, seconds: seconds() };
        const chunks = { recorder: recorder.save(), solver: physics.chunks(stepper.solver, stepper.plan) };
        await timeline.until('record', () => checkpointer.write(state, chunks, wanted));
      } else if (stepper.step === stop) {
        await stepper.drain();
        await timeline.until('record', () => recorder.stop(stepper.solver, stop, output));
        stop = recorder.nextStop(stop + 1);
      } else {
        await stepper.pump(stop);
      }
    }
    const measures = await whileFinishing(async () => {
      await stepper.drain();
      return timeline.until('record', () => recorder.measures(stepper.solver));
    });
    return {
      points,
      measures,
      failures: recorder.failures,
      extents: writer.extents,
      ...(memory && { held: memory.held }),
      ...(endsWhenSteady(experiment.settings) && { steps: stepper.done }),
      seconds: seconds(),
      records: await executor.records(stepper.plan, stepper.done - first),
    };
  } finally {
    stepper.dispose();
    writer.close();
  }
}

/** Times the same loop as a launch, once batches have grown to their size. */
export async function measure(backend: Backend, experiment: Experiment, seconds: number): Promise<Measurement> {
  const started = performance.now();
  const physics = await loadPhysics(experiment);
  const { stepper } = await prepare(backend, experiment, launchGroupsOf(experiment)[0], () => undefined, physics);
  const setupSeconds = (performance.now() - started) / 1000;
  const runFor = async (span: number): Promise<number> => {
    const from = performance.now();
    const first = stepper.step;
    // At least one batch is run, since a busy machine may keep this thread waiting for the whole span.
    const goesOn = (): boolean => stepper.step === first || performance.now() - from < span * 1000;
    while (goesOn() && stepper.step < stepper.plan.steps) await stepper.pump(Infinity);
    await stepper.drain();
    return ((stepper.step - first) * 1000) / (performance.now() - from);
  };
  try {
    await runFor(Math.min(seconds, 0.3));
    return { setupSeconds, stepsPerSecond: await runFor(seconds) };
  } finally {
    stepper.dispose();
  }
}
