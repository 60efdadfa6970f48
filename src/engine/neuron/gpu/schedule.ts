/** The dispatches of a batch in order, and the `Batch` of kernels/neuron/batch.wgsl for each. */
import type { NeuronPlan } from '../../../core/neuron/plan';
import { RECORD_BYTES } from '../../gpu/backend';
import { firstLanesOf, nextSample, samplingOf, snapshotLayout } from '../batch';
import type { NeuronBuffers, Stage } from './buffers';
import type { Member } from './unit-kernel';

export interface Submitted {
  start: number;
  end: number;
  withSnapshot: boolean;
  parity: number;
}

interface Dispatch {
  stage: Stage;
  pipeline: GPUComputePipeline;
  /** Of its record. A stage of independent cells is bound to the one at its own index. */
  offsets: number[];
  invocations: number;
  threads?: number;
}

const RECORD_WORDS = RECORD_BYTES / 4;
/** The words of a record that differ from epoch to epoch. */
const EPOCH_WORDS = 5;

export const phasesOf = (stages: Stage[]): number => Math.max(...stages.map(({ phases = 1 }) => phases));

export function schedule(
  plan: NeuronPlan,
  { stages, eventCapacity }: NeuronBuffers,
  entry: 'initialise' | 'advance',
  { start, end, withSnapshot, parity }: Submitted,
) {
  const { firstStep, sampleCount } = samplingOf(plan, start, end);
  const [firstLanes, { parts }] = [firstLanesOf(plan), snapshotLayout(plan)];
  const inEpochs = stages.filter(({ extra }) => extra.length > 0);
  const span = Math.min(...inEpochs.map((stage) => stage.span), Math.max(end - start, 1));
  const epochs = inEpochs.length > 0 ? Math.max(Math.ceil((end - start) / span), 1) : 0;
  const phases = entry === 'advance' && end > start ? phasesOf(stages) : 1;
  const words = new Int32Array(RECORD_WORDS * (plan.groups.length + epochs * phases));
  const restOf = ({ group, stateAt }: Member): number[] => {
    const { offset, stride, cells, rows } = parts[group];
    const snapshot = [sampleCount * plan.sampleWidth + offset, stride, cells, rows.length];
    const place = [plan.groups[group].lanes, firstLanes[group], stateAt];
    return [plan.sampleEvery, plan.steps, plan.sampleWidth, eventCapacity, parity, ...place, ...snapshot];
  };
  let records = 0;
  const record = (from: number, to: number, rest: number[], phase = 0): number[] => {
    // Only the first phase may take a sample at the start. Each takes one at the end, and the last one's stands.
    const [sample, row] = nextSample(plan, phase === 0 ? start : -1, firstStep, from);
    words.set([from, to, sample, row * plan.sampleWidth, phase], RECORD_WORDS * records);
    words.set(rest, RECORD_WORDS * records + EPOCH_WORDS);
    return [RECORD_BYTES * records++];
  };
  const advancing = (stage: Stage, offsets: number[]): Dispatch => {
    const { program, invocations, threads } = stage;
    return { stage, pipeline: program.pipelines[entry], offsets, invocations, threads };
  };

  const snapshots = stages.flatMap((stage) =>
    stage.members.map((member): Dispatch => {
      const own = record(start, end, restOf(member));
      const offsets = inEpochs.includes(stage) ? own : [];
      return { stage, pipeline: stage.program.pipelines.snapshot, offsets, invocations: parts[member.group].cells };
    }),
  );
  const dispatches = stages.flatMap((stage) => (inEpochs.includes(stage) ? [] : advancing(stage, [])));
  const rest = restOf(stages[0].members[0]);
  for (let epoch = 0, from = start; epoch < epochs; epoch++, from += span) {
    for (let phase = 0; phase < phases; phase++) {
      const offsets = record(from, Math.min(from + span, end), rest, phase);
      for (const stage of inEpochs) if (phase < (stage.phases ?? 1)) dispatches.push(advancing(stage, offsets));
    }
  }
  return { words, dispatches: withSnapshot ? dispatches.concat(snapshots) : dispatches };
}
