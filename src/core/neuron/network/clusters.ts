/** Compartments whose voltages are solved together: those of one cell, or of all cells that gap junctions join. */
import { pick, type Scope } from '../../experiment/scope';
import { refuse } from '../../problem';
import type { Lanes } from '../lanes';
import type { NeuronSettings } from '../schema';
import { axialConductances, byRegion } from '../regions';
import { commonValue } from './projections';
import { wiringOf } from './wiring';

/** The share of a step's change in voltage that the iteration may leave as error. */
const TOLERANCE = { f32: 1e-6, f64: 1e-11 };
/** Past this, a float32 no longer sees a capacitance beside its junctions. */
const MAX_STIFFNESS = 1e6;

/** The gap junctions of one point. Each stands at both of its nodes. */
export interface Junctions {
  starts: Uint32Array;
  others: Uint32Array;
  /** In nS. */
  conductances: Float64Array;
  /** The square of a bound on the spectral radius of the plain iteration. */
  radiusSquared: number;
  iterations: number;
}

/** A unit is one system of equations: a cell, or with gap junctions a point. Its nodes count on through the groups. */
export interface Cluster {
  /** Unit u has the lanes of `group` from `u · count`, as its nodes from `first`. */
  members: { group: number; first: number; count: number }[];
  units: number;
  nodes: number;
  /** -1 for a root. */
  parent: Int32Array;
  /** To each node's parent in nS: for each unit in turn, or once if they are all alike. */
  axial: Float64Array;
  /** For each unit; empty without gap junctions. */
  junctions: Junctions[];
}

/** A GPU gives a unit one workgroup, unless it is this large and of single compartments. */
export const isSpread = (nodes: number, hasTrees: boolean): boolean => nodes > 2048 && !hasTrees;

type NeuronScope = Scope<NeuronSettings>;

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

/** Chebyshev's iteration gains a factor of r / (1 + sqrt(1 − r²)) each time, where r is the spectral radius. */
function iterationFor(stiffness: number, tolerance: number): Pick<Junctions, 'radiusSquared' | 'iterations'> {
  const radius = stiffness / (1 + stiffness);
  const gain = radius / (1 + Math.sqrt(1 - radius ** 2));
  return { radiusSquared: radius ** 2, iterations: Math.max(Math.ceil(Math.log(tolerance / 2) / Math.log(gain)), 1) };
}

function planJunctions(
  scope: NeuronScope,
  lanes: Lanes[],
  { members, nodes }: Omit<Cluster, 'junctions'>,
  dt: number,
): Junctions[] {
  const end = (name: string, place: Parameters<Lanes['sites']>[0]) => {
    const i = lanes.findIndex((candidate) => candidate.name === name);
    const sites = lanes[i].sites(place);
    return (point: number, cell: number): number => members[i].first + cell * lanes[i].compartments + sites[point];
  };
  const gaps = gapsOf(scope.settings)
    .filter(({ from }) => lanes.some(({ name }) => name === from))
    .map((gap) => ({
      gap,
      weight: commonValue(scope, gap.weight, 1),
      source: end(gap.from, { at: gap.fromAt }),
      target: end(gap.to, gap),
    }));
  if (gaps.length === 0) return [];
  const capacitances = lanes.map((of) => byRegion(of, of.population.cell.capacitance, (region) => region.capacitance));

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
    const [starts, sums] = [new Uint32Array(nodes + 1), new Float64Array(nodes)];
    visit((node, __, conductance) => {
      starts[node + 1]++;
      sums[node] += conductance;
    });
    for (let node = 0; node < nodes; node++) starts[node + 1] += starts[node];
    const [others, conductances, next] = [
      new Uint32Array(starts[nodes]),
      new Float64Array(starts[nodes]),
      starts.slice(),
    ];
    visit((node, other, conductance) => {
      others[next[node]] = other;
      conductances[next[node]++] = conductance;
    });

    let stiffness = 0;
    members.forEach(({ first, count }, i) => {
      for (let k = 0, lane = point * count; k < count; k++, lane++) {
        const inertia = (pick(capacitances[i], lane) * pick(lanes[i].area, lane)) / (100 * dt);
        if (sums[first + k] > 0) stiffness = Math.max(stiffness, sums[first + k] / inertia);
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
    const units = scope.points.length * (joined ? 1 : lanes[0].size);
    let nodes = 0;
    const members = lanes.map((of) => {
      const count = of.count / units;
      return { group: all.indexOf(of), first: (nodes += count) - count, count };
    });
    const parent = new Int32Array(nodes).fill(-1);
    const axial = new Float64Array(units * nodes);
    members.forEach(({ first, count }, i) => {
      const { shapes, compartments } = lanes[i];
      if (compartments === 1) return;
      for (let root = first; root < first + count; root += compartments)
        for (let k = 1; k < compartments; k++) parent[root + k] = root + shapes[0].parent[k];
      const conductances = axialConductances(lanes[i]);
      for (let unit = 0; unit < units; unit++)
        axial.set(conductances.subarray(unit * count, (unit + 1) * count), unit * nodes + first);
    });
    const alike = axial.every((value, i) => value === axial[i % nodes]);
    const trees = { members, units, nodes, parent, axial: alike ? axial.slice(0, nodes) : axial };
    return { ...trees, junctions: planJunctions(scope, lanes, trees, dt) };
  });
}
