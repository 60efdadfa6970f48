/**
 * Chooses the kernels of a plan. A kernel advances one independent zone, all of a network's uncoupled
 * zones, or one cluster.
 */
import type { Cluster } from '../../../core/neuron/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { BindingKind, GpuBackend } from '../../backend/gpu/backend';
import { mechanismStates, stateVariables, structureOf } from '../program/state';
import type { SpikeRouting, WordTable } from './tables';
import { fitChains } from './chain-kernel';
import { fitCluster } from './cluster-kernel';
import { packSlots, printCellKernel } from './cell-kernel';
import { cellTuningOf } from './cell-tuning';
import { PREAMBLE_BINDINGS } from './shader-parts';
import { flatLayout, printEpochKernel, wholeState, type KernelPart, type WorkgroupLayout } from './epoch-kernel';
import { packEpochSlots } from './epoch-slots';

export interface KernelDesign {
  parts: KernelPart[];
  stateWords: number;
  /** The invocations of a dispatch, and those of a workgroup. */
  invocations: number;
  threads?: number;
  /** The most steps of a dispatch. */
  epochSteps: number;
  /** The dispatches that one step takes. */
  phases: number;
  /** The lanes whose samples are filled in from keyframes; see kernels/neuron/keyframes.wgsl. */
  keyframedLanes?: number;
  /** Whether a step is known to be short on this card. */
  isQuick?: boolean;
  key: string;
  print: () => string;
  bindings: BindingKind[];
  /**
   * Only an epoch kernel has scratch memory. It updates its state in place; a cell kernel reads one state and writes
   * the other.
   */
  scratchBytes?: number;
  slots(plan: NeuronPlan): { varying: Int32Array<ArrayBuffer>; shared?: Int32Array<ArrayBuffer> };
}

function partsOf({ zones }: NeuronPlan, indices: number[]): Pick<KernelDesign, 'parts' | 'stateWords'> {
  let stateWords = 0;
  const parts = indices.map((zone) => {
    const words = stateVariables(zones[zone]).length * zones[zone].lanes;
    return { zone, stateAt: (stateWords += words) - words };
  });
  return { parts, stateWords };
}

/** A card steps cells whose mechanisms have up to this many states in microseconds. */
const QUICK_STATES = 6;

function cellKernel(backend: GpuBackend, plan: NeuronPlan, index: number): KernelDesign {
  const zone = plan.zones[index];
  const { probeSets } = zone;
  const keyframedLanes = plan.sampleTail < Infinity && probeSets.length === 1 ? probeSets[0].count : 0;
  const keyframed = keyframedLanes > 0;
  const keyframeWords = keyframed ? (plan.sampleTail + 1) * (1 + stateVariables(zone).length) : 0;
  const tuning = cellTuningOf(backend.adapter);
  const { parts, stateWords } = partsOf(plan, [index]);
  return {
    parts,
    stateWords: stateWords + keyframedLanes * keyframeWords,
    keyframedLanes,
    isQuick: !backend.adapter.software && mechanismStates(zone) <= QUICK_STATES,
    invocations: zone.lanes,
    threads: tuning.threads,
    epochSteps: Infinity,
    phases: 1,
    key: JSON.stringify([keyframed, structureOf(zone)]),
    print: () => printCellKernel(zone, tuning, keyframed),
    bindings: [...PREAMBLE_BINDINGS, 'read-only-storage'],
    slots: ({ zones }) => ({ varying: packSlots(zones[index]) }),
  };
}

function epochKernel(plan: NeuronPlan, routing: SpikeRouting, layout: WorkgroupLayout, stepSystem: string) {
  const code = `${printEpochKernel(plan, routing, layout)}\n${stepSystem}`;
  return {
    invocations: layout.workgroups * layout.threads,
    threads: layout.threads,
    phases: layout.phases ?? 1,
    key: code,
    print: () => code,
    bindings: [...PREAMBLE_BINDINGS, 'read-only-storage', 'storage', 'uniform', 'storage', 'storage'],
    slots: ({ zones }) => packEpochSlots(layout.parts.map(({ zone }) => zones[zone])),
  } satisfies Partial<KernelDesign>;
}

/** Each workgroup takes lanes of one zone, so that one dispatch takes them all through an epoch. */
function networkKernel(plan: NeuronPlan, routing: SpikeRouting, indices: number[]): KernelDesign {
  const { parts, stateWords } = partsOf(plan, indices);
  const kept = indices.map((index) => wholeState(plan.zones[index]));
  const layout = { ...flatLayout(plan, parts), kept, registerWords: Math.max(...kept.map(({ length }) => length)) };
  const stepSystem = 'fn stepSystem(uniformIndex: u32, local: u32, step: i32) { stepAll(local, step, 0); }';
  return {
    parts,
    stateWords,
    epochSteps: plan.epoch,
    scratchBytes: 0,
    ...epochKernel(plan, routing, layout, stepSystem),
  };
}

function clusterKernel(
  backend: GpuBackend,
  plan: NeuronPlan,
  routing: SpikeRouting,
  cluster: Cluster,
  table: WordTable,
): KernelDesign {
  const { parts, stateWords } = partsOf(
    plan,
    [...cluster.parts, ...cluster.attachments].map(({ zone }) => zone),
  );
  const { layout, code, scratchBytes, epochSteps } =
    fitChains(backend, plan, cluster, parts, table) ?? fitCluster(backend, plan, cluster, parts, table);
  return {
    parts,
    stateWords,
    epochSteps: Math.min(plan.epoch, epochSteps),
    scratchBytes,
    ...epochKernel(plan, routing, layout, code),
  };
}

export function designKernels(
  backend: GpuBackend,
  plan: NeuronPlan,
  routing: SpikeRouting,
  table: WordTable,
): KernelDesign[] {
  const uncoupled = plan.zones.flatMap(({ coupled }, i) => (coupled ? [] : i));
  const connected = plan.projections.length > 0 && uncoupled.length > 0;
  return [
    ...(connected
      ? [networkKernel(plan, routing, uncoupled)]
      : uncoupled.map((zone) => cellKernel(backend, plan, zone))),
    ...plan.clusters.map((cluster) => clusterKernel(backend, plan, routing, cluster, table)),
  ];
}
