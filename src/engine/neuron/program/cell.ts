/** Puts a zone's mechanisms into the equations of kernels/neuron. Both back ends print the result. */
import { END_VOLTAGE, probeSlot } from '../../../core/neuron/probes';
import { SHEATH_STIMULUS } from '../../../core/neuron/taps';
import type { Node } from '../../compiler/graph';
import { clampCurrent, ifHeld, measureClamp } from './clamp';
import { advanceNoises, initialInputs, injected } from './inputs';
import { LaneGraph, type Updates } from './lane';
import { MechanismStep, type GateInterval, type MembraneCurrent } from './mechanisms';
import { trackExtremes } from './spikes';
import { lowPartOf } from './state';
import type { TermSource } from './terms';

/** A coupled lane's equation in its cluster's linear system; see kernels/neuron/membrane.eq. */
export interface NodeEquation {
  diagonal: Node;
  rhs: Node;
  base: Node;
}

/** The state after a step or after its first part, and the rates of the gates on the way. */
export interface LaneStep {
  updates: Updates;
  rates: Node[];
}

export class CellProgram extends LaneGraph {
  initial(): Updates {
    const updates: Updates = new Map([...this.stateTypes].map(([name, type]) => [name, this.graph.constant(0, type)]));
    for (const name of ['v', 'before', 'peak', 'trough'])
      if (this.stateTypes.has(name)) updates.set(name, this.slot('v0'));
    if (this.zone.connections) updates.set('peer', this.slot('peer0')).set('peerBefore', this.slot('peer0'));
    return new Map([...updates, ...new MechanismStep(this).initial(), ...initialInputs(this)]);
  }

  /** Takes a whole step of a lane that is not coupled: first its mechanisms, and then Crank-Nicolson for the voltage. */
  stepped(source?: TermSource): LaneStep {
    const { updates, rates, inward, conductance } = this.membrane(source);
    const change = this.call('voltageChange', inward, conductance, this.slot('cmOverDt'));
    if (this.zone.clamped) measureClamp(this, inward, updates);
    return { updates: new Map([...updates, ...this.withVoltageChange(change, () => inward)]), rates };
  }

  /** Gives the number of steps, from this one on, for which `intervalStart` may stay the same. */
  intervalSteps(): Node {
    const edges = this.zone.currents.flatMap(({ name }) =>
      ['start', 'stop'].map((edge) => this.slot(`stimulus:${name}:${edge}Whole`)),
    );
    const lengths = [this.graph.constant(0, 'int'), ...edges].map((edge) => this.call('stepsToEdge', this.step, edge));
    const shortest = lengths.reduce((least, length) => this.call('min', least, length));
    return this.call('int', shortest);
  }

  /** Takes a coupled lane's step up to the solve. A fibre has a second equation, for the voltage across its myelin. */
  assembled(source?: TermSource): LaneStep & { equation: NodeEquation; sheath?: NodeEquation } {
    const { updates, rates, inward, conductance } = this.membrane(source);
    const jump = this.afterJump(this.step);
    const known = this.knownDelta();
    if (this.zone.connections) {
      const diagonal = this.call('attachedDiagonal', jump, conductance);
      const rhs = this.call('rhsOf', inward, diagonal, known, 1);
      return { updates, rates, equation: { diagonal, rhs, base: this.state('v') } };
    }
    const diagonal = this.equation('diagonalOf', '', { jump, conductance });
    const equation = {
      diagonal: ifHeld(this, () => this.call('clampDiagonal'), diagonal),
      rhs: ifHeld(this, () => 0, this.equation('rhsOf', '', { inward, diagonal, known })),
      base: ifHeld(this, (command) => command, this.state('v')),
    };
    if (this.zone.clamped) updates.set('inward', inward);
    return { updates, rates, equation, sheath: this.zone.sheathed ? this.sheathEquation(jump) : undefined };
  }

  /**
   * Finishes that step after the solve. `solved/inflow`, the pA from the neighbours, is read only under a clamp. A
   * connection only notes the new voltages of its host and its peer.
   */
  finished(): Updates {
    const { call, state, zone } = this;
    const solved = (name: string): Node => this.graph.input(`solved/${name}`, 'float');
    if (zone.connections)
      return new Map(
        Object.entries({ before: state('v'), v: solved('host'), peerBefore: state('peer'), peer: solved('peer') }),
      );
    const jump = this.afterJump(this.step);
    const given = { jump, v: state('v'), known: this.knownDelta(), delta: solved('delta') };
    let change = this.equation('coupledChange', '', given);
    for (let i = 0; i < zone.bounds; i++)
      change = this.equation('boundedChange', '', { ...given, change, bound: this.slot(`bound:${i}`) });
    const updates = this.withVoltageChange(change, () => state('inward'));
    if (zone.sheathed) {
      const across = call('coupledChange', jump, solved('sheathDelta'), this.knownSheathDelta(jump));
      updates.set('myelinBefore', state('myelin')).set('myelin', call('flush', call('add', state('myelin'), across)));
    }
    if (!zone.clamped) return updates;
    const inflow = ifHeld(this, () => call('div', solved('inflow'), this.slot('scale')), 0);
    measureClamp(this, call('add', state('inward'), inflow), updates);
    return updates.set('inflow', inflow).set('inflowBefore', state('inflow'));
  }

  /**
   * Gives, for each probe set, the lane's number in it, and each variable's value with its index in a row of samples.
   */
  observed(source?: TermSource): { number: Node; stores: { index: Node; value: Node }[] }[] {
    if (this.zone.probeSets.length === 0) return [];
    const valueOf = this.variables(source);
    return this.zone.probeSets.map(({ variables }, i) => {
      const number = this.slot(probeSlot(i));
      const stores = variables.map((variable) => ({
        index: this.call('add', number, this.slot(probeSlot(i, variable))),
        value: valueOf(variable),
      }));
      return { number, stores };
    });
  }

  /** A live view asks for every variable of a cell, and gets 0 for a mechanism that the compartment lacks. */
  private variables(source?: TermSource): (variable: string) => Node {
    const { call, graph, slot } = this;
    const v = this.state('v');
    const mechanisms = new MechanismStep(this, source);
    mechanisms.advanceGates([{ v, time: call('gateLag', this.step, slot('dt')) }], true);
    const own = new Map<string, () => Node>([
      ['v', () => v],
      [END_VOLTAGE, () => graph.sum([v, ...injected(this, 'endDrop', call('sub', this.step, 1))])],
      ['myelin', () => this.state('myelin')],
      ['stimulus', () => graph.sum(injected(this))],
      [SHEATH_STIMULUS, () => graph.sum(injected(this, 'sheath'))],
      ['clamp', () => clampCurrent(this, graph.sum([this.inward(mechanisms.currents(v, v, 0)), ...this.inflow()]))],
    ]);
    return (variable) => own.get(variable)?.() ?? mechanisms.output(variable, v) ?? graph.constant(0);
  }

  /** Advances everything but the voltage by a step, and gives the current and the conductance in its middle. */
  private membrane(source?: TermSource): LaneStep & { inward: Node; conductance: Node } {
    const { call, zone, state, step } = this;
    const dt = this.slot('dt');
    const v = ifHeld(this, (command) => command, state('v'));
    // A clamp's voltage may jump between the two halves of the gates' interval.
    const intervals: GateInterval[] = zone.clamped
      ? [
          { v: state('v'), time: call('gateLag', step, dt) },
          { v, time: call('div', dt, 2) },
        ]
      : [{ v, time: call('gateInterval', this.intervalStart, dt) }];
    const middle = ifHeld(this, (command) => command, call('extrapolated', state('v'), state('before')));
    const mechanisms = new MechanismStep(this, source);
    const { updates, rates } = mechanisms;
    mechanisms.advanceGates(intervals);
    advanceNoises(this, updates);
    mechanisms.advanceSynapses(middle);
    mechanisms.advancePools(middle);
    const currents = mechanisms.currents(v, middle, 0.5);
    const conductance = this.graph.sum(currents.map((current) => current.conductance));
    return { updates, rates, inward: this.inward(currents), conductance };
  }

  private inward(currents: MembraneCurrent[]): Node {
    return this.call('sub', this.graph.sum(injected(this)), this.graph.sum(currents.map(({ value }) => value)));
  }

  /** All that flows into a fibre's axon or its periaxonal space must leave through the myelin. */
  private sheathEquation(jump: Node): NodeEquation {
    const { call, slot, state } = this;
    const conductance = slot('sheath:conductance');
    const diagonal = this.equation('diagonalOf', '', { jump, conductance, cmOverDt: slot('sheath:cmOverDt') });
    const supplied = this.graph.sum([...injected(this), ...injected(this, 'sheath')]);
    const inward = call('sub', supplied, call('mul', conductance, state('myelin')));
    return {
      diagonal,
      rhs: this.equation('rhsOf', '', { inward, diagonal, known: this.knownSheathDelta(jump) }),
      base: state('myelin'),
    };
  }

  private knownSheathDelta(jump: Node): Node {
    return this.call('knownDelta', jump, this.state('myelin'), 0, this.state('myelinBefore'));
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
    const low = this.stateTypes.has(lowPartOf('v')) ? state(lowPartOf('v')) : 0;
    return call('knownDelta', this.afterJump(this.step), state('v'), low, state('before'));
  }

  /** The start of the run is a jump, and so are a clamp's edges. */
  private afterJump(step: Node): Node {
    const edges = this.zone.slots.has('clamp:start') ? ['clamp:start', 'clamp:stop'].map(this.slot) : [];
    const after = (edge: Node): Node => this.call('justAfter', step, edge);
    return edges.reduce((any, edge) => this.call('either', any, after(edge)), after(this.graph.constant(0, 'int')));
  }

  /** Gives the current from a clamped lane's neighbours, extrapolated from the middles of the last two steps. */
  private inflow(): Node[] {
    if (!this.zone.coupled) return [];
    const [last, before] = ['inflow', 'inflowBefore'].map(this.state);
    return [
      this.call('when', this.afterJump(this.call('sub', this.step, 1)), last, this.call('extrapolated', last, before)),
    ];
  }
}
