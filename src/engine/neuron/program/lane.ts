import membrane from '../../../../kernels/neuron/membrane.eq?raw';
import stimuli from '../../../../kernels/neuron/stimuli.eq?raw';
import synapses from '../../../../kernels/neuron/synapses.eq?raw';
import { present } from '../../../core/assert';
import type { Precision } from '../../../core/experiment/experiment';
import type { PopulationPlan } from '../../../core/neuron/plan';
import { Graph, type Node } from '../../compiler/graph';
import { libraryFor } from '../../compiler/library';
import { lowRow, stateRows } from './state';

/** Values by name: new ones for rows of the state, or those of variables. */
export type Updates = Map<string, Node>;

/**
 * What a lane's equations read. Inputs are named `step`, `stretchStart`, `state/ROW`, `slot/SLOT`, `inbox/N` and
 * `solved/NAME`.
 */
export class Lane {
  readonly graph: Graph;
  readonly step: Node;
  /** Stands for the step in values that change only at edges, so that a kernel can compute them once a stretch. */
  readonly stretchStart: Node;
  readonly rows: Map<string, 'float' | 'int'>;

  constructor(
    readonly population: PopulationPlan,
    target: 'wgsl' | 'wasm',
    precision: Precision,
    inStretches = false,
  ) {
    this.graph = new Graph(libraryFor(target, precision, membrane, stimuli, synapses));
    this.step = this.graph.input('step', 'int');
    this.stretchStart = inStretches ? this.graph.input('stretchStart', 'int') : this.step;
    this.rows = new Map(stateRows(population).map(({ name, type }) => [name, type]));
  }

  call = (name: string, ...args: (Node | number)[]): Node => this.graph.call(name, ...args);

  state = (row: string): Node => this.graph.input(`state/${row}`, present(this.rows.get(row), `row ${row}`));

  slot = (name: string): Node =>
    this.graph.input(`slot/${name}`, present(this.population.slots.get(name), `slot ${name}`).type);

  /** Adds a change to a row, by Kahan summation if the row has a low part. Gives the row's new value. */
  add(updates: Updates, row: string, change: Node): Node {
    const { call, state } = this;
    const low = this.rows.has(lowRow(row)) && call('add', state(lowRow(row)), change);
    const sum = call('add', state(row), low || change);
    if (low) updates.set(lowRow(row), call('remainder', state(row), low));
    updates.set(row, sum);
    return sum;
  }

  /** Calls an equation whose arguments are in `given`, or else are the step or the slots `PREFIX…`. */
  equation(name: string, prefix: string, given: Record<string, Node | undefined> = {}): Node {
    return this.graph.callByName(name, (key) => given[key] ?? (key === 'step' ? this.step : this.slot(prefix + key)));
  }
}
