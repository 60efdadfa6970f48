/**
 * Steps a lane's mechanisms, phase by phase: gates, synapses, and then pools. It knows no mechanism in particular, only
 * what src/core/mechanism/lower makes of them.
 */
import { present } from '../../../core/assert';
import type { Term } from '../../../core/mechanism/algebra/terms';
import { namesWithin, type Assignments } from '../../../core/mechanism/contract';
import { HERE } from '../../../core/mechanism/insert';
import type { MechanismPhase } from '../../../core/mechanism/lower';
import type { ZoneMechanism } from '../../../core/neuron/zone-plan';
import type { Node } from '../../compiler/graph';
import { arrivingSpikes } from './inputs';
import type { LaneGraph, Updates } from './lane';
import { lowPartOf } from './state';
import { termBuilder, type Moment, type TermSource } from './terms';

/** Gates move for `time` with the voltage held at `v`. */
export interface GateInterval {
  v: Node;
  time: Node;
}

export interface MembraneCurrent {
  value: Node;
  conductance: Node;
}

export class MechanismStep {
  /** The new value of each state variable. */
  readonly updates: Updates = new Map();
  /** The rates of the gates, which come first in a step. */
  readonly rates: Node[] = [];
  /** The states that the currents see. After a step, those are the states in its middle. */
  private readonly seen: Updates = new Map();

  constructor(
    private readonly lane: LaneGraph,
    private readonly source?: TermSource,
  ) {}

  initial(): Updates {
    const { slot, graph, zone } = this.lane;
    const v = slot('v0');
    const moment: Moment = {
      names: { v, held: v, t: graph.constant(0), peer: zone.connections && slot('peer0') },
      states: new Map(),
      ion: (ion, quantity) => (quantity === 'current' ? graph.constant(0) : slot(`ion:${ion}:${quantity}`)),
    };
    return new Map(
      zone.mechanisms.flatMap((mechanism) => {
        const build = termBuilder(this.lane, mechanism, moment);
        return mechanism.states.map(({ name, initial }) => [mechanism.prefixes.states + name, build(initial)] as const);
      }),
    );
  }

  /** Advances the gates through some intervals. A probe does that too, but makes no discrete update. */
  advanceGates(intervals: GateInterval[], isProbe = false): void {
    const { graph } = this.lane;
    for (const mechanism of this.inPhase('gate')) {
      const totals: Updates = new Map();
      const moved: Updates = new Map();
      for (const { v, time } of intervals) {
        const build = this.builder(mechanism, this.momentOf(v, v, 0, moved, time), true);
        const changes = this.built(mechanism, mechanism.changes, build);
        changes.forEach((change, name) => totals.set(name, graph.sum([...[totals.get(name) ?? []].flat(), change])));
        totals.forEach((total, name) => moved.set(name, graph.sum([this.lane.state(name), total])));
      }
      const { v } = intervals[intervals.length - 1];
      this.commit(mechanism, totals, isProbe ? undefined : (states) => this.momentOf(v, v, 0.5, states));
      for (const name of this.statesOf(mechanism)) this.seen.set(name, this.updates.get(name) ?? this.lane.state(name));
    }
  }

  /** Applies the step's events at its start, and advances the synapses. `middle` is the voltage half a step on. */
  advanceSynapses(middle: Node): void {
    const { call, slot, state } = this.lane;
    for (const mechanism of this.inPhase('synapse')) {
      const { jumps, late, set } = this.events(mechanism);
      const after: Updates = new Map(set);
      for (const [name, jump] of jumps) after.set(name, call('add', state(name), jump));
      const build = this.builder(mechanism, this.momentOf(middle, middle, 0.5, after, slot('dt')));
      const changes = this.built(mechanism, mechanism.changes, build);
      const means = this.built(mechanism, mechanism.means, build);
      for (const name of this.statesOf(mechanism)) {
        const [start, change] = [after.get(name) ?? state(name), changes.get(name)];
        this.seen.set(name, means.get(name) ?? (change ? call('add', start, call('div', change, 2)) : start));
      }
      for (const [name, jump] of jumps)
        changes.set(name, this.lane.graph.sum([jump, ...[changes.get(name) ?? []].flat()]));
      this.commit(mechanism, changes, (states) => this.momentOf(middle, middle, 1, states), set);
      for (const [name, jump] of late) this.updates.set(name, call('add', present(this.updates.get(name), name), jump));
    }
  }

  /** Advances the pools by the midpoint method: half a step gives the currents with which the whole step is taken. */
  advancePools(middle: Node): void {
    const { call, slot, state } = this.lane;
    const pools = this.inPhase('pool');
    const changesOver = (time: Node): Updates[] => {
      const around = this.momentOf(middle, middle, 0.5, new Map(this.seen), time);
      return pools.map((pool) => this.built(pool, pool.changes, this.builder(pool, { ...around, states: new Map() })));
    };
    for (const changes of changesOver(call('div', slot('dt'), 2)))
      for (const [name, change] of changes) this.seen.set(name, call('add', state(name), change));
    const seen = this.momentOf(middle, middle, 1, new Map(this.seen));
    changesOver(slot('dt')).forEach((changes, i) => this.commit(pools[i], changes, (states) => ({ ...seen, states })));
  }

  /** Gives each current at `v`. `part` is the share of the step at which it flows. */
  currents(v: Node, held: Node, part: number): MembraneCurrent[] {
    const moment = this.momentOf(v, held, part, this.seen);
    return this.lane.zone.mechanisms.flatMap((mechanism) => {
      const build = this.builder(mechanism, moment);
      return mechanism.currents.map(({ value, conductance }) => ({
        value: build(value),
        conductance: build(conductance),
      }));
    });
  }

  /** Gives a probed variable at the start of the step, or undefined if no mechanism of the zone has it. */
  output(variable: string, v: Node): Node | undefined {
    for (const mechanism of this.lane.zone.mechanisms) {
      const { outputs } = mechanism.prefixes;
      const term = variable.startsWith(outputs) ? mechanism.outputs.get(variable.slice(outputs.length)) : undefined;
      if (term) return this.builder(mechanism, this.momentOf(v, v, 0, this.seen))(term);
    }
    return undefined;
  }

  private inPhase(phase: MechanismPhase): ZoneMechanism[] {
    return this.lane.zone.mechanisms.filter((mechanism) => mechanism.phase === phase);
  }

  private statesOf({ states, prefixes }: ZoneMechanism): string[] {
    return states.map(({ name }) => prefixes.states + name);
  }

  private builder(mechanism: ZoneMechanism, moment: Moment, withRates = false): (term: Term) => Node {
    return termBuilder(
      this.lane,
      mechanism,
      moment,
      this.source,
      withRates ? (node) => this.rates.push(node) : undefined,
    );
  }

  private built(
    { prefixes }: ZoneMechanism,
    assignments: Assignments | undefined,
    build: (term: Term) => Node,
  ): Updates {
    return new Map([...(assignments ?? [])].map(([name, term]) => [prefixes.states + name, build(term)]));
  }

  private momentOf(v: Node, held: Node, part: number, states: Updates, interval?: Node): Moment {
    const { call, slot, state, step, graph, zone } = this.lane;
    const t = call('mul', call('add', call('float', step), part), slot('dt'));
    const peer =
      zone.connections && (part === 0 ? state('peer') : call('extrapolated', state('peer'), state('peerBefore')));
    const ion = (name: string, quantity: string): Node => {
      if (quantity === 'current' || quantity === 'supply' || quantity === 'drain') {
        // A current that reads its ion's total cannot be part of it.
        const parts = zone.mechanisms.flatMap((mechanism) =>
          mechanism.currents
            .filter(
              (current) =>
                current.ion === name && !namesWithin([current.value], 'ion').some((each) => each.endsWith(':current')),
            )
            .map((current) => this.builder(mechanism, moment)(current[quantity === 'current' ? 'value' : quantity])),
        );
        return graph.sum(parts);
      }
      return zone.mechanisms.reduce(
        (before, mechanism) => {
          const write = mechanism.writes.find((each) => each.ion === name && each.quantity === quantity);
          const value = write && this.builder(mechanism, moment)(write.value);
          return value && mechanism.masked
            ? call('when', call('less', 0, slot(mechanism.prefixes.slots + HERE)), value, before)
            : (value ?? before);
        },
        slot(`ion:${name}:${quantity}`),
      );
    };
    const moment: Moment = { names: { v, held, t, peer, interval }, states, ion };
    return moment;
  }

  /**
   * Adds changes to a mechanism's states, or to the values that events have `set`. Then it makes the mechanism's discrete
   * updates at the moment that `momentOf` gives.
   */
  private commit(
    mechanism: ZoneMechanism,
    changes: Updates,
    momentOf?: (states: Updates) => Moment,
    set?: Updates,
  ): void {
    const { call, state } = this.lane;
    const { updates } = this;
    const change = (name: string, how: (value: Node) => Node): unknown =>
      updates.has(name) && updates.set(name, how(present(updates.get(name), name)));
    for (const { name: own, positive, fades } of mechanism.states) {
      const name = mechanism.prefixes.states + own;
      const total = changes.get(name);
      const start = set?.get(name);
      if (start) updates.set(name, start);
      if (total) this.lane.add(updates, name, total, (part) => set?.get(part) ?? state(part));
      if (positive) change(name, (value) => call('positive', value));
      if (fades) for (const part of [name, lowPartOf(name)]) change(part, (value) => call('flush', value));
    }
    if (!momentOf) return;
    const advanced = new Map(this.statesOf(mechanism).map((name) => [name, updates.get(name) ?? state(name)]));
    this.built(mechanism, mechanism.updates, this.builder(mechanism, momentOf(advanced))).forEach((value, name) =>
      updates.set(name, value),
    );
  }

  /**
   * Gives what events add to a linear synapse's states at the start of the step and at its end. Any other synapse has its
   * states `set`, since a jump from a value such as -1e9 would lose every digit of the new one.
   */
  private events(mechanism: ZoneMechanism): { jumps: Updates; late: Updates; set?: Updates } {
    const { call, slot, state } = this.lane;
    const { drive } = mechanism;
    const v = state('v');
    const none: Updates = new Map();
    if (!drive) return { jumps: none, late: none };
    const count = arrivingSpikes(this.lane, mechanism, drive, this.updates);
    if (mechanism.jumps) {
      // Poisson events fall anywhere in the step, so half their weight acts from its start and half from its end.
      const isSpread = drive.source === 'poisson';
      const arrived = call('mul', isSpread ? call('div', count, 2) : count, slot(`${drive.key}:weight`));
      const build = this.builder(mechanism, this.momentOf(v, v, 0, none));
      const jumps = this.built(mechanism, mechanism.jumps, (rise) => call('mul', arrived, build(rise)));
      return { jumps, late: isSpread ? jumps : none };
    }
    const queued = call('add', state(`${drive.key}:@queued`), count);
    const fires = call('less', 0.75, queued);
    this.updates.set(`${drive.key}:@queued`, call('sub', queued, call('when', fires, 1, 0)));
    const after: Updates = new Map();
    const apply = (assignments: Assignments | undefined, happens: () => Node): void => {
      const values = this.built(
        mechanism,
        assignments,
        this.builder(mechanism, this.momentOf(v, v, 0, new Map(after))),
      );
      for (const low of [...values.keys()].map(lowPartOf))
        if (this.lane.stateTypes.has(low)) values.set(low, this.lane.graph.constant(0));
      values.forEach((value, name) => after.set(name, call('when', happens(), value, after.get(name) ?? state(name))));
    };
    apply(mechanism.postEvent, () => call('crossed', state('peerBefore'), state('peer'), slot('threshold')));
    apply(mechanism.event, () => fires);
    return { jumps: none, late: none, set: after };
  }
}
