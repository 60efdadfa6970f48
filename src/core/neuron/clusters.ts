/**
 * Plans the compartments whose voltages are solved together: those of one cell, or of all cells that gap junctions
 * join.
 */
import { present } from '../assert';
import { longestOf, pick, type Values } from '../experiment/scope';
import { refuse } from '../problem';
import { sheathAxial } from './extracellular';
import type { Lanes } from './lanes';
import type { CellLocation } from './morphology';
import { axialConductances, capacitanceOf } from './regions';
import type { NeuronScope, NeuronSettings } from './schema';
import type { ConnectionLanes } from './synapses/connection-lanes';
import { hasOwnLanes, isGraded, isProjection, synapticInputs } from './synaptic-inputs';
import { placesOn } from './synapses/sites';
import { commonValue } from './network/projections';
import { wiringOf } from './network/wiring';

/** The share of a step's change in voltage that the iteration may leave as error. */
const TOLERANCE = { f32: 1e-6, f64: 1e-11 };
/** Past this ratio of junction conductance to C/dt, a float32 loses the capacitance in the sum. */
const MAX_STIFFNESS = 1e6;

/** The gap junctions of one point, in compressed sparse rows. Each is listed at both of its nodes. */
export interface Junctions {
  starts: Uint32Array;
  others: Uint32Array;
  /** The conductance of each entry, in nS. */
  conductances: Float64Array;
  /** The square of a bound on the spectral radius of the block-Jacobi iteration. */
  radiusSquared: number;
  iterations: number;
}

/** The lanes of a zone of connections, which add their currents to the nodes of a cluster. */
export interface Attachment {
  zone: number;
  /** System s has this many lanes, from lane `s · count`. */
  count: number;
  /** The node that each lane ends on, or -1 if the lane is empty. */
  hosts: Int32Array;
  /** The node whose voltage each lane reads beside its host's. */
  peers: Int32Array;
}

/** Linear systems of one structure. A system is a cell, or else all the cells of a point that are joined. */
export interface Cluster {
  /** System s has `count` lanes of each zone from lane `s · count`, which are its nodes from `first`. */
  parts: { zone: number; first: number; count: number }[];
  systems: number;
  nodes: number;
  /** Each node's parent, or -1 for a root. */
  parent: Int32Array;
  /** The conductance to each node's parent in nS, for each system in turn, or once if all systems are alike. */
  axial: Float64Array;
  /** Each system's gap junctions. The list is empty if there are none. */
  junctions: Junctions[];
  attachments: Attachment[];
  /** A myelinated fibre has its nodes in order along it, and a second cable whose conductances are laid out as `axial`. */
  sheath?: { order: Int32Array; axial: Float64Array };
}

/** A GPU gives a system one workgroup, unless it is this large and has only single compartments and gap junctions. */
export const spansWorkgroups = (nodes: number, hasMore: boolean): boolean => nodes > 2048 && !hasMore;

export const gapsOf = ({ projections }: NeuronSettings) =>
  [...projections].flatMap(([name, projection]) =>
    projection.synapse.kind === 'gap' ? [{ name, ...projection, fromAt: projection.synapse.fromAt }] : [],
  );

/** Lists the pairs of populations that gap junctions or graded synapses join. */
const joinsOf = (settings: NeuronSettings): { from: string; to: string }[] => [
  ...gapsOf(settings),
  ...synapticInputs(settings).flatMap((input) => (isProjection(input.keys) && isGraded(input) ? input.keys : [])),
];

/** Says whether all of a population's cells at a point are one system. */
export const isJoined = (settings: NeuronSettings, name: string): boolean =>
  joinsOf(settings).some(({ from, to }) => from === name || to === name);

/** The sets of populations that are solved together. */
export function coupledPopulations(settings: NeuronSettings): string[][] {
  const names = [...settings.populations.keys()];
  const sets = new Map(
    [...settings.populations].flatMap(([name, { cell }]) =>
      cell.morphology || synapticInputs(settings, name).some(hasOwnLanes) ? [[name, [name]]] : [],
    ),
  );
  for (const { from, to } of joinsOf(settings)) {
    const joined = [from, to].flatMap((name) => sets.get(name) ?? [name]);
    const ordered = names.filter((name) => joined.includes(name));
    for (const name of ordered) sets.set(name, ordered);
  }
  return [...new Set(sets.values())];
}

/** A population as a cluster sees it. */
export interface ClusterMember {
  /** The lanes of its whole cells. */
  whole: Lanes;
  /** The index of each of its zones, with the zone's compartments. */
  zones: { index: number; members: Int32Array }[];
  connections: { index: number; lanes: ConnectionLanes }[];
}

/** Gives the node of a population's compartment, within its system. */
type NodeOf = (population: string, cell: number, compartment: number) => number;

/**
 * Chebyshev iteration cuts the error by a factor of r / (1 + sqrt(1 − r²)) each time, where r is the spectral radius.
 */
function iterationFor(stiffness: number, tolerance: number): Pick<Junctions, 'radiusSquared' | 'iterations'> {
  const radius = stiffness / (1 + stiffness);
  const gain = radius / (1 + Math.sqrt(1 - radius ** 2));
  return { radiusSquared: radius ** 2, iterations: Math.max(Math.ceil(Math.log(tolerance / 2) / Math.log(gain)), 1) };
}

function planJunctions(scope: NeuronScope, lanes: Lanes[], nodes: number, nodeOf: NodeOf, dt: number): Junctions[] {
  const endOf = (name: string, location: CellLocation, places: Float64Array | undefined, path: string) => {
    const sites = lanes[lanes.findIndex((candidate) => candidate.name === name)].sites(location);
    const isPlaced = (location.at ?? location.node ?? location.branch) !== undefined;
    const listed = places && !isPlaced ? placesOn(scope, name, places, `${path}.connect.file`) : undefined;
    return (point: number, cell: number, junction: number): number =>
      nodeOf(name, cell, listed?.[junction] ?? sites[point % sites.length]);
  };
  const gaps = gapsOf(scope.settings)
    .filter(({ from }) => lanes.some(({ name }) => name === from))
    .map((gap) => {
      const path = `projections.${gap.name}`;
      const { sourcePlaces, targetPlaces } = wiringOf(scope, gap.name);
      return {
        gap,
        weight: commonValue(scope, gap.weight, 1),
        source: endOf(gap.from, { at: gap.fromAt }, sourcePlaces, path),
        target: endOf(gap.to, { ...gap, path }, targetPlaces, path),
      };
    });
  if (gaps.length === 0) return [];
  const capacitances = lanes.map(capacitanceOf);

  return Array.from(scope.points, (_, point) => {
    const wirings = gaps.map(({ gap }) => wiringOf(scope, gap.name, point));
    const visit = (add: (node: number, other: number, conductance: number) => void): void =>
      gaps.forEach(({ weight, source, target }, i) => {
        const { starts, targets, strengths } = wirings[i];
        for (let cell = 0; cell < starts.length - 1; cell++) {
          for (let k = starts[cell]; k < starts[cell + 1]; k++) {
            const conductance = pick(weight, point) * (strengths ? strengths[k] : 1);
            add(source(point, cell, k), target(point, targets[k], k), conductance);
            add(target(point, targets[k], k), source(point, cell, k), conductance);
          }
        }
      });
    const starts = new Uint32Array(nodes + 1);
    const sums = new Float64Array(nodes);
    visit((node, __, conductance) => {
      starts[node + 1]++;
      sums[node] += conductance;
    });
    for (let node = 0; node < nodes; node++) starts[node + 1] += starts[node];
    const others = new Uint32Array(starts[nodes]);
    const conductances = new Float64Array(starts[nodes]);
    const next = starts.slice();
    visit((node, other, conductance) => {
      others[next[node]] = other;
      conductances[next[node]++] = conductance;
    });

    let stiffness = 0;
    lanes.forEach((whole, i) => {
      for (let cell = 0; cell < whole.size; cell++) {
        for (const k of whole.members) {
          const sum = sums[nodeOf(whole.name, cell, k)];
          const picofarads = (whole.at(capacitances[i], point, cell, k) * whole.at(whole.area, point, cell, k)) / 100;
          if (sum > 0) stiffness = Math.max(stiffness, sum / (picofarads / dt));
        }
      }
    });
    if (stiffness > MAX_STIFFNESS)
      refuse(
        gaps[0].gap.weight.path,
        'These junctions make their cells one in under a millionth of a step. Weaken them, or shorten dt.',
      );
    return { starts, others, conductances, ...iterationFor(stiffness, TOLERANCE[scope.settings.precision]) };
  });
}

/** Gives the population, the cell and the compartment whose voltage each connection reads as its peer's. */
export function peersOf(lanes: ConnectionLanes, wholeOf: (name: string) => Lanes) {
  const { input, whole } = lanes;
  const isSource = isProjection(input.keys) && isGraded(input);
  const peer = isProjection(input.keys) && isSource ? wholeOf(input.keys.from) : whole;
  const sites = peer.sites({ at: peer.population.cell.spikeAt });
  const compartmentOf = (lane: number): number => sites[lanes.pointOf(lane) % sites.length];
  return { peer, cells: isSource ? lanes.sources : lanes.targets, compartmentOf };
}

function planCluster(scope: NeuronScope, members: ClusterMember[], dt: number): Cluster {
  const wholes = members.map(({ whole }) => whole);
  const wholeOf = (name: string): Lanes => wholes[wholes.findIndex((whole) => whole.name === name)];
  const joined = isJoined(scope.settings, wholes[0].name);
  const cellsOf = ({ size }: Lanes): number => (joined ? size : 1);
  const systems = scope.points.length * (joined ? 1 : wholes[0].size);
  let nodes = 0;
  const parts: Cluster['parts'] = [];
  const numbering = new Map(
    members.map(({ whole, zones }) => {
      const [firsts, strides] = [0, 1].map(() => new Int32Array(whole.compartments));
      for (const zone of zones) {
        zone.members.forEach(
          (k, position) => ([firsts[k], strides[k]] = [nodes + position, joined ? zone.members.length : 0]),
        );
        parts.push({ zone: zone.index, first: nodes, count: cellsOf(whole) * zone.members.length });
        nodes += cellsOf(whole) * zone.members.length;
      }
      return [whole.name, { firsts, strides }];
    }),
  );
  const nodeOf: NodeOf = (population, cell, k) => {
    const { firsts, strides } = present(numbering.get(population), population);
    return firsts[k] + cell * strides[k];
  };

  const trees = wholes.filter(({ compartments }) => compartments > 1);
  const parent = new Int32Array(nodes).fill(-1);
  for (const whole of trees)
    for (let cell = 0; cell < cellsOf(whole); cell++)
      for (let k = 1; k < whole.compartments; k++)
        parent[nodeOf(whole.name, cell, k)] = nodeOf(whole.name, cell, whole.trees[0].parent[k]);
  /** Lays values out by node: for each system in turn, or once if all systems are alike. */
  const byNode = (valuesOf: (whole: Lanes) => Values): Float64Array => {
    const all = trees.map(valuesOf);
    const differ = trees.some((whole, i) => longestOf([all[i]]) > cellsOf(whole) * whole.compartments);
    const laid = new Float64Array((differ ? systems : 1) * nodes);
    trees.forEach((whole, i) => {
      const { name, compartments } = whole;
      const own = Int32Array.from({ length: cellsOf(whole) * compartments }, (_, lane) =>
        nodeOf(name, Math.floor(lane / compartments), lane % compartments),
      );
      for (let lane = 0, at = 0; at < laid.length; at += nodes)
        for (const node of own) laid[at + node] = pick(all[i], lane++);
    });
    return laid.every((value, i) => value === laid[i % nodes]) ? laid.slice(0, nodes) : laid;
  };

  const attachments = members.flatMap(({ connections }) =>
    connections.map(({ index, lanes }): Attachment => {
      const { peer, cells, compartmentOf } = peersOf(lanes, wholeOf);
      const hosts = lanes.targets.map((cell, lane) =>
        cell < 0 ? -1 : nodeOf(lanes.whole.name, cell, lanes.compartments[lane]),
      );
      const peers = cells.map((cell, lane) => nodeOf(peer.name, Math.max(cell, 0), compartmentOf(lane)));
      return { zone: index, count: lanes.perSystem, hosts, peers };
    }),
  );
  const [first] = wholes;
  const sheath = first.trees.at(0)?.sheath && {
    order: first.members.map((k) => nodeOf(first.name, 0, k)),
    axial: byNode(sheathAxial),
  };
  const junctions = planJunctions(scope, wholes, nodes, nodeOf, dt);
  return { parts, systems, nodes, parent, axial: byNode(axialConductances), junctions, attachments, sheath };
}

export const planClusters = (scope: NeuronScope, all: ClusterMember[], dt: number): Cluster[] =>
  coupledPopulations(scope.settings).map((names) =>
    planCluster(
      scope,
      all.filter(({ whole }) => names.includes(whole.name)),
      dt,
    ),
  );

/**
 * Gives the most compartments of a tree that one invocation of a GPU steps. It takes them one after another, so a tree
 * keeps about 128 such chains.
 */
export const chainLinks = (compartments: number): number => Math.max(Math.min(Math.round(compartments / 128), 8), 1);
