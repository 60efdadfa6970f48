/** How long a launch takes on a device of a given cost, and how large it should be. */
import type { ResourceEstimate, Calibration } from '../../../core/experiment/model';
import type { DeviceCost } from './costs';
import type { DeviceInstance } from '../devices/instances';

const MAX_LAUNCH_BYTES = 2 ** 29;
const MAX_LAUNCH_SAMPLES = 2 ** 20;
/** The engine's thread notes a launch's measures in one go. Only a card needs more points than this to be kept busy. */
const MAX_LAUNCH_POINTS = 2 ** 16;
/** A thread joins in for about this share of the elements that keep it busy. */
const LEAST_THREAD_SHARE = 1 / 4;
/** Roughly what a step takes on any device that it just fills. */
const FILLED_STEP = 2e-5;

export const isCard = ({ device }: DeviceInstance): boolean => device.kind === 'gpu' && !device.software;

/** Without set-up. A CPU's cost is that of all its threads, and small work does not use them all. */
export function launchSeconds(
  { saturatingNodes }: Calibration,
  { device, step, nodeStep }: DeviceCost,
  threads: number,
  resources: ResourceEstimate,
  points: number,
): number {
  const lanes = points * resources.nodes;
  const perThread = LEAST_THREAD_SHARE * saturatingNodes.thread;
  const busy = Math.min(Math.max(lanes / perThread, 1), points * (resources.threads ?? Infinity));
  const [idleness, latency] = device.kind === 'cpu' ? [Math.max(threads / busy, 1), 0] : [1, resources.latency ?? 0];
  return resources.steps * Math.max(resources.weight * Math.max(step, lanes * nodeStep * idleness), latency * step);
}

/** To begin with on a device that has not been measured. */
export function guessCost({ saturatingNodes }: Calibration, instance: DeviceInstance): DeviceCost {
  const { device, threads } = instance;
  // A card is taken to be fast: a CPU that took too little can take more, but too much must be called off.
  const filled = FILLED_STEP / 4;
  if (isCard(instance)) return { device, startup: 0.5, step: filled / 16, nodeStep: filled / saturatingNodes.gpu };
  const laneStep = FILLED_STEP / saturatingNodes.thread;
  return device.kind === 'cpu'
    ? { device, startup: 0.05, step: FILLED_STEP / 128, nodeStep: laneStep / threads }
    : { device, startup: 0.5, step: FILLED_STEP, nodeStep: 2 * laneStep };
}

/** The points of a launch. `least` fill the device. There are more only while it stays short, so that results come in steadily. */
export function launchSize(
  { saturatingNodes }: Calibration,
  instance: DeviceInstance,
  resources: ResourceEstimate,
): { least: number; most: number } {
  const { threads } = instance;
  const [enough, briefWork] = isCard(instance)
    ? [saturatingNodes.gpu, 2e10]
    : [saturatingNodes.thread * threads, 1e8 * threads];
  const pointsFor = (lanes: number): number => {
    const bounds = [
      Math.max(lanes / resources.nodes, threads / (resources.threads ?? Infinity)),
      MAX_LAUNCH_SAMPLES / resources.sampleWidth,
      MAX_LAUNCH_BYTES / resources.memoryBytes,
      isCard(instance) ? Infinity : MAX_LAUNCH_POINTS,
    ];
    return Math.max(1, Math.floor(Math.min(...bounds)));
  };
  return {
    least: pointsFor(isCard(instance) ? enough : (LEAST_THREAD_SHARE * enough) / 2),
    most: pointsFor(Math.min(Math.max(enough, briefWork / resources.steps), 2 * saturatingNodes.gpu)),
  };
}
