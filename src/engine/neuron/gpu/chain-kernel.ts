/** Cuts a plain tree into the chains of kernels/neuron/cluster-chains.wgsl, and fits that shader to them. */
import chainsSource from '../../../../kernels/neuron/cluster-chains.wgsl?raw';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import { chainLinks, type Cluster } from '../../../core/neuron/clusters';
import type { NeuronPlan } from '../../../core/neuron/plan';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import type { GpuBackend } from '../../backend/gpu/backend';
import { printWgsl } from '../../compiler/wgsl';
import { CellProgram } from '../program/cell';
import { mayHaveEvent } from '../program/spikes';
import { mechanismStates } from '../program/state';
import { fitsWorkgroup, printContraction, printMemory, SOFTWARE_LOOP_LIMIT, type ClusterFit } from './cluster-kernel';
import { contractionOrder, type NodeOrder } from './cluster-tables';
import { constants, type KernelPart } from './epoch-kernel';
import type { WordTable } from './tables';

/** A chain's links may take this many registers. Each takes `LINK_WORDS` beside the states of its mechanisms. */
const CHAIN_WORDS = 88;
const LINK_WORDS = 8;
/** More chains than this leave each invocation too few registers. A software adapter is slow with large workgroups. */
const MAX_CHAINS = { hardware: 1024, software: 256 };
/** A link keeps at most this many of its slots in registers. */
const KEPT_SLOTS = 4;
const WARP = 32;
const ARRAYS = 9;

interface Chain {
  part: number;
  /** The chain's nodes end with this one, and have consecutive numbers. */
  last: number;
  length: number;
}

/** Cuts each unbranched run of one zone into chains of nearly equal length, sorted so that a warp's chains are alike. */
function chainsOf({ parts, parent }: Cluster, longest: number[]): Chain[] {
  const children = new Int32Array(parent.length);
  for (const above of parent) if (above >= 0) children[above]++;
  const chains = parts.flatMap(({ first, count }, part) => {
    const own: Chain[] = [];
    for (let start = first, end = first + 1; start < first + count; end++) {
      if (end < first + count && parent[end] === end - 1 && children[end - 1] === 1) continue;
      for (let left = Math.ceil((end - start) / longest[part]); left > 0; left--) {
        const length = Math.ceil((end - start) / left);
        own.push({ part, last: (start += length) - 1, length });
      }
    }
    return own;
  });
  return chains.sort((a, b) => a.part - b.part || b.length - a.length);
}

/** Lists the states that every step reads or writes, and the first few of the slots that differ among lanes. */
function steppedInputs(zone: ZonePlan): string[] {
  const program = new CellProgram(zone, 'wgsl', 'f32');
  const { updates, equation } = program.assembled();
  const all = [...updates, ...program.finished()];
  const names = new Set(all.map(([name]) => `state/${name}`));
  printWgsl(
    [equation.diagonal, equation.rhs, ...all.map(([, node]) => node), mayHaveEvent(program, VOLTAGE_BOUND)],
    (name) => {
      names.add(name);
      return name;
    },
  );
  const varying = [...zone.slots].flatMap(([name, { values }]) =>
    typeof values !== 'number' && names.has(`slot/${name}`) ? `slot/${name}` : [],
  );
  return [...[...names].filter((name) => name.startsWith('state/')), ...varying.slice(0, KEPT_SLOTS)];
}

/** Builds the shader's table. A root stands above itself. */
function chainTable(
  { parts }: Cluster,
  chains: Chain[],
  above: Int32Array,
  { newNumbers }: NodeOrder,
  links: number,
): Int32Array {
  const siblings = [...chains.keys()].sort((a, b) => above[a] - above[b]);
  const rows = chains.map(({ part, last, length }, i) => {
    const children = [i, i + 1].map((edge) => siblings.filter((chain) => above[chain] < edge).length);
    const nodes = [i, above[i] < 0 ? i : above[i]].map((chain) => newNumbers[chain]);
    return [part, links - length, last - parts[part].first, last, ...nodes, ...children, siblings.indexOf(i)];
  });
  return Int32Array.from(rows[0].flatMap((_, column) => rows.map((row) => row[column])));
}

/** Gives nothing if the cluster is more than a tree, or is too small or too large for chains. */
export function fitChains(
  backend: GpuBackend,
  plan: NeuronPlan,
  cluster: Cluster,
  parts: KernelPart[],
  table: WordTable,
): ClusterFit | undefined {
  const { systems, nodes, parent, axial, junctions, attachments, sheath } = cluster;
  const zones = parts.map(({ zone }) => plan.zones[zone]);
  if (junctions.length > 0 || attachments.length > 0 || sheath || zones[0].clamped) return undefined;
  // The lengths decide how sums are rounded, so they must not depend on the sweep or on what is recorded.
  const longest = zones.map((zone) => {
    const fitting = Math.floor(CHAIN_WORDS / (LINK_WORDS + mechanismStates(zone)));
    return Math.max(Math.min(chainLinks(nodes), fitting), 1);
  });
  const chains = chainsOf(cluster, longest);
  const lengths = zones.map((_, part) => chains.find((chain) => chain.part === part)?.length ?? 1);
  const links = Math.max(...lengths);
  const { maxComputeInvocationsPerWorkgroup, maxComputeWorkgroupSizeX } = backend.device.limits;
  const most = Math.min(
    MAX_CHAINS[backend.software ? 'software' : 'hardware'],
    maxComputeInvocationsPerWorkgroup,
    maxComputeWorkgroupSizeX,
  );
  const threads = WARP * Math.ceil(chains.length / WARP);
  if (links === 1 || threads > most || !fitsWorkgroup(backend, ARRAYS * chains.length)) return undefined;

  const endingAt = new Map(chains.map(({ last }, i) => [last, i]));
  const above = Int32Array.from(chains, ({ last, length }) => endingAt.get(parent[last - length + 1]) ?? -1);
  const numbering = contractionOrder(above);
  const kept = zones.map(steppedInputs);
  const each = (count: number, line: (link: number) => string): string[] =>
    Array.from({ length: count }, (_, link) => line(link));
  const code = [
    ...printMemory(ARRAYS * chains.length, true),
    ...constants({
      NODES: chains.length,
      LINKS: links,
      CHAINS: table.add(chainTable(cluster, chains, above, numbering, links)),
      RECORDS: table.add(numbering.records),
      AXIAL: table.add(Float32Array.from(axial)),
      AXIAL_PITCH: axial.length > nodes ? nodes : 0,
    }),
    chainsSource,
    ...printContraction(numbering),
    'fn eliminateChain(sweep0: Sweep) -> Sweep {',
    ...each(links - 1, (link) => `let sweep${link + 1} = eliminateLink(${link}, sweep${link});`),
    `return sweep${links - 1}; }`,
    `fn substituteChain(above: f32, unknown${links - 1}: f32) {`,
    ...each(links - 1, (link) => `let unknown${link} = substituteLink(${link}, above, unknown${link + 1});`).reverse(),
    '}',
  ];
  const layout: ClusterFit['layout'] = {
    parts,
    workgroups: systems,
    threads,
    kept,
    registerWords: Math.max(...kept.map(({ length }, part) => length * lengths[part])),
    findLanes: ['loadChain(local);', ...each(links, (link) => `loadCoupling(${link});`)],
    eachLane: (call) =>
      cluster.parts.flatMap(({ count }, part) => [
        `if chain.part == ${part} {`,
        ...each(lengths[part], (back) => {
          const own = call(
            part,
            `system * ${count} + chain.lastLane - ${back}`,
            `${links - 1 - back}`,
            back * kept[part].length,
          );
          return back === 0 ? own : `if chain.firstLink < ${links - back} { ${own} }`;
        }),
        '}',
      ]),
  };
  const mostChildren = Math.max(...chains.map((_, i) => above.filter((chain) => chain === i).length));
  const epochSteps = backend.software ? Math.ceil(SOFTWARE_LOOP_LIMIT / (4 + mostChildren)) : Infinity;
  return { layout, code: code.join('\n'), epochSteps, scratchBytes: 0 };
}
