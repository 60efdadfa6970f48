/** Round numbers, and units with the prefix that suits them. */
import { prefixFor, prettyUnit } from '../../core/format';

const PREFIXED = ['m', 's', 'Hz', 'Pa', 'Pa*m', 'Pa/m'];

export const rounded = (value: number, digits = 12): number => Number(value.toPrecision(digits));

/** A fraction as a CSS percentage. */
export const percent = (share: number): string => `${100 * share}%`;

export const clamp = (value: number, least: number, most: number): number => Math.min(Math.max(value, least), most);

/** The unit in which values up to this size read best, and its size in the given one. Long times stay in seconds. */
export function unitFor(size: number, unit: string): { unit: string; factor: number } {
  if (/^m[23]$/.test(unit) && size < 1e-3) return { unit: `m${unit}`, factor: 0.001 ** Number(unit[1]) };
  if (!PREFIXED.includes(unit) || !Number.isFinite(size) || (unit === 's' && size >= 1)) return { unit, factor: 1 };
  const { prefix, factor } = prefixFor(size);
  return { unit: prefix.replace('µ', 'u') + unit, factor };
}

export const labelWithUnit = (name: string, unit: string): string => (unit ? `${name} (${prettyUnit(unit)})` : name);

/** The series 1, 2, 5, 10, 20, … by index, where 0 gives 1. */
const niceAt = (index: number): number => Number(`${[1, 2, 5][((index % 3) + 3) % 3]}e${Math.floor(index / 3)}`);
const niceIndex = (value: number): number => Math.round(3 * Math.log10(value));

/** The nearest of 1, 2, 5, 10, 20, …. */
export const nice = (value: number): number => niceAt(niceIndex(value));

/** The part of the series 1, 2, 5, 10, 20, … that runs from near one value to near another. */
export function niceSeries(from: number, to: number): number[] {
  const first = niceIndex(from);
  return Array.from({ length: Math.max(niceIndex(to) - first + 1, 1) }, (_, i) => niceAt(first + i));
}

/** About `count` round numbers within a range. */
export function ticksIn(low: number, high: number, count: number): number[] {
  if (!(high > low)) return [];
  const step = nice((high - low) / Math.max(count, 1.5));
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => rounded((first + i) * step));
}
