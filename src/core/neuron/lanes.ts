import { present } from '../assert';
import { longestOf, pick, zip, type Values } from '../experiment/scope';
import { evaluator } from '../mechanism/algebra/evaluate';
import { named, termOf } from '../mechanism/algebra/terms';
import { compacted, type Membrane } from '../mechanism/membrane';
import { Slots } from '../mechanism/slots';
import type { Indices, Quantity } from '../schema/fields';
import { checkRange } from '../schema/quantity';
import { cellsOf, populationOf } from './cells';
import { compartmentsOf, siteOf, type CellLocation } from './morphology';
import type { CompartmentTree } from './morphology/compartments';
import type { NeuronScope, Population } from './schema';
import { voltageRangeOf } from './variables';

/**
 * Some compartments of every cell of a population, at every point of a launch. Lane `(point · size + cell) ·
 * compartments + k` is the compartment `members[k]`. What is the same in every cell is held for one cell only.
 */
export class Lanes implements Membrane {
  readonly population: Population;
  readonly size: number;
  /** The cell's compartments at each point, or once if all points are alike. The list is empty without a morphology. */
  readonly trees: CompartmentTree[];
  readonly members: Int32Array;
  readonly compartments: number;
  readonly count: number;
  readonly slots: Slots;
  readonly voltageRange: number;
  private areas: Values | undefined;

  /** Without `members`, the lanes are all compartments in their own order. */
  constructor(
    readonly scope: NeuronScope,
    readonly name: string,
    readonly dt: number,
    members?: Int32Array,
  ) {
    this.population = populationOf(scope, name);
    this.size = scope.shared(this.population.size);
    const tree = compartmentsOf(scope, name);
    const isSwept = tree && scope.keyOf(`populations.${name}.cell.morphology`)(0) !== '';
    this.trees = isSwept
      ? Array.from(scope.points, (_, i) => present(compartmentsOf(scope, name, i), name))
      : tree
        ? [tree]
        : [];
    this.members = members ?? new Int32Array(tree?.count ?? 1).map((_, k) => k);
    this.compartments = this.members.length;
    this.count = scope.points.length * this.size * this.compartments;
    this.slots = new Slots(dt);
    this.voltageRange = voltageRangeOf(scope.settings);
  }

  of = (quantity: Quantity): Values => {
    const { scope } = this;
    const source = scope.sourceOf(quantity);
    if (source.kind !== 'spatial') return scope.repeat(scope.perLane(quantity, this.size), this.compartments);
    const valueOf = (name: string): Values => {
      if (scope.settings.parameters.has(name)) return this.of(scope.parameter(name));
      return name === 'area'
        ? this.area
        : name === 'diameter'
          ? this.diameter
          : this.along((tree, k) => tree.distance[k]);
    };
    return evaluator(valueOf)(termOf(source.formula, named));
  };

  /** Gives a quantity where `used` is not 0, and checks a formula's range there. Elsewhere a formula gives `otherwise`. */
  within(quantity: Quantity, used: Values, otherwise: Values = Math.max(quantity.field.min, 0)): Values {
    if (this.scope.sourceOf(quantity).kind !== 'spatial') return this.of(quantity);
    const { field, unit, path } = quantity;
    const checked = (value: number, area: number, other: number): number => {
      if (area > 0) checkRange(field, value, unit, path);
      return value >= field.min && value <= field.max ? value : other;
    };
    return zip(
      checked,
      this.of(quantity),
      zip((a, b) => a * b, used, this.area),
      otherwise,
    );
  }

  /** Turns one value a point into one a lane. */
  fromPoints(values: Float64Array): Values {
    return this.scope.repeat(compacted(values), this.size * this.compartments);
  }

  each(value: (point: number, cell: number, compartment: number) => number): Float64Array {
    const values = new Float64Array(this.count);
    for (let point = 0, lane = 0; lane < values.length; point++)
      for (let cell = 0; cell < this.size; cell++) for (const k of this.members) values[lane++] = value(point, cell, k);
    return values;
  }

  /** Computes a value for each compartment: in one cell if the trees and the `inputs` are alike in all, and else in each. */
  along(value: (tree: CompartmentTree, compartment: number, lane: number) => number, inputs: Values[] = []): Values {
    const { trees, members, compartments } = this;
    if (trees.length === 0) return 0;
    const values = new Float64Array(trees.length > 1 ? this.count : Math.max(compartments, longestOf(inputs)));
    const perTree = values.length / trees.length;
    for (let lane = 0; lane < values.length; lane++)
      values[lane] = value(trees[Math.floor(lane / perTree)], members[lane % compartments], lane);
    return values.length === compartments ? compacted(values) : values;
  }

  /** Takes these lanes' values from those of all compartments. */
  selected(whole: Values): Values {
    const all = this.trees.at(0)?.count ?? 1;
    const { members, compartments } = this;
    if (typeof whole === 'number') return whole;
    const values = new Float64Array((whole.length / all) * compartments);
    for (let lane = 0; lane < values.length; lane++)
      values[lane] = whole[Math.floor(lane / compartments) * all + members[lane % compartments]];
    return values.length === compartments ? compacted(values) : values;
  }

  /** The membrane area of each lane, in um2. */
  get area(): Values {
    return (this.areas ??=
      this.trees.length > 0 ? this.along((tree, k) => tree.area[k]) : this.of(this.population.cell.area));
  }

  /** A cell without a morphology counts as a sphere. */
  get diameter(): Values {
    return this.trees.length > 0
      ? this.along((tree, k) => tree.diameter[k])
      : zip((area) => Math.sqrt(area / Math.PI), this.area);
  }

  /** Gives `amounts · factor` for each um2 of a lane. A lane with no area gets 0. */
  perArea(amounts: Values, factor: number): Values {
    return zip((amount, area) => (area > 0 ? (amount * factor) / area : 0), amounts, this.area);
  }

  /** Gives the compartment at a location, for each point or once for all. */
  sites(location: CellLocation): Int32Array {
    const isSwept = [location.at, location.node].some(
      (given) => given && typeof this.scope.perPoint(given) !== 'number',
    );
    return new Int32Array(isSwept ? this.scope.points.length : 1).map((_, point) =>
      siteOf(this.scope, this.name, location, point),
    );
  }

  /** Computes a value for each compartment from something that each point has, or that all share. */
  byPoint<Given>(given: ArrayLike<Given>, value: (own: Given, compartment: number) => number): Values {
    if (given.length > 1) return compacted(this.each((point, _, k) => value(given[point], k)));
    return compacted(Float64Array.from(this.members, (k) => value(given[0], k)));
  }

  /** Gives 1 at a location in the chosen cells, and 0 elsewhere. With no location, whole cells are marked. */
  mask(location: CellLocation | undefined, chosen: Indices = 'all'): Values {
    const cells = cellsOf(this.population, this.size, chosen, this.name);
    const wanted = cells && new Set(cells);
    const inCells = wanted ? this.each((_, cell) => Number(wanted.has(cell))) : 1;
    const atSite = location ? this.byPoint(this.sites(location), (site, k) => Number(k === site)) : 1;
    return zip((a, b) => a * b, inCells, atSite);
  }

  /** Gives each lane's cell within its point. */
  get cells(): Values {
    return this.size === 1
      ? 0
      : new Float64Array(this.size * this.compartments).map((_, i) => Math.floor(i / this.compartments));
  }

  /** Reads one of a point's values, by the cell and the place among `members`. */
  at(values: Values, point: number, cell: number, position: number): number {
    return pick(values, (point * this.size + cell) * this.compartments + position);
  }
}
