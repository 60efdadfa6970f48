import type { Workload } from '../../core/experiment/launch-groups';
import type { Checkpoint } from '../store/checkpoint';
import type { FinishedLaunch } from '../store/launch';
import type { JobChoice } from './choice/job';
import { MemoryLimits } from './devices/free-memory';
import { instancesOf } from './devices/instances';
import type { Engine } from './engine';
import { Estimator } from './estimate/estimator';
import type { LaunchSettings } from './pool/device-handle';
import { Scheduler } from './pool/scheduler';
import type { SolveListener } from './pool/tally';
import { WorkerHandle, type WorkerContext } from './pool/worker-handle';

/** Solves points on the chosen devices. Each device is a worker of the pool, unless they share a point as one worker. */
export function solvePoints(
  engine: Engine,
  work: Workload,
  { devices, shared }: Pick<JobChoice, 'devices' | 'shared'>,
  settings: LaunchSettings,
  listener: SolveListener,
  checkpoints: Checkpoint[] = [],
): Promise<FinishedLaunch[]> {
  const context: WorkerContext = {
    devices: engine.devices,
    work,
    settings,
    notice: (message) => listener.notice(message),
    spooled: (rows) => listener.spooled?.(rows),
  };
  const estimator = Estimator.of(engine, work);
  const instances = instancesOf(engine.devices, devices);
  const memory = new MemoryLimits(work, instances);
  const group = shared && { ranks: estimator.ranks(instances), division: shared.sharing.division, mode: shared.mode };
  const workers = group
    ? [new WorkerHandle(context, instances, memory, group)]
    : instances.map((instance) => new WorkerHandle(context, [instance], memory));
  return new Scheduler(context, workers, estimator, listener, checkpoints).run();
}
