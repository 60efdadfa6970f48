import type { Experiment } from '../../core/experiment/experiment';
import { Scope } from '../../core/experiment/scope';
import { shapesOf, type Shape } from '../../core/experiment/shapes';
import type { Timing } from '../../core/experiment/timing';
import type { DeviceRecord } from '../../core/profile/record';
import { physicsOf } from '../models';
import type { Backend, Output, Physics } from '../solver';
import { ArrayWriter } from '../store/arrays';
import { SpoolWriter } from '../store/spool';
import { beginRecord, dropRecord, endRecord } from '../trace/records';
import { onBehalfOf } from '../trace/timeline';
import type { LaunchRequest, LaunchResult, Measurement } from './protocol';
import { Stepper } from './stepper';

/** How a launch is solved: by this device, or by a team that it leads. */
export interface Conduct {
  physics: Physics;
  /** What each device did, once it has taken so many steps of the plan. */
  records(plan: Timing, steps: number): Promise<DeviceRecord[]>;
}

/** Sets up the given points as lanes of one solver, with their rows going to `store`. */
async function prepare(
  backend: Backend,
  experiment: Experiment,
  { points, outline }: Shape,
  store: (rows: Float64Array[]) => void,
  physics = physicsOf(experiment),
) {
  const scope = new Scope(experiment, points);
  const course = {
    experiment,
    planAt: (step: number) => physics.plan(new Scope(experiment, points, step), outline),
    consume: (batch: unknown) => store(recorder.rows(batch)),
  };
  const stepper = await Stepper.create(physics, backend, course, outline.lanes * points.length);
  const recorder = physics.recorder(scope, stepper.plan);
  return { stepper, recorder };
}

/** Runs points to their end. `proceed` hears of progress, and may call the launch off. */
export function runLaunch(
  backend: Backend,
  experiment: Experiment,
  request: LaunchRequest,
  proceed: (share: number) => boolean,
  team?: Conduct,
): Promise<LaunchResult | undefined> {
  if (team) return solve(backend, experiment, request, proceed, team);
  return onBehalfOf(request, () => {
    const [physics, record] = [physicsOf(experiment), beginRecord(backend, request.job)];
    const records: Conduct['records'] = async (plan, steps) => [
      await endRecord(backend, record, { physics, plan, steps }),
    ];
    return solve(backend, experiment, request, proceed, { physics, records }).finally(() => dropRecord(record));
  });
}

async function solve(
  backend: Backend,
  experiment: Experiment,
  { points, outline, spool, folder }: LaunchRequest,
  proceed: (share: number) => boolean,
  conduct: Conduct,
): Promise<LaunchResult | undefined> {
  const { timeline } = backend;
  const writer = new SpoolWriter(spool, experiment.model.tables(experiment.settings), points.length === 1);
  const arrays = new ArrayWriter(folder);
  const output: Output = { rows: (tables) => writer.append(tables), bytes: (file, bytes) => arrays.write(file, bytes) };
  const { stepper, recorder } = await timeline.until('setup', () =>
    prepare(backend, experiment, { points, outline }, (rows) => writer.append(rows), conduct.physics),
  );
  try {
    const started = performance.now();
    const { steps } = stepper.plan;
    let stop = recorder.nextStop(0);
    while (!recorder.exhausted && (stepper.step < steps || stepper.step === stop)) {
      if (!proceed(stepper.done / steps)) return undefined;
      if (stepper.step === stop) {
        await stepper.drain();
        await timeline.until('record', () => recorder.stop(stepper.solver, stop, output));
        stop = recorder.nextStop(stop + 1);
      } else {
        await stepper.pump(stop);
      }
    }
    await stepper.drain();
    const measures = await timeline.until('record', () => recorder.measures(stepper.solver));
    return {
      points,
      measures,
      failures: recorder.failures,
      extents: writer.extents,
      seconds: (performance.now() - started) / 1000,
      records: await conduct.records(stepper.plan, stepper.done),
    };
  } finally {
    stepper.dispose();
    writer.close();
  }
}

/** Times the same loop as a launch, once batches have grown to their size. */
export async function measure(backend: Backend, experiment: Experiment, seconds: number): Promise<Measurement> {
  const started = performance.now();
  const { stepper } = await prepare(backend, experiment, shapesOf(experiment)[0], () => undefined);
  const setupSeconds = (performance.now() - started) / 1000;
  const runFor = async (span: number): Promise<number> => {
    const [from, first] = [performance.now(), stepper.step];
    while (performance.now() - from < span * 1000 && stepper.step < stepper.plan.steps) await stepper.pump(Infinity);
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
