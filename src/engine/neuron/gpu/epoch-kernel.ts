/** Prints the programs of several zones as the functions that kernels/neuron/epochs.wgsl calls. */
import send from '../../../../kernels/neuron/spike-delivery.wgsl?raw';
import timeLoop from '../../../../kernels/neuron/epochs.wgsl?raw';
import { present } from '../../../core/assert';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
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

/** A zone that a kernel advances, and the word at which its variables begin in the state. */
export interface KernelPart {
  zone: number;
  stateAt: number;
}

/** Says how the lanes of an epoch kernel are shared among workgroups and invocations. */
export interface WorkgroupLayout {
  parts: KernelPart[];
  workgroups: number;
  threads: number;
  /** The dispatches that one step takes, if it takes several. */
  phases?: number;
  /** The inputs of each part's lanes that stay in `registers` for a dispatch, and the words of that array. */
  kept?: string[][];
  registerWords?: number;
  /** The statements with which an invocation finds its lanes, if its number does not say. */
  findLanes?: string[];
  /** Prints the statements that go over an invocation's lanes. `call` prints the call for one lane. */
  eachLane(call: (part: number, lane: string, node: string, registerAt: number) => string): string[];
}

/**
 * Gives each lane an invocation, and each workgroup the lanes of one zone. `locate` prints a statement that finds
 * a lane's system, and an expression for its node.
 */
export function flatLayout(
  plan: NeuronPlan,
  parts: KernelPart[],
  locate?: (part: number) => [before: string, node: string],
): WorkgroupLayout {
  const lanes = parts.map(({ zone }) => plan.zones[zone].lanes);
  let count = 0;
  const firstWorkgroups = lanes.map((own) => (count += Math.ceil(own / FLAT_THREADS)) - Math.ceil(own / FLAT_THREADS));
  return {
    parts,
    workgroups: count,
    threads: FLAT_THREADS,
    // Before a zone's first workgroup, the lane wraps around to a number that is too large.
    eachLane: (call) =>
      lanes.map((own, i) => {
        const [before, node] = locate?.(i) ?? ['', '0'];
        return `{ let lane = (workgroupIndex - ${firstWorkgroups[i]}) * THREADS + local; if lane < ${own} { ${before} ${call(i, 'lane', node, 0)} return; } }`;
      }),
  };
}

export const wholeState = (zone: ZonePlan): string[] => stateVariables(zone).map(({ name }) => `state/${name}`);

export const constants = (values: Record<string, number>): string[] =>
  Object.entries(values).map(([name, value]) => `const ${name} = ${value}u;`);

/** Prints the bodies of a part's functions, by name. Offsets in buffers are compiled in. */
function functionBodies(
  plan: NeuronPlan,
  routing: SpikeRouting,
  layout: WorkgroupLayout,
  part: number,
  packed: ReturnType<typeof packEpochSlots>,
): Partial<Record<string, string>> {
  const { zone: index, stateAt } = layout.parts[part];
  const zone = plan.zones[index];
  const program = new CellProgram(zone, 'wgsl', 'f32');
  const variables = stateVariables(zone).map(({ name }) => name);
  const kept = layout.kept?.[part] ?? [];
  const inBuffer = (name: string): string => {
    const [space, key] = name.split('/');
    if (space === 'state') return `stateOut[${stateAt + variables.indexOf(key) * zone.lanes}u + lane]`;
    const slot = present(zone.slots.get(key), key);
    const at = present(packed.offsets.get(slot), key);
    if (typeof slot.values === 'number') return `sharedSlots[${at >> 2}][${at & 3}]`;
    return `slotWords[${at}u + lane${slot.values.length < zone.lanes ? ` % ${slot.values.length}u` : ''}]`;
  };
  const word = (name: string): string =>
    kept.includes(name) ? `registers[registerAt + ${kept.indexOf(name)}]` : inBuffer(name);
  const cell = `lane / ${zone.compartments}u`;
  const input = (name: string): string => {
    const [space, key] = name.split('/');
    if (space === 'step') return 'step';
    if (space === 'solved') return `${key}Of(node)`;
    if (space === 'arrivals') return `arrived${key}`;
    return `bitcast<${WGSL_TYPES[(space === 'state' ? program.state : program.slot)(key).type]}>(${word(name)})`;
  };
  const storing = (updates: Updates, also: Node[] = []): string =>
    [
      printWgsl([...updates.values(), ...also], input),
      ...[...updates].map(([variable, node]) => `  ${word(`state/${variable}`)} = bitcast<u32>(${wgslName(node)});`),
    ].join('\n');

  const arrivals = routing.delayBuffer.incoming(zone).map(({ projection, ring: { at, rows, pitch } }, i) => {
    const port = input(`slot/${incomingSynapses(zone)[i].key}:port`);
    const own = `${at}u + u32(step) % ${rows}u * ${pitch}u + ${cell} * ${projection.ports}u + u32(${port})`;
    return `var arrived${i} = 0; if ${port} >= 0 { arrived${i} = takeArrivals(${own}); }`;
  });
  const moving = (updates: Updates): string => {
    const v = present(updates.get('v'), 'a new voltage');
    const needed = mayHaveEvent(program, VOLTAGE_BOUND, updates.get('before'), v);
    const { updates: afterEvents, code, sent } = detectEvents(program);
    const { at, count } = routing.routes[zone.population];
    return [
      storing(updates, [needed]),
      zone.hasAttachments ? `publish(node, ${wgslName(v)});` : '',
      `if ${wgslName(needed)} {`,
      storing(afterEvents, [code, sent]),
      `if ${wgslName(code)} != 0 { logEvent(${firstLanesOf(plan)[index]}u + lane, step, ${wgslName(code)}); }`,
      count > 0
        ? `if ${wgslName(sent)} > 0 { send(${at}u, ${count}u, ${zone.size}u, ${cell}, step, ${wgslName(sent)}); }`
        : '',
      '}',
    ].join('\n');
  };
  const assembling = (): string => {
    const { updates, equation, sheath } = program.assembled();
    const all = [equation, ...(sheath ? [sheath] : [])].flatMap(({ diagonal, rhs, base }) => [diagonal, rhs, base]);
    const [setter, terms] = zone.connections
      ? ['setAttached', all.slice(0, 2)]
      : [sheath ? 'setEquations' : 'setEquation', all];
    return [...arrivals, storing(updates, terms), `${setter}(node, ${terms.map(wgslName).join(', ')});`].join('\n');
  };
  // The probes are built first, as in cell-kernel.ts.
  const observe = printProbes(program, input);
  const loading = (space: string): string[] =>
    kept.filter((name) => name.startsWith(space)).map((name) => `${word(name)} = ${inBuffer(name)};`);
  const common = {
    initial: [...loading('slot/'), storing(program.initial())].join('\n'),
    loadState: loading('').join('\n'),
    storeState: kept
      .flatMap((name) => (name.startsWith('state/') ? `${inBuffer(name)} = ${word(name)};` : []))
      .join('\n'),
    observe,
  };
  if (!zone.coupled) return { ...common, step: [...arrivals, moving(program.stepped().updates)].join('\n') };
  const assemble = assembling();
  return zone.connections
    ? { ...common, assemble, follow: storing(program.finished()) }
    : { ...common, assemble, finish: moving(program.finished()) };
}

/** Prints all of a shader but `stepSystem`. */
export function printEpochKernel(plan: NeuronPlan, routing: SpikeRouting, layout: WorkgroupLayout): string {
  const zones = layout.parts.map(({ zone }) => plan.zones[zone]);
  const packed = packEpochSlots(zones);
  const parts = zones.map((_, part) => functionBodies(plan, routing, layout, part, packed));
  const functions = parts.flatMap((bodies, part) =>
    Object.entries(bodies).flatMap(([name, body = '']) => [
      `fn ${name}${part}(lane: u32, node: u32, registerAt: u32, step: i32, row: u32) {`,
      body.replaceAll('recorded(', `recorded(${packed.recordings[part]} + `),
      '}',
    ]),
  );
  const overLanes = [...new Set(parts.flatMap(Object.keys))].flatMap((name) => [
    `fn ${name}All(local: u32, step: i32, row: u32) {`,
    ...layout.eachLane((part, lane, node, registerAt) =>
      name in parts[part] ? `${name}${part}(${lane}, ${node}, ${registerAt}, step, row);` : '',
    ),
    '}',
  ]);
  return [
    PREAMBLE,
    timeLoop,
    zones.some(({ sendsSpikes }) => sendsSpikes) ? send : 'fn endEpoch(local: u32) {}',
    ...constants({
      THREADS: layout.threads,
      WORKGROUPS: layout.workgroups,
      PHASES: layout.phases ?? 1,
      SEND_BUFFER_SIZE,
      ROUTE_WORDS,
    }),
    `@group(0) @binding(7) var<uniform> sharedSlots: array<vec4u, ${packed.shared.length / 4}>;`,
    `var<private> registers: array<u32, ${layout.registerWords ?? 1}>;`,
    'fn findLanes(local: u32) {',
    ...(layout.findLanes ?? []),
    '}',
    ...functions,
    ...overLanes,
  ].join('\n');
}
