import membrane from '../../../../kernels/neuron/membrane.eq?raw';
import stimuli from '../../../../kernels/neuron/stimuli.eq?raw';
import synapses from '../../../../kernels/neuron/synapses.eq?raw';
import { present } from '../../../core/assert';
import type { Precision } from '../../../core/experiment/experiment';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import { Graph, type Node } from '../../compiler/graph';
import { libraryFor } from '../../compiler/library';
import { lowPartOf, stateVariables } from './state';

/** Expressions by name: the new values of state variables, or the values of probed variables. */
export type Updates = Map<string, Node>;

/**
 * Builds the expression graph of one lane. Its inputs are named `step`, `intervalStart`, `state/VARIABLE`, `slot/SLOT`,
 * `arrivals/N` and `solved/NAME`.
 */
export class LaneGraph {
  readonly graph: Graph;
  readonly step: Node;
  /**
   * Stands for the step in values that change only at a stimulus's edges, so that a kernel can compute them once
   * between edges.
   */
  readonly intervalStart: Node;
  readonly stateTypes: Map<string, 'float' | 'int'>;

  constructor(
    readonly zone: ZonePlan,
    target: 'wgsl' | 'wasm',
    precision: Precision,
    inIntervals = false,
  ) {
    this.graph = new Graph(libraryFor(target, precision, membrane, stimuli, synapses));
    this.step = this.graph.input('step', 'int');
    this.intervalStart = inIntervals ? this.graph.input('intervalStart', 'int') : this.step;
    this.stateTypes = new Map(stateVariables(zone).map(({ name, type }) => [name, type]));
  }

  call = (name: string, ...args: (Node | number)[]): Node => this.graph.call(name, ...args);

  state = (name: string): Node =>
    this.graph.input(`state/${name}`, present(this.stateTypes.get(name), `variable ${name}`));

  slot = (name: string): Node =>
    this.graph.input(`slot/${name}`, present(this.zone.slots.get(name), `slot ${name}`).type);

  /** Adds a change to a state variable, by Kahan summation if it has a low part. Gives the new value. */
  add(updates: Updates, name: string, change: Node, state = this.state): Node {
    const { call } = this;
    const low = this.stateTypes.has(lowPartOf(name)) && call('add', state(lowPartOf(name)), change);
    const sum = call('add', state(name), low || change);
    if (low) updates.set(lowPartOf(name), call('kahanError', state(name), low));
    updates.set(name, sum);
    return sum;
  }

  /** Calls an equation whose arguments are in `given`, or else are the step or the slots `PREFIX…`. */
  equation(name: string, prefix: string, given: Record<string, Node | undefined> = {}): Node {
    return this.graph.callByName(name, (key) => given[key] ?? (key === 'step' ? this.step : this.slot(prefix + key)));
  }
}
