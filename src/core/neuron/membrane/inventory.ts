/** Lists what a cell's membrane holds, and which compartments hold each thing. */
import { present } from '../../assert';
import { partsOf } from '../../mechanism/algebra/terms';
import { termsOf } from '../../mechanism/contract';
import { readsCalcium } from '../../mechanism/kinetics';
import { modelOfEntry } from '../../mechanism/nmodl/bind';
import type { IonChannel } from '../../mechanism/schema';
import type { Quantity } from '../../schema/fields';
import { populationOf } from '../cells';
import { compartmentsOf, siteOf, type CellLocation } from '../morphology';
import { coverOf, extentOf } from '../regions';
import type { CellRegion, NeuronScope } from '../schema';

/** A mechanism or an input, with its rough cost in operations a step and the compartments that may need it. */
export interface MembraneFeature {
  /** The key in the experiment, from the cell on or from the root: `channels.na`, `calcium`, `stimuli.drive`. */
  key: string;
  cost: number;
  present: Uint8Array;
}

export const GATE_COST = 15;
const COSTS = { channel: 5, gate: GATE_COST, transition: 40, pool: 60 };

/** Says which compartments may need something. It judges over the whole experiment, so that all launches agree. */
export class Presence {
  readonly count: number;

  /** A live run may be edited in any number, so it takes none for fixed. */
  constructor(
    readonly scope: NeuronScope,
    readonly name: string,
    private readonly isLive: boolean,
  ) {
    this.count = compartmentsOf(scope, name)?.count ?? 1;
  }

  isFixed = (quantity: Quantity | undefined): boolean => !quantity || (!this.isLive && this.scope.isConstant(quantity));

  everywhere(): Uint8Array {
    return new Uint8Array(this.count).fill(1);
  }

  among(compartments: Iterable<number>): Uint8Array {
    const marks = new Uint8Array(this.count);
    for (const compartment of compartments) marks[compartment] = 1;
    return marks;
  }

  at(location: CellLocation): Uint8Array {
    if (![location.at, location.node].every(this.isFixed)) return this.everywhere();
    return this.among([siteOf(this.scope, this.name, location)]);
  }

  /** Gives 2 where a region surely covers a whole compartment, 1 where it may reach it, and else 0. */
  reach(region: CellRegion): Uint8Array {
    const { scope, name } = this;
    const tree = present(compartmentsOf(scope, name), 'a morphology');
    const isBounded = (region.from ?? region.to) !== undefined;
    const isSure =
      !isBounded || [region.from, region.to, ...scope.under(`populations.${name}.cell.morphology`)].every(this.isFixed);
    const extent = { ...extentOf(region, scope.at(0)), ...(!isSure && { from: 0, to: Infinity }) };
    return this.everywhere().map((_, k) => ({ none: 0, part: 1, all: isSure ? 2 : 1 })[coverOf(extent, tree, k)]);
  }

  inRegions(names: string[] | undefined, how: 'partly' | 'wholly' = 'partly'): Uint8Array {
    if (!names) return this.everywhere();
    const { regions } = populationOf(this.scope, this.name).cell;
    const reaches = names.map((name) => this.reach(present(regions.get(name), name)));
    return this.everywhere().map((_, k) => Number(reaches.some((reach) => reach[k] > Number(how === 'wholly'))));
  }

  /** Marks the compartments where a channel's conductance may be other than 0. */
  conducting(name: string, channel: IonChannel): Uint8Array {
    const { scope } = this;
    const mayConduct = (gmax: Quantity): number =>
      Number(!this.isFixed(gmax) || gmax.source.kind !== 'formula' || scope.shared(gmax) !== 0);
    const marks = this.everywhere().fill(mayConduct(channel.gmax));
    for (const region of populationOf(scope, this.name).cell.regions.values()) {
      const gmax = region.gmax.get(name);
      if (!gmax) continue;
      const own = mayConduct(gmax);
      this.reach(region).forEach((reach, k) => (marks[k] = reach === 2 ? own : marks[k] | (reach & own)));
    }
    return marks;
  }
}

export function usesCalcium({ calcium, gates }: IonChannel, scope: NeuronScope): boolean {
  const formulas = [...gates.values()].flatMap((gate) => [
    ...[gate.alpha, gate.beta, gate.inf, gate.tau],
    ...[...(gate.transitions?.values() ?? [])].flatMap(({ alpha, beta }) => [alpha, beta]),
  ]);
  return calcium || formulas.some((formula) => formula && readsCalcium(formula, scope));
}

/** `probedAt` lists the compartments in which a variable whose name starts so is probed. */
export function cellFeatures(presence: Presence, probedAt: (prefix: string) => number[]): MembraneFeature[] {
  const { scope, name } = presence;
  const { cell } = populationOf(scope, name);
  const orProbed = (marks: Uint8Array, prefix: string): Uint8Array => {
    for (const compartment of probedAt(prefix)) marks[compartment] = 1;
    return marks;
  };
  const channels = [...cell.channels].map(([key, channel]) => {
    const conducting = orProbed(presence.conducting(key, channel), `${key}.`);
    const gates = [...channel.gates.values()].map(
      ({ transitions }) => COSTS.gate + COSTS.transition * (transitions?.size ?? 0),
    );
    return {
      key: `channels.${key}`,
      cost: gates.reduce((sum, cost) => sum + cost, COSTS.channel),
      present: presence.inRegions(channel.regions).map((on, k) => on & conducting[k]),
      usesCalcium: usesCalcium(channel, scope),
    };
  });
  const mechanisms = [...cell.mechanisms].map(([key, entry]) => {
    const { mechanism, ions } = modelOfEntry(entry);
    const location = { ...entry, path: `populations.${name}.cell.mechanisms.${key}` };
    return {
      key: `mechanisms.${key}`,
      cost: partsOf(termsOf(mechanism)).length / 4 + COSTS.gate * mechanism.states.length,
      present: mechanism.kind === 'point' ? presence.at(location) : presence.inRegions(entry.regions),
      usesCalcium: ions.some(({ ion }) => ion === 'ca'),
    };
  });
  if (!cell.calcium) return [...channels, ...mechanisms];
  // A pool that nothing fills or reads is left out.
  const users = [...channels, ...mechanisms].filter((feature) => feature.usesCalcium);
  const needed = orProbed(
    presence.everywhere().map((_, k) => Number(users.some((user) => user.present[k]))),
    'ca',
  );
  const isKept = (k: number): number => needed[k] | Number(presence.count === 1);
  const pool = presence.inRegions(cell.calcium.regions).map((on, k) => on & isKept(k));
  return [...channels, ...mechanisms, { key: 'calcium', cost: COSTS.pool, present: pool }];
}
