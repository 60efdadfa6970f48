/**
 * Plans the compartments whose voltages are solved together: those of one cell, or of all cells that gap junctions
 * join.
 */
import { pick } from '../../experiment/scope';
import { refuse } from '../../problem';
import type { Lanes } from '../lanes';
import type { CellLocation } from '../morphology';
import { axialConductances, capacitanceOf } from '../regions';
import type { NeuronScope, NeuronSettings } from '../schema';
import { commonValue } from './projections';
import { wiringOf } from './wiring';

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

/** Linear systems of one structure. A system is a cell, or with gap junctions all joined cells of a point. */
export interface Cluster {
  /** System s has `count` lanes of each population from lane `s · count`, which are its nodes from `first`. */
  parts: { population: number; first: number; count: number }[];
  systems: number;
  nodes: number;
  /** Each node's parent, or -1 for a root. */
  parent: Int32Array;
  /** The conductance to each node's parent in nS, for each system in turn, or once if all systems are alike. */
  axial: Float64Array;
  /** Each system's gap junctions. The list is empty if there are none. */
  junctions: Junctions[];
}

/** A GPU gives a system one workgroup, unless it is this large and its cells are single compartments. */
export const spansWorkgroups = (nodes: number, hasTrees: boolean): boolean => nodes > 2048 && !hasTrees;

export const gapsOf = ({ projections }: NeuronSettings) =>
  [...projections].flatMap(([name, projection]) =>
    projection.synapse.kind === 'gap' ? [{ name, ...projection, fromAt: projection.synapse.fromAt }] : [],
  );

/** The sets of populations that are solved together. */
export function coupledPopulations(settings: NeuronSettings): string[][] {
  const names = [...settings.populations.keys()];
  const sets = new Map(
    [...settings.populations].flatMap(([name, { cell }]) => (cell.morphology ? [[name, [name]]] : [])),
  );
  for (const { from, to } of gapsOf(settings)) {
    const joined = [from, to].flatMap((name) => sets.get(name) ?? [name]);
    const ordered = names.filter((name) => joined.includes(name));
    for (const name of ordered) sets.set(name, ordered);
  }
  return [...new Set(sets.values())];
}

/**
 * Chebyshev iteration cuts the error by a factor of r / (1 + sqrt(1 − r²)) each time, where r is the spectral radius.
 */
function iterationFor(stiffness: number, tolerance: number): Pick<Junctions, 'radiusSquared' | 'iterations'> {
  const radius = stiffness / (1 + stiffness);
  const gain = radius / (1 + Math.sqrt(1 - radius ** 2));
  return { radiusSquared: radius ** 2, iterations: Math.max(Math.ceil(Math.log(tolerance / 2) / Math.log(gain)), 1) };
}

function planJunctions(
  scope: NeuronScope,
  lanes: Lanes[],
  { parts, nodes }: Omit<Cluster, 'junctions'>,
  dt: number,
): Junctions[] {
  const nodeAt = (name: string, location: CellLocation) => {
    const i = lanes.findIndex((candidate) => candidate.name === name);
    const sites = lanes[i].sites(location);
    return (point: number, cell: number): number => parts[i].first + cell * lanes[i].compartments + sites[point];
  };
  const gaps = gapsOf(scope.settings)
    .filter(({ from }) => lanes.some(({ name }) => name === from))
    .map((gap) => ({
      gap,
      weight: commonValue(scope, gap.weight, 1),
      source: nodeAt(gap.from, { at: gap.fromAt }),
      target: nodeAt(gap.to, gap),
    }));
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
            add(source(point, cell), target(point, targets[k]), conductance);
            add(target(point, targets[k]), source(point, cell), conductance);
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
    parts.forEach(({ first, count }, i) => {
      for (let k = 0, lane = point * count; k < count; k++, lane++) {
        const cmOverDt = (pick(capacitances[i], lane) * pick(lanes[i].area, lane)) / (100 * dt);
        if (sums[first + k] > 0) stiffness = Math.max(stiffness, sums[first + k] / cmOverDt);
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

export function planClusters(scope: NeuronScope, all: Lanes[], dt: number): Cluster[] {
  return coupledPopulations(scope.settings).map((names) => {
    const lanes = all.filter(({ name }) => names.includes(name));
    const joined = gapsOf(scope.settings).some(({ from }) => names.includes(from));
    const systems = scope.points.length * (joined ? 1 : lanes[0].size);
    let nodes = 0;
    const parts = lanes.map((part) => {
      const count = part.count / systems;
      nodes += count;
      return { population: all.indexOf(part), first: nodes - count, count };
    });
    const parent = new Int32Array(nodes).fill(-1);
    const axial = new Float64Array(systems * nodes);
    parts.forEach(({ first, count }, i) => {
      const { trees, compartments } = lanes[i];
      if (compartments === 1) return;
      for (let root = first; root < first + count; root += compartments)
        for (let k = 1; k < compartments; k++) parent[root + k] = root + trees[0].parent[k];
      const conductances = axialConductances(lanes[i]);
      for (let system = 0; system < systems; system++)
        axial.set(conductances.subarray(system * count, (system + 1) * count), system * nodes + first);
    });
    const alike = axial.every((value, i) => value === axial[i % nodes]);
    const structure = { parts, systems, nodes, parent, axial: alike ? axial.slice(0, nodes) : axial };
    return { ...structure, junctions: planJunctions(scope, lanes, structure, dt) };
  });
}
