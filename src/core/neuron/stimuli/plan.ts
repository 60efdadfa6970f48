/** Plans the stimuli of a zone that are no synapses: injected currents, potentials outside the cell, and a voltage clamp. */
import { zip, type Values } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { where, type Membrane } from '../../mechanism/membrane';
import { streamOf } from '../../random';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { MembraneFeature, Presence } from '../membrane/inventory';
import { atCableEnd } from '../morphology';
import { resistivityOf } from '../regions';
import { isWaveform, type NeuronScope, type WaveformStimulus } from '../schema';
import type { Clamp } from '../variables';
import { isOutside, type OutsideEffect } from './outside';
import { recordedCurrent } from './recorded';
import { planWaveform, type WaveformKind } from './waveforms';

/** A waveform of kernels/neuron/stimuli.eq, whose slots are named `stimulus:NAME:…`. */
export interface CurrentPlan {
  name: string;
  kind: WaveformKind;
}

export const waveformsOf = ({ settings }: NeuronScope, population: string): [string, WaveformStimulus][] =>
  [...settings.stimuli].flatMap(([name, each]): [string, WaveformStimulus][] =>
    each.target === population && isWaveform(each) ? [[name, each]] : [],
  );

/** Lists the units in which a waveform's amplitudes are given. An amplitude of 0 has none. */
export function unitsOf(
  scope: NeuronScope,
  name: string,
  stimulus: WaveformStimulus,
  timing: Timing,
): { path: string; unit: string }[] {
  const path = `stimuli.${name}`;
  if (stimulus.kind === 'file')
    return [{ path: `${path}.unit`, unit: recordedCurrent(scope, stimulus, path, timing).unit }];
  const isAmplitude = (quantity: Quantity): boolean =>
    quantity.path.startsWith(`${path}.`) && quantity.field.units.includes('uA/cm2');
  return [...scope.experiment.quantities.values()].filter(
    (each) => isAmplitude(each) && !(scope.isConstant(each) && scope.perPoint(each) === 0),
  );
}

/** A current in nA goes into one compartment, and anything else into all. */
export function stimulusFeatures(presence: Presence, timing: Timing): MembraneFeature[] {
  const { scope } = presence;
  return waveformsOf(scope, presence.name).map(([name, stimulus]) => {
    const isLocal = !isOutside(stimulus) && unitsOf(scope, name, stimulus, timing).every(({ unit }) => unit === 'nA');
    const present = isLocal ? presence.at({ ...stimulus, path: `stimuli.${name}` }) : presence.everywhere();
    return { key: `stimuli.${name}`, cost: stimulus.kind === 'step' ? 5 : 50, present };
  });
}

/** Fills the slots that say when a clamp steps. Every lane of its population needs them, since the step is a jump. */
export function planClampEdges(clamp: Clamp, { of, slots }: Membrane): void {
  const nearestStep = (time: Values): Values => zip((steps) => Math.round(steps), slots.inSteps(time));
  slots.int('clamp:start', nearestStep(of(clamp.start)));
  slots.int('clamp:stop', nearestStep(clamp.stop ? of(clamp.stop) : Infinity));
}

export function planClamp(clamp: Clamp, lanes: Lanes): void {
  const { of, slots } = lanes;
  planClampEdges(clamp, lanes);
  slots.float('clamp:held', lanes.mask(clamp, clamp.cells));
  slots.float('clamp:holding', of(clamp.holding));
  slots.float('clamp:level', of(clamp.level));
  slots.float('clamp:tail', of(clamp.tail ?? clamp.holding));
  // With a morphology, the clamp's current is given in nA.
  slots.float('clamp:unit', lanes.trees.length > 0 ? zip((area) => area / 1e5, lanes.area) : 1);
}

/** A clamped cell starts at its holding voltage. */
export function initialVoltage(lanes: Lanes, clamp: Clamp | undefined): Values {
  const v0 = lanes.of(lanes.population.cell.v0);
  return clamp ? where(lanes.mask(undefined, clamp.cells), lanes.of(clamp.holding), v0) : v0;
}

/** Gives the mV across a cable's last half compartment, for each uA/cm2 of a current that is injected at its end. */
function endDropOf(stimulus: WaveformStimulus, lanes: Lanes): Values {
  const { scope, name, population, trees } = lanes;
  const { morphology } = population.cell;
  if (morphology?.kind !== 'cable') return 0;
  const resistance = Float64Array.from(scope.points, (_, point) => {
    const [length, diameter] = [morphology.length, morphology.diameter].map(scope.at(point));
    return atCableEnd(scope, name, stimulus, point) ? (2 * length) / (trees[0].count * Math.PI * diameter ** 2) : 0;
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

/** Plans one stimulus, which is two waveforms if it is biphasic. A recorded current is appended to `recorded`. */
export function planCurrent(
  name: string,
  stimulus: WaveformStimulus,
  lanes: Lanes,
  { timing, outside, recorded }: { timing: Timing; outside?: OutsideEffect; recorded: number[] },
): CurrentPlan[] {
  const { scope, of, slots } = lanes;
  const path = `stimuli.${name}`;
  const slot = (key: string): string => `stimulus:${name}:${key}`;
  const inCells = lanes.mask(undefined, stimulus.cells);
  // 1 nA on 1 um2 is 1e5 uA/cm2.
  const inject = (amounts: Values, unit: string): Values =>
    outside || unit !== 'nA'
      ? where(inCells, amounts)
      : where(lanes.mask({ ...stimulus, path }, stimulus.cells), lanes.perArea(amounts, 1e5));
  if (stimulus.kind === 'noise') {
    slots.int('seed', of(scope.settings.seed));
    slots.int('cell', lanes.cells);
    slots.int(slot('stream'), streamOf(path));
  }
  if (stimulus.kind === 'file') {
    const { unit, means } = recordedCurrent(scope, stimulus, path, timing);
    const added = means();
    slots.float(slot('amplitude'), inject(of(stimulus.scale), unit));
    slots.int(slot('first'), recorded.length);
    slots.float(slot('last'), added.length - 1);
    for (const mean of added) recorded.push(mean);
  }
  const currents = planWaveform(
    name,
    stimulus,
    lanes,
    (quantity) => inject(of(quantity), quantity.unit),
    timing.steps * timing.dt,
  );
  const isLocal =
    !outside && lanes.trees.length > 0 && unitsOf(scope, name, stimulus, timing).some(({ unit }) => unit === 'nA');
  const effects = outside ?? { endDrop: isLocal ? endDropOf(stimulus, lanes) : undefined };
  for (const [key, values] of Object.entries<Values | undefined>({ ...effects }))
    for (const current of values === undefined ? [] : currents)
      slots.float(`stimulus:${current.name}:${key}`, outside ? lanes.selected(values ?? 0) : (values ?? 0));
  return currents;
}
