/** Prints a zone's program as the functions that kernels/neuron/cells.wgsl calls. */
import timeLoop from '../../../../kernels/neuron/cells.wgsl?raw';
import keyframes from '../../../../kernels/neuron/keyframes.wgsl?raw';
import samples from '../../../../kernels/neuron/samples.wgsl?raw';
import { present } from '../../../core/assert';
import { pick, type Values } from '../../../core/experiment/scope';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import { probeSlot } from '../../../core/neuron/probes';
import type { Node } from '../../compiler/graph';
import { printOverlappedWgsl, printWgsl, WGSL_TYPES, wgslName } from '../../compiler/wgsl';
import { CellProgram } from '../program/cell';
import type { Updates } from '../program/lane';
import { mayHaveEvent, detectEvents } from '../program/spikes';
import { stateVariables } from '../program/state';
import { printReservation, type CellTuning } from './cell-tuning';
import { printProbes, PREAMBLE } from './shader-parts';

export function printCellKernel(zone: ZonePlan, tuning: CellTuning, keyframed: boolean): string {
  const program = new CellProgram(zone, 'wgsl', 'f32', true);
  const variables = stateVariables(zone).map(({ name, type }, i) => ({
    name,
    field: `variable${i}`,
    type: WGSL_TYPES[type],
  }));
  const slots = [...zone.slots].map(([name, { type }], i) => ({
    name,
    field: `slot${i}`,
    type: WGSL_TYPES[type],
  }));
  const inputs = new Map([
    ['step', 'step'],
    ['intervalStart', 'intervalStart'],
    ...variables.map(({ name, field }) => [`state/${name}`, `state.${field}`] as const),
    ...slots.map(({ name, field }) => [`slot/${name}`, `slots.${field}`] as const),
  ]);
  const input = (name: string): string => present(inputs.get(name), name);

  const struct = (name: string, fields: typeof variables): string =>
    `struct ${name} { ${fields.map(({ field, type }) => `${field}: ${type}`).join(', ')} }`;
  const returning = (name: string, type: string, results: Node[], value: string, print = printWgsl): string =>
    `fn ${name}(state: State, slots: Slots, step: i32, intervalStart: i32) -> ${type} {\n${print(results, input)}\n  return ${value};\n}`;
  const scalar = (name: string, result: Node): string =>
    returning(name, WGSL_TYPES[result.type], [result], wgslName(result));
  const updating = (name: string, updates: Updates, print = printWgsl): string => {
    const fields = variables.map((variable) => {
      const node = updates.get(variable.name);
      return node ? wgslName(node) : `state.${variable.field}`;
    });
    return returning(name, 'State', [...updates.values()], `State(${fields.join(', ')})`, print);
  };
  const loading = (name: string, buffer: string): string =>
    `fn ${name}(at: u32, stride: u32) -> State { return State(${variables.map(({ type }, i) => `bitcast<${type}>(${buffer}[at + ${i} * stride])`).join(', ')}); }`;
  const observed = printProbes(program, input);
  const probed = zone.probeSets.map((_, i) => `(${input(`slot/${probeSlot(i)}`)} >= 0)`);
  const { updates, code } = detectEvents(program);

  return [
    PREAMBLE,
    timeLoop,
    ...(keyframed
      ? [
          keyframes,
          `const VARIABLES = ${variables.length}u;`,
          `fn probeNumber(slots: Slots) -> u32 { return u32(${input(`slot/${probeSlot(0)}`)}); }`,
          loading('loadKeyframe', 'stateOut'),
        ]
      : [samples]),
    `const THREADS = ${tuning.threads}u;`,
    `const HAS_PROBES = ${String(probed.length > 0)};`,
    `fn isProbed(slots: Slots) -> bool { return ${probed.join(' | ') || 'false'}; }`,
    printReservation(tuning.reservedRegisters),
    `fn recorded(i: i32) -> f32 { return bitcast<f32>(slotWord(${slots.length}, u32(i))); }`,
    struct('State', variables),
    struct('Slots', slots),
    `fn loadSlots(lane: u32) -> Slots { return Slots(${slots.map(({ type }, i) => `bitcast<${type}>(slotWord(${i}, lane))`).join(', ')}); }`,
    loading('loadState', 'stateIn'),
    `fn storeState(at: u32, stride: u32, state: State) { ${variables.map(({ field }, i) => `stateOut[at + ${i} * stride] = bitcast<u32>(state.${field});`).join(' ')} }`,
    updating('initial', program.initial()),
    updating('stepped', program.stepped().updates, printOverlappedWgsl),
    scalar('intervalSteps', program.intervalSteps()),
    scalar('mayHaveEvent', mayHaveEvent(program, VOLTAGE_BOUND)),
    scalar('eventCode', code),
    updating('afterEvents', updates),
    `fn observe(state: State, slots: Slots, step: i32, intervalStart: i32, row: u32) {\n${observed}\n}`,
  ].join('\n\n');
}

/** Packs the shader's `slotWords`. The recorded currents come last, as one more slot. */
export function packSlots({ slots, recordedCurrents, lanes }: ZonePlan): Int32Array<ArrayBuffer> {
  const inEveryLane = (values: Values): Values =>
    typeof values === 'number' || values.length === lanes
      ? values
      : new Float64Array(lanes).map((_, lane) => pick(values, lane));
  const all = [
    ...[...slots.values()].map((slot) => ({ ...slot, values: inEveryLane(slot.values) })),
    { type: 'float', values: recordedCurrents },
  ];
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
