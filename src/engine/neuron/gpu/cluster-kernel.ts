/** Prints the programs of a cluster's populations as the functions that kernels/neuron/cluster.wgsl calls. */
import timeLoop from '../../../../kernels/neuron/cluster.wgsl?raw';
import { present } from '../../../core/assert';
import type { Cluster } from '../../../core/neuron/network/clusters';
import type { Group, NeuronPlan } from '../../../core/neuron/plan';
import { VOLTAGE_BOUND } from '../../../core/neuron/schema';
import type { Slot } from '../../../core/neuron/slots';
import type { Node } from '../../compiler/graph';
import { printWgsl, WGSL_TYPES, wgslName } from '../../compiler/wgsl';
import { firstLanesOf } from '../batch';
import type { Post } from '../post';
import { CellProgram } from '../program/cell';
import type { Updates } from '../program/lane';
import { inboxesOf, stateRows } from '../program/rows';
import { needsReview, review } from '../program/spikes';
import type { ClusterTables } from './cluster-tables';
import { arrivals, observing, preamble, sending } from './shader-parts';

const PHASES = ['initial', 'assemble', 'finish', 'observe'];

/** The slots that all lanes share lie in a uniform buffer, and the others, then the recorded currents, in `slotWords`. */
export function packClusterSlots(groups: Group[]) {
  const places = new Map<Slot, number>();
  const lengths = [0, 0];
  const sizeOf = ({ values }: Slot): [buffer: number, words: number] =>
    typeof values === 'number' ? [0, 1] : [1, values.length];
  const series = groups.map((group): Slot => ({ type: 'float', values: group.series }));
  for (const slot of [...groups.flatMap(({ slots }) => [...slots.values()]), ...series]) {
    const [buffer, words] = sizeOf(slot);
    places.set(slot, (lengths[buffer] += words) - words);
  }
  const [shared, varying] = lengths.map((length) => new Int32Array(4 * Math.ceil(length / 4)));
  for (const [slot, at] of places) {
    const words = typeof slot.values === 'number' ? shared : varying;
    (slot.type === 'int' ? words : new Float32Array(words.buffer)).set(
      typeof slot.values === 'number' ? [slot.values] : slot.values,
      at,
    );
  }
  return { shared, varying, places, series: series.map((slot) => places.get(slot) ?? 0) };
}

export interface ClusterShape {
  cluster: Cluster;
  tables: ClusterTables;
  threads: number;
  /** Its arrays by node, and whether they fit the workgroup's own memory. */
  arrays: number;
  resident: boolean;
  /** Where each member's rows begin in the state. */
  stateAt: number[];
}

function printMember(
  plan: NeuronPlan,
  post: Post,
  shape: ClusterShape,
  member: number,
  packed: ReturnType<typeof packClusterSlots>,
): string {
  const index = shape.cluster.members[member].group;
  const group = plan.groups[index];
  const program = new CellProgram(group, 'wgsl', 'f32');
  const rows = stateRows(group).map(({ name }) => name);
  const word = (row: string): string => `stateOut[${shape.stateAt[member] + rows.indexOf(row) * group.lanes}u + lane]`;
  const input = (name: string): string => {
    const [space, key] = name.split('/');
    if (space === 'step') return 'step';
    if (space === 'solved') return `${key}Of(node)`;
    if (space === 'inbox') return `inbox${member}_${key}(lane, step)`;
    if (space === 'state') return `bitcast<${WGSL_TYPES[program.state(key).type]}>(${word(key)})`;
    const slot = present(group.slots.get(key), key);
    const at = present(packed.places.get(slot), key);
    const bits = typeof slot.values === 'number' ? `sharedSlots[${at >> 2}][${at & 3}]` : `slotWords[${at}u + lane]`;
    return `bitcast<${WGSL_TYPES[slot.type]}>(${bits})`;
  };
  const storing = (updates: Updates, also: Node[] = []): string =>
    [
      printWgsl([...updates.values(), ...also], input),
      ...[...updates].map(([row, node]) => `  ${word(row)} = bitcast<u32>(${wgslName(node)});`),
    ].join('\n');

  const { updates, equation } = program.assembled();
  const terms = [equation.ground, equation.drive, equation.level];
  const finished = program.finished();
  const needed = needsReview(program, VOLTAGE_BOUND, finished.get('before'), finished.get('v'));
  const { updates: reviewed, code, sent } = review(program);
  const bodies = {
    initial: storing(program.initial()),
    assemble: `${storing(updates, terms)}\n  setEquation(node, ${terms.map(wgslName).join(', ')});`,
    finish: `${storing(finished, [needed])}\n  if ${wgslName(needed)} { review${member}(lane, node, step, row); }`,
    review: `${storing(reviewed, [code, sent])}
      if ${wgslName(code)} != 0 { logEvent(${firstLanesOf(plan)[index]}u + lane, step, ${wgslName(code)}); }
      ${sending(group, post.routes[index], wgslName(sent))}`,
    observe: observing(program, input),
  };
  const inboxes = inboxesOf(group).map(
    ({ key }, i) =>
      `fn inbox${member}_${i}(lane: u32, step: i32) -> i32 { if ${input(`slot/${key}:here`)} == 0 { return 0; } return ${arrivals(group, post, i)}; }`,
  );
  const functions = Object.entries(bodies).map(
    ([phase, body]) =>
      `fn ${phase}${member}(lane: u32, node: u32, step: i32, row: u32) {\n${body.replaceAll('recorded(', `recorded(${packed.series[member]} + `)}\n}`,
  );
  return [...inboxes, ...functions].join('\n\n');
}

export function printClusterKernel(plan: NeuronPlan, post: Post, shape: ClusterShape): string {
  const { cluster, tables, threads, arrays, resident } = shape;
  const { members, nodes, units, axial } = cluster;
  const groups = members.map(({ group }) => plan.groups[group]);
  const packed = packClusterSlots(groups);
  const rounds = tables.rounds.slice(1).map((end, i) => `(${tables.rounds[i]}, ${end}, local);`);
  const constants = {
    THREADS: threads,
    UNITS: units,
    NODES: nodes,
    ROUNDS: rounds.length,
    AXIAL: tables.axial,
    AXIAL_PITCH: axial.length > nodes ? nodes : 0,
    JUNCTIONS: tables.junctions,
    NEIGHBOURS: tables.neighbours,
  };
  const element = resident ? 'work[name * NODES + node]' : `scratch[(unit * ${arrays} + name) * NODES + node]`;
  const overMembers = (phase: string): string[] =>
    members.map(
      ({ first, count }, i) =>
        `for (var k = local; k < ${count}; k += THREADS) { ${phase}${i}(unit * ${count} + k, ${first} + k, step, row); }`,
    );
  return [
    preamble(groups.some(({ sends }) => sends)),
    timeLoop,
    ...Object.entries(constants).map(([name, value]) => `const ${name} = ${value}u;`),
    `@group(0) @binding(8) var<uniform> sharedSlots: array<vec4u, ${packed.shared.length / 4}>;`,
    resident ? `var<workgroup> work: array<f32, ${arrays * nodes}>;` : '',
    `fn load(name: u32, node: u32) -> f32 { return ${element}; }`,
    `fn store(name: u32, node: u32, value: f32) { ${element} = value; }`,
    `fn meet() { ${resident ? 'workgroupBarrier' : 'storageBarrier'}(); }`,
    'fn recorded(i: i32) -> f32 { return bitcast<f32>(slotWords[i]); }',
    'fn solveTrees(local: u32) {',
    ...rounds.map((round) => `eliminateRound${round}`),
    ...rounds
      .slice(0, -1)
      .reverse()
      .map((round) => `substituteRound${round}`),
    '}',
    ...members.map((_, member) => printMember(plan, post, shape, member, packed)),
    ...PHASES.flatMap((phase) => [`fn ${phase}All(local: u32, step: i32, row: u32) {`, ...overMembers(phase), '}']),
  ].join('\n');
}
