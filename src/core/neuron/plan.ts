/** From an experiment to plain numbers in solver units: ms, mV, uA/cm2, mS/cm2 and uF/cm2. */
import type { Precision } from '../experiment/experiment';
import { zip, type Scope, type Values } from '../experiment/scope';
import { timingOf, type Timing } from '../experiment/timing';
import { namesIn } from '../formula/tree';
import type { Quantity } from '../schema/fields';
import { kineticsOf, speedAt, type Kinetics } from './kinetics';
import type { NeuronSettings, Population, Probe, Stimulus } from './schema';
import { Slots } from './slots';
import { planStimulus } from './stimuli';

/** In ms. It keeps a squid cell's spikes within 0.005 ms of the exact ones over 100 ms. */
export const LARGEST_STEP = 0.01;

export interface GatePlan extends Kinetics {
  name: string;
  power: number;
  instant: boolean;
}

/**
 * Variables that are sampled in the same lanes. The slot `tap.N` numbers those lanes, and is -1 in the rest;
 * `tap.N:VARIABLE` says where that variable starts in a row of samples.
 */
export interface Tap {
  variables: string[];
  /** The cells of each point, ascending; absent for all of them. */
  cells?: number[];
  /** Sampled lanes, over all points. */
  count: number;
  /** Where its values start in a row of samples: `count` for the first variable, then `count` for the next. */
  offset: number;
}

/** One population at every point of a launch. Lane `point · size + cell` is one cell. */
export interface Group {
  name: string;
  size: number;
  lanes: number;
  channels: { name: string; gates: GatePlan[] }[];
  stimuli: { name: string; kind: Stimulus['kind'] }[];
  taps: Tap[];
  slots: Slots;
}

export interface NeuronPlan extends Timing {
  precision: Precision;
  groups: Group[];
  /** Values in a row of samples. */
  sampleWidth: number;
  /** Only this many of a batch's last samples are wanted. */
  sampleTail: number;
}

/** What is read back from a run. */
export interface Recording {
  probes: Probe[];
  /** Spike times are kept for every n-th cell of the named population; for none, where this gives 0. */
  spikeStride(population: string): number;
  /** For a live view, which has its own rate and shows only the latest samples. */
  sampling?: { every: number; tail: number };
}

function recordingOf({ probes, record }: NeuronSettings): Recording {
  return { probes: [...probes.values()], spikeStride: () => (record.spikes ? 1 : 0) };
}

export function probedCells({ cell }: Probe, size: number): { count: number; at: (i: number) => number } {
  if (cell === 'all') return { count: size, at: (i) => i };
  const cells = [cell].flat();
  return { count: cells.length, at: (i) => cells[i] };
}

/** At most two taps: one for the probes of all cells, and one for all the others together. */
function planTaps(probes: Probe[], size: number, points: number, slots: Slots, offset: number): Tap[] {
  const taps: Tap[] = [];
  for (const all of [true, false]) {
    const chosen = probes.filter(({ cell }) => (cell === 'all') === all);
    if (chosen.length === 0) continue;
    const variables = [...new Set(chosen.map(({ variable }) => variable))];
    const cells = all
      ? undefined
      : [...new Set(chosen.flatMap(({ cell }) => (cell === 'all' ? [] : cell)))].sort((a, b) => a - b);
    const each = cells?.length ?? size;
    const numbers = new Float64Array(points * size).fill(-1);
    for (let i = 0; i < points * each; i++) numbers[cells ? Math.floor(i / each) * size + cells[i % each] : i] = i;
    slots.int(`tap.${taps.length}`, numbers);
    variables.forEach((variable, i) => slots.int(`tap.${taps.length}:${variable}`, offset + i * points * each));
    taps.push({ variables, cells, count: points * each, offset });
    offset += variables.length * points * each;
  }
  return taps;
}

function planChannels(
  scope: Scope<NeuronSettings>,
  name: string,
  { cell }: Population,
  slots: Slots,
  of: (quantity: Quantity) => Values,
): Group['channels'] {
  return [...cell.channels].map(([channel, { gmax, reversal, q10, q10Temperature, gates }]) => {
    slots.float(`${channel}.gmax`, of(gmax));
    slots.float(`${channel}.reversal`, of(reversal ?? gmax));
    if (gates.size > 0) {
      slots.float(`${channel}.speed`, zip(speedAt, of(q10), of(q10Temperature), of(scope.settings.temperature)));
    }
    const plans = [...gates].map(([gateName, gate]) => {
      const kinetics = kineticsOf(gate, `populations.${name}.cell.channels.${channel}.gates.${gateName}`, scope);
      for (const parameter of [...namesIn(kinetics.opening), ...namesIn(kinetics.rate)]) {
        if (parameter !== 'v') slots.float(`parameter:${parameter}`, of(scope.parameter(parameter)));
      }
      if (gate.initial) slots.float(`${channel}.${gateName}.initial`, of(gate.initial));
      return { ...kinetics, name: `${channel}.${gateName}`, power: scope.shared(gate.power), instant: gate.instant };
    });
    return { name: channel, gates: plans };
  });
}

export function planNeurons(scope: Scope<NeuronSettings>, recording = recordingOf(scope.settings)): NeuronPlan {
  const { settings, points } = scope;
  const { dt, steps, sampleEvery } = timingOf(scope, LARGEST_STEP);
  let sampleWidth = 0;
  const groups = [...settings.populations].map(([name, population]): Group => {
    const size = scope.shared(population.size);
    const lanes = size * points.length;
    const of = (quantity: Quantity): Values => scope.perLane(quantity, size);
    const byCell = (value: (cell: number) => number): Values =>
      new Float64Array(lanes).map((_, lane) => value(lane % size));
    const { cell } = population;
    const slots = new Slots(dt);
    slots.float('dt', dt);
    slots.float('v0', of(cell.v0));
    slots.float('threshold', of(cell.threshold));
    slots.float(
      'inertia',
      zip((capacitance) => capacitance / dt, of(cell.capacitance)),
    );
    slots.moment('countFrom', settings.record.window ? of(settings.record.window[0]) : 0);
    slots.moment('countTo', settings.record.window ? of(settings.record.window[1]) : Infinity);
    const stride = recording.spikeStride(name);
    slots.float('logged', stride <= 1 ? stride : byCell((index) => Number(index % stride === 0)));

    const stimuli = [...settings.stimuli].filter(([, { target }]) => target === name);
    if (stimuli.some(([, { kind }]) => kind === 'noise')) {
      slots.int('seed', of(settings.seed));
      slots.int(
        'cell',
        byCell((index) => index),
      );
    }
    // 1 nA on 1 um2 is 1e5 uA/cm2.
    const density = (quantity: Quantity): Values =>
      quantity.unit === 'nA'
        ? zip((current, area) => (current * 1e5) / area, of(quantity), of(cell.area))
        : of(quantity);
    for (const [key, stimulus] of stimuli) planStimulus(key, stimulus, slots, { of, density, dt, end: steps * dt });

    const taps = planTaps(
      recording.probes.filter(({ target }) => target === name),
      size,
      points.length,
      slots,
      sampleWidth,
    );
    for (const { variables, count } of taps) sampleWidth += variables.length * count;
    const channels = planChannels(scope, name, population, slots, of);
    return {
      name,
      size,
      lanes,
      channels,
      stimuli: stimuli.map(([key, { kind }]) => ({ name: key, kind })),
      taps,
      slots,
    };
  });
  const { every, tail } = recording.sampling ?? { every: sampleEvery, tail: Infinity };
  return { precision: settings.precision, dt, steps, sampleEvery: every, sampleTail: tail, groups, sampleWidth };
}

/** Where a row of samples holds a probe's value, for each point of the launch and each of the probe's cells. */
export function sampleIndex(plan: NeuronPlan, probe: Probe): (point: number, i: number) => number {
  const all = probe.cell === 'all';
  for (const { size, taps } of plan.groups.filter(({ name }) => name === probe.target)) {
    for (const { variables, cells, count, offset } of taps.filter((tap) => !tap.cells === all)) {
      const start = offset + variables.indexOf(probe.variable) * count;
      if (!cells) return (point, i) => start + point * size + i;
      const ranks = new Map(cells.map((cell, rank) => [cell, rank]));
      const wanted = [probe.cell].flat().map((cell) => ranks.get(Number(cell)) ?? 0);
      return (point, i) => start + point * cells.length + wanted[i];
    }
  }
  throw new Error(`Internal error: ${probe.target} has no tap for ${probe.variable}.`);
}
