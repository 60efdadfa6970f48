/** Physical units: their parsing, their dimensions, and exact conversions between them. */
/** Powers of metre, kilogram, second, ampere, degree Celsius, degree of angle, decibel and molar. */
export type UnitDimension = readonly number[];

/** Every unit is a power of ten times its SI unit. That is a whole one but for the neper, so conversions are exact in decimal. */
export interface Unit {
  dimension: UnitDimension;
  power: number;
}

const base = (...powers: number[]): Unit => ({
  dimension: Array.from({ length: 8 }, (_, i) => powers[i] ?? 0),
  power: 0,
});

export const NO_UNIT = base();

const PREFIXED = new Map([
  ['m', base(1)],
  ['g', { ...base(0, 1), power: -3 }],
  ['s', base(0, 0, 1)],
  ['Pa', base(-1, 1, -2)],
  ['Hz', base(0, 0, -1)],
  ['A', base(0, 0, 0, 1)],
  ['V', base(2, 1, -3, -1)],
  ['S', base(-2, -1, 3, 2)],
  ['F', base(-2, -1, 4, 2)],
  ['ohm', base(2, 1, -3, -2)],
  ['Ohm', base(2, 1, -3, -2)],
]);
const MOLAR = base(0, 0, 0, 0, 0, 0, 0, 1);
const PLAIN = new Map([
  ['degC', base(0, 0, 0, 0, 1)],
  ['deg', base(0, 0, 0, 0, 0, 1)],
  ['dB', base(0, 0, 0, 0, 0, 0, 1)],
  ['Np', { ...base(0, 0, 0, 0, 0, 0, 1), power: Math.log10(20 / Math.LN10) }],
  ['mM', { ...MOLAR, power: -3 }],
  ['uM', { ...MOLAR, power: -6 }],
  ['nM', { ...MOLAR, power: -9 }],
]);
const PREFIXES = new Map(Object.entries({ f: -15, p: -12, n: -9, u: -6, m: -3, c: -2, k: 3, M: 6, G: 9 }));

const KINDS: [unit: string, kind: string][] = [
  ['', 'a plain number'],
  ['s', 'a time'],
  ['Hz', 'a frequency'],
  ['m', 'a length'],
  ['m2', 'an area'],
  ['m/s', 'a speed'],
  ['kg/m3', 'a density'],
  ['Pa', 'a pressure'],
  ['Pa*m', 'a pressure times a length'],
  ['Pa/m', 'a pressure per length'],
  ['dB/m', 'an attenuation'],
  ['dB/m/Hz', 'an attenuation per frequency'],
  ['V', 'a voltage'],
  ['V/m', 'an electric field'],
  ['A', 'a current'],
  ['A/m2', 'a current density'],
  ['S', 'a conductance'],
  ['S/m2', 'a conductance density'],
  ['S/m', 'a conductivity'],
  ['F', 'a capacitance'],
  ['F/m2', 'a capacitance per area'],
  ['ohm', 'a resistance'],
  ['ohm*m', 'a resistivity'],
  ['mM', 'a concentration'],
  ['degC', 'a temperature'],
  ['deg', 'an angle'],
];

/** Rewrites the typographic spellings of units in ASCII. */
export function asciiUnits(text: string): string {
  return text
    .replace(/[µμ]/g, 'u')
    .replace(/[\u03a9\u2126]/g, 'ohm')
    .replace(/[°º]\s?C\b|℃/g, 'degC')
    .replace(/°/g, 'deg')
    .replace(/²/g, '^2')
    .replace(/³/g, '^3')
    .replace(/[·×]/g, '*')
    .replace(/−/g, '-')
    .replace(/[（）［］／]/g, (wide) => wide.normalize('NFKC'));
}

/** Multiplies `a` by `b` to the given power. */
export function combine(a: Unit, b: Unit, exponent: number): Unit {
  return {
    dimension: a.dimension.map((power, i) => power + exponent * b.dimension[i]),
    power: a.power + exponent * b.power,
  };
}

function parseSymbol(symbol: string): Unit | undefined {
  const whole = PLAIN.get(symbol) ?? PREFIXED.get(symbol);
  if (whole) return whole;
  const power = PREFIXES.get(symbol.charAt(0));
  const unit = PREFIXED.get(symbol.slice(1));
  return unit && power !== undefined ? { ...unit, power: unit.power + power } : undefined;
}

/** Reads an ASCII unit such as `mS/cm2`, `mS/cm^2` or `ohm*cm`. */
export function parseUnit(text: string): Unit | undefined {
  let unit = NO_UNIT;
  for (const term of text === '' ? [] : text.replace(/\s/g, '').split(/(?=[*/])/)) {
    const match = /^([*/]?)([A-Za-z]+)(?:\^(-?\d)|(\d))?$/.exec(term);
    const symbol = match && parseSymbol(match[2]);
    if (!symbol) return undefined;
    unit = combine(unit, symbol, (match[1] === '/' ? -1 : 1) * Number(match.at(3) ?? match.at(4) ?? 1));
  }
  return unit;
}

/** Parses a unit that the program itself names, where a bad one is a bug. */
export function unitOf(text: string): Unit {
  const unit = parseUnit(text);
  if (!unit) throw new Error(`Internal error: "${text}" is no unit.`);
  return unit;
}

export function sameDimension(a: Unit, b: Unit): boolean {
  return a.dimension.every((power, i) => power === b.dimension[i]);
}

/** Names a unit's dimension for messages: 'a voltage'. */
export function kindOf(unit: Unit): string {
  return KINDS.find(([name]) => sameDimension(unitOf(name), unit))?.[1] ?? 'a quantity of another kind';
}

/** Multiplies by a power of ten in decimal, so that 0.3 s is exactly 300 ms. */
export function shiftDecimal(value: number, power: number): number {
  if (!Number.isFinite(value) || !Number.isInteger(power)) return value * 10 ** power;
  const [digits, exponent] = value.toExponential().split('e');
  return Number(`${digits}e${Number(exponent) + power}`);
}
