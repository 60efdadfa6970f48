import type { Loaded } from '../../core/experiment/load';
import type { FinishedLaunch } from '../store/launch';
import type { Checkpoint } from '../store/checkpoint';
import type { Engine } from './engine';
import type { JobChoice } from './choice/job';
import { Scheduler } from './pool/scheduler';
import type { SolveListener } from './pool/tally';
import type { LaunchSettings } from './pool/worker-handle';
import { SharedRun } from './shared-point/run';

/** Solves points on the chosen devices, which take them from a pool or share a single one. */
export function solvePoints(
  engine: Engine,
  loaded: Loaded,
  { devices, shared }: JobChoice,
  common: LaunchSettings,
  listener: SolveListener,
  checkpoints: Checkpoint[] = [],
): Promise<FinishedLaunch[]> {
  return shared
    ? new SharedRun(engine, loaded, common, listener, shared.mode).run(shared.sharing, checkpoints.at(0))
    : new Scheduler(engine.devices, loaded, common, listener, engine.costs).run(devices, checkpoints);
}
