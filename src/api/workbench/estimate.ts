import type { RunCommands } from '../../core/bridge/runs';
import { parseSource } from '../../core/experiment/source';
import { modelOf } from '../../core/models';
import { expectObject } from '../../core/schema/reader';
import { devicesNamed } from '../../engine/schedule/choice/request';
import type { Engine } from '../../engine/schedule/engine';
import { Estimator, writeSeconds } from '../../engine/schedule/estimate/estimator';

/** Estimates the seconds of a run from the sizes that the page has worked out, so that no input file is read again. */
export async function estimateRun(
  engine: Engine,
  { text, device, isFloat64, launchGroups, bytes }: Parameters<RunCommands['estimateRun']>[0],
): Promise<number> {
  const { devices } = engine;
  const { calibration } = modelOf(expectObject(parseSource(text).value, ''));
  const groups = launchGroups.map(({ points, ...size }) => ({ resources: { ...size, memoryBytes: 0 }, count: points }));
  const estimator = new Estimator(engine, calibration, groups);
  const named = isFloat64 ? [devices.cpu] : await devicesNamed(devices, device === 'auto' ? 'all' : device);
  await estimator.measure(named);
  return estimator.pool(named).seconds + writeSeconds(bytes, devices.threads);
}
