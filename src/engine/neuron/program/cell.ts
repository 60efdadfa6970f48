/** Puts a population's mechanisms into the equations of kernels/neuron. Both back ends print the result. */
import { present } from '../../../core/assert';
import { END_VOLTAGE, probeSlot } from '../../../core/neuron/probes';
import type { Node } from '../../compiler/graph';
import {
  currentOf,
  EXACT,
  channelCurrents,
  initialChannels,
  advanceChannels,
  type MembraneCurrent,
  type RateSource,
  type GateInterval,
} from './channels';
import { clampCurrent, ifHeld, measureClamp } from './clamp';
import { initialInputs, injected, advanceInputs } from './inputs';
import { LaneGraph, type Updates } from './lane';
import { advancePool } from './pool';
import { trackExtremes } from './spikes';
import { lowPartOf } from './state';

/** A coupled lane's equation in its cluster's linear system; see kernels/neuron/membrane.eq. */
export interface NodeEquation {
  diagonal: Node;
  rhs: Node;
  base: Node;
}

export class CellProgram extends LaneGraph {
  initial(): Updates {
    const v0 = this.slot('v0');
    const updates: Updates = new Map([...this.stateTypes].map(([name, type]) => [name, this.graph.constant(0, type)]));
    for (const name of ['v', 'before', 'peak', 'trough']) if (this.stateTypes.has(name)) updates.set(name, v0);
    return new Map([...updates, ...initialChannels(this), ...initialInputs(this)]);
  }

  /**
   * Takes a whole step of a lane that is not coupled: Rush-Larsen for the gates, and Crank-Nicolson for the voltage.
   */
  stepped(source = EXACT): Updates {
    const { updates, inward, conductance } = this.membrane(source);
    const change = this.call('voltageChange', inward, conductance, this.slot('cmOverDt'));
    if (this.population.clamped) measureClamp(this, inward, updates);
    return new Map([...updates, ...this.withVoltageChange(change, () => inward)]);
  }

  /** Gives the number of steps, from this one on, for which `intervalStart` may stay the same. */
  intervalSteps(): Node {
    const edges = this.population.currents.flatMap(({ name }) =>
      ['start', 'stop'].map((edge) => this.slot(`stimulus:${name}:${edge}Whole`)),
    );
    const lengths = [this.graph.constant(0, 'int'), ...edges].map((edge) => this.call('stepsToEdge', this.step, edge));
    const shortest = lengths.reduce((least, length) => this.call('min', least, length));
    return this.call('int', shortest);
  }

  /** Takes a coupled lane's step up to the solve. */
  assembled(source = EXACT): { updates: Updates; equation: NodeEquation } {
    const { updates, inward, conductance } = this.membrane(source);
    const jump = this.afterJump(this.step);
    const diagonal = this.equation('diagonalOf', '', { jump, conductance });
    const equation = {
      diagonal: ifHeld(this, () => this.call('clampDiagonal'), diagonal),
      rhs: ifHeld(this, () => 0, this.equation('rhsOf', '', { inward, diagonal, known: this.knownDelta() })),
      base: ifHeld(this, (command) => command, this.state('v')),
    };
    if (this.population.clamped) updates.set('inward', inward);
    return { updates, equation };
  }

  /** Finishes that step after the solve. `solved/inflow`, the pA from the neighbours, is read only under a clamp. */
  finished(): Updates {
    const { call, state } = this;
    const solved = (name: string): Node => this.graph.input(`solved/${name}`, 'float');
    const given = { jump: this.afterJump(this.step), v: state('v'), known: this.knownDelta(), delta: solved('delta') };
    let change = this.equation('coupledChange', '', given);
    for (const { name } of this.population.channels) {
      if (this.population.slots.has(`${name}.bound`))
        change = this.equation('boundedChange', `${name}.`, { ...given, change });
    }
    const updates = this.withVoltageChange(change, () => state('inward'));
    if (!this.population.clamped) return updates;
    const inflow = ifHeld(this, () => call('div', solved('inflow'), this.slot('scale')), 0);
    measureClamp(this, call('add', state('inward'), inflow), updates);
    return updates.set('inflow', inflow).set('inflowBefore', state('inflow'));
  }

  /**
   * Gives, for each probe set, the lane's number in it, and each variable's value with its index in a row of samples.
   */
  observed(source = EXACT): { number: Node; stores: { index: Node; value: Node }[] }[] {
    const values = this.variables(source);
    return this.population.probeSets.map(({ variables }, i) => {
      const number = this.slot(probeSlot(i));
      const stores = variables.map((variable) => ({
        index: this.call('add', number, this.slot(probeSlot(i, variable))),
        value: present(values.get(variable), variable),
      }));
      return { number, stores };
    });
  }

  private variables(source: RateSource): Updates {
    const { call, graph, population, slot } = this;
    const now = { v: this.state('v'), ca: population.hasPool ? this.state('ca') : undefined };
    const { v, ca } = now;
    const { gates, conductances } = advanceChannels(
      this,
      [{ ...now, time: call('gateLag', this.step, slot('dt')) }],
      now,
      source,
    );
    const currents = channelCurrents(this, conductances, ca);
    const opened = population.synapses.map(({ key }) => this.state(`${key}:g`));
    const stimulus = graph.sum([...injected(this).values()]);
    const drops = [...injected(this, call('sub', this.step, 1))]
      .filter(([name]) => population.slots.has(`stimulus:${name}:endDrop`))
      .map(([name, current]) => call('mul', current, slot(`stimulus:${name}:endDrop`)));

    const values: Updates = new Map([
      ['v', v],
      [END_VOLTAGE, graph.sum([v, ...drops])],
      ['stimulus', stimulus],
      ...gates,
    ]);
    if (ca) values.set('ca', ca);
    for (const current of currents)
      values.set(`${current.name}.g`, current.conductance).set(`${current.name}.i`, currentOf(this, current, v));
    population.synapses.forEach(({ name, key }, i) => {
      const picoamperes = call('channelCurrent', opened[i], v, slot(`${key}:reversal`));
      values.set(`${name}.g`, opened[i]).set(`${name}.i`, call('div', picoamperes, 1000));
    });
    if (population.clamped)
      values.set(
        'clamp',
        clampCurrent(
          this,
          graph.sum([this.inward([...currents, ...this.synapticCurrents(opened)], v), ...this.inflow()]),
        ),
      );
    return values;
  }

  /** Advances everything but the voltage by a step, and gives the current and the conductance in its middle. */
  private membrane(source: RateSource): { updates: Updates; inward: Node; conductance: Node } {
    const { call, population, state, step } = this;
    const dt = this.slot('dt');
    const ca = population.hasPool ? state('ca') : undefined;
    const v = ifHeld(this, (command) => command, state('v'));
    // A clamp's voltage may jump between the two halves of the gates' interval.
    const intervals: GateInterval[] = population.clamped
      ? [
          { v: state('v'), ca, time: call('gateLag', step, dt) },
          { v, ca, time: call('div', dt, 2) },
        ]
      : [{ v, ca, time: call('gateInterval', this.intervalStart, dt) }];
    const middle = {
      v: ifHeld(this, (command) => command, call('extrapolated', state('v'), state('before'))),
      ca: ca && call('positive', call('extrapolated', ca, state('caBefore'))),
    };
    const channels = advanceChannels(this, intervals, middle, source);
    const inputs = advanceInputs(this);
    const updates = new Map([...channels.updates, ...inputs.updates]);
    const middleCa = ca && advancePool(this, channels.conductances, middle.v, updates);
    const currents = [
      ...channelCurrents(this, channels.conductances, middleCa),
      ...this.synapticCurrents(inputs.means),
    ];
    const conductance = this.graph.sum(currents.map((current) => current.conductance));
    return { updates, inward: this.inward(currents, v), conductance };
  }

  private synapticCurrents(nanosiemens: Node[]): MembraneCurrent[] {
    return this.population.synapses.map(({ name, key }, i) => ({
      name,
      conductance: this.call('mul', nanosiemens[i], this.slot('perArea')),
      reversal: this.slot(`${key}:reversal`),
    }));
  }

  private inward(currents: MembraneCurrent[], v: Node): Node {
    const outward = this.graph.sum(currents.map((current) => currentOf(this, current, v)));
    return this.call('sub', this.graph.sum([...injected(this).values()]), outward);
  }

  private withVoltageChange(change: Node, inward: () => Node): Updates {
    const updates: Updates = new Map([['before', this.state('v')]]);
    const free = this.add(updates, 'v', change);
    const held = (command: Node): Node => this.call('heldVoltage', command, inward());
    updates.set('v', ifHeld(this, held, free));
    trackExtremes(this, updates);
    return updates;
  }

  /** Gives the part of a coupled lane's delta that is known before the solve. */
  private knownDelta(): Node {
    const { call, state } = this;
    const low = this.population.compensated ? state(lowPartOf('v')) : 0;
    return call('knownDelta', this.afterJump(this.step), state('v'), low, state('before'));
  }

  /** The start of the run is a jump, and so are a clamp's edges. */
  private afterJump(step: Node): Node {
    const edges = this.population.clamped ? ['clamp:start', 'clamp:stop'].map(this.slot) : [];
    const after = (edge: Node): Node => this.call('justAfter', step, edge);
    return edges.reduce((any, edge) => this.call('either', any, after(edge)), after(this.graph.constant(0, 'int')));
  }

  /** Gives the current from a clamped lane's neighbours, extrapolated from the middles of the last two steps. */
  private inflow(): Node[] {
    if (!this.population.coupled) return [];
    const [last, before] = ['inflow', 'inflowBefore'].map(this.state);
    return [
      this.call('when', this.afterJump(this.call('sub', this.step, 1)), last, this.call('extrapolated', last, before)),
    ];
  }
}
