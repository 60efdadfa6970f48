import { formatSeconds } from '../../core/format';
import type { Choice, DeviceInfo } from '../../core/messages';
import { InputError, messageOf, suggest } from '../../core/problem';
import { cpuRoom } from '../cpu/room';
import type { Cost, Costs } from './costs';
import type { Devices } from './devices';
import { largestShape, pointCount, type Work } from './room';

/** No GPU starts in less, so for a shorter run it is not worth looking for one. */
const LEAST_GPU_STARTUP = 0.2;

function refuseDevice(message: string): never {
  throw new InputError([{ path: '', source: '--device', message }]);
}

/** A thread joins in for about this share of the elements that keep it busy. */
const LEAST_THREAD_SHARE = 1 / 4;

/** A CPU's cost was measured on all its threads, and small work does not use them all. */
function solveSeconds({ experiment, shapes }: Work, { device, step, laneStep }: Cost, threads: number): number {
  const perThread = LEAST_THREAD_SHARE * experiment.model.yardstick.filling.thread;
  return shapes.reduce((sum, { points, outline }) => {
    const lanes = points.length * outline.lanes;
    const busy = Math.min(Math.max(lanes / perThread, 1), points.length * (outline.threads ?? Infinity));
    const [idleness, latency] = device.kind === 'cpu' ? [Math.max(threads / busy, 1), 0] : [1, outline.latency ?? 0];
    return sum + outline.steps * Math.max(outline.weight * Math.max(step, lanes * laneStep * idleness), latency * step);
  }, 0);
}

/** The device that is expected to finish first. A live run goes on and on, so its start-up does not count. */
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
  const reason = fitsCpu
    ? `it needs about ${describe(best)}, against ${describe(second)} on ${second === cpu ? 'the CPU' : second.device.name}`
    : 'it is too large for the CPU';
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
  const gpus = await devices.gpus();
  const found = id === 'gpu' ? gpus.at(0) : gpus.find((gpu) => gpu.id === id);
  if (found) return found;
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
  const chosen = wide && request === 'all' ? [devices.cpu] : await devicesNamed(devices, request);
  if (wide && chosen.some(({ kind }) => kind === 'gpu'))
    return { devices: [devices.cpu], reason: 'only the CPU computes in f64' };
  const useful = live ? 1 : pointCount(work);
  return {
    devices: chosen.slice(0, useful),
    reason: chosen.length > useful ? 'one point runs on one device' : 'as asked',
  };
}
