/** Plans a population's stimuli: injected currents, Poisson inputs and a voltage clamp. */
import { zip, type Values } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { where } from '../../mechanism/membrane';
import type { SynapsePlan } from '../../mechanism/synapses';
import { streamOf } from '../../random';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import { atCableEnd } from '../probes';
import { resistivityOf } from '../regions';
import type { Stimulus } from '../schema';
import type { Clamp } from '../variables';
import { recordedCurrent } from './recorded';
import { planWaveform, type InjectedCurrent } from './waveforms';

/** A synapse of a population, under the name of the projection or Poisson stimulus that drives it. */
export interface SynapticInput extends SynapsePlan {
  name: string;
  source: 'projection' | 'poisson';
}

export interface StimuliPlan {
  currents: { name: string; kind: InjectedCurrent['kind'] }[];
  synapses: SynapticInput[];
  clamped: boolean;
  /** The recorded currents, one after another. */
  recordedCurrents: Float64Array;
}

function planClamp(clamp: Clamp, lanes: Lanes): void {
  const { of, slots } = lanes;
  const nearestStep = (time: Values): Values => zip((steps) => Math.round(steps), slots.inSteps(time));
  slots.float('clamp:held', lanes.mask(clamp, clamp.cells));
  slots.float('clamp:holding', of(clamp.holding));
  slots.float('clamp:level', of(clamp.level));
  slots.float('clamp:tail', of(clamp.tail ?? clamp.holding));
  slots.int('clamp:start', nearestStep(of(clamp.start)));
  slots.int('clamp:stop', nearestStep(clamp.stop ? of(clamp.stop) : Infinity));
  // With a morphology, the clamp's current is given in nA.
  slots.float('clamp:unit', lanes.trees.length > 0 ? zip((area) => area / 1e5, lanes.area) : 1);
  slots.float('v0', where(lanes.mask(undefined, clamp.cells), of(clamp.holding), of(lanes.population.cell.v0)));
}

function planPoisson(name: string, input: Stimulus & { kind: 'poisson' }, lanes: Lanes): SynapticInput {
  const { slots, dt } = lanes;
  const key = `stimulus:${name}`;
  const here = lanes.mask(input, input.cells);
  const expected = zip((rate) => (rate * dt) / 1000, lanes.of(input.rate));
  const synapse = lanes.insertSynapse(key, input.synapse, here);
  slots.float(`${key}:weight`, where(here, lanes.of(input.weight)));
  slots.float(`${key}:expected`, expected);
  slots.mapFloat(`${key}:chance`, (count) => -Math.expm1(-count), expected);
  return { ...synapse, name, source: 'poisson' };
}

/** Gives the mV across a cable's last half compartment, for each uA/cm2 of a current that is injected at its end. */
function endDropOf(stimulus: Stimulus, lanes: Lanes): Values {
  const { scope, name, population } = lanes;
  const { morphology } = population.cell;
  if (morphology?.kind !== 'cable') return 0;
  const resistance = Float64Array.from(scope.points, (_, point) => {
    const [length, diameter] = [morphology.length, morphology.diameter].map(scope.at(point));
    return atCableEnd(scope, name, stimulus, point) ? (2 * length) / (lanes.compartments * Math.PI * diameter ** 2) : 0;
  });
  const at = stimulus.at ? lanes.of(stimulus.at) : 0;
  const resistivity = zip(
    (share, near, far) => (share === 0 ? near : far),
    at,
    resistivityOf(lanes, 0),
    resistivityOf(lanes, 1),
  );
  return zip((a, b, c) => a * b * c * 1e-7, lanes.fromPoints(resistance), resistivity, lanes.area);
}

export function planStimuli(lanes: Lanes, timing: Timing): StimuliPlan {
  const { scope, of, slots, dt } = lanes;
  const plan: StimuliPlan = { currents: [], synapses: [], clamped: false, recordedCurrents: new Float64Array() };
  for (const [name, stimulus] of [...scope.settings.stimuli].filter(([, { target }]) => target === lanes.name)) {
    if (stimulus.kind === 'clamp') {
      planClamp(stimulus, lanes);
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
      plan.synapses.push(planPoisson(name, stimulus, lanes));
      continue;
    }

    // A current goes into one compartment, and a density into all. 1 nA on 1 um2 is 1e5 uA/cm2.
    const inject = (amounts: Values, unit: string): Values => {
      if (unit !== 'nA') return where(lanes.mask(undefined, stimulus.cells), amounts);
      if (lanes.trees.length > 0) slots.float(slot('endDrop'), endDropOf(stimulus, lanes));
      return where(lanes.mask(stimulus, stimulus.cells), lanes.perArea(amounts, 1e5));
    };
    plan.currents.push({ name, kind: stimulus.kind });
    if (stimulus.kind === 'file') {
      const { unit, means } = recordedCurrent(scope, stimulus, `stimuli.${name}`, timing);
      const before = plan.recordedCurrents;
      const added = means();
      slots.float(slot('amplitude'), inject(of(stimulus.scale), unit));
      slots.int(slot('first'), before.length);
      slots.float(slot('last'), added.length - 1);
      plan.recordedCurrents = new Float64Array(before.length + added.length);
      plan.recordedCurrents.set(before);
      plan.recordedCurrents.set(added, before.length);
    } else {
      const density = (quantity: Quantity): Values => inject(of(quantity), quantity.unit);
      planWaveform(name, stimulus, lanes, density, timing.steps * dt);
    }
  }
  return plan;
}
