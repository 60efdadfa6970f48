/** Prints the programs of several populations as the functions that kernels/neuron/units.wgsl calls. */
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
import { needsReview, review } from '../program/spikes';
import { inboxesOf, stateRows } from '../program/state';
import { packUnitSlots } from './epoch-slots';
import { observing, PREAMBLE } from './shader-parts';
import { ROUTE_WORDS, type Mail } from './tables';

const FLAT_THREADS = 128;
const OUTBOX_SIZE = 128;
export const OUTBOX_BYTES = 16 * OUTBOX_SIZE + 64;

/** A population, and the word at which its rows begin in the state. */
export interface Member {
  population: number;
  stateAt: number;
}

export interface Units {
  members: Member[];
  count: number;
  threads: number;
  /** The dispatches that one step takes, if it takes several. */
  phases?: number;
  /** The words of state that an invocation holds in `held` for a dispatch; 0 if they stay in the buffer. */
  heldWords: number;
  /** Statements that go over an invocation's lanes, given the means to print a call for one. */
  eachLane(call: (member: number, lane: string, node: string, heldAt: number) => string): string[];
}

/** Gives each lane an invocation, and each workgroup the lanes of one population. `place` adds a statement, and the node. */
export function flatUnits(
  plan: NeuronPlan,
  members: Member[],
  place?: (member: number) => [before: string, node: string],
): Omit<Units, 'heldWords'> {
  const lanes = members.map(({ population }) => plan.populations[population].lanes);
  let count = 0;
  const firstPieces = lanes.map((own) => (count += Math.ceil(own / FLAT_THREADS)) - Math.ceil(own / FLAT_THREADS));
  return {
    members,
    count,
    threads: FLAT_THREADS,
    // Before a population's first workgroup, the lane wraps around to a number that is too large.
    eachLane: (call) =>
      lanes.map((own, i) => {
        const [before, node] = place?.(i) ?? ['', '0'];
        return `{ let lane = (piece - ${firstPieces[i]}) * THREADS + local; if lane < ${own} { ${before} ${call(i, 'lane', node, 0)} return; } }`;
      }),
  };
}

export const constants = (values: Record<string, number>): string[] =>
  Object.entries(values).map(([name, value]) => `const ${name} = ${value}u;`);

/** The bodies of a member's functions, by phase. Places in buffers are compiled in. */
function phasesOf(
  plan: NeuronPlan,
  mail: Mail,
  units: Units,
  member: number,
  packed: ReturnType<typeof packUnitSlots>,
) {
  const { population: index, stateAt } = units.members[member];
  const population = plan.populations[index];
  const program = new CellProgram(population, 'wgsl', 'f32');
  const rows = stateRows(population).map(({ name }) => name);
  const stored = (row: string): string => `stateOut[${stateAt + rows.indexOf(row) * population.lanes}u + lane]`;
  const word = (row: string): string => (units.heldWords > 0 ? `held[heldAt + ${rows.indexOf(row)}]` : stored(row));
  const cell = `lane / ${population.compartments}u`;
  const input = (name: string): string => {
    const [space, key] = name.split('/');
    if (space === 'step') return 'step';
    if (space === 'solved') return `${key}Of(node)`;
    if (space === 'inbox') return `arrived${key}`;
    if (space === 'state') return `bitcast<${WGSL_TYPES[program.state(key).type]}>(${word(key)})`;
    const slot = present(population.slots.get(key), key);
    const at = present(packed.places.get(slot), key);
    const bits = typeof slot.values === 'number' ? `sharedSlots[${at >> 2}][${at & 3}]` : `slotWords[${at}u + lane]`;
    return `bitcast<${WGSL_TYPES[slot.type]}>(${bits})`;
  };
  const storing = (updates: Updates, also: Node[] = []): string =>
    [
      printWgsl([...updates.values(), ...also], input),
      ...[...updates].map(([row, node]) => `  ${word(row)} = bitcast<u32>(${wgslName(node)});`),
    ].join('\n');

  const arrivals = mail.post.inboxes(population).map(({ ring: { at, rows: length, pitch } }, i) => {
    const here = input(`slot/${inboxesOf(population)[i].key}:here`);
    return `var arrived${i} = 0; if ${here} != 0 { arrived${i} = takeArrivals(${at}u + u32(step) % ${length}u * ${pitch}u + ${cell}); }`;
  });
  const moving = (updates: Updates): string => {
    const needed = needsReview(program, VOLTAGE_BOUND, updates.get('before'), updates.get('v'));
    const { updates: reviewed, code, sent } = review(program);
    const { at, count } = mail.routes[index];
    return [
      storing(updates, [needed]),
      `if ${wgslName(needed)} {`,
      storing(reviewed, [code, sent]),
      `if ${wgslName(code)} != 0 { logEvent(${firstLanesOf(plan)[index]}u + lane, step, ${wgslName(code)}); }`,
      count > 0
        ? `if ${wgslName(sent)} > 0 { send(${at}u, ${count}u, ${population.size}u, ${cell}, step, ${wgslName(sent)}); }`
        : '',
      '}',
    ].join('\n');
  };
  const assembling = (): string => {
    const { updates, equation } = program.assembled();
    const terms = [equation.ground, equation.drive, equation.level];
    return [...arrivals, storing(updates, terms), `setEquation(node, ${terms.map(wgslName).join(', ')});`].join('\n');
  };
  // Printed first, as in kernel.ts.
  const observe = observing(program, input);
  const heldRows = units.heldWords > 0 ? rows : [];
  return {
    initial: storing(program.initial()),
    take: heldRows.map((row) => `${word(row)} = ${stored(row)};`).join('\n'),
    keep: heldRows.map((row) => `${stored(row)} = ${word(row)};`).join('\n'),
    observe,
    ...(population.coupled
      ? { assemble: assembling(), finish: moving(program.finished()) }
      : { step: [...arrivals, moving(program.stepped())].join('\n') }),
  };
}

/** All of a shader but `stepUnit`. */
export function printUnits(plan: NeuronPlan, mail: Mail, units: Units): string {
  const populations = units.members.map(({ population }) => plan.populations[population]);
  const packed = packUnitSlots(populations);
  const phases = populations.map((_, member) => phasesOf(plan, mail, units, member, packed));
  const functions = phases.flatMap((bodies, member) =>
    Object.entries(bodies).flatMap(([phase, body]) => [
      `fn ${phase}${member}(lane: u32, node: u32, heldAt: u32, step: i32, row: u32) {`,
      body.replaceAll('recorded(', `recorded(${packed.series[member]} + `),
      '}',
    ]),
  );
  const overLanes = Object.keys(phases[0]).flatMap((phase) => [
    `fn ${phase}All(local: u32, step: i32, row: u32) {`,
    ...units.eachLane((member, lane, node, heldAt) => `${phase}${member}(${lane}, ${node}, ${heldAt}, step, row);`),
    '}',
  ]);
  return [
    PREAMBLE,
    timeLoop,
    populations.some(({ sendsSpikes }) => sendsSpikes) ? send : 'fn endEpoch(local: u32) {}',
    ...constants({ THREADS: units.threads, UNITS: units.count, PHASES: units.phases ?? 1, OUTBOX_SIZE, ROUTE_WORDS }),
    `@group(0) @binding(7) var<uniform> sharedSlots: array<vec4u, ${packed.shared.length / 4}>;`,
    `var<private> held: array<u32, ${Math.max(units.heldWords, 1)}>;`,
    ...functions,
    ...overLanes,
  ].join('\n');
}
