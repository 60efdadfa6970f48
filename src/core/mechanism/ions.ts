/** Gives each ion its concentrations and its reversal potential, by NEURON's defaults and rules. */
import { zip, type Values } from '../experiment/scope';
import { ownValue } from '../schema/fields';
import { ionTerm, type Mechanism } from './contract';
import { FARADAY, GAS_CONSTANT } from './keys';
import { where } from './membrane';

const ZERO_CELSIUS = 273.15;

/** RT/zF in mV, by which a Nernst potential rises for each e-fold in the ratio of the concentrations. */
export const nernstSlope = (celsius: number, valence: number): number =>
  (1000 * GAS_CONSTANT * (celsius + ZERO_CELSIUS)) / (valence * FARADAY);

/** What a mechanism says of an ion that it uses. */
export interface IonNeed {
  ion: string;
  valence?: number;
  usesConcentration: boolean;
}

const OTHER_ION = { inside: 1, outside: 1, reversal: 0, valence: undefined };
const KNOWN_IONS = {
  na: { inside: 10, outside: 140, reversal: 50, valence: 1 },
  k: { inside: 54.4, outside: 2.5, reversal: -77, valence: 1 },
  ca: { inside: 5e-5, outside: 2, reversal: 12.5 * Math.log(2 / 5e-5), valence: 2 },
};

/** The concentrations are in mM, and the reversal in mV. */
export const ionDefaults = (ion: string): Record<'inside' | 'outside' | 'reversal', number> & { valence?: number } =>
  ownValue(KNOWN_IONS, ion) ?? OTHER_ION;

/** An ion in each lane, before any mechanism has set it. */
export interface IonValues {
  inside: Values;
  outside: Values;
  reversal: Values;
  valence: Values;
  /** This is 1 in the lanes where the reversal follows from the concentrations. */
  followsNernst: Values;
}

/** Gives the two parts of the reversal `offset + slope·log(outside / inside)`. */
export function nernstParts({ reversal, valence, followsNernst }: IonValues, celsius: Values) {
  return { offset: where(followsNernst, 0, reversal), slope: where(followsNernst, zip(nernstSlope, celsius, valence)) };
}

export function reversalOf(ion: IonValues, celsius: Values): Values {
  const { offset, slope } = nernstParts(ion, celsius);
  const folds = zip(
    (outside, inside) => Math.log(Math.max(outside, 1e-12) / Math.max(inside, 1e-12)),
    ion.outside,
    ion.inside,
  );
  return zip((fixed, rise, count) => fixed + rise * count, offset, slope, folds);
}

/** Declares what can be probed of an ion, under the names that NEURON gives it. */
export const ionOutputs = (ion: string): Mechanism => ({
  kind: 'density',
  states: [],
  derivatives: new Map(),
  currents: [],
  outputs: [
    { name: `${ion}i`, kind: 'concentration', unit: 'mM', value: ionTerm(ion, 'inside') },
    { name: `${ion}o`, kind: 'concentration', unit: 'mM', value: ionTerm(ion, 'outside') },
    { name: `e${ion}`, kind: 'voltage', unit: 'mV', value: ionTerm(ion, 'reversal') },
    { name: `i${ion}`, kind: 'current', unit: 'uA/cm2', value: ionTerm(ion, 'current') },
  ],
});
