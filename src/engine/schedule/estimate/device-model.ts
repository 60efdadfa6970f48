/** The performance model of one device instance: how long a launch takes on it, and how large a launch should be. */
import type { Calibration, ResourceEstimate } from '../../../core/experiment/model';
import type { DeviceInstance } from '../devices/instances';
import type { DeviceCost } from './costs';

const MAX_LAUNCH_BYTES = 2 ** 29;
const MAX_LAUNCH_SAMPLES = 2 ** 20;
/** The engine's thread notes a launch's measures in one go. Only a card needs more points than this to be kept busy. */
const MAX_LAUNCH_POINTS = 2 ** 16;
/** One more thread is of use once it has about this share of the nodes that would keep it busy. */
const LEAST_THREAD_SHARE = 1 / 4;
/** Roughly the seconds that a step takes on any device that it just fills. */
const FILLED_STEP = 2e-5;
/** Roughly the seconds in which a host sorts and stores one event. */
const EVENT_SECONDS = 7e-8;

/** The figures of a point from which its time follows. */
export type PointSize = Pick<
  ResourceEstimate,
  'nodes' | 'steps' | 'weight' | 'latency' | 'threads' | 'events' | 'memoryBytes'
>;

/** `least` points fill a device. A launch has up to `most`, which is few enough for results to come in steadily. */
export interface LaunchSize {
  least: number;
  most: number;
  /** A multiple of this many points leaves no lanes idle. */
  multiple?: number;
}

export interface DeviceModel {
  /** Devices of one family are taken to be alike until each has been timed. */
  family: string;
  /** True if the device has never been measured. */
  guessed: boolean;
  /** The seconds to open the device and set up a first solver. */
  startup: number;
  /** The least seconds that a step of the calibration takes, however few its nodes. */
  leastStep: number;
  /** The time to solve these points in one launch, without its set-up. */
  launchSeconds(resources: PointSize, points: number): number;
  launchSize(resources: ResourceEstimate): LaunchSize;
}

export const isCard = ({ device }: DeviceInstance): boolean => device.kind === 'gpu' && !device.software;

function guessCost({ saturatingNodes }: Calibration, instance: DeviceInstance): DeviceCost {
  const { device, threads } = instance;
  // A card is taken to be fast: a CPU that took too little can take more, but too much must be cancelled.
  const filled = FILLED_STEP / 4;
  if (isCard(instance)) return { device, startup: 0.5, step: filled / 16, nodeStep: filled / saturatingNodes.gpu };
  const nodeStep = FILLED_STEP / saturatingNodes.thread;
  return device.kind === 'cpu'
    ? { device, startup: 0.05, step: FILLED_STEP / 128, nodeStep: nodeStep / threads }
    : { device, startup: 0.5, step: FILLED_STEP, nodeStep: 2 * nodeStep };
}

export function launchSize(
  { saturatingNodes }: Calibration,
  instance: DeviceInstance,
  resources: ResourceEstimate,
): LaunchSize {
  const { threads } = instance;
  const fillingNodes = isCard(instance) ? saturatingNodes.gpu : saturatingNodes.thread * threads;
  const briefWork = isCard(instance) ? 2e10 : 1e8 * threads;
  const multiple =
    instance.device.kind === 'cpu' && resources.pointsPerVector ? threads * resources.pointsPerVector : 1;
  const pointsFor = (nodes: number, of = 1): number => {
    const wanted = Math.max(nodes / resources.nodes, threads / (resources.threads ?? Infinity));
    const bounds = [
      of * Math.max(Math.floor(wanted / of), 1),
      MAX_LAUNCH_SAMPLES / resources.sampleWidth,
      MAX_LAUNCH_BYTES / resources.memoryBytes,
      isCard(instance) ? Infinity : MAX_LAUNCH_POINTS,
    ];
    return Math.max(1, Math.floor(Math.min(...bounds)));
  };
  const packed = isCard(instance) ? (resources.nodesPerInvocation ?? 1) : 1;
  return {
    least: pointsFor(isCard(instance) ? fillingNodes : (LEAST_THREAD_SHARE * fillingNodes) / 2),
    most: pointsFor(
      packed * Math.min(Math.max(fillingNodes, briefWork / resources.steps), 2 * saturatingNodes.gpu),
      multiple,
    ),
    multiple,
  };
}

/** Without a measured cost, the model rests on a guess. */
export function deviceModel(calibration: Calibration, instance: DeviceInstance, measured?: DeviceCost): DeviceModel {
  const { startup, step, nodeStep } = measured ?? guessCost(calibration, instance);
  const isCpu = instance.device.kind === 'cpu';
  return {
    family: isCpu ? 'cpu' : instance.device.name,
    guessed: !measured,
    startup,
    leastStep: step,
    launchSeconds(resources, points) {
      const nodes = points * resources.nodes;
      // A CPU's cost is that of all its threads, and small work does not use them all.
      const usefulThreads = Math.max(nodes / (LEAST_THREAD_SHARE * calibration.saturatingNodes.thread), 1);
      const busyThreads = Math.min(usefulThreads, points * (resources.threads ?? Infinity));
      const idleness = isCpu ? Math.max(instance.threads / busyThreads, 1) : 1;
      const latency = isCpu ? 0 : (resources.latency ?? 0);
      const stepSeconds = Math.max(resources.weight * Math.max(step, nodes * nodeStep * idleness), latency * step);
      return resources.steps * stepSeconds + points * (resources.events ?? 0) * EVENT_SECONDS;
    },
    launchSize: (resources) => launchSize(calibration, instance, resources),
  };
}
