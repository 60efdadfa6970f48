/** Nernst potentials, and the calcium pool. */
import { present } from '../assert';
import { zip } from '../experiment/scope';
import type { Membrane } from './membrane';
import type { CalciumPool } from './schema';

const FARADAY = 96485.33212;
const GAS_CONSTANT = 8.314462618;
const ZERO_CELSIUS = 273.15;

/** RT/zF in mV, by which a Nernst potential rises for each e-fold in the ratio of the concentrations. */
export const nernstSlope = (celsius: number, valence: number): number =>
  (1000 * GAS_CONSTANT * (celsius + ZERO_CELSIUS)) / (valence * FARADAY);

/** The mM a ms that 1 uA/cm2 of calcium current brings to a shell whose depth is given in um. */
export const shellGain = (depth: number): number => 10 / (2 * FARADAY * depth);

export function planPool(pool: CalciumPool, { of, slots }: Membrane): void {
  slots.float('pool:gain', pool.gain ? of(pool.gain) : zip(shellGain, of(present(pool.depth, 'a depth'))));
  slots.float('pool:rest', of(pool.rest));
  slots.mapFloat('pool:rate', (tau) => 1 / tau, of(pool.tau));
  slots.float('pool:initial', of(pool.initial ?? pool.rest));
}
