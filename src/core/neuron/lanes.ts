import { present } from '../assert';
import { zip, type Values } from '../experiment/scope';
import type { Membrane } from '../mechanism/membrane';
import type { ChemicalSynapse } from '../mechanism/schema';
import { Slots } from '../mechanism/slots';
import { planSynapse, type SynapsePlan } from '../mechanism/synapses';
import type { Indices, Quantity } from '../schema/fields';
import { cellsOf, populationOf } from './cells';
import { compartmentsOf, siteOf, type CellLocation } from './morphology';
import type { CompartmentTree } from './morphology/compartments';
import type { NeuronScope, Population } from './schema';
import { voltageRangeOf } from './variables';
/** One population at every point of a launch. Lane `(point · size + cell) · compartments + k` is a compartment. */
export class Lanes implements Membrane {
  readonly population: Population;
  readonly size: number;
  /** The cell's compartments at each point. The list is empty without a morphology. */
  readonly trees: CompartmentTree[];
  readonly compartments: number;
  readonly count: number;
  readonly slots: Slots;
  readonly voltageRange: number;
  private areas: Values | undefined;

  constructor(
    readonly scope: NeuronScope,
    readonly name: string,
    readonly dt: number,
  ) {
    this.population = populationOf(scope, name);
    this.size = scope.shared(this.population.size);
    const { morphology } = this.population.cell;
    this.trees = morphology ? Array.from(scope.points, (_, i) => present(compartmentsOf(scope, name, i), name)) : [];
    this.compartments = this.trees.at(0)?.count ?? 1;
    this.count = scope.points.length * this.size * this.compartments;
    this.slots = new Slots(dt);
    this.voltageRange = voltageRangeOf(scope.settings);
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

  /** The membrane area of each lane, in um2. */
  get area(): Values {
    if (this.trees.length === 0) return (this.areas ??= this.of(this.population.cell.area));
    if (this.population.cell.morphology?.kind === 'cable')
      return (this.areas ??= this.fromPoints(Float64Array.from(this.trees, ({ area }) => area[0])));
    return (this.areas ??= this.each((_, point, __, k) => this.trees[point].area[k]));
  }

  /** Gives `amounts · factor` for each um2 of a lane. A lane with no area gets 0. */
  perArea(amounts: Values, factor: number): Values {
    return zip((amount, area) => (area > 0 ? (amount * factor) / area : 0), amounts, this.area);
  }

  /** Gives the compartment at a location, for each point. */
  sites(location: CellLocation): Int32Array {
    const sites = new Int32Array(this.scope.points.length);
    if (!location.at && !location.node) return sites.fill(siteOf(this.scope, this.name, location));
    return sites.map((_, point) => siteOf(this.scope, this.name, location, point));
  }

  /** Gives 1 at a location in the chosen cells, and 0 elsewhere. With no location, whole cells are marked. */
  mask(location: CellLocation | undefined, chosen: Indices = 'all'): Values {
    const cells = cellsOf(this.population, this.size, chosen, this.name);
    const wanted = cells && new Set(cells);
    const sites = location && this.compartments > 1 ? this.sites(location) : undefined;
    if (!wanted && !sites) return 1;
    return this.each((_, point, cell, k) => Number((wanted?.has(cell) ?? true) && k === (sites?.[point] ?? k)));
  }

  /** Inserts a synapse in the lanes that `here` marks. 1 nS on 1 um2 is 100 mS/cm2. */
  insertSynapse(key: string, synapse: ChemicalSynapse, here: Values): SynapsePlan {
    this.slots.float('perArea', this.perArea(1, 100));
    return planSynapse(key, synapse, here, this);
  }
}
