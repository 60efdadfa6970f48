/**
 * Finds the cards of a Slurm task. Slurm names them in variables that Vulkan does not read, and hides the others only
 * where it is set to constrain devices. Slurm and the Vulkan loader both count cards in their order on the bus.
 */
import type { Adapter } from '../../backend/gpu/adapter';
import type { Reachability } from './same-name';

/**
 * The first three variables count among the cards that the task can see. The last two count among the node's cards, and
 * serve where the first three hold UUIDs.
 */
const VARIABLES = [
  'CUDA_VISIBLE_DEVICES',
  'ROCR_VISIBLE_DEVICES',
  'GPU_DEVICE_ORDINAL',
  'SLURM_STEP_GPUS',
  'SLURM_JOB_GPUS',
];

/** Returns the indices of the cards that Slurm gave this task, if it gave any. */
export function allottedIndices(): number[] | undefined {
  if (!process.env.SLURM_JOB_ID) return undefined;
  const list = VARIABLES.map((name) => process.env[name] ?? '').find((text) => /^\d+(,\d+)*$/.test(text));
  return list?.split(',').map(Number);
}

/** Leaves out the cards of other tasks. Tasks that are given the same cards each put a different one first. */
export function allotted(adapters: Adapter[], { cards, unreachable }: Reachability): Reachability {
  const hardware = adapters.filter(({ software }) => !software);
  const indices = allottedIndices();
  // An index beyond the listing shows that the other cards are hidden already.
  const own = indices?.every((index) => index < hardware.length) ? indices.map((index) => hardware[index]) : hardware;
  const isOwn = (adapter: Adapter): boolean => adapter.software || own.includes(adapter);
  const usable = cards.filter(({ adapter }) => isOwn(adapter));

  const best = usable.filter(({ adapter }) => !adapter.software && adapter.name === usable[0].adapter.name);
  const task = Number(process.env.SLURM_ARRAY_TASK_ID ?? 0) + Number(process.env.SLURM_LOCALID ?? 0);
  const turned = [...best.slice(task % best.length), ...best.slice(0, task % best.length)];
  return {
    cards: [...turned, ...usable.filter((card) => !best.includes(card))],
    unreachable: unreachable.filter(isOwn),
  };
}
