/** Prints a population's program into kernels/neuron/cells.wat. */
import moduleTemplate from '../../../kernels/neuron/cells.wat?raw';
import passTemplate from '../../../kernels/neuron/pass.wat?raw';
import type { Precision } from '../../core/experiment/experiment';
import type { GatePlan, Group } from '../../core/neuron/plan';
import { VOLTAGE_BOUND } from '../../core/neuron/schema';
import type { Node } from '../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter, type WatInput } from '../compiler/wat';
import { TABLE_INPUT, TABLE_REACH, tabledGates, tableSources } from './gate-tables';
import { CellProgram, stateRows, type RateSource, type StateRow, type Updates } from './program';

/** Each list is the order of 16-byte vectors in memory. State and varying slots repeat for each vector of cells. */
export interface CpuLayout {
  state: StateRow[];
  varying: string[];
  /** The table's address follows the last of these. */
  shared: string[];
  tabled: GatePlan[];
}

export function cpuLayout(group: Group, precision: Precision): CpuLayout {
  const slots = (shared: boolean): string[] =>
    [...group.slots].filter(([, { values }]) => (typeof values === 'number') === shared).map(([name]) => name);
  return {
    state: stateRows(group),
    varying: slots(false),
    shared: slots(true),
    tabled: precision === 'f32' ? tabledGates(group) : [],
  };
}

export function printCpuKernel(group: Group, precision: Precision): string {
  const { state, varying, shared, tabled } = cpuLayout(group, precision);
  const { lanes, bytes } = VECTORS[precision];
  const program = new CellProgram(group, 'wasm', precision);
  const { fast, careful } = tableSources(program, tabled);
  const reach = tabled.length > 0 ? TABLE_REACH : VOLTAGE_BOUND;
  const outside = program.graph.call('beyond', program.state('v'), reach);
  const rowOffset = (row: string): number => 16 * state.findIndex(({ name }) => name === row);

  const input = (name: string): WatInput => {
    const [space, key] = name.split('/');
    if (space === 'step') return { code: '(i32x4.splat (local.get $step))', shared: true };
    if (space === 'state') return { code: `(v128.load offset=${rowOffset(key)} (local.get $cell))`, shared: false };
    if (varying.includes(key))
      return { code: `(v128.load offset=${16 * varying.indexOf(key)} (local.get $values))`, shared: false };
    const index = space === TABLE_INPUT ? shared.length : shared.indexOf(key);
    return { code: `(v128.load offset=${16 * index} (global.get $shared))`, shared: true };
  };

  const pass = (name: string, write: (printer: WatPrinter) => string[]): string => {
    const printer = new WatPrinter(precision, input);
    const body = write(printer).join('\n');
    const sizes = { stateBytes: 16 * state.length, varyingBytes: 16 * varying.length };
    return fillTemplate(passTemplate, {
      name,
      body,
      locals: printer.locals.join(' '),
      shared: printer.shared.join('\n'),
      ...sizes,
    });
  };
  const store = (printer: WatPrinter, updates: Updates): string[] => [
    printer.compute([...updates.values()]),
    ...[...updates].map(
      ([row, node]) => `(v128.store offset=${rowOffset(row)} (local.get $cell) ${printer.get(node)})`,
    ),
  ];
  const flag = (printer: WatPrinter, mask: Node): string =>
    `${printer.compute([mask])} (local.set $flags (v128.or (local.get $flags) ${printer.get(mask)}))`;
  const eachLane = (write: (lane: number) => string): string[] =>
    Array.from({ length: lanes }, (_, lane) => write(lane));

  const step = (source: RateSource) => (printer: WatPrinter) => {
    const updates = program.stepped(source);
    return [
      ...store(printer, updates),
      flag(printer, program.needsReview(reach, updates.get('before'), updates.get('v'))),
    ];
  };

  const review = (printer: WatPrinter): string[] => {
    const { updates, code } = program.reviewed();
    const needed = program.needsReview(reach);
    const log = (lane: number): string => {
      const value = printer.lane(code, lane);
      return `(if (${precision}.ne ${value} (${precision}.const 0)) (then (call $logEvent
        (i32.add (i32.mul (local.get $vector) (i32.const ${lanes})) (i32.const ${lane}))
        (local.get $step) ${precision === 'f32' ? `(f64.promote_f32 ${value})` : value})))`;
    };
    return [
      printer.compute([needed]),
      `(if (v128.any_true ${printer.get(needed)}) (then`,
      printer.compute([code]),
      ...store(printer, updates),
      flag(printer, outside),
      ...eachLane(log),
      '))',
    ];
  };

  const observe = (printer: WatPrinter): string[] => {
    const taps = program.observed(careful);
    if (taps.length === 0) return [];
    const write = taps.flatMap(({ number, stores }) =>
      eachLane((lane) => {
        const writes = stores.map(
          ({ index, value }) =>
            `(${precision}.store (i32.add (local.get $row) (i32.mul ${printer.lane(index, lane)} (i32.const ${bytes}))) ${printer.lane(value, lane)})`,
        );
        return `(if (i32.ge_s ${printer.lane(number, lane)} (i32.const 0)) (then ${writes.join('\n')}))`;
      }),
    );
    // An untapped lane holds -1: all ones.
    const untapped = taps.map(({ number }) => printer.get(number)).reduce((a, b) => `(v128.and ${a} ${b})`);
    return [
      printer.compute(taps.map(({ number }) => number)),
      `(if (v128.any_true (v128.not ${untapped})) (then`,
      printer.compute(taps.flatMap(({ stores }) => stores.flatMap(({ index, value }) => [index, value]))),
      ...write,
      '))',
    ];
  };

  const passes = [
    pass('initialise', (printer) => store(printer, program.initial())),
    pass('anyOutside', (printer) => [flag(printer, outside)]),
    pass('stepFast', step(fast)),
    pass('stepCareful', step(careful)),
    pass('review', review),
    pass('observe', observe),
  ];
  return fillTemplate(moduleTemplate, { passes: passes.join('\n') });
}
