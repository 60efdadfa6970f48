/** Turns a request, as `--device` spells it, into devices. */
import { pointCount, type Workload } from '../../../core/experiment/launch-groups';
import type { DeviceChoice, DeviceInfo } from '../../../core/messages';
import { refuseSource, suggest } from '../../../core/problem';
import type { DeviceCost, Costs } from '../estimate/costs';
import type { Devices } from '../devices/devices';
import { chooseFastest } from './fastest';
import { leadingGpus, solveSeconds } from '../estimate/estimator';
import { instancesOf, shareCores } from '../devices/instances';
import { guessCost } from '../estimate/device-model';
import { whyUnreachable } from '../devices/same-name';

const OPTION = '--device';

async function named(devices: Devices, id: string): Promise<DeviceInfo> {
  if (id === 'cpu') return devices.cpu;
  if (id === 'auto' || id === 'all') refuseSource(OPTION, `"${id}" stands alone. A list names devices: gpu0,cpu.`);
  const gpus = await devices.gpus();
  const found = id === 'gpu' ? gpus.at(0) : gpus.find((gpu) => gpu.id === id);
  // A software adapter does not stand in for a card that is there, as the one that Slurm gave this task may be.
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

/** Listing the GPUs takes up to a second. Where the CPU would do most of a sweep, it is not made to wait for that. */
function allFromMemory(devices: Devices, costs: Costs, work: Workload): DeviceInfo[] | undefined {
  const { calibration } = work.experiment.model;
  const [cpu, gpus] = [costs.known(instancesOf(devices, [devices.cpu])[0], calibration), costs.knownGpus(calibration)];
  if (!cpu || !gpus?.length) return undefined;
  const seconds = (cost: DeviceCost): number => solveSeconds(work, cost, devices.threads);
  if (gpus.some((gpu) => gpu.startup + seconds(gpu) < seconds(cpu))) return undefined;
  return [...gpus.map(({ device }) => device), devices.cpu];
}

/** The devices as they are to work side by side. */
export function together(devices: Devices, costs: Costs, chosen: DeviceInfo[], work: Workload): DeviceInfo[] {
  const { calibration } = work.experiment.model;
  const expected = instancesOf(devices, chosen).map(
    (instance) => costs.known(instance, calibration) ?? guessCost(calibration, instance),
  );
  return shareCores(devices, chosen, leadingGpus(devices, work, expected));
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseDevices(
  devices: Devices,
  costs: Costs,
  request: string,
  work: Workload,
  live = false,
): Promise<DeviceChoice> {
  if (request === 'auto') return chooseFastest(devices, costs, work, live);
  const wide = work.experiment.settings.precision === 'f64';
  if (wide && request === 'all') return { devices: [devices.cpu], reason: 'only the CPU computes in f64' };
  const shared = !live && pointCount(work) > 1;
  const remembered = shared && request === 'all' ? allFromMemory(devices, costs, work) : undefined;
  const asked = remembered ?? (await devicesNamed(devices, request));
  const able = wide ? asked.filter(({ kind }) => kind === 'cpu') : asked;
  const needed = instancesOf(devices, able).filter(({ copy }, i) => (shared ? copy < pointCount(work) : i === 0));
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
  return { devices: together(devices, costs, chosen, work), reason: reason + leftOut.join('') };
}
