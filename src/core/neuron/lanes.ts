import { present } from '../assert';
import { pick, zip, type Scope, type Values } from '../experiment/scope';
import type { Indices, Quantity } from '../schema/fields';
import { cellsOf } from './cells';
import type { NeuronSettings, Population } from './schema';
import type { Compartments } from './morphology/compartments';
import { shapeOf, siteOf, type Place } from './morphology';

/** One population at every point of a launch. Lane `(point · size + cell) · compartments + k` is a compartment. */
export class Lanes {
  readonly population: Population;
  readonly size: number;
  /** For each point; empty without a morphology. */
  readonly shapes: Compartments[];
  readonly compartments: number;
  readonly count: number;
  private areas: Values | undefined;

  constructor(
    readonly scope: Scope<NeuronSettings>,
    readonly name: string,
  ) {
    this.population = present(scope.settings.populations.get(name), name);
    this.size = scope.shared(this.population.size);
    const { morphology } = this.population.cell;
    this.shapes = morphology ? Array.from(scope.points, (_, i) => present(shapeOf(scope, name, i), name)) : [];
    this.compartments = this.shapes.at(0)?.count ?? 1;
    this.count = scope.points.length * this.size * this.compartments;
  }

  of = (quantity: Quantity): Values => this.scope.repeat(this.scope.perLane(quantity, this.size), this.compartments);

  /** Turns one value a point into one a lane. */
  fromPoints(values: Float64Array): Values {
    if (values.every((value) => value === values[0])) return values[0];
    return this.scope.repeat(values, this.size * this.compartments);
  }

  each(value: (lane: number, point: number, cell: number, compartment: number) => number): Float64Array {
    const values = new Float64Array(this.count);
    for (let point = 0, lane = 0; lane < values.length; point++)
      for (let cell = 0; cell < this.size; cell++)
        for (let k = 0; k < this.compartments; k++, lane++) values[lane] = value(lane, point, cell, k);
    return values;
  }

  /** In um2. */
  get area(): Values {
    if (this.shapes.length === 0) return (this.areas ??= this.of(this.population.cell.area));
    if (this.population.cell.morphology?.kind === 'cable')
      return (this.areas ??= this.fromPoints(Float64Array.from(this.shapes, ({ area }) => area[0])));
    return (this.areas ??= this.each((_, point, __, k) => this.shapes[point].area[k]));
  }

  /** An amount for each um2. A node with no area gets none. */
  perArea(amounts: Values, factor: number): Values {
    return zip((amount, area) => (area > 0 ? (amount * factor) / area : 0), amounts, this.area);
  }

  /** For each point, the compartment at a place. */
  sites(place: Place): Int32Array {
    const sites = new Int32Array(this.scope.points.length);
    if (!place.at && !place.node) return sites.fill(siteOf(this.scope, this.name, place));
    return sites.map((_, point) => siteOf(this.scope, this.name, place, point));
  }

  /** 1 at a place, or with none all over, in the chosen cells; and 0 elsewhere. */
  mask(place: Place | undefined, chosen: Indices = 'all'): Values {
    const cells = cellsOf(this.population, this.size, chosen, this.name);
    const wanted = cells && new Set(cells);
    const sites = place && this.compartments > 1 ? this.sites(place) : undefined;
    if (!wanted && !sites) return 1;
    return this.each((_, point, cell, k) => Number((wanted?.has(cell) ?? true) && k === (sites?.[point] ?? k)));
  }
}

/** The first values where a mask is 1, and the others where it is 0. */
export function where(mask: Values, values: Values, others: Values = 0): Values {
  if (typeof mask === 'number') return mask ? values : others;
  return mask.map((on, lane) => pick(on ? values : others, lane));
}
