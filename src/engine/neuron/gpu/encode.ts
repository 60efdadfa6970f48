/** Encodes the GPU commands of a batch. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { firstLanesOf, samplingOf, snapshotLayout } from '../batch';
import type { NeuronBuffers, GpuKernel } from './buffers';

/** One invocation of kernels/neuron/copy-state.wgsl copies this many words. */
const COPIED_WORDS = 8;

export interface BatchRequest {
  start: number;
  end: number;
  withSnapshot: boolean;
  parity: number;
}

function writeBatches(
  { device }: GpuBackend,
  plan: NeuronPlan,
  buffers: NeuronBuffers,
  { start, end, parity }: BatchRequest,
  epochSteps: number,
): void {
  const { firstStep, sampleCount } = samplingOf(plan, start, end);
  const firstLanes = firstLanesOf(plan);
  const snapshots = snapshotLayout(plan).parts;
  const common = [
    start,
    end,
    firstStep,
    epochSteps,
    plan.sampleEvery,
    plan.steps,
    plan.sampleWidth,
    buffers.eventCapacity,
    parity,
    sampleCount,
  ];
  for (const { parts, batches, keyframedLanes = 0 } of buffers.kernels) {
    parts.forEach(({ zone, stateAt }, i) => {
      const { offset, stride, lanes, variables } = snapshots[zone];
      const snapshot = [sampleCount * plan.sampleWidth + offset, stride, lanes, variables.length];
      device.queue.writeBuffer(
        batches[i],
        0,
        Int32Array.of(...common, plan.zones[zone].lanes, firstLanes[zone], stateAt, ...snapshot, keyframedLanes),
      );
    });
  }
}

export function encode(
  backend: GpuBackend,
  plan: NeuronPlan,
  buffers: NeuronBuffers,
  entry: 'initialise' | 'advance',
  request: BatchRequest,
): GPUCommandEncoder {
  const { start, end, withSnapshot, parity } = request;
  const { kernels } = buffers;
  const inEpochs = kernels.filter(({ epoch }) => epoch);
  const epochSteps = Math.min(...inEpochs.map((kernel) => kernel.epochSteps), Math.max(end - start, 1));
  writeBatches(backend, plan, buffers, request, epochSteps);
  const encoder = backend.device.createCommandEncoder();
  encoder.clearBuffer(buffers.events, 4 * parity, 4);
  for (const { epoch } of kernels) if (epoch) encoder.clearBuffer(epoch.dispatchCounts);
  const pass = backend.beginPass(encoder, 'compute');
  const run = ({ bound, program, invocations, threads }: GpuKernel, times: number): void => {
    pass.setBindGroup(0, bound[0][parity]);
    backend.dispatch(pass, program.pipelines[entry], invocations, threads, times);
  };

  for (const { bound, words } of entry === 'advance' ? buffers.copied : []) {
    pass.setBindGroup(0, bound[parity]);
    backend.dispatch(pass, buffers.copyState.pipelines.copyState, Math.ceil(words / COPIED_WORDS));
  }
  const epochs = Math.ceil((end - start) / epochSteps);
  const interleaved = epochs > 0 && inEpochs.length > 1 ? inEpochs : [];
  for (const kernel of kernels)
    if (!interleaved.includes(kernel)) run(kernel, inEpochs.includes(kernel) ? Math.max(epochs * kernel.phases, 1) : 1);
  for (let epoch = 0; epoch < epochs; epoch++) for (const kernel of interleaved) run(kernel, kernel.phases);

  const { sampleCount } = samplingOf(plan, start, end);
  for (const { bound, program, keyframedLanes, threads } of entry === 'advance' ? kernels : []) {
    if (!keyframedLanes) continue;
    pass.setBindGroup(0, bound[0][parity]);
    backend.dispatch(pass, program.pipelines.fillSamples, sampleCount * keyframedLanes, threads);
  }

  const snapshots = snapshotLayout(plan).parts;
  for (const { parts, bound, program } of withSnapshot ? kernels : []) {
    parts.forEach(({ zone }, i) => {
      pass.setBindGroup(0, bound[i][parity]);
      backend.dispatch(pass, program.pipelines.snapshot, snapshots[zone].lanes);
    });
  }
  pass.end();
  return encoder;
}
