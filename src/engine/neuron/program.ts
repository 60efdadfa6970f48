/** Puts a population's channels and stimuli into the equations of kernels/neuron. Both back ends print the result. */
import membrane from '../../../kernels/neuron/membrane.eq?raw';
import stimuli from '../../../kernels/neuron/stimuli.eq?raw';
import { present } from '../../core/assert';
import type { Precision } from '../../core/experiment/experiment';
import type { GatePlan, Group } from '../../core/neuron/plan';
import { VOLTAGE_BOUND } from '../../core/neuron/schema';
import { Graph, type Node } from '../compiler/graph';
import { libraryFor } from '../compiler/library';
import { normalDraw } from '../compiler/random';

export interface StateRow {
  name: string;
  type: 'float' | 'int';
}

export interface Rates {
  opening: Node;
  rate: Node;
}

/** Gives a gate's rates at the cell's voltage by other means than its formulas, which `exact` evaluates. */
export type RateSource = (gate: GatePlan, exact: () => Rates) => Rates;

/** New values for rows of the state. */
export type Updates = Map<string, Node>;

/** The event code of a cell that has just diverged. That of a spike is its part of the step, above 0. */
export const DIVERGED = -1;

const gatesOf = (group: Group): GatePlan[] => group.channels.flatMap(({ gates }) => gates);

/** The rows that a view shows come first in the state. */
export const shownRows = (group: Group): string[] => [
  'v',
  ...gatesOf(group).flatMap(({ name, instant }) => (instant ? [] : [name])),
];

export function stateRows(group: Group): StateRow[] {
  const noises = group.stimuli.filter(({ kind }) => kind === 'noise').map(({ name }) => `noise:${name}`);
  const floats = [...shownRows(group), ...noises, 'before', 'failed'];
  return [...floats.map((name): StateRow => ({ name, type: 'float' })), { name: 'count', type: 'int' }];
}

/** Says what decides a population's code, so that equal code is built once. */
export function structureOf(group: Group): string {
  return JSON.stringify([
    group.channels,
    group.stimuli,
    group.taps.map(({ variables }) => variables),
    [...group.slots.keys()],
  ]);
}

/** Inputs are named `step`, `state/ROW` and `slot/SLOT`. */
export class CellProgram {
  readonly graph: Graph;
  private readonly step: Node;

  constructor(
    private readonly group: Group,
    target: 'wgsl' | 'wasm',
    precision: Precision,
  ) {
    this.graph = new Graph(libraryFor(target, precision, membrane, stimuli));
    this.step = this.graph.input('step', 'int');
  }

  state(row: string): Node {
    return this.graph.input(`state/${row}`, row === 'count' ? 'int' : 'float');
  }

  slot(name: string): Node {
    return this.graph.input(`slot/${name}`, present(this.group.slots.get(name), `slot ${name}`).type);
  }

  initial(): Updates {
    const { graph, group } = this;
    const v0 = this.slot('v0');
    const updates: Updates = new Map([
      ['v', v0],
      ['before', v0],
      ['failed', graph.constant(0)],
      ['count', graph.constant(0, 'int')],
    ]);
    for (const gate of gatesOf(group).filter(({ instant }) => !instant)) {
      const given = `${gate.name}.initial`;
      updates.set(gate.name, group.slots.has(given) ? this.slot(given) : this.steady(gate, v0));
    }
    for (const { name, kind } of group.stimuli) {
      if (kind === 'noise') updates.set(`noise:${name}`, this.draw(name, graph.constant(-1, 'int')));
    }
    return updates;
  }

  stepped(source?: RateSource): Updates {
    const { graph, group } = this;
    const v = this.state('v');
    const stride = graph.call('gateStride', this.step, this.slot('dt'));
    const { gates, conductances, currents } = this.channels(
      stride,
      graph.call('voltageAhead', v, this.state('before')),
      source,
    );
    const inward = graph.call('sub', this.stimulus(), graph.sum([...currents.values()]));
    const next = graph.call('nextVoltage', v, inward, graph.sum([...conductances.values()]), this.slot('inertia'));
    const updates: Updates = new Map([
      ['v', next],
      ['before', v],
    ]);
    for (const row of shownRows(group).slice(1)) updates.set(row, present(gates.get(row), row));
    for (const { name } of group.stimuli.filter(({ kind }) => kind === 'noise')) {
      const [decay, kick] = ['decay', 'kick'].map((key) => this.slot(`stimulus:${name}:${key}`));
      updates.set(
        `noise:${name}`,
        graph.call('nextLevel', this.state(`noise:${name}`), this.draw(name, this.step), decay, kick),
      );
    }
    return updates;
  }

  /** Whether a step from `before` to `v` crossed the threshold, or ended past `bound`. */
  needsReview(bound: number, before = this.state('before'), v = this.state('v')): Node {
    const { graph } = this;
    return graph.call(
      'either',
      graph.call('crossed', before, v, this.slot('threshold')),
      graph.call('beyond', v, bound),
    );
  }

  /** Counts a spike and marks divergence, just after `step`. The code is 0 where there is nothing to log. */
  reviewed(): { updates: Updates; code: Node } {
    const { graph } = this;
    const [before, v, failed, count] = ['before', 'v', 'failed', 'count'].map((row) => this.state(row));
    const lost = graph.call('beyond', v, VOLTAGE_BOUND);
    const spiked = graph.call('crossed', before, v, this.slot('threshold'));
    const part = graph.call('crossingPart', before, v, this.slot('threshold'));
    const inWindow = graph.callByName('counted', (name) =>
      name === 'step' ? this.step : name === 'part' ? part : this.slot(name),
    );
    const event = graph.call(
      'when',
      lost,
      DIVERGED,
      graph.call('when', spiked, graph.call('mul', part, this.slot('logged')), 0),
    );
    const updates: Updates = new Map([
      ['count', graph.call('when', graph.call('both', spiked, inWindow), graph.call('add', count, 1), count)],
      ['failed', graph.call('when', lost, 1, failed)],
      ['v', graph.call('when', lost, 0, v)],
    ]);
    return { updates, code: graph.call('when', graph.call('less', 0, failed), 0, event) };
  }

  /** For each tap: the lane's number in it, and each variable's value with its place in a row of samples. */
  observed(source?: RateSource): { number: Node; stores: { index: Node; value: Node }[] }[] {
    const { graph } = this;
    const v = this.state('v');
    const { gates, conductances, currents } = this.channels(
      graph.call('gateLag', this.step, this.slot('dt')),
      v,
      source,
    );
    const values = new Map([['v', v], ['stimulus', this.stimulus()], ...gates, ...conductances, ...currents]);
    return this.group.taps.map(({ variables }, i) => {
      const number = this.slot(`tap.${i}`);
      const stores = variables.map((variable) => ({
        index: graph.call('add', number, this.slot(`tap.${i}:${variable}`)),
        value: present(values.get(variable), variable),
      }));
      return { number, stores };
    });
  }

  private rates({ opening, rate }: GatePlan, v: Node): Rates {
    const resolve = (name: string): Node => (name === 'v' ? v : this.slot(`parameter:${name}`));
    return { opening: this.graph.lower(opening, resolve), rate: this.graph.lower(rate, resolve) };
  }

  private steady(gate: GatePlan, v: Node): Node {
    const { opening, rate } = this.rates(gate, v);
    return this.graph.call('steadyState', opening, rate);
  }

  /** The channels with their gates moved on by `time`, and their instant gates at `instantVoltage`. */
  private channels(time: Node, instantVoltage: Node, source: RateSource = (_, exact) => exact()) {
    const { graph } = this;
    const v = this.state('v');
    const [gates, conductances, currents] = [0, 1, 2].map((): Updates => new Map());
    for (const channel of this.group.channels) {
      let conductance = this.slot(`${channel.name}.gmax`);
      for (const gate of channel.gates) {
        const { opening, rate } = source(gate, () => this.rates(gate, v));
        const h = graph.call('mul', time, this.slot(`${channel.name}.speed`));
        const value = gate.instant
          ? this.steady(gate, instantVoltage)
          : graph.call('relax', this.state(gate.name), opening, rate, h);
        gates.set(gate.name, value);
        conductance = graph.call('mul', conductance, graph.call('pow', value, gate.power));
      }
      conductances.set(`${channel.name}.g`, conductance);
      currents.set(
        `${channel.name}.i`,
        graph.call('channelCurrent', conductance, v, this.slot(`${channel.name}.reversal`)),
      );
    }
    return { gates, conductances, currents };
  }

  private stimulus(): Node {
    const terms = this.group.stimuli.map(({ name, kind }) => {
      const argument = (key: string): Node => {
        if (key === 'step') return this.step;
        if (key === 'on') return this.graph.callByName('during', argument);
        return key === 'level' ? this.state(`noise:${name}`) : this.slot(`stimulus:${name}:${key}`);
      };
      return this.graph.callByName(`${kind}Current`, argument);
    });
    return this.graph.sum(terms);
  }

  private draw(stimulus: string, step: Node): Node {
    return normalDraw(this.graph, this.slot('seed'), this.slot(`stimulus:${stimulus}:stream`), this.slot('cell'), step);
  }
}
