/** Numbers for people to read. Result files never go through these. */

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function formatNumber(value: number, digits = 3): string {
  return String(Number(value.toPrecision(digits)));
}

/** 1.5e9 and 'B' give '1.5 GB'. */
export function formatScaled(value: number, unit: string): string {
  const prefixes = ['', 'k', 'M', 'G', 'T', 'P'];
  const rank = Math.min(Math.max(Math.floor(Math.log10(Number(value.toPrecision(3))) / 3), 0), prefixes.length - 1);
  const gap = unit.length > 2 && rank > 0 ? ' ' : '';
  return `${formatNumber(value / 1000 ** rank)} ${prefixes[rank]}${gap}${unit}`;
}

export function formatSeconds(seconds: number): string {
  if (seconds < 0.9995) return `${formatNumber(seconds * 1000, 2)} ms`;
  if (seconds < 100) return `${formatNumber(seconds, 2)} s`;
  if (seconds < 6000) return `${formatNumber(seconds / 60, 2)} min`;
  return `${formatNumber(seconds / 3600, 2)} h`;
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** 'uA/cm2' gives 'µA/cm²'. */
export function prettyUnit(unit: string): string {
  return unit
    .replace('degC', '°C')
    .replace(/\bu(?=[A-Za-z])/g, 'µ')
    .replace('*', '·')
    .replace(/2\b/g, '²')
    .replace(/3\b/g, '³');
}

/** Rounds down to this many significant digits, so that a limit which the user types back in still holds. */
export function roundDown(value: number, digits: number): number {
  const nearest = Number(value.toPrecision(digits));
  if (nearest <= value) return nearest;
  return Number((nearest - 10 ** (Math.floor(Math.log10(Math.abs(value))) + 1 - digits)).toPrecision(digits));
}

const PREFIXES = ['p', 'n', 'µ', 'm', '', 'k', 'M', 'G'];

/** The prefix that suits a value, and what it multiplies by. */
export function prefixFor(value: number): { prefix: string; factor: number } {
  const rank = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(Number(value.toPrecision(3)))) / 3);
  const bounded = Math.min(Math.max(rank, -4), 3);
  return { prefix: PREFIXES[bounded + 4], factor: Number(`1e${3 * bounded}`) };
}

/** 0.00025 and 'm' give '250 µm'. */
export function formatQuantity(value: number, unit: string, digits = 3): string {
  const { prefix, factor } = prefixFor(value);
  return `${formatNumber(value / factor, digits)} ${prefix}${unit}`;
}
