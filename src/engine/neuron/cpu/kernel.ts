/** Prints a zone's program into kernels/neuron/cells.wat. */
import moduleTemplate from '../../../../kernels/neuron/cells.wat?raw';
import passTemplate from '../../../../kernels/neuron/pass.wat?raw';
import stageTemplate from '../../../../kernels/neuron/stage.wat?raw';
import type { Precision } from '../../../core/experiment/experiment';
import type { Term } from '../../../core/mechanism/algebra/terms';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { ZonePlan } from '../../../core/neuron/zone-plan';
import type { Node } from '../../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter, type WatInput } from '../../compiler/wat';
import { CellProgram } from '../program/cell';
import type { Updates } from '../program/lane';
import { mayHaveEvent, detectEvents } from '../program/spikes';
import { incomingSynapses, stateVariables, type StateVariable } from '../program/state';
import type { TermSource } from '../program/terms';
import { EXCHANGED, exchangeBytes, type ExchangedValue } from './exchange';
import { inStages } from './stages';
import { TABLE_INPUT, TABLE_REACH, tabledTerms, tableSources } from './voltage-tables';

/**
 * Each list gives the order of 16-byte vectors in memory. The state and varying slots repeat for each vector of lanes.
 */
export interface CpuLayout {
  state: StateVariable[];
  varying: string[];
  /** The table's address follows the last of these. */
  shared: string[];
  tabled: Term[];
}

/** The size of each thread's scratch memory. */
export const SCRATCH_BYTES = 2 ** 16;
const TILE_VECTORS = 64;

export function cpuLayout(zone: ZonePlan, precision: Precision): CpuLayout {
  const slots = (shared: boolean): string[] =>
    [...zone.slots].filter(([, { values }]) => (typeof values === 'number') === shared).map(([name]) => name);
  return {
    state: stateVariables(zone),
    varying: slots(false),
    shared: slots(true),
    tabled: precision === 'f32' ? tabledTerms(zone) : [],
  };
}

export function printCpuKernel(zone: ZonePlan, precision: Precision): string {
  const { state, varying, shared, tabled } = cpuLayout(zone, precision);
  const { lanes, bytes } = VECTORS[precision];
  const program = new CellProgram(zone, 'wasm', precision);
  const { fast, guarded, lookups } = tableSources(program, tabled);
  const reach = tabled.length > 0 ? TABLE_REACH : VOLTAGE_BOUND;
  const outside = program.graph.call('beyond', program.state('v'), reach);
  const stateOffset = (variable: string): number => 16 * state.findIndex(({ name }) => name === variable);

  const offset = `(i32.mul (local.get $vector) (i32.const ${4 * lanes}))`;
  const arrivals = incomingSynapses(zone).map((_, i) => {
    const word = (k: number): string => `(i32.load offset=${12 * i + 4 * k} (global.get $arrivals))`;
    const address = `(i32.add (local.get $arrivals${i}) ${offset})`;
    return {
      local: `(local $arrivals${i} i32)`,
      find: `(local.set $arrivals${i} (i32.add ${word(0)} (i32.mul (i32.rem_u (local.get $step) ${word(1)}) ${word(2)})))`,
      read: `(v128.load${precision === 'f32' ? '' : '32x2_s'} ${address})`,
      clear:
        precision === 'f32'
          ? `(v128.store ${address} (v128.const i32x4 0 0 0 0))`
          : `(i64.store ${address} (i64.const 0))`,
    };
  });
  const exchanged = (name: string): string => `offset=${16 * EXCHANGED[name as ExchangedValue]} (local.get $exchanged)`;

  const input = (name: string): WatInput => {
    const [space, key] = name.split('/');
    if (space === 'step') return { code: '(i32x4.splat (local.get $step))', shared: true };
    if (space === 'state') return { code: `(v128.load offset=${stateOffset(key)} (local.get $cell))`, shared: false };
    if (space === 'arrivals') return { code: arrivals[Number(key)].read, shared: false };
    if (space === 'solved') return { code: `(v128.load ${exchanged(key)})`, shared: false };
    if (varying.includes(key))
      return { code: `(v128.load offset=${16 * varying.indexOf(key)} (local.get $values))`, shared: false };
    const index = space === TABLE_INPUT ? shared.length : shared.indexOf(key);
    return { code: `(v128.load offset=${16 * index} (global.get $shared))`, shared: true };
  };

  const pass = (name: string, write: (printer: WatPrinter) => string[]): string => {
    const printer = new WatPrinter(precision, input);
    const body = write(printer).join('\n');
    const keptBytes = 16 * printer.kept.size;
    const sizes = {
      stateBytes: 16 * state.length,
      varyingBytes: 16 * varying.length,
      keptBytes,
      exchangeBytes: exchangeBytes(zone),
    };
    const loop = (lines: string[]): string =>
      fillTemplate(stageTemplate, { ...sizes, scratchBytes: SCRATCH_BYTES, body: lines.join('\n') });
    return fillTemplate(passTemplate, {
      name,
      stages: [...printer.stages, [body]].map(loop).join('\n'),
      tile: Math.min(Math.floor(SCRATCH_BYTES / keptBytes), TILE_VECTORS),
      locals: [...arrivals.map(({ local }) => local), ...printer.locals].join(' '),
      shared: printer.shared.join('\n'),
    });
  };
  const store = (printer: WatPrinter, updates: Updates): string[] => [
    printer.compute([...updates.values()]),
    ...[...updates].map(
      ([name, node]) => `(v128.store offset=${stateOffset(name)} (local.get $cell) ${printer.get(node)})`,
    ),
  ];
  const flag = (printer: WatPrinter, mask: Node): string =>
    `${printer.compute([mask])} (local.set $flags (v128.or (local.get $flags) ${printer.get(mask)}))`;
  const eachLane = (write: (lane: number) => string): string[] =>
    Array.from({ length: lanes }, (_, lane) => write(lane));

  const move = (printer: WatPrinter, updates: Updates): string[] => [
    ...store(printer, updates),
    flag(printer, mayHaveEvent(program, reach, updates.get('before'), updates.get('v'))),
  ];
  const exchange = (printer: WatPrinter, values: Partial<Record<ExchangedValue, Node>>): string[] => {
    const given = Object.entries<Node | undefined>(values).flatMap(([name, node]) => (node ? [{ name, node }] : []));
    return [
      printer.compute(given.map(({ node }) => node)),
      ...given.map(({ name, node }) => `(v128.store ${exchanged(name)} ${printer.get(node)})`),
    ];
  };
  const assemble = (printer: WatPrinter, source: TermSource): string[] => {
    const { updates, equation, sheath } = inStages(printer, zone, lookups, program.assembled(source));
    const values = { ...equation, sheathDiagonal: sheath?.diagonal, sheathRhs: sheath?.rhs, sheathBase: sheath?.base };
    return [...exchange(printer, values), ...store(printer, updates)];
  };
  const finish = (printer: WatPrinter): string[] => {
    const updates = program.finished();
    if (zone.connections) return store(printer, updates);
    return [
      ...move(printer, updates),
      ...exchange(printer, { base: zone.hasAttachments ? updates.get('v') : undefined }),
    ];
  };
  const whole = (printer: WatPrinter, source: TermSource): string[] =>
    move(printer, inStages(printer, zone, lookups, program.stepped(source)).updates);
  const step = (source: TermSource) => (printer: WatPrinter) => {
    printer.shared.push(...arrivals.map(({ find }) => find));
    const body = zone.coupled ? assemble(printer, source) : whole(printer, source);
    return [...body, ...arrivals.map(({ clear }) => clear)];
  };

  const detect = (printer: WatPrinter): string[] => {
    if (zone.connections) return [];
    const { updates, code, sent } = detectEvents(program);
    const needed = mayHaveEvent(program, reach);
    const report =
      (listener: string, node: Node) =>
      (lane: number): string => {
        const value = printer.lane(node, lane);
        return `(if (${precision}.ne ${value} (${precision}.const 0)) (then (call $${listener}
        (i32.add (i32.mul (local.get $vector) (i32.const ${lanes})) (i32.const ${lane}))
        (local.get $step) ${precision === 'f32' ? `(f64.promote_f32 ${value})` : value})))`;
      };
    return [
      printer.compute([needed]),
      `(if (v128.any_true ${printer.get(needed)}) (then`,
      printer.compute(zone.sendsSpikes ? [code, sent] : [code]),
      ...store(printer, updates),
      flag(printer, outside),
      ...eachLane(report('logEvent', code)),
      ...(zone.sendsSpikes ? eachLane(report('send', sent)) : []),
      '))',
    ];
  };

  const observe = (printer: WatPrinter): string[] => {
    const probeSets = program.observed(guarded);
    if (probeSets.length === 0) return [];
    const write = probeSets.flatMap(({ number, stores }) =>
      eachLane((lane) => {
        const writes = stores.map(
          ({ index, value }) =>
            `(${precision}.store (i32.add (local.get $row) (i32.mul ${printer.lane(index, lane)} (i32.const ${bytes}))) ${printer.lane(value, lane)})`,
        );
        return `(if (i32.ge_s ${printer.lane(number, lane)} (i32.const 0)) (then ${writes.join('\n')}))`;
      }),
    );
    // A lane that is not probed holds -1, which is all ones.
    const unprobed = probeSets.map(({ number }) => printer.get(number)).reduce((a, b) => `(v128.and ${a} ${b})`);
    return [
      printer.compute(probeSets.map(({ number }) => number)),
      `(if (v128.any_true (v128.not ${unprobed})) (then`,
      printer.compute(probeSets.flatMap(({ stores }) => stores.flatMap(({ index, value }) => [index, value]))),
      ...write,
      '))',
    ];
  };

  const passes = [
    pass('initialise', (printer) => store(printer, program.initial())),
    pass('anyOutside', (printer) => [flag(printer, outside)]),
    pass('stepFast', step(fast)),
    pass(
      'stepGuarded',
      tabled.length > 0
        ? step(guarded)
        : () => ['(return (call $stepFast (local.get $first) (local.get $count) (local.get $step) (local.get $row)))'],
    ),
    ...(zone.coupled ? [pass('finish', finish)] : []),
    pass('detect', detect),
    pass('observe', observe),
  ];
  return fillTemplate(moduleTemplate, { passes: passes.join('\n') });
}
