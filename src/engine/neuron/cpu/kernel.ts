/** Prints a population's program into kernels/neuron/cells.wat. */
import moduleTemplate from '../../../../kernels/neuron/cells.wat?raw';
import passTemplate from '../../../../kernels/neuron/pass.wat?raw';
import stageTemplate from '../../../../kernels/neuron/stage.wat?raw';
import type { Precision } from '../../../core/experiment/experiment';
import type { GatePlan } from '../../../core/mechanism/channels';
import { VOLTAGE_BOUND } from '../../../core/mechanism/keys';
import type { PopulationPlan } from '../../../core/neuron/plan';
import type { Node } from '../../compiler/graph';
import { fillTemplate, VECTORS, WatPrinter, type WatInput } from '../../compiler/wat';
import { CellProgram } from '../program/cell';
import type { RateSource } from '../program/channels';
import type { Updates } from '../program/lane';
import { mayHaveEvent, detectEvents } from '../program/spikes';
import { incomingSynapses, stateVariables, type StateVariable } from '../program/state';
import { SOLVE_ARRAYS } from './cluster-solve';
import { TABLE_INPUT, TABLE_REACH, tabledGates, tableSources } from './gate-tables';
import { inStages } from './stages';

/**
 * Each list gives the order of 16-byte vectors in memory. The state and varying slots repeat for each vector of lanes.
 */
export interface CpuLayout {
  state: StateVariable[];
  varying: string[];
  /** The table's address follows the last of these. */
  shared: string[];
  tabled: GatePlan[];
}

/** The size of each thread's scratch memory. */
export const SCRATCH_BYTES = 2 ** 16;
const TILE_VECTORS = 64;

export function cpuLayout(population: PopulationPlan, precision: Precision): CpuLayout {
  const slots = (shared: boolean): string[] =>
    [...population.slots].filter(([, { values }]) => (typeof values === 'number') === shared).map(([name]) => name);
  return {
    state: stateVariables(population),
    varying: slots(false),
    shared: slots(true),
    tabled: precision === 'f32' ? tabledGates(population) : [],
  };
}

export function printCpuKernel(population: PopulationPlan, precision: Precision): string {
  const { state, varying, shared, tabled } = cpuLayout(population, precision);
  const { lanes, bytes } = VECTORS[precision];
  const program = new CellProgram(population, 'wasm', precision);
  const { fast, guarded, lookups } = tableSources(program, tabled);
  const reach = tabled.length > 0 ? TABLE_REACH : VOLTAGE_BOUND;
  const outside = program.graph.call('beyond', program.state('v'), reach);
  const stateOffset = (variable: string): number => 16 * state.findIndex(({ name }) => name === variable);

  const offset = `(i32.mul (local.get $vector) (i32.const ${4 * lanes}))`;
  const arrivals = incomingSynapses(population).map((_, i) => {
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
  const exchanged = (name: string): string => {
    const array = `(i32.mul (global.get $exchangePitch) (i32.const ${SOLVE_ARRAYS.findIndex((known) => known === name)}))`;
    return `(i32.add (i32.add (global.get $exchange) ${array}) (i32.shl (local.get $vector) (i32.const 4)))`;
  };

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
    const sizes = { stateBytes: 16 * state.length, varyingBytes: 16 * varying.length, keptBytes };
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
  const assemble = (printer: WatPrinter, source: RateSource): string[] => {
    const { updates, equation } = inStages(printer, program, source, lookups, (rates) => program.assembled(rates));
    const parts = Object.entries({ ...equation });
    return [
      printer.compute(parts.map(([, node]) => node)),
      ...store(printer, updates),
      ...parts.map(([name, node]) => `(v128.store ${exchanged(name)} ${printer.get(node)})`),
    ];
  };
  const whole = (printer: WatPrinter, source: RateSource): string[] =>
    move(
      printer,
      inStages(printer, program, source, lookups, (rates) => ({ updates: program.stepped(rates) })).updates,
    );
  const step = (source: RateSource) => (printer: WatPrinter) => {
    printer.shared.push(...arrivals.map(({ find }) => find));
    const body = population.coupled ? assemble(printer, source) : whole(printer, source);
    return [...body, ...arrivals.map(({ clear }) => clear)];
  };

  const detect = (printer: WatPrinter): string[] => {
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
      printer.compute(population.sendsSpikes ? [code, sent] : [code]),
      ...store(printer, updates),
      flag(printer, outside),
      ...eachLane(report('logEvent', code)),
      ...(population.sendsSpikes ? eachLane(report('send', sent)) : []),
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
    pass('stepGuarded', step(guarded)),
    ...(population.coupled ? [pass('finish', (printer) => move(printer, program.finished()))] : []),
    pass('detect', detect),
    pass('observe', observe),
  ];
  return fillTemplate(moduleTemplate, { passes: passes.join('\n') });
}
