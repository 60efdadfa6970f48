/** Puts a population's parts into the equations of kernels/neuron. Both back ends print the result. */
import { present } from '../../../core/assert';
import { END_VOLTAGE, probeSlot } from '../../../core/neuron/probes';
import type { Node } from '../../compiler/graph';
import {
  currentOf,
  EXACT,
  flowsOf,
  initialChannels,
  openChannels,
  type Flow,
  type RateSource,
  type Span,
} from './channels';
import { clampCurrent, ifHeld, measureClamp } from './clamp';
import { initialInputs, injected, steppedInputs } from './inputs';
import { Lane, type Updates } from './lane';
import { fillPool } from './pool';
import { trackExtremes } from './spikes';
import { lowRow } from './state';

/** A coupled lane's part in its cluster's equations; see kernels/neuron/membrane.eq. */
export interface Equation {
  ground: Node;
  drive: Node;
  level: Node;
}

export class CellProgram extends Lane {
  initial(): Updates {
    const v0 = this.slot('v0');
    const updates: Updates = new Map([...this.rows].map(([row, type]) => [row, this.graph.constant(0, type)]));
    for (const row of ['v', 'before', 'peak', 'trough']) if (this.rows.has(row)) updates.set(row, v0);
    return new Map([...updates, ...initialChannels(this), ...initialInputs(this)]);
  }

  /** A whole step of a lane that is not coupled. */
  stepped(source = EXACT): Updates {
    const { updates, inward, conductance } = this.membrane(source);
    const change = this.call('voltageChange', inward, conductance, this.slot('cmOverDt'));
    if (this.population.clamped) measureClamp(this, inward, updates);
    return new Map([...updates, ...this.movedBy(change, () => inward)]);
  }

  /** For how many steps from this one it can stand as `stretchStart`. */
  stretch(): Node {
    const edges = this.population.currents.flatMap(({ name }) =>
      ['start', 'stop'].map((edge) => this.slot(`stimulus:${name}:${edge}Whole`)),
    );
    const lengths = [this.graph.constant(0, 'int'), ...edges].map((edge) => this.call('steadyFor', this.step, edge));
    const shortest = lengths.reduce((least, length) => this.call('min', least, length));
    return this.call('int', shortest);
  }

  /** A coupled lane's step, up to the solve. */
  assembled(source = EXACT): { updates: Updates; equation: Equation } {
    const { updates, inward, conductance } = this.membrane(source);
    const jump = this.afterJump(this.step);
    const ground = this.equation('groundOf', '', { jump, conductance });
    const equation = {
      ground: ifHeld(this, () => this.call('clampGround'), ground),
      drive: ifHeld(this, () => 0, this.equation('driveOf', '', { inward, ground, head: this.head() })),
      level: ifHeld(this, (command) => command, this.state('v')),
    };
    if (this.population.clamped) updates.set('inward', inward);
    return { updates, equation };
  }

  /** The rest of that step. `solved/inflow`, the pA from its neighbours, is read only under a clamp. */
  finished(): Updates {
    const { call, state } = this;
    const solved = (name: string): Node => this.graph.input(`solved/${name}`, 'float');
    const given = { jump: this.afterJump(this.step), v: state('v'), head: this.head(), shift: solved('shift') };
    let change = this.equation('coupledChange', '', given);
    for (const { name } of this.population.channels) {
      if (this.population.slots.has(`${name}.bound`))
        change = this.equation('boundedChange', `${name}.`, { ...given, change });
    }
    const updates = this.movedBy(change, () => state('inward'));
    if (!this.population.clamped) return updates;
    const inflow = ifHeld(this, () => call('div', solved('inflow'), this.slot('scale')), 0);
    measureClamp(this, call('add', state('inward'), inflow), updates);
    return updates.set('inflow', inflow).set('inflowBefore', state('inflow'));
  }

  /** For each tap: the lane's number in it, and each variable's value with its place in a row of samples. */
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
    const { gates, conductances } = openChannels(
      this,
      [{ ...now, time: call('gateLag', this.step, slot('dt')) }],
      now,
      source,
    );
    const flows = flowsOf(this, conductances, ca);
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
    for (const flow of flows)
      values.set(`${flow.name}.g`, flow.conductance).set(`${flow.name}.i`, currentOf(this, flow, v));
    population.synapses.forEach(({ name, key }, i) => {
      const picoamperes = call('channelCurrent', opened[i], v, slot(`${key}:reversal`));
      values.set(`${name}.g`, opened[i]).set(`${name}.i`, call('div', picoamperes, 1000));
    });
    if (population.clamped)
      values.set(
        'clamp',
        clampCurrent(this, graph.sum([this.inward([...flows, ...this.synapticFlows(opened)], v), ...this.inflow()])),
      );
    return values;
  }

  /** Moves everything but the voltage on by a step, and gives the current and the conductance in its middle. */
  private membrane(source: RateSource): { updates: Updates; inward: Node; conductance: Node } {
    const { call, population, state, step } = this;
    const dt = this.slot('dt');
    const ca = population.hasPool ? state('ca') : undefined;
    const v = ifHeld(this, (command) => command, state('v'));
    // A clamp's voltage jumps between the two halves of the gates' stride.
    const spans: Span[] = population.clamped
      ? [
          { v: state('v'), ca, time: call('gateLag', step, dt) },
          { v, ca, time: call('div', dt, 2) },
        ]
      : [{ v, ca, time: call('gateStride', this.stretchStart, dt) }];
    const middle = {
      v: ifHeld(this, (command) => command, call('ahead', state('v'), state('before'))),
      ca: ca && call('positive', call('ahead', ca, state('caBefore'))),
    };
    const channels = openChannels(this, spans, middle, source);
    const inputs = steppedInputs(this);
    const updates = new Map([...channels.updates, ...inputs.updates]);
    const middleCa = ca && fillPool(this, channels.conductances, middle.v, updates);
    const flows = [...flowsOf(this, channels.conductances, middleCa), ...this.synapticFlows(inputs.means)];
    const conductance = this.graph.sum(flows.map((flow) => flow.conductance));
    return { updates, inward: this.inward(flows, v), conductance };
  }

  private synapticFlows(nanosiemens: Node[]): Flow[] {
    return this.population.synapses.map(({ name, key }, i) => ({
      name,
      conductance: this.call('mul', nanosiemens[i], this.slot('perArea')),
      reversal: this.slot(`${key}:reversal`),
    }));
  }

  private inward(flows: Flow[], v: Node): Node {
    const outward = this.graph.sum(flows.map((flow) => currentOf(this, flow, v)));
    return this.call('sub', this.graph.sum([...injected(this).values()]), outward);
  }

  private movedBy(change: Node, inward: () => Node): Updates {
    const updates: Updates = new Map([['before', this.state('v')]]);
    const free = this.add(updates, 'v', change);
    const held = (command: Node): Node => this.call('heldVoltage', command, inward());
    updates.set('v', ifHeld(this, held, free));
    trackExtremes(this, updates);
    return updates;
  }

  /** The part of a coupled lane's shift that is known before the solve. */
  private head(): Node {
    const { call, state } = this;
    const low = this.population.compensated ? state(lowRow('v')) : 0;
    return call('headOf', this.afterJump(this.step), state('v'), low, state('before'));
  }

  /** The start of the run is a jump, and so are a clamp's edges. */
  private afterJump(step: Node): Node {
    const edges = this.population.clamped ? ['clamp:start', 'clamp:stop'].map(this.slot) : [];
    const after = (edge: Node): Node => this.call('justAfter', step, edge);
    return edges.reduce((any, edge) => this.call('either', any, after(edge)), after(this.graph.constant(0, 'int')));
  }

  /** The current from a clamped lane's neighbours, brought forward from the middles of the last two steps. */
  private inflow(): Node[] {
    if (!this.population.coupled) return [];
    const [last, before] = ['inflow', 'inflowBefore'].map(this.state);
    return [this.call('when', this.afterJump(this.call('sub', this.step, 1)), last, this.call('ahead', last, before))];
  }
}
