/** Gives each connection of a synapse with a memory of its own a lane, beside the compartment that it ends on. */
import { longestOf, pick, type Values } from '../../experiment/scope';
import { compacted, type Membrane } from '../../mechanism/membrane';
import { Slots } from '../../mechanism/slots';
import type { Quantity } from '../../schema/fields';
import { cellsOf } from '../cells';
import type { Lanes } from '../lanes';
import { commonValue } from '../network/projections';
import { wiringOf } from '../network/wiring';
import type { Wiring } from '../network/wiring/types';
import type { NeuronScope } from '../schema';
import { isProjection, type SynapticInput } from '../synaptic-inputs';
import { connectionSites, sitesByPoint } from './sites';

/** An input's connections at one point, in the order of its wiring. The source of a stimulus's connection is its site. */
interface ConnectionList {
  sources: Uint32Array;
  targets: Uint32Array;
  compartments: Int32Array;
  strengths?: Float32Array;
}

function listOf(whole: Lanes, input: SynapticInput, sites: Int32Array, wiring: Wiring | undefined): ConnectionList {
  const { keys, path } = input;
  if (wiring) {
    const sources = new Uint32Array(wiring.targets.length);
    wiring.starts.forEach((start, source) => sources.fill(source, start, wiring.starts.at(source + 1)));
    return { ...wiring, sources, compartments: connectionSites(whole.scope, input, wiring.targets, sites) };
  }
  const chosen = isProjection(keys)
    ? undefined
    : cellsOf(whole.population, whole.size, keys.cells ?? 'all', `${path}.cells`);
  const all = new Uint32Array((chosen?.length ?? whole.size) * sites.length);
  return {
    sources: all.map((_, i) => i % sites.length),
    targets: all.map((_, i) => chosen?.[Math.floor(i / sites.length)] ?? Math.floor(i / sites.length)),
    compartments: Int32Array.from(all, (_, i) => sites[i % sites.length]),
  };
}

/**
 * Each linear system has `perSystem` lanes, sorted by target cell, and those that it does not need are empty. A system is
 * a cell, or all cells of a point if they are `joined`.
 */
export class ConnectionLanes implements Membrane {
  readonly scope: NeuronScope;
  readonly dt: number;
  readonly voltageRange: number;
  readonly slots: Slots;
  /** The systems of one point. */
  readonly size: number;
  readonly perSystem: number;
  readonly count: number;
  /** Each lane's target cell and source, within its point. Both are -1 in an empty lane. */
  readonly targets: Int32Array;
  readonly sources: Int32Array;
  readonly compartments: Int32Array;
  /** Each lane's weight, in the unit of the key `weight`. */
  readonly weights: Float64Array;
  /** For each point, the lane within it of each connection of its wiring. */
  readonly lanesOfConnections: Uint32Array[];

  constructor(
    readonly whole: Lanes,
    readonly input: SynapticInput,
    joined: boolean,
  ) {
    const { scope, dt, voltageRange } = whole;
    const { keys, name } = input;
    this.scope = scope;
    this.dt = dt;
    this.voltageRange = voltageRange;
    this.slots = new Slots(dt);
    this.size = joined ? 1 : whole.size;
    const sites = sitesByPoint(scope, input);
    let last: { wiring?: Wiring; list: ConnectionList } | undefined;
    const lists = Array.from(scope.points, (_, point) => {
      const wiring = isProjection(keys) ? wiringOf(scope, name, point) : undefined;
      if (!last || last.wiring !== wiring || sites.length > 1)
        last = { wiring, list: listOf(whole, input, sites[point % sites.length], wiring) };
      return last.list;
    });
    const degrees = new Map([...new Set(lists)].map((list) => [list, new Uint32Array(whole.size)]));
    for (const [list, degree] of degrees) for (const cell of list.targets) degree[cell]++;
    const needs = [...degrees].map(([list, degree]) =>
      joined ? list.targets.length : degree.reduce((a, b) => Math.max(a, b)),
    );
    this.perSystem = needs.reduce((a, b) => Math.max(a, b), 1);
    const placed = new Map(
      [...degrees].map(([list, degree]) => {
        let before = 0;
        const next = degree.map((own, cell) => (joined ? (before += own) - own : cell * this.perSystem));
        return [list, list.targets.map((cell) => next[cell]++)];
      }),
    );
    this.lanesOfConnections = lists.map((list) => placed.get(list) ?? new Uint32Array());

    const perPoint = this.size * this.perSystem;
    this.count = lists.length * perPoint;
    [this.targets, this.sources] = [0, 1].map(() => new Int32Array(this.count).fill(-1));
    this.compartments = new Int32Array(this.count);
    this.weights = new Float64Array(this.count);
    const weight = isProjection(keys)
      ? scope.repeat(commonValue(scope, keys.weight, 1), whole.size)
      : scope.perLane(keys.weight, whole.size);
    lists.forEach(({ sources, targets, compartments, strengths }, point) =>
      this.lanesOfConnections[point].forEach((within, i) => {
        const lane = point * perPoint + within;
        this.targets[lane] = targets[i];
        this.sources[lane] = sources[i];
        this.compartments[lane] = compartments[i];
        this.weights[lane] = pick(weight, point * whole.size + targets[i]) * (strengths?.[i] ?? 1);
      }),
    );
  }

  pointOf(lane: number): number {
    return Math.floor(lane / (this.size * this.perSystem));
  }

  each(value: (lane: number) => number): Values {
    const values = new Float64Array(this.count);
    for (let lane = 0; lane < values.length; lane++) values[lane] = value(lane);
    return compacted(values);
  }

  /** Takes each lane's value from the lanes of whole cells, at some cell and compartment of its point. */
  gathered(whole: Lanes, values: Values, cells: Int32Array, compartmentOf: (lane: number) => number): Values {
    if (longestOf([values]) === 0) return values;
    return this.each((lane) => whole.at(values, this.pointOf(lane), Math.max(cells[lane], 0), compartmentOf(lane)));
  }

  ofHost(values: Values): Values {
    return this.gathered(this.whole, values, this.targets, (lane) => this.compartments[lane]);
  }

  of = (quantity: Quantity): Values => this.ofHost(this.whole.of(quantity));

  get area(): Values {
    return this.ofHost(this.whole.area);
  }

  get diameter(): Values {
    return this.ofHost(this.whole.diameter);
  }

  /** Gives each lane 1 over the number of connections that its cell has, or 0 if it is empty. */
  get shares(): Values {
    const cellOf = (lane: number): number => this.pointOf(lane) * this.whole.size + this.targets[lane];
    const counts = new Uint32Array(this.scope.points.length * this.whole.size);
    this.targets.forEach((target, lane) => target >= 0 && counts[cellOf(lane)]++);
    return this.each((lane) => (this.targets[lane] < 0 ? 0 : 1 / counts[cellOf(lane)]));
  }
}
