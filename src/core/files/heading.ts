/** What the heading of a recording's column says: `time_us`, `t (ms)`, `Time [µs]`, `t/ms`, `p in kPa`. */
import { quote } from '../problem';
import { asciiUnits, parseUnit } from '../units';
import { FileError } from './error';

export interface Heading {
  text: string;
  isTime: boolean;
  /** For a time with a unit: the power of ten that makes it seconds. */
  power?: number;
  /** For anything else. */
  unit?: string;
}

const MAX_LENGTH = 200;
const TIME_NAME = /^(?:t|times?|timestamp|zeit|temps)(?![a-z])|[^a-z]time(?![a-z])/i;
const TIME_UNIT = /^(?:(m|u|n|p|milli|micro|nano|pico)?(?:s|secs?|seconds?))$/i;
const TIME_POWERS: Record<string, number> = { m: -3, u: -6, n: -9, p: -12, milli: -3, micro: -6, nano: -9, pico: -12 };
const NO_UNIT = /^(?:|-|1|a\.?u\.?|arb.*|norm.*|rel.*|counts?)$/i;
/** Ignoring these would scale the data wrongly without a word. */
const OTHER_UNIT = /^(?:[mku]?bar|psi|atm|mmHg|torr|hPa|min|minutes?|hours?|hrs?)$/i;

/** Pascals and volts whose case was changed, as in `MIC_KPA`. */
function recased(word: string, text: string): string | undefined {
  const match = /^([mkun]?)(pa|pascals?|v|volts?)$/.exec(word.toLowerCase());
  if (!match) return undefined;
  const unit = match[2].startsWith('p') ? 'Pa' : 'V';
  if (match[1] !== 'm') return match[1] + unit;
  throw new FileError(`The heading ${quote(text)} may mean m${unit} or M${unit}. Write the unit in its proper case.`);
}

/** What may be a unit, longest first, so that `v_m/s` is a speed and `t/ms` a time. */
function endingsOf(name: string): string[] {
  const word = name.split(/[_\s]/).at(-1) ?? '';
  const afterSlash = word.slice(word.indexOf('/') + 1);
  // A bare name such as "A" or "m" is no unit.
  if (word === name) return word !== afterSlash || /pa$|volt/i.test(word) || TIME_UNIT.test(word) ? [afterSlash] : [];
  return [word, afterSlash];
}

/** `expected` are units that are meant in whatever case they are written, as nA is in `CURRENT_NA`. */
export function readHeading(text: string, expected: readonly string[] = []): Heading {
  // Tools that turn names into words make "Mic K Pa" of mic_kPa, and "I N A" of i_nA.
  const name = asciiUnits(text.slice(-MAX_LENGTH))
    .trim()
    .replace(/(?<=[_ ][kmu])[_ ](?=pa$)|(?<=[_ ][pnum])[_ ](?=a(?:\/|$))/i, '');
  const bracketed = /[([]([^()[\]]*)[)\]]$/.exec(name)?.[1].trim();
  const namedTime = TIME_NAME.test(name);
  const endings = bracketed === undefined ? endingsOf(name) : [bracketed];
  for (const ending of endings.filter(Boolean)) {
    const time = TIME_UNIT.exec(ending);
    if (time) return { text, isTime: true, power: time.at(1) ? TIME_POWERS[time[1].toLowerCase()] : 0 };
    const meant = expected.find((unit) => unit.toLowerCase() === ending.replace(/[\s^]/g, '').toLowerCase());
    const unit = meant ?? (parseUnit(ending) ? ending.replace(/\s/g, '') : recased(ending, text));
    if (unit) return { text, isTime: false, unit };
  }
  const ending = endings.at(-1) ?? '';
  const unknown = bracketed === undefined ? OTHER_UNIT.test(ending) : !NO_UNIT.test(ending);
  if (unknown || (namedTime && /^(?:h|samples|steps)$/i.test(ending))) {
    throw new FileError(
      `The heading ${quote(text)} ends in ${quote(ending)}, which is not a known unit. Use one such as ${namedTime ? 's, ms or us' : 'Pa or kPa'}, or remove it if it is no unit.`,
    );
  }
  return { text, isTime: namedTime };
}
