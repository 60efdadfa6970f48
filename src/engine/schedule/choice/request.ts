/** Turns a request, as `--device` spells it, into devices. */
import { pointCount, type Workload } from '../../../core/experiment/launch-groups';
import type { DeviceChoice, DeviceInfo } from '../../../core/messages';
import { refuseSource, suggest } from '../../../core/problem';
import type { Devices } from '../devices/devices';
import { instancesOf } from '../devices/instances';
import { whyUnreachable } from '../devices/same-name';
import { Estimator, type CostedDevices } from '../estimate/estimator';
import { chooseFastest, type DeviceUse } from './fastest';

const OPTION = '--device';

async function named(devices: Devices, id: string): Promise<DeviceInfo> {
  if (id === 'cpu') return devices.cpu;
  if (id === 'auto' || id === 'all') refuseSource(OPTION, `"${id}" stands alone. A list names devices: gpu0,cpu.`);
  const gpus = await devices.gpus();
  const found = id === 'gpu' ? gpus.at(0) : gpus.find((gpu) => gpu.id === id);
  // If a card is there but cannot be reached, as Slurm's choice may be, a software adapter must not replace it.
  const card = id === 'gpu' && (!found || found.software) && devices.unreachable.find(({ software }) => !software);
  if (card) refuseSource(OPTION, `${card.name} cannot be used: ${whyUnreachable(card)}.`);
  if (found) return found;
  const hidden = devices.unreachable.find((gpu) => gpu.id === id);
  if (hidden) refuseSource(OPTION, `${id} cannot be used: ${whyUnreachable(hidden)}.`);
  if (id === 'gpu')
    refuseSource(
      OPTION,
      devices.gpuTrouble
        ? `No WebGPU adapter was found: ${devices.gpuTrouble}. Until that is mended, use --device cpu.`
        : 'No WebGPU adapter was found. Install a GPU driver, or use --device cpu.',
    );
  return refuseSource(
    OPTION,
    `There is no device "${id}". ${suggest(id, ['auto', 'cpu', 'gpu', 'all', ...gpus.map((gpu) => gpu.id)])} "spikewave devices" lists them.`,
  );
}

/** `request` is all, or ids with commas between. */
export async function devicesNamed(devices: Devices, request: string): Promise<DeviceInfo[]> {
  if (request === 'all') return [...(await devices.gpus()).filter(({ software }) => !software), devices.cpu];
  return Promise.all(request.split(',').map((id) => named(devices, id.trim())));
}

/**
 * Gives the devices of `all` from the kept costs, if the CPU would finish before any GPU. Listing the GPUs takes up to
 * a second, and such a sweep should not wait for that.
 */
function allFromCosts(engine: CostedDevices, work: Workload): DeviceInfo[] | undefined {
  const { devices, costs } = engine;
  const estimator = Estimator.of(engine, work);
  const gpus = costs.knownGpus(work.experiment.model.calibration);
  if (!gpus?.length || estimator.model(instancesOf(devices, [devices.cpu])[0]).guessed) return undefined;
  const onCpu = estimator.solveSeconds(devices.cpu);
  if (gpus.some(({ device, startup }) => startup + estimator.solveSeconds(device) < onCpu)) return undefined;
  return [...gpus.map(({ device }) => device), devices.cpu];
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseDevices(
  engine: CostedDevices,
  request: string,
  work: Workload,
  use: DeviceUse = 'job',
): Promise<DeviceChoice> {
  if (request === 'auto') return chooseFastest(engine, work, use);
  const { devices } = engine;
  const isF64 = work.experiment.settings.precision === 'f64';
  if (isF64 && request === 'all') return { devices: [devices.cpu], reason: 'only the CPU computes in f64' };
  const isSweep = use !== 'live' && pointCount(work) > 1;
  const remembered = isSweep && request === 'all' ? allFromCosts(engine, work) : undefined;
  const asked = remembered ?? (await devicesNamed(devices, request));
  const able = isF64 ? asked.filter(({ kind }) => kind === 'cpu') : asked;
  const needed = instancesOf(devices, able).filter(({ copy }, i) => (isSweep ? copy < pointCount(work) : i === 0));
  const chosen = able.length === 0 ? [devices.cpu] : needed.map(({ device }) => device);
  const reason =
    able.length < asked.length
      ? 'only the CPU computes in f64'
      : chosen.length < able.length
        ? 'one point runs on one device'
        : 'as asked';
  const leftOut = (request === 'all' ? devices.unreachable : [])
    .filter(({ software }) => !software)
    .map((gpu) => `; ${gpu.id} is left out, since ${whyUnreachable(gpu)}`);
  return { devices: Estimator.of(engine, work).sideBySide(chosen), reason: reason + leftOut.join('') };
}
