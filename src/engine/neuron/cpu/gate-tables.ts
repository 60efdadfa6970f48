/** Tabulates gate rates for linear interpolation, like NMODL's TABLE. This is the fast path of float32 on the CPU. */
import { functionOf } from '../../../core/formula/evaluate';
import { namesIn, nodesOf } from '../../../core/formula/tree';
import type { GatePlan } from '../../../core/mechanism/channels';
import type { PopulationPlan } from '../../../core/neuron/plan';
import type { Node } from '../../compiler/graph';
import type { RateSource } from '../program/channels';
import type { LaneGraph } from '../program/lane';

/** Tables reach this many mV either way. A cell outside them gets the formulas. */
export const TABLE_REACH = 160;
/** This is a power of two, so that scaling is exact. Rates that change e-fold in 10 mV are then right to 5e-6. */
const ROWS_PER_MV = 16;
const MIDDLE_ROW = TABLE_REACH * ROWS_PER_MV;
const JUMPING = ['ifTrue', 'floor', 'ceil'];
/** The input that holds the table's address. */
export const TABLE_INPUT = 'table';

export function tabledGates({ channels, clamped }: PopulationPlan): GatePlan[] {
  // A clamp may jump out of the tables in one step.
  if (clamped) return [];
  const inVoltageAlone = ({ opening, rate }: GatePlan): boolean =>
    [...namesIn(opening), ...namesIn(rate)].every((name) => name === 'v');
  // A table would smear a jump over a row.
  const jumps = ({ opening, rate }: GatePlan): boolean =>
    [opening, rate].flatMap(nodesOf).some((node) => node.kind === 'call' && JUMPING.includes(node.name));
  return channels.flatMap(({ gates }) => gates).filter((gate) => inVoltageAlone(gate) && !jumps(gate));
}

/** A row has, for each gate: the opening rate and its slope, then the total rate and its slope. */
export function buildTable(gates: GatePlan[]): Float32Array {
  const width = 4 * gates.length;
  const table = new Float32Array((2 * MIDDLE_ROW + 1) * width);
  gates
    .flatMap(({ opening, rate }) => [functionOf(opening), functionOf(rate)])
    .forEach((at, column) => {
      let low = at((-MIDDLE_ROW - 0.5) / ROWS_PER_MV);
      for (let row = 0; row <= 2 * MIDDLE_ROW; row++) {
        const high = at((row - MIDDLE_ROW + 0.5) / ROWS_PER_MV);
        table[row * width + 2 * column] = (low + high) / 2;
        table[row * width + 2 * column + 1] = high - low;
        low = high;
      }
    });
  return table;
}

interface TableSources {
  /** This source is right only inside the tables. */
  fast: RateSource;
  /** This source gives the same bits inside the tables, and uses the formulas outside them. */
  guarded: RateSource;
  /** The expressions for a row's address and the offset within it, for each voltage that either source was given. */
  lookups: Set<Node>;
}

export function tableSources(program: LaneGraph, gates: GatePlan[]): TableSources {
  const lookups = new Set<Node>();
  const { graph } = program;
  const v = program.state('v');
  const rowBytes = 16 * gates.length;
  const fast: RateSource = (gate, wanted, exact) => {
    if (!gates.includes(gate)) return exact();
    // An instant gate takes an extrapolated voltage, which may lie past the tables' edge or have diverged.
    const bounded = (): Node => graph.call('max', -TABLE_REACH, graph.call('min', TABLE_REACH, wanted));
    const voltage = gate.instant ? bounded() : wanted;
    const position = graph.call('mul', voltage, ROWS_PER_MV);
    const within = graph.call('sub', position, graph.call('round', position));
    const middle = graph.call('add', graph.input(TABLE_INPUT, 'int'), MIDDLE_ROW * rowBytes);
    const address = graph.call('add', graph.call('mul', graph.call('smallInt', position), rowBytes), middle);
    lookups.add(address).add(within);
    const column = (offset: number): Node => graph.withImmediate('gather', address, 4 * gates.indexOf(gate) + offset);
    const [opening, rate] = [0, 2].map((offset) => graph.call('series', within, column(offset), column(offset + 1)));
    return { opening, rate };
  };
  const outside = graph.call('beyond', v, TABLE_REACH);
  const guarded: RateSource = (gate, wanted, exact) => {
    const near = fast(gate, graph.call('when', outside, 0, wanted), exact);
    const far = exact();
    return {
      opening: graph.call('when', outside, far.opening, near.opening),
      rate: graph.call('when', outside, far.rate, near.rate),
    };
  };
  return { fast, guarded, lookups };
}
