import { formatSeconds } from '../../core/format';
import type { Choice, DeviceInfo } from '../../core/messages';
import { InputError, messageOf, suggest } from '../../core/problem';
import { cpuRoom } from '../cpu/room';
import type { Cost, Costs } from './costs';
import type { Devices } from './devices';
import { bestTeam, leadingGpus, solveSeconds } from './forecast';
import { largestShape, pointCount, type Work } from './room';
import { seatsOf, shareCores } from './seats';
import { guessCost } from './speed';
import { whyUnreachable } from './twins';

/** No GPU starts in less, so for a shorter run it is not worth looking for one. */
const LEAST_GPU_STARTUP = 0.2;

/** Several devices must be expected to need at most this share of the best one's time, and to save this many seconds. */
const TEAM_SHARE = 0.9;
const LEAST_SAVING = 0.3;

function refuseDevice(message: string): never {
  throw new InputError([{ path: '', source: '--device', message }]);
}

/** The device, or for a sweep the devices, expected to finish first. A live run goes on and on, so its start-up does not count. */
export async function chooseFastest(devices: Devices, costs: Costs, work: Work, live: boolean): Promise<Choice> {
  const onCpu = (reason: string): Choice => ({ devices: [devices.cpu], reason });
  if (work.experiment.settings.precision === 'f64') return onCpu('only the CPU computes in f64');
  const { yardstick } = work.experiment.model;
  const fitsCpu = largestShape(work).outline.memoryBytes <= cpuRoom();
  if (!live && fitsCpu && !costs.knowsGpus(yardstick)) {
    const seconds = solveSeconds(work, await costs.cpu(yardstick), devices.threads);
    if (seconds < LEAST_GPU_STARTUP)
      return onCpu(`it needs about ${formatSeconds(seconds)}, less than a GPU takes to start`);
  }
  const [cpu, gpus] = [await costs.cpu(yardstick), await costs.gpus(yardstick)];
  if (gpus.length === 0) return onCpu('this machine has no usable hardware GPU');

  const startup = (cost: Cost): number => (live || devices.isOpen(cost.device) ? 0 : cost.startup);
  const total = (cost: Cost): number => startup(cost) + solveSeconds(work, cost, devices.threads);
  const [best, second] = [...(fitsCpu ? [cpu] : []), ...gpus].sort((a, b) => total(a) - total(b));
  const describe = (cost: Cost): string =>
    formatSeconds(total(cost)) +
    (cost !== cpu && startup(cost) > 0 ? ` (${formatSeconds(startup(cost))} to start)` : '');
  const nameOf = (cost: Cost): string => (cost === cpu ? 'the CPU' : cost.device.name);
  let reason = fitsCpu
    ? `it needs about ${describe(best)}, against ${describe(second)} on ${nameOf(second)}`
    : 'it is too large for the CPU';
  if (!live && pointCount(work) > 1) {
    const team = bestTeam(devices, work, [...gpus, cpu], startup);
    if (team.devices.length > 1 && team.seconds < Math.min(TEAM_SHARE * total(best), total(best) - LEAST_SAVING)) {
      for (const device of team.devices) if (device.kind === 'gpu') devices.open(device).catch(() => costs.forget());
      const against = `${describe(best)} on ${nameOf(best)} alone`;
      return {
        devices: team.devices,
        reason: `together they need about ${formatSeconds(team.seconds)}, against ${against}`,
      };
    }
    reason += ', and sharing the points among devices would save too little';
  }
  if (best === cpu) return onCpu(reason);
  try {
    await devices.open(best.device);
    return { devices: [best.device], reason };
  } catch (error) {
    await costs.forget();
    return onCpu(`the GPU cannot be used: ${messageOf(error)}`);
  }
}

async function named(devices: Devices, id: string): Promise<DeviceInfo> {
  if (id === 'cpu') return devices.cpu;
  if (id === 'auto' || id === 'all') refuseDevice(`"${id}" stands alone. A list names devices: gpu0,cpu.`);
  const gpus = await devices.gpus();
  const found = id === 'gpu' ? gpus.at(0) : gpus.find((gpu) => gpu.id === id);
  if (found) return found;
  const hidden = devices.unreachable.find((gpu) => gpu.id === id);
  if (hidden) refuseDevice(`${id} cannot be used: ${whyUnreachable(hidden)}.`);
  if (id === 'gpu')
    refuseDevice(
      `No WebGPU adapter was found${devices.gpuTrouble ? ` (${devices.gpuTrouble})` : ''}. Install a GPU driver, or use --device cpu.`,
    );
  return refuseDevice(
    `There is no device "${id}". ${suggest(id, ['auto', 'cpu', 'gpu', 'all', ...gpus.map((gpu) => gpu.id)])} "spikewave devices" lists them.`,
  );
}

/** `request` is all, or ids with commas between. */
export async function devicesNamed(devices: Devices, request: string): Promise<DeviceInfo[]> {
  if (request === 'all') return [...(await devices.gpus()).filter(({ software }) => !software), devices.cpu];
  return Promise.all(request.split(',').map((id) => named(devices, id.trim())));
}

/** Listing the GPUs takes up to a second. Where the CPU would do most of a sweep, it is not made to wait for that. */
function allFromMemory(devices: Devices, costs: Costs, work: Work): DeviceInfo[] | undefined {
  const { yardstick } = work.experiment.model;
  const [cpu, gpus] = [costs.known(seatsOf(devices, [devices.cpu])[0], yardstick), costs.knownGpus(yardstick)];
  if (!cpu || !gpus?.length) return undefined;
  const seconds = (cost: Cost): number => solveSeconds(work, cost, devices.threads);
  if (gpus.some((gpu) => gpu.startup + seconds(gpu) < seconds(cpu))) return undefined;
  return [...gpus.map(({ device }) => device), devices.cpu];
}

/** The devices as they are to work side by side. */
export function together(devices: Devices, costs: Costs, chosen: DeviceInfo[], work: Work): DeviceInfo[] {
  const { yardstick } = work.experiment.model;
  const expected = seatsOf(devices, chosen).map((seat) => costs.known(seat, yardstick) ?? guessCost(yardstick, seat));
  return shareCores(devices, chosen, leadingGpus(devices, work, expected));
}

/** `request` is auto, all, or ids with commas between. */
export async function chooseDevices(
  devices: Devices,
  costs: Costs,
  request: string,
  work: Work,
  live = false,
): Promise<Choice> {
  if (request === 'auto') return chooseFastest(devices, costs, work, live);
  const wide = work.experiment.settings.precision === 'f64';
  if (wide && request === 'all') return { devices: [devices.cpu], reason: 'only the CPU computes in f64' };
  const shared = !live && pointCount(work) > 1;
  const remembered = shared && request === 'all' ? allFromMemory(devices, costs, work) : undefined;
  const asked = remembered ?? (await devicesNamed(devices, request));
  const able = wide ? asked.filter(({ kind }) => kind === 'cpu') : asked;
  const needed = seatsOf(devices, able).filter(({ copy }, i) => (shared ? copy < pointCount(work) : i === 0));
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
