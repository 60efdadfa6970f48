import type { Loaded } from '../../core/experiment/load';
import type { FinishedLaunch } from '../store/assemble';
import type { Checkpoint } from '../store/checkpoint';
import type { Engine } from './engine';
import type { JobChoice } from './jobs/choose';
import { Scheduler } from './pool/scheduler';
import type { Listener } from './pool/tally';
import type { Common } from './pool/worker-handle';
import { SharedRun } from './shared-point/run';

/** Solves points on the chosen devices, which take them from a pool or share a single one. */
export function solvePoints(
  engine: Engine,
  loaded: Loaded,
  { devices, shared }: JobChoice,
  common: Common,
  listener: Listener,
  checkpoints: Checkpoint[] = [],
): Promise<FinishedLaunch[]> {
  return shared
    ? new SharedRun(engine, loaded, common, listener, shared.mode).run(shared.sharing, checkpoints.at(0))
    : new Scheduler(engine.devices, loaded, common, listener, engine.costs).run(devices, checkpoints);
}
