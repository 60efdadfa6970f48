/** Finds the path and the unit that the header of a column of sweep points names. */
import { cutAtBracket, plainHeading } from '../files/table/heading-units';
import { quote, refuse, suggest } from '../problem';
import { joinPath, type Field, type Json, type NumberField } from '../schema/fields';
import { childFields, childOf } from '../schema/tree';
import { parseUnit, sameDimension, unitOf } from '../units';
import type { BaseExperiment } from './overrides';

const PREFIXES = ['', 'f', 'p', 'n', 'u', 'm', 'c', 'k', 'M', 'G'];

function numbersWithin(field: Field, value: Json | undefined, path: string): [string, NumberField][] {
  const within = Object.entries(childFields(field, value)).flatMap(([key, child]) =>
    numbersWithin(child, childOf(value, key), joinPath(path, key)),
  );
  return field.type === 'number' ? [[path, field], ...within] : within;
}

/** Lists the ways to split a header into a name and a unit: `a_b_ms` may be `a_b_ms`, or `a_b` in ms. */
function splitsOf(written: string): [name: string, unit: string][] {
  const header = plainHeading(written);
  const [name, bracketed] = cutAtBracket(header);
  if (bracketed !== undefined) return [[name, bracketed.replace(/[\s^]/g, '')]];
  const suffixed = /^(.*?)[_\s]+([^_\s]+)$/.exec(header);
  return [[header, ''], ...(suffixed ? [[suffixed[1], suffixed[2].replace('^', '')] as [string, string]] : [])];
}

/** The unit that a header ends in, whatever its name, or ''. */
export const unitOfHeader = (header: string): string =>
  splitsOf(header)
    .map(([, unit]) => unit)
    .findLast(parseUnit) ?? '';

/** Finds the units of a field, with any prefix, that match `text` when case is ignored. */
function spellings({ units }: NumberField, text: string): string[] {
  const same = (unit: string): boolean => unit.toLowerCase() === text.toLowerCase();
  if (units.some(same)) return units.filter(same);
  const found = units.flatMap((own) =>
    [own, own.slice(1)]
      .flatMap((stem) => PREFIXES.map((prefix) => prefix + stem))
      .filter((unit) => {
        const parsed = same(unit) && parseUnit(unit);
        return parsed && sameDimension(parsed, unitOf(own));
      }),
  );
  // The prefix M is usual only for pressures and frequencies, so elsewhere the letter means milli.
  return [...new Set(found)].filter((unit) => !unit.startsWith('M') || /^M(Pa|Hz)/.test(unit));
}

/** A header is a path, or an ending that only one path has, in any case. A unit may follow as `_nA` or `(nA)`. */
export function headerReader({ schema, filled }: BaseExperiment, errorPath: string, advice = '') {
  const fields = new Map(numbersWithin(schema, filled, ''));
  const paths = [...fields.keys()];
  const tests = [
    (path: string, name: string) => path === name,
    (path: string, name: string) => path.toLowerCase() === name.toLowerCase(),
    (path: string, name: string) => path.endsWith(`.${name}`),
    (path: string, name: string) => path.toLowerCase().endsWith(`.${name.toLowerCase()}`),
  ];
  const pathsOf = (name: string): string[] | undefined =>
    tests.map((test) => paths.filter((path) => test(path, name))).find(({ length }) => length > 0);
  const readHeader = (header: string): { path: string; unit: string } => {
    const splits = splitsOf(header);
    for (const [name, unit] of splits) {
      const found = pathsOf(name);
      if (!found) continue;
      const [path] = found;
      if (found.length > 1)
        refuse(errorPath, `The column ${quote(header)} may mean ${path} or ${found[1]}. Head it with the whole path.`);
      const field = fields.get(path);
      if (!field || unit === '' || (path.endsWith(name) && parseUnit(unit))) return { path, unit };
      const units = spellings(field, unit);
      if (units.length === 1) return { path, unit: units[0] };
      if (units.length === 0 && parseUnit(unit)) return { path, unit };
      refuse(
        errorPath,
        units.length > 1
          ? `The unit of the column ${quote(header)} may be ${units.join(' or ')}. Write the header in its proper case.`
          : `The column ${quote(header)} ends in ${quote(unit)}, which is not a known unit.`,
      );
    }
    const [name] = splits[splits.length - 1];
    const depth = name.split('.').length;
    const endings = [...new Set(paths.map((path) => path.split('.').slice(-depth).join('.')))];
    return refuse(
      errorPath,
      `The column ${quote(header)} names no numeric key. ${suggest(name, endings)} ${advice}`.trim(),
    );
  };
  return { readHeader, namesKey: (header: string): boolean => splitsOf(header).some(([name]) => pathsOf(name)) };
}
