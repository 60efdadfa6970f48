/** Prints a population's program as the functions that kernels/neuron/cells.wgsl calls. */
import timeLoop from '../../../../kernels/neuron/cells.wgsl?raw';
import { present } from '../../../core/assert';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { PopulationPlan } from '../../../core/neuron/plan';
import type { Node } from '../../compiler/graph';
import { printWgsl, WGSL_TYPES, wgslName } from '../../compiler/wgsl';
import { CellProgram } from '../program/cell';
import type { Updates } from '../program/lane';
import { needsReview, review } from '../program/spikes';
import { stateRows } from '../program/state';
import { observing, PREAMBLE } from './shader-parts';

export function printCellKernel(population: PopulationPlan): string {
  const program = new CellProgram(population, 'wgsl', 'f32', true);
  const rows = stateRows(population).map(({ name, type }, i) => ({ name, member: `row${i}`, type: WGSL_TYPES[type] }));
  const slots = [...population.slots].map(([name, { type }], i) => ({
    name,
    member: `slot${i}`,
    type: WGSL_TYPES[type],
  }));
  const inputs = new Map([
    ['step', 'step'],
    ['stretchStart', 'stretchStart'],
    ...rows.map(({ name, member }) => [`state/${name}`, `state.${member}`] as const),
    ...slots.map(({ name, member }) => [`slot/${name}`, `slots.${member}`] as const),
  ]);
  const input = (name: string): string => present(inputs.get(name), name);
  const compute = (results: Node[]): string => printWgsl(results, input);

  const struct = (name: string, members: typeof rows): string =>
    `struct ${name} { ${members.map(({ member, type }) => `${member}: ${type}`).join(', ')} }`;
  const returning = (name: string, type: string, results: Node[], value: string): string =>
    `fn ${name}(state: State, slots: Slots, step: i32, stretchStart: i32) -> ${type} {\n${compute(results)}\n  return ${value};\n}`;
  const scalar = (name: string, result: Node): string =>
    returning(name, WGSL_TYPES[result.type], [result], wgslName(result));
  const updating = (name: string, updates: Updates): string => {
    const members = rows.map((row) => {
      const node = updates.get(row.name);
      return node ? wgslName(node) : `state.${row.member}`;
    });
    return returning(name, 'State', [...updates.values()], `State(${members.join(', ')})`);
  };
  // Printed first, it puts all the gates' rates ahead of their updates, and a lone warp steps a seventh faster.
  const observed = observing(program, input);
  const { updates, code } = review(program);

  return [
    PREAMBLE,
    timeLoop,
    `fn recorded(i: i32) -> f32 { return bitcast<f32>(slotWord(${slots.length}, u32(i))); }`,
    struct('State', rows),
    struct('Slots', slots),
    `fn loadSlots(lane: u32) -> Slots { return Slots(${slots.map(({ type }, i) => `bitcast<${type}>(slotWord(${i}, lane))`).join(', ')}); }`,
    `fn loadState(lane: u32) -> State { return State(${rows.map(({ type }, i) => `bitcast<${type}>(stateIn[${i} * batch.lanes + lane])`).join(', ')}); }`,
    `fn storeState(lane: u32, state: State) { ${rows.map(({ member }, i) => `stateOut[${i} * batch.lanes + lane] = bitcast<u32>(state.${member});`).join(' ')} }`,
    updating('initial', program.initial()),
    updating('stepped', program.stepped()),
    scalar('stretch', program.stretch()),
    scalar('needsReview', needsReview(program, VOLTAGE_BOUND)),
    scalar('eventCode', code),
    updating('reviewed', updates),
    `fn observe(state: State, slots: Slots, step: i32, stretchStart: i32, row: u32) {\n${observed}\n}`,
  ].join('\n\n');
}

/** The words of the shader's `slotWords`. The recorded currents come last, as one more slot. */
export function packSlots({ slots, recordedCurrents }: PopulationPlan): Int32Array<ArrayBuffer> {
  const all = [...slots.values(), { type: 'float', values: recordedCurrents }];
  const lengths = all.map(({ values }) => (typeof values === 'number' ? 1 : values.length));
  const words = new Int32Array(lengths.reduce((sum, length) => sum + length, 2 * all.length));
  const floats = new Float32Array(words.buffer);
  let offset = 2 * all.length;
  all.forEach(({ type, values }, i) => {
    const shared = typeof values === 'number';
    words.set([offset, shared ? 0 : 1], 2 * i);
    (type === 'int' ? words : floats).set(shared ? [values] : values, offset);
    offset += lengths[i];
  });
  return words;
}
