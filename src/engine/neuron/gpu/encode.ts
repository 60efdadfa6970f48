/** The commands of a batch. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { firstLanesOf, samplingOf, snapshotLayout } from '../batch';
import type { NeuronBuffers, Stage } from './buffers';

/** Words that one invocation carries over. */
const CARRIED_WORDS = 8;

export interface Submitted {
  start: number;
  end: number;
  withSnapshot: boolean;
  parity: number;
}

function writeBatches(
  { device }: GpuBackend,
  plan: NeuronPlan,
  buffers: NeuronBuffers,
  { start, end, parity }: Submitted,
  span: number,
): void {
  const { firstStep, sampleCount } = samplingOf(plan, start, end);
  const [firstLanes, { parts }] = [firstLanesOf(plan), snapshotLayout(plan)];
  const common = [
    start,
    end,
    firstStep,
    span,
    plan.sampleEvery,
    plan.steps,
    plan.sampleWidth,
    buffers.eventCapacity,
    parity,
  ];
  for (const { members, batches } of buffers.stages) {
    members.forEach(({ population, stateAt }, i) => {
      const { offset, stride, cells, rows } = parts[population];
      const snapshot = [sampleCount * plan.sampleWidth + offset, stride, cells, rows.length];
      device.queue.writeBuffer(
        batches[i],
        0,
        Int32Array.of(...common, plan.populations[population].lanes, firstLanes[population], stateAt, ...snapshot),
      );
    });
  }
}

export function encode(
  backend: GpuBackend,
  plan: NeuronPlan,
  buffers: NeuronBuffers,
  entry: 'initialise' | 'advance',
  request: Submitted,
): GPUCommandEncoder {
  const { start, end, withSnapshot, parity } = request;
  const { stages } = buffers;
  const inEpochs = stages.filter(({ extra }) => extra.length > 0);
  const span = Math.min(...inEpochs.map((stage) => stage.span), Math.max(end - start, 1));
  writeBatches(backend, plan, buffers, request, span);
  const encoder = backend.device.createCommandEncoder();
  encoder.clearBuffer(buffers.events, 4 * parity, 4);
  for (const { extra } of inEpochs) encoder.clearBuffer(extra[1]);
  const pass = backend.beginPass(encoder, 'compute');
  const run = ({ bound, program, invocations, threads }: Stage, times: number): void => {
    pass.setBindGroup(0, bound[0][parity]);
    backend.dispatch(pass, program.pipelines[entry], invocations, threads, times);
  };

  for (const { bound, words } of entry === 'advance' ? buffers.carried : []) {
    pass.setBindGroup(0, bound[parity]);
    backend.dispatch(pass, buffers.carry.pipelines.carry, Math.ceil(words / CARRIED_WORDS));
  }
  const epochs = Math.ceil((end - start) / span);
  const inTurns = epochs > 0 && inEpochs.length > 1 ? inEpochs : [];
  for (const stage of stages)
    if (!inTurns.includes(stage)) run(stage, inEpochs.includes(stage) ? Math.max(epochs * stage.phases, 1) : 1);
  for (let epoch = 0; epoch < epochs; epoch++) for (const stage of inTurns) run(stage, stage.phases);

  const { parts } = snapshotLayout(plan);
  for (const { members, bound, program } of withSnapshot ? stages : []) {
    members.forEach(({ population }, i) => {
      pass.setBindGroup(0, bound[i][parity]);
      backend.dispatch(pass, program.pipelines.snapshot, parts[population].cells);
    });
  }
  pass.end();
  return encoder;
}
