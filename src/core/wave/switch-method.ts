/** Converts a scene to the other method, with about as many nodes. */
import { editWith } from '../experiment/edit';
import { loadWith, type Loaded } from '../experiment/load';
import { formatQuantity } from '../format';
import { InputError } from '../problem';
import { product } from '../product';
import { range } from '../range';
import { isObject, type Json, type JsonObject } from '../schema/fields';
import { valueAt } from '../schema/tree';
import type { Grid } from './grid/grid';
import { waveModelOf } from './model';
import type { WaveResources } from './resources';

interface Mesh {
  degree?: number;
  spacing: number;
  /** The spacings along each axis. */
  counts: number[];
}

/**
 * The penalties of a mesh, where a factor of e in its count of nodes costs 1. They are for each degree, for an axis
 * that grows by its own length toward a reflecting or an absorbing side, for a last element whose centre lies beyond
 * the old edge, and for a spacing that is no multiple of the old one.
 */
const COST = { degrees: [1, 0.15, 0, 0.1], reflecting: 20, absorbing: 2, overhang: 2, oddSpacing: 0.1 };
/** So many meshes, within this cost of the best, are tried for one that brings no new warning. */
const TRIED = { count: 8, cost: 0.4 };

const tidy = (value: number): number => Number(value.toPrecision(12));

/**
 * Lists meshes of elements, best first. Elements must fill every axis, so an axis may grow. None shrinks, since that
 * could leave a probe outside.
 */
function elementsFor({ spacing, axes }: Grid): Mesh[] {
  const lengths = axes.map(({ nodes }) => nodes - 1);
  const options = [3, 4, 2, 1].flatMap((degree) => {
    const near = lengths.flatMap((length) =>
      range(7, Math.round(length / (degree + 1)) - 3).flatMap((count) => (count > 0 ? [length / count] : [])),
    );
    return [...new Set([degree + 1, ...near])].map((width) => {
      const counts = lengths.map((length) => Math.ceil(length / width - 1e-9));
      const growth = axes.map(({ high }, axis) => {
        const added = counts[axis] * width - lengths[axis];
        const cost = (added / lengths[axis]) * (high === 'absorbing' ? COST.absorbing : COST.reflecting);
        return added > width * (0.5 + 1e-9) ? cost + COST.overhang : cost;
      });
      const growthInNodes = product(counts.map((count, axis) => (count * (degree + 1)) / lengths[axis]));
      const costs = [
        ...growth,
        Math.abs(Math.log(growthInNodes)),
        COST.degrees[degree - 1],
        Number.isInteger(width) ? 0 : COST.oddSpacing,
      ];
      return { degree, spacing: width * spacing, counts, cost: costs.reduce((sum, cost) => sum + cost) };
    });
  });
  options.sort((a, b) => a.cost - b.cost);
  return options.filter(({ cost }) => cost <= options[0].cost + TRIED.cost).slice(0, TRIED.count);
}

const nodesFor = ({ spacing, axes }: Grid, degree: number): Mesh => ({
  spacing: spacing / (degree + 1),
  counts: axes.map(({ nodes }) => (nodes - 1) * (degree + 1)),
});

export interface Switch {
  /** The values to set, by path. An `undefined` value removes its key. */
  edits: JsonObject;
  /** The grid's size, if that changes. */
  grown?: number[];
}

function switchTo({ degree, spacing, counts }: Mesh, { experiment, launchGroups }: Loaded): Switch {
  const { grid, dt, steps } = launchGroups[0].resources as WaveResources;
  const given = (path: string): Json | undefined => valueAt(experiment.filled, path);
  const size = counts.map((count) => tidy(count * spacing));
  const grows =
    given('grid.spacing') !== undefined &&
    size.some((length, axis) => length > (grid.axes[axis].nodes - 1) * grid.spacing * (1 + 1e-9));
  const length = (metres: number): Json =>
    typeof given('grid.spacing') === 'string' ? formatQuantity(metres, 'm', 12) : tidy(metres);
  const macrocells = given('macrocells');
  const edits: JsonObject = {
    method: degree ? 'dg' : 'fd',
    order: undefined,
    degree,
    integrator: undefined,
    dt: undefined,
    'grid.spacing': given('grid.spacing') === undefined ? undefined : length(spacing),
  };
  if (given('grid.points')) edits['grid.points'] = counts.map((count) => count + 1);
  else if (grows) edits['grid.size'] = size.map(length);
  if (given('steps') !== undefined) Object.assign(edits, { steps: undefined, duration: tidy(steps * dt) });
  if (Array.isArray(macrocells))
    edits.macrocells = macrocells.map((pieces, axis) =>
      typeof pieces === 'number' ? Math.min(pieces, counts[axis]) : pieces,
    );
  return { edits, grown: grows ? size : undefined };
}

/**
 * Finds the edits that switch an experiment without a sweep. It throws an `InputError` if the scene does not fit the
 * other grid.
 */
export function switchMethod(loaded: Loaded & { text: string }): Switch {
  const { text, experiment, launchGroups, warnings } = loaded;
  const { grid, dt } = launchGroups[0].resources as WaveResources;
  const loadSwitched = ({ edits }: Switch): Loaded =>
    loadWith(
      waveModelOf,
      Object.entries(edits).reduce((now, entry) => editWith(waveModelOf, now, ...entry), text),
      [],
      experiment.inputs,
    );
  /** Returns 0 for a scene that brings no new warning, 1 for one that does, and 2 for one that is refused. */
  const faultOf = (option: Switch): number => {
    try {
      return Number(
        loadSwitched(option).warnings.some(
          ({ path }) => path !== 'changes' && !warnings.some((known) => known.path === path),
        ),
      );
    } catch (error) {
      if (error instanceof InputError) return 2;
      throw error;
    }
  };
  const options = (grid.degree ? [nodesFor(grid, grid.degree)] : elementsFor(grid)).map((mesh) =>
    switchTo(mesh, loaded),
  );
  const faults = options.map(faultOf);
  const chosen = options[faults.indexOf(Math.min(...faults))];
  const next = loadSwitched(chosen).launchGroups[0].resources.dt;
  const { changes } = experiment.filled;
  if (!Array.isArray(changes) || changes.length === 0) return chosen;
  // Changes are placed by step, so dt must be written into the file for them to keep their times.
  const moved = changes
    .filter(isObject)
    .map((change) => ({ ...change, step: Math.round((Number(change.step) * dt) / next) }));
  return { ...chosen, edits: { ...chosen.edits, dt: next, changes: moved } };
}
