/** Prints the programs of several populations as the functions that kernels/neuron/epochs.wgsl calls. */
import send from '../../../../kernels/neuron/spike-delivery.wgsl?raw';
import timeLoop from '../../../../kernels/neuron/epochs.wgsl?raw';
import { present } from '../../../core/assert';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { Node } from '../../compiler/graph';
import { printWgsl, WGSL_TYPES, wgslName } from '../../compiler/wgsl';
import { firstLanesOf } from '../batch';
import { CellProgram } from '../program/cell';
import type { Updates } from '../program/lane';
import { mayHaveEvent, detectEvents } from '../program/spikes';
import { incomingSynapses, stateVariables } from '../program/state';
import { packEpochSlots } from './epoch-slots';
import { printProbes, PREAMBLE } from './shader-parts';
import { ROUTE_WORDS, type SpikeRouting } from './tables';

const FLAT_THREADS = 128;
const SEND_BUFFER_SIZE = 128;
export const SEND_BUFFER_BYTES = 16 * SEND_BUFFER_SIZE + 64;

/** A population that a kernel advances, and the word at which its variables begin in the state. */
export interface KernelPart {
  population: number;
  stateAt: number;
}

/** Says how the lanes of an epoch kernel are shared among workgroups and invocations. */
export interface WorkgroupLayout {
  parts: KernelPart[];
  workgroups: number;
  threads: number;
  /** The dispatches that one step takes, if it takes several. */
  phases?: number;
  /** The words of state that an invocation keeps in `registers` for a dispatch, or 0 if they stay in the buffer. */
  registerWords: number;
  /** Prints the statements that go over an invocation's lanes. `call` prints the call for one lane. */
  eachLane(call: (part: number, lane: string, node: string, registerAt: number) => string): string[];
}

/**
 * Gives each lane an invocation, and each workgroup the lanes of one population. `locate` prints a statement that finds
 * a lane's system, and an expression for its node.
 */
export function flatLayout(
  plan: NeuronPlan,
  parts: KernelPart[],
  locate?: (part: number) => [before: string, node: string],
): Omit<WorkgroupLayout, 'registerWords'> {
  const lanes = parts.map(({ population }) => plan.populations[population].lanes);
  let count = 0;
  const firstWorkgroups = lanes.map((own) => (count += Math.ceil(own / FLAT_THREADS)) - Math.ceil(own / FLAT_THREADS));
  return {
    parts,
    workgroups: count,
    threads: FLAT_THREADS,
    // Before a population's first workgroup, the lane wraps around to a number that is too large.
    eachLane: (call) =>
      lanes.map((own, i) => {
        const [before, node] = locate?.(i) ?? ['', '0'];
        return `{ let lane = (workgroupIndex - ${firstWorkgroups[i]}) * THREADS + local; if lane < ${own} { ${before} ${call(i, 'lane', node, 0)} return; } }`;
      }),
  };
}

export const constants = (values: Record<string, number>): string[] =>
  Object.entries(values).map(([name, value]) => `const ${name} = ${value}u;`);

/** Prints the bodies of a part's functions, by name. Offsets in buffers are compiled in. */
function functionBodies(
  plan: NeuronPlan,
  routing: SpikeRouting,
  layout: WorkgroupLayout,
  part: number,
  packed: ReturnType<typeof packEpochSlots>,
) {
  const { population: index, stateAt } = layout.parts[part];
  const population = plan.populations[index];
  const program = new CellProgram(population, 'wgsl', 'f32');
  const variables = stateVariables(population).map(({ name }) => name);
  const stored = (variable: string): string =>
    `stateOut[${stateAt + variables.indexOf(variable) * population.lanes}u + lane]`;
  const word = (variable: string): string =>
    layout.registerWords > 0 ? `registers[registerAt + ${variables.indexOf(variable)}]` : stored(variable);
  const cell = `lane / ${population.compartments}u`;
  const input = (name: string): string => {
    const [space, key] = name.split('/');
    if (space === 'step') return 'step';
    if (space === 'solved') return `${key}Of(node)`;
    if (space === 'arrivals') return `arrived${key}`;
    if (space === 'state') return `bitcast<${WGSL_TYPES[program.state(key).type]}>(${word(key)})`;
    const slot = present(population.slots.get(key), key);
    const at = present(packed.offsets.get(slot), key);
    const bits = typeof slot.values === 'number' ? `sharedSlots[${at >> 2}][${at & 3}]` : `slotWords[${at}u + lane]`;
    return `bitcast<${WGSL_TYPES[slot.type]}>(${bits})`;
  };
  const storing = (updates: Updates, also: Node[] = []): string =>
    [
      printWgsl([...updates.values(), ...also], input),
      ...[...updates].map(([variable, node]) => `  ${word(variable)} = bitcast<u32>(${wgslName(node)});`),
    ].join('\n');

  const arrivals = routing.delayBuffer.incoming(population).map(({ ring: { at, rows: length, pitch } }, i) => {
    const here = input(`slot/${incomingSynapses(population)[i].key}:here`);
    return `var arrived${i} = 0; if ${here} != 0 { arrived${i} = takeArrivals(${at}u + u32(step) % ${length}u * ${pitch}u + ${cell}); }`;
  });
  const moving = (updates: Updates): string => {
    const needed = mayHaveEvent(program, VOLTAGE_BOUND, updates.get('before'), updates.get('v'));
    const { updates: afterEvents, code, sent } = detectEvents(program);
    const { at, count } = routing.routes[index];
    return [
      storing(updates, [needed]),
      `if ${wgslName(needed)} {`,
      storing(afterEvents, [code, sent]),
      `if ${wgslName(code)} != 0 { logEvent(${firstLanesOf(plan)[index]}u + lane, step, ${wgslName(code)}); }`,
      count > 0
        ? `if ${wgslName(sent)} > 0 { send(${at}u, ${count}u, ${population.size}u, ${cell}, step, ${wgslName(sent)}); }`
        : '',
      '}',
    ].join('\n');
  };
  const assembling = (): string => {
    const { updates, equation } = program.assembled();
    const terms = [equation.diagonal, equation.rhs, equation.base];
    return [...arrivals, storing(updates, terms), `setEquation(node, ${terms.map(wgslName).join(', ')});`].join('\n');
  };
  // The probes are built first, as in cell-kernel.ts.
  const observe = printProbes(program, input);
  const inRegisters = layout.registerWords > 0 ? variables : [];
  return {
    initial: storing(program.initial()),
    loadState: inRegisters.map((variable) => `${word(variable)} = ${stored(variable)};`).join('\n'),
    storeState: inRegisters.map((variable) => `${stored(variable)} = ${word(variable)};`).join('\n'),
    observe,
    ...(population.coupled
      ? { assemble: assembling(), finish: moving(program.finished()) }
      : { step: [...arrivals, moving(program.stepped())].join('\n') }),
  };
}

/** Prints all of a shader but `stepSystem`. */
export function printEpochKernel(plan: NeuronPlan, routing: SpikeRouting, layout: WorkgroupLayout): string {
  const populations = layout.parts.map(({ population }) => plan.populations[population]);
  const packed = packEpochSlots(populations);
  const parts = populations.map((_, part) => functionBodies(plan, routing, layout, part, packed));
  const functions = parts.flatMap((bodies, part) =>
    Object.entries(bodies).flatMap(([name, body]) => [
      `fn ${name}${part}(lane: u32, node: u32, registerAt: u32, step: i32, row: u32) {`,
      body.replaceAll('recorded(', `recorded(${packed.recordings[part]} + `),
      '}',
    ]),
  );
  const overLanes = Object.keys(parts[0]).flatMap((name) => [
    `fn ${name}All(local: u32, step: i32, row: u32) {`,
    ...layout.eachLane((part, lane, node, registerAt) => `${name}${part}(${lane}, ${node}, ${registerAt}, step, row);`),
    '}',
  ]);
  return [
    PREAMBLE,
    timeLoop,
    populations.some(({ sendsSpikes }) => sendsSpikes) ? send : 'fn endEpoch(local: u32) {}',
    ...constants({
      THREADS: layout.threads,
      WORKGROUPS: layout.workgroups,
      PHASES: layout.phases ?? 1,
      SEND_BUFFER_SIZE,
      ROUTE_WORDS,
    }),
    `@group(0) @binding(7) var<uniform> sharedSlots: array<vec4u, ${packed.shared.length / 4}>;`,
    `var<private> registers: array<u32, ${Math.max(layout.registerWords, 1)}>;`,
    ...functions,
    ...overLanes,
  ].join('\n');
}
