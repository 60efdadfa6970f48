/** What is done to a population: currents, Poisson inputs and a clamp. */
import { zip, type Values } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { streamOf } from '../../random';
import type { Quantity } from '../../schema/fields';
import { where, type Lanes } from '../lanes';
import { planSynapse, type SynapsePlan } from '../../mechanism/synapses';
import { recordedCurrent } from './recorded';
import type { Stimulus } from '../schema';
import { resistivityOf } from '../regions';
import type { Slots } from '../../mechanism/slots';
import { atCableEnd } from '../probes';
import { planWaveform, type Current } from './waveforms';

export interface StimuliPlan {
  currents: { name: string; kind: Current['kind'] }[];
  synapses: SynapsePlan[];
  clamped: boolean;
  /** The recorded currents, one after another. */
  series: Float64Array;
}

function planClamp(clamp: Stimulus & { kind: 'clamp' }, lanes: Lanes, slots: Slots): void {
  const { of } = lanes;
  const nearestStep = (time: Values): Values => zip((steps) => Math.round(steps), slots.inSteps(time));
  slots.float('clamp:held', lanes.mask(clamp, clamp.cells));
  slots.float('clamp:holding', of(clamp.holding));
  slots.float('clamp:level', of(clamp.level));
  slots.float('clamp:tail', of(clamp.tail ?? clamp.holding));
  slots.int('clamp:start', nearestStep(of(clamp.start)));
  slots.int('clamp:stop', nearestStep(clamp.stop ? of(clamp.stop) : Infinity));
  // With a morphology, its current is given in nA.
  slots.float('clamp:unit', lanes.shapes.length > 0 ? zip((area) => area / 1e5, lanes.area) : 1);
  slots.float('v0', where(lanes.mask(undefined, clamp.cells), of(clamp.holding), of(lanes.population.cell.v0)));
}

function planPoisson(
  name: string,
  input: Stimulus & { kind: 'poisson' },
  lanes: Lanes,
  slots: Slots,
  dt: number,
): SynapsePlan {
  const key = `stimulus:${name}`;
  const here = lanes.mask(input, input.cells);
  const expected = zip((rate) => (rate * dt) / 1000, lanes.of(input.rate));
  const planned = planSynapse(key, input.synapse, here, lanes, slots, dt);
  slots.float(`${key}:weight`, where(here, lanes.of(input.weight)));
  slots.float(`${key}:expected`, expected);
  slots.float(
    `${key}:chance`,
    zip((count) => -Math.expm1(-count), expected),
  );
  return { ...planned, name, source: 'poisson' };
}

/** The mV across a cable's last half compartment, for each uA/cm2 of a current that is injected at its end. */
function leadOf(stimulus: Stimulus, lanes: Lanes): Values {
  const { scope, name, population } = lanes;
  const { morphology } = population.cell;
  if (morphology?.kind !== 'cable') return 0;
  const reach = Float64Array.from(scope.points, (_, point) => {
    const [length, diameter] = [morphology.length, morphology.diameter].map(scope.at(point));
    return atCableEnd(scope, name, stimulus, point) ? (2 * length) / (lanes.compartments * Math.PI * diameter ** 2) : 0;
  });
  const at = stimulus.at ? lanes.of(stimulus.at) : 0;
  const resistivity = zip(
    (place, near, far) => (place === 0 ? near : far),
    at,
    resistivityOf(lanes, 0),
    resistivityOf(lanes, 1),
  );
  return zip((a, b, c) => a * b * c * 1e-7, lanes.fromPoints(reach), resistivity, lanes.area);
}

export function planStimuli(lanes: Lanes, slots: Slots, timing: Timing): StimuliPlan {
  const { scope, of } = lanes;
  const { dt, steps } = timing;
  const plan: StimuliPlan = { currents: [], synapses: [], clamped: false, series: new Float64Array() };
  for (const [name, stimulus] of [...scope.settings.stimuli].filter(([, { target }]) => target === lanes.name)) {
    if (stimulus.kind === 'clamp') {
      planClamp(stimulus, lanes, slots);
      plan.clamped = true;
      continue;
    }
    const slot = (key: string): string => `stimulus:${name}:${key}`;
    slots.moment(slot('start'), of(stimulus.start));
    slots.moment(slot('stop'), stimulus.stop ? of(stimulus.stop) : Infinity);
    if (stimulus.kind === 'noise' || stimulus.kind === 'poisson') {
      slots.int('seed', of(scope.settings.seed));
      slots.int('cell', slots.get('cell')?.values ?? lanes.each((_, __, cell) => cell));
      slots.int(slot('stream'), streamOf(`stimuli.${name}`));
    }
    if (stimulus.kind === 'poisson') {
      plan.synapses.push(planPoisson(name, stimulus, lanes, slots, dt));
      continue;
    }

    // A current goes into one compartment, and a density into all. 1 nA on 1 um2 is 1e5 uA/cm2.
    const inject = (amounts: Values, unit: string): Values => {
      if (unit !== 'nA') return where(lanes.mask(undefined, stimulus.cells), amounts);
      if (lanes.shapes.length > 0) slots.float(slot('lead'), leadOf(stimulus, lanes));
      return where(lanes.mask(stimulus, stimulus.cells), lanes.perArea(amounts, 1e5));
    };
    plan.currents.push({ name, kind: stimulus.kind });
    if (stimulus.kind === 'file') {
      const { unit, means } = recordedCurrent(scope, stimulus, `stimuli.${name}`, timing);
      const [before, own] = [plan.series, means()];
      slots.float(slot('amplitude'), inject(of(stimulus.scale), unit));
      slots.int(slot('first'), before.length);
      slots.float(slot('last'), own.length - 1);
      plan.series = new Float64Array(before.length + own.length);
      plan.series.set(before);
      plan.series.set(own, before.length);
    } else {
      const density = (quantity: Quantity): Values => inject(of(quantity), quantity.unit);
      planWaveform(name, stimulus, slots, { of, density, dt, end: steps * dt });
    }
  }
  return plan;
}
