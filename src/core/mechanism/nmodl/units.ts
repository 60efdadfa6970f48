/** Reads NMODL's units, which follow those of the Unix program `units`. */
import { ownValue } from '../../schema/fields';
import { parseUnit } from '../../units';
import { FARADAY, GAS_CONSTANT } from '../keys';

const AVOGADRO = 6.02214076e23;

const PREFIXES: Record<string, [symbol: string, size: number]> = {
  femto: ['f', 1e-15],
  pico: ['p', 1e-12],
  nano: ['n', 1e-9],
  micro: ['u', 1e-6],
  milli: ['m', 1e-3],
  centi: ['c', 1e-2],
  kilo: ['k', 1e3],
  mega: ['M', 1e6],
};

/** The symbol in an experiment for each word of a file. */
const SYMBOLS: Record<string, string> = {
  amp: 'A',
  ampere: 'A',
  volt: 'V',
  mho: 'S',
  siemens: 'S',
  farad: 'F',
  meter: 'm',
  micron: 'um',
  sec: 's',
  second: 's',
  molar: 'M',
  megohm: 'Mohm',
  mv: 'mV',
  umho: 'uS',
  nmho: 'nS',
  mmho: 'mS',
  msec: 'ms',
};

/** The size in SI units of the words that a named constant may use. A mole is a number. */
const SIZES: Record<string, number> = {
  faraday: FARADAY,
  mole: AVOGADRO,
  mol: AVOGADRO,
  avogadro: AVOGADRO,
  k: GAS_CONSTANT / AVOGADRO,
  boltzmann: GAS_CONSTANT / AVOGADRO,
  e: FARADAY / AVOGADRO,
  pi: Math.PI,
  liter: 1e-3,
  micron: 1e-6,
  ...Object.fromEntries(
    ['coulomb', 'coul', 'joule', 'degC', 'degK', 'kelvin', 'K', 'volt', 'amp', 'sec', 'meter'].map((word) => [word, 1]),
  ),
};

function splitPrefix(word: string): [symbol: string, size: number, rest: string] {
  const prefix = Object.keys(PREFIXES).find((each) => word.startsWith(each) && !word.startsWith('micron'));
  return prefix ? [...PREFIXES[prefix], word.slice(prefix.length)] : ['', 1, word];
}

const lookUp = <T>(table: Record<string, T>, word: string): T | undefined =>
  ownValue(table, word) ?? ownValue(table, word.replace(/s$/, ''));

/** Gives a unit's size in SI units, or NaN if it is not known. `defined` has the file's own words. */
export function sizeOfUnit(text: string, defined: ReadonlyMap<string, number>): number {
  const [above, ...below] = text.split('/').map((side) =>
    (side.match(/[\d.]+(?:[eE]?[+-]\d+|[eE]\d+)?|[A-Za-z]+\d?/g) ?? []).reduce((product, word) => {
      if (/^[\d.]/.test(word)) return product * Number(word.replace(/(?<=[\d.])([+-])/, 'e$1'));
      const [, name = '', power = ''] = /^(\D+)(\d?)$/.exec(word) ?? [];
      const [, prefix, rest] = splitPrefix(name);
      const metric = parseUnit(name);
      const size =
        defined.get(name) ?? prefix * (rest === '' ? 1 : (lookUp(SIZES, rest) ?? 10 ** (metric?.power ?? NaN)));
      return product * size ** Number(power || 1);
    }, 1),
  );
  return below.reduce((quotient, size) => quotient / size, above);
}

/** Spells a unit as an experiment would: `mho/cm2` becomes `S/cm2`. A word that has no symbol stays as it is. */
export function spellUnit(text: string): string {
  const spelt = text.replace(/[A-Za-z]+/g, (word) => {
    const [prefix, , rest] = splitPrefix(word);
    const symbol = lookUp(SYMBOLS, rest);
    return symbol ? prefix + symbol : word;
  });
  return spelt === '1'
    ? ''
    : spelt
        .replace(/\s*\/\s*/g, '/')
        .replace(/[\s-]+(?=[A-Za-z])/g, '*')
        .slice(0, 32);
}
