/** The unit in a column's heading: `time_us`, `t (ms)`, `Time [µs]`, `t/ms`, `p in kPa`, or R's `Time..s.`. */
import { quote } from '../../problem';
import { asciiUnits, parseUnit, unitOf } from '../../units';
import type { FileColumn } from './columns';
import { FileError } from '../error';

const MAX_LENGTH = 400;
const TIME_NAME = /^(?:t|times?|timestamps?|zeit|temps)(?![a-z])|[^a-z]time(?![a-z])/i;
const TIME_UNIT = /^(m|u|n|p|milli|micro|nano|pico)?(?:s|secs?|seconds?)$/i;
const AFTER_NAME =
  /(?<![a-z])(?:t|times?|zeit|temps|delays?|latency)(?:\W?_?(?:time|stamps?|points?|axis|values?|elapsed))?(?![a-z])[\s_.]*(.*)/i;
const NO_UNIT = /^(?:|-|1|a[./]?u[./]?|arb.*|norm.*|rel.*|counts?)$/i;
/**
 * Units that must be reported if they are not understood, since ignoring them would silently scale the data wrongly.
 */
const MISSED_UNIT = /[km]pa(?![a-z])|pascal|(?<![a-z])(?:[mku]?bar|psi|atm|mmHg|torr|[hu]Pa)(?![a-z])/i;

/** Gives a heading in ASCII, and restores the brackets that R turns into dots and MATLAB into underscores. */
export const plainHeading = (heading: string): string =>
  asciiUnits(heading.slice(0, MAX_LENGTH).trim())
    .replace(/\.\.(.+)\.$/, (_, unit: string) => ` (${unit.replaceAll('.', '/')})`)
    .replace(/\.(\w+)\.$/, ' ($1)')
    .replace(/_$/, '');

/** A plain heading, cut into its name and what stands in brackets at its end. */
export function cutAtBracket(heading: string): [name: string, bracketed?: string] {
  const match = /[([]([^()[\]]*)[)\]]$/.exec(heading);
  return match ? [heading.slice(0, match.index).trim(), match[1].trim()] : [heading];
}

/** Sets apart the words of `timeInMs` and `delayms`, and joins those of `milli seconds`, "Mic K Pa" and "I N A". */
const spaced = (heading: string): string =>
  plainHeading(heading)
    .replace(/(?<=[a-z]{3}|In)(?=[A-Z])/g, ' ')
    .replace(/(delay|time)(?:in)?(?=(?:[mu]s|\w*sec(?:onds)?|steps)$)/i, '$1 ')
    .replace(
      /(?<=milli|micro|nano|[_ ][mun])[_ -](?=s)|(?<=[_ ][kmu])[_ ](?=pa$)|(?<=[_ ][pnum])[_ ](?=a(?:\/|$)|v$)/i,
      '',
    );

/** Lists the endings that may be a unit, longest first, so that `v_m/s` is a speed and `t/ms` a time. */
function endingsOf(heading: string): string[] {
  const [name, bracketed] = cutAtBracket(heading);
  if (bracketed !== undefined) return [bracketed.replace(/^in /, '')];
  const word = name.split(/[_.\s]/).at(-1) ?? '';
  const afterSlash = word.slice(word.indexOf('/') + 1);
  // Neither "A" nor "Channel A" is in amperes.
  if (/^ch(?:annel)?.\w$/i.test(name)) return [];
  if (word === name) return word !== afterSlash || /pa$|volt/i.test(word) || TIME_UNIT.test(word) ? [afterSlash] : [];
  return [word, afterSlash];
}

/** The `expected` units are recognised in any case, as nA is in `CURRENT_NA`. */
export function unitAtEnd(heading: string, expected: readonly string[] = []): string | undefined {
  for (const ending of endingsOf(spaced(heading)).filter(Boolean)) {
    const word = ending.replace(/[\s^]/g, '').toLowerCase();
    const time = TIME_UNIT.exec(word);
    if (time) return `${time.at(1)?.replace('micro', 'u').charAt(0) ?? ''}s`;
    const unit =
      expected.find((each) => each.toLowerCase() === word) ?? (parseUnit(ending) && ending.replace(/\s/g, ''));
    if (unit) return unit;
    // The case of pascals and volts may have been changed, as in MIC_KPA. MPA is then neither mPa nor MPa.
    const recased = /^([kun]?)(?:(pa|pascals?)|v|volts?)$/.exec(word);
    if (recased) return recased[1] + (recased[2] ? 'Pa' : 'V');
  }
  return undefined;
}

const isSeconds = (unit: string): boolean => /^[munp]?s$/.test(unit);

export function isTime(heading: string): boolean {
  const unit = unitAtEnd(heading);
  return unit ? isSeconds(unit) : TIME_NAME.test(spaced(heading));
}

export const isRecorded = (heading: string): boolean => isTime(heading) || unitAtEnd(heading) !== undefined;

/** The power of ten that converts a column of times or delays to seconds, if its key or its heading has a unit. */
export function timePower({ key = '', heading, index }: FileColumn, role: 'time' | 'delay'): number | undefined {
  for (const text of [key, heading]) {
    const unit = unitAtEnd(text);
    if (unit && isSeconds(unit)) return unitOf(unit).power;
    // Whatever follows the name may be a unit that is not known.
    const rest = AFTER_NAME.exec(spaced(text))?.[1] ?? cutAtBracket(spaced(text))[1] ?? unit;
    if (rest && /\w/.test(rest))
      throw new FileError(
        `The heading ${quote(text)} ends in ${quote(rest)}, which is not a known unit of time. Give the unit in "columns", as in {"${role} (ms)": ${index + 1}}.`,
      );
  }
  return undefined;
}

export function unitIn(heading: string, expected: readonly string[]): string | undefined {
  const unit = unitAtEnd(heading, expected);
  const [name, bracketed = ''] = cutAtBracket(spaced(heading));
  const unknown = NO_UNIT.test(bracketed) ? MISSED_UNIT.exec(name)?.[0] : bracketed;
  if (unit !== undefined || !unknown) return unit;
  const doubt = /^mpa$/i.test(unknown) ? 'may mean mPa or MPa' : `has ${quote(unknown)}, which is not a known unit`;
  throw new FileError(`The heading ${quote(heading)} ${doubt}. Give the values' unit with "unit".`);
}
