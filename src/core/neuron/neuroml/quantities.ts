/** Reads the amounts that attributes hold, in NeuroML's units. */
import { quote } from '../../problem';
import { ownValue } from '../../schema/fields';
import { fail, required, type NeuromlElement } from './element';

/** For each dimension, how many of an experiment's unit (ms, mV, um, mM and so on) each symbol is. */
const UNITS = {
  none: { '': 1 },
  time: { s: 1e3, ms: 1, min: 6e4, hour: 3.6e6 },
  per_time: { per_s: 1e-3, Hz: 1e-3, per_ms: 1, per_min: 1 / 6e4, per_hour: 1 / 3.6e6 },
  voltage: { V: 1e3, mV: 1 },
  per_voltage: { per_V: 1e-3, per_mV: 1 },
  length: { m: 1e6, cm: 1e4, um: 1 },
  area: { m2: 1e12, cm2: 1e8, um2: 1 },
  conductance: { S: 1e9, mS: 1e6, uS: 1e3, nS: 1, pS: 1e-3 },
  current: { A: 1e9, uA: 1e3, nA: 1, pA: 1e-3 },
  charge_per_mole: { C_per_mol: 1 },
  conductanceDensity: { S_per_m2: 0.1, mS_per_cm2: 1, S_per_cm2: 1e3, uS_per_cm2: 1e-3 },
  specificCapacitance: { F_per_m2: 100, uF_per_cm2: 1 },
  resistivity: { ohm_m: 100, kohm_cm: 1e3, ohm_cm: 1 },
  concentration: { mol_per_m3: 1, mol_per_cm3: 1e6, M: 1e3, mM: 1 },
  temperature: { degC: 1, K: 1 },
  // The experiment's unit for this is mM a ms for each uA/cm2.
  rho_factor: { mol_per_m_per_A_per_s: 1e-5, mol_per_cm_per_uA_per_ms: 1e6 },
};
export type NeuromlDimension = keyof typeof UNITS;

const AMOUNT = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)\s*(\w*)$/;

/** Drops the last digits, which a change of unit leaves ragged. */
export const tidy = (value: number): number => Number(value.toPrecision(14));

export function amount(element: NeuromlElement, name: string, dimension: NeuromlDimension = 'none'): number {
  const text = required(element, name);
  const match = AMOUNT.exec(text.trim());
  const units: Record<string, number> = UNITS[dimension];
  const value = Number(match?.[1]) * (ownValue(units, match?.[2]) ?? NaN) - (match?.[2] === 'K' ? 273.15 : 0);
  if (Number.isFinite(value)) return tidy(value);
  const need = dimension === 'none' ? 'a plain number' : `a number in ${Object.keys(units).join(', ')}`;
  return fail(element, `has ${name}=${quote(text)}. Give ${need}.`);
}

export function positive(element: NeuromlElement, name: string, dimension?: NeuromlDimension): number {
  const value = amount(element, name, dimension);
  return value > 0 ? value : fail(element, `has ${name}=${quote(required(element, name))}. It must be above zero.`);
}
