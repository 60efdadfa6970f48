import type { RunCommands } from '../../core/bridge/runs';
import { modelOf } from '../../core/models';
import { parseSource } from '../../core/experiment/source';
import type { ResourceEstimate } from '../../core/experiment/model';
import { expectObject } from '../../core/schema/reader';
import { devicesNamed } from '../../engine/schedule/choice/request';
import { instancesOf } from '../../engine/schedule/devices/instances';
import { launchSeconds } from '../../engine/schedule/estimate/device-model';
import type { Engine } from '../../engine/schedule/engine';

/** The least at which CSV is written. */
const BYTES_A_SECOND = 5e7;

/** Seconds, from the costs by which devices are chosen. Several devices share a sweep, and not a single point. */
export async function estimateRun(
  { devices, costs }: Engine,
  { text, device, wide, lots, bytes }: Parameters<RunCommands['estimateRun']>[0],
): Promise<number> {
  const { calibration } = modelOf(expectObject(parseSource(text).value, ''));
  const named = wide ? [devices.cpu] : await devicesNamed(devices, device === 'auto' ? 'all' : device);
  const speeds: number[] = [];
  for (const instance of instancesOf(devices, named)) {
    const cost = await costs.of(instance, calibration);
    const solving = lots.reduce(
      (sum, lot) =>
        sum +
        launchSeconds(
          calibration,
          cost,
          instance.threads,
          lot as Partial<ResourceEstimate> as ResourceEstimate,
          lot.points,
        ),
      0,
    );
    speeds.push(1 / (solving + (devices.isOpen(instance.device) ? 0 : cost.startup)));
  }
  const shared = lots.length > 1 || lots[0].points > 1;
  return 1 / (shared ? speeds.reduce((sum, speed) => sum + speed) : Math.max(...speeds)) + bytes / BYTES_A_SECOND;
}
