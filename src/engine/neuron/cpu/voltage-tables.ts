/**
 * Tabulates what depends on the voltage alone for linear interpolation, like NMODL's TABLE. This is the fast path of
 * float32 on the CPU.
 */
import { evaluator, isHostOperation } from '../../../core/mechanism/algebra/evaluate';
import { outermostParts, partsOf, type Term } from '../../../core/mechanism/algebra/terms';
import { isInVoltageAlone } from '../../../core/mechanism/contract';
import { steppedTerms, type LoweredMechanism } from '../../../core/mechanism/lower';
import { Memo } from '../../../core/memo';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import type { Node } from '../../compiler/graph';
import type { LaneGraph } from '../program/lane';
import type { TermSource } from '../program/terms';

/** Tables reach this many mV either way. A cell outside them gets the formulas. */
export const TABLE_REACH = 160;
/** This is a power of two, so that scaling is exact. Rates that change e-fold in 10 mV are then right to 5e-6. */
const ROWS_PER_MV = 16;
const MIDDLE_ROW = TABLE_REACH * ROWS_PER_MV;
const ROWS = 2 * MIDDLE_ROW + 1;
/** The input that holds the table's address. */
export const TABLE_INPUT = 'table';

const CHEAP = ['number', 'name', 'add', 'sub', 'mul', 'neg', 'min', 'max', 'abs', 'select', 'isLess', 'isAtMost'];
/** A term is tabled only if it is nowhere further than this from a line across a row, as a share of itself. */
const SMOOTH = 1e-4;

const EDGES = new Float64Array(ROWS + 1).map((_, row) => (row - MIDDLE_ROW - 0.5) / ROWS_PER_MV);

const columns = new Memo<Float64Array>(256);

/** Gives a term's values at the edges of the rows. */
const edgeValues = (term: Term): Float64Array =>
  columns.get(term.key, () => evaluator(() => EDGES)(term) as Float64Array);

/** A line across a row misses a curve by an eighth of its second difference. That also finds jumps, kinks and poles. */
function isSmooth(term: Term): boolean {
  const edges = edgeValues(term);
  for (let row = 1; row < ROWS; row++) {
    const bend = Math.abs(edges[row - 1] - 2 * edges[row] + edges[row + 1]);
    if (!(bend / 8 <= SMOOTH * Math.abs(edges[row]) + 1e-30)) return false;
  }
  return true;
}

function isWorthATable(term: Term): boolean {
  if (!isInVoltageAlone(term)) return false;
  const parts = partsOf([term]);
  if (!parts.every(isHostOperation) || parts.every(({ op }) => CHEAP.includes(op))) return false;
  return isSmooth(term);
}

const known = new Memo<Term[]>(512);

const tabledIn = (mechanism: LoweredMechanism): Term[] =>
  known.get(mechanism.key, () => outermostParts(steppedTerms(mechanism), isWorthATable));

export function tabledTerms({ mechanisms, clamped, connections }: ZonePlan): Term[] {
  // A clamp may jump out of the tables in one step, and a connection does not watch its voltage.
  if (clamped || connections) return [];
  return [...new Map(mechanisms.flatMap(tabledIn).map((term) => [term.key, term])).values()];
}

/** A row is whole vectors of 16 bytes. */
const widthOf = (terms: Term[]): number => 4 * Math.ceil(terms.length / 2);

/** A row has each term's value and its slope. */
export function buildTable(terms: Term[]): Float32Array {
  const width = widthOf(terms);
  const table = new Float32Array(ROWS * width);
  terms.forEach((term, column) => {
    const edges = edgeValues(term);
    for (let row = 0; row < ROWS; row++) {
      table[row * width + 2 * column] = (edges[row] + edges[row + 1]) / 2;
      table[row * width + 2 * column + 1] = edges[row + 1] - edges[row];
    }
  });
  return table;
}

interface TableSources {
  /** This source is right only inside the tables. */
  fast: TermSource;
  /** This source gives the same bits inside the tables, and uses the formulas outside them. */
  guarded: TermSource;
  /** The expressions for a row's address and the offset within it, for each voltage that either source was given. */
  lookups: Set<Node>;
}

export function tableSources(program: LaneGraph, terms: Term[]): TableSources {
  const lookups = new Set<Node>();
  const { graph } = program;
  const v = program.state('v');
  const rowBytes = 4 * widthOf(terms);
  const columnOf = new Map(terms.map(({ key }, i) => [key, 2 * i]));
  const covers = ({ key }: Term): boolean => columnOf.has(key);
  // An extrapolated voltage may lie past the tables' edge, or have diverged.
  const bounded = (wanted: Node): Node =>
    wanted === v ? v : graph.call('max', -TABLE_REACH, graph.call('min', TABLE_REACH, wanted));
  const lookUp = ({ key }: Term, voltage: Node): Node => {
    const position = graph.call('mul', voltage, ROWS_PER_MV);
    const within = graph.call('sub', position, graph.call('round', position));
    const middle = graph.call('add', graph.input(TABLE_INPUT, 'int'), MIDDLE_ROW * rowBytes);
    const address = graph.call('add', graph.call('mul', graph.call('smallInt', position), rowBytes), middle);
    lookups.add(address).add(within);
    const [value, slope] = [0, 1].map((offset) =>
      graph.withImmediate('gather', address, (columnOf.get(key) ?? 0) + offset),
    );
    return graph.call('series', within, value, slope);
  };
  const outside = graph.call('beyond', v, TABLE_REACH);
  return {
    fast: { covers, valueOf: (term, wanted) => lookUp(term, bounded(wanted)) },
    guarded: {
      covers,
      valueOf: (term, wanted, exact) =>
        graph.call('when', outside, exact(), lookUp(term, graph.call('when', outside, 0, bounded(wanted)))),
    },
    lookups,
  };
}
