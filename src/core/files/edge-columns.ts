/** Finds where the rows of an edge list start, and what its columns hold. */
import { quote } from '../problem';
import { asciiUnits } from '../units';
import { findSeparator, SPACES, splitCells } from './cells';
import { FileError } from './error';
import { isUnitRow, withUnits } from './header';
import { readHeading } from './heading';
import { isComment, withoutComment, type Line } from './lines';
import { isValue, startsLikeValue } from './numerals';

const CELL = '(?:synaptic)?(?:root)?(?:cell|neuron|node)?(?:id|name|index)?';
const HEADINGS = {
  source: new RegExp(`^(?:(?:source|src|pre|from|origin|sender)${CELL}|(?:cell|neuron|node)[1a])$`),
  target: new RegExp(`^(?:(?:target|tgt|dst|dest|destination|post|to|receiver)${CELL}|(?:cell|neuron|node)[2b])$`),
  weight: /^(?:(?:syn|synapse|synaptic|edge)?(?:weights?|strength|count)(?:ns)?|w|n?synapses|nbr|numberofconnections)$/,
  type: /^(?:syn|synapse|connection|edge)?(?:type|kind)$/,
  delay: /^(?:syn|synapse|synaptic)?(?:delays?|latency)(?:in)?(?:[mu]?s)?$/,
};
type Role = keyof typeof HEADINGS;
const ROLES = Object.keys(HEADINGS) as Role[];
const SEPARATORS = [';', '|', ',', '\t', SPACES];

export const HEADER_ADVICE = 'Name the columns in a header: source, target, and maybe weight, type and delay.';

export interface EdgeColumns {
  separator: string;
  /** The number of the first line that may be a row. */
  start: number;
  hasHeader: boolean;
  width: number;
  places: Partial<Record<Role, number>> & { source: number; target: number };
  /** What makes a delay milliseconds. */
  delayScale: number;
  /** The headings of the other columns. */
  ignored: string[];
}

function roleOf(heading: string): Role | undefined {
  const word = asciiUnits(heading)
    .toLowerCase()
    .replace(/\(.*\)|\[.*\]|[\s_./:"-]/g, '');
  return ROLES.find((role) => HEADINGS[role].test(word));
}

function asHeader(line: Line, row: Line | undefined, separator: string): EdgeColumns | undefined {
  const headings = splitCells(withoutComment(line.text.replace(/^\s*[#%]+/, '')), separator);
  const roles = headings.map((heading) => (heading.length > 100 ? undefined : roleOf(heading)));
  const [source, target] = [roles.indexOf('source'), roles.indexOf('target')];
  if (source < 0 || target < 0) return undefined;
  // A title may have the words "from" and "to".
  if (separator === SPACES && row && splitCells(withoutComment(row.text), SPACES).length !== headings.length)
    return undefined;
  const places: EdgeColumns['places'] = { source, target };
  roles.forEach((role, i) => {
    if (!role) return;
    const first = roles.indexOf(role);
    if (first < i) {
      throw new FileError(
        `Line ${line.number}: both ${quote(headings[first])} and ${quote(headings[i])} name the ${role}. Remove or rename one.`,
      );
    }
    places[role] = i;
  });
  const below = row ? splitCells(row.text, separator) : [];
  const isBare = (cell = ''): boolean => /^[–-]?$/.test(cell);
  const units =
    [below[source], below[target]].every(isBare) && (isUnitRow(below) || below.every(isBare)) ? row : undefined;
  const full = units ? withUnits(headings, below) : headings;
  const delay =
    places.delay === undefined ? undefined : readHeading(full[places.delay].replace(/(?<=[a-z])(?=[MU]s$)/, ' '));
  if (delay?.unit) throw new FileError(`The heading ${quote(delay.text)} has no unit of time. Use ms, us or s.`);
  return {
    separator,
    start: (units ?? line).number + 1,
    hasHeader: true,
    width: headings.length,
    places,
    delayScale: delay?.isTime ? 10 ** ((delay.power ?? -3) + 3) : 1,
    ignored: headings.filter((heading, i) => heading !== '' && !roles[i]),
  };
}

/** Unlike numbers, names may have spaces in them. */
function separatorOf(row: Line): string {
  const separator = findSeparator([row], 2);
  if (separator !== SPACES) return separator;
  if (row.text.trim().includes('\t')) return '\t';
  return /\D,|,\D|,\d+,/.test(row.text) ? ',' : SPACES;
}

/** Source and target come first. Of the other columns, numbers are the weight and then the delay, and text the type. */
function withoutHeader(rows: Line[]): EdgeColumns {
  const sample = rows[rows.length >> 1];
  const separator = separatorOf(sample);
  const cells = splitCells(sample.text, separator);
  const source = cells.findIndex(Boolean);
  const pairs = rows.filter(({ text }) => splitCells(text, separator).filter(Boolean).length > 1);
  const ends = pairs.map(({ text }) => splitCells(text, separator).slice(source, source + 2));
  const titles = ends.findIndex((pair) => pair.some(isValue));
  // Above rows of indices, a line of words is a title, not a connection between two named cells.
  const indexed = titles > 0 && titles < ends.length - 1 && ends.slice(titles).flat().every(isValue);
  const first = pairs.at(indexed ? titles : 0);
  if (!first || cells.length < source + 2)
    throw new FileError(
      `Line ${sample.number}: ${quote(sample.text)} is not a source and a target. Give each a column.`,
    );
  const places: EdgeColumns['places'] = { source, target: source + 1 };
  for (let i = source + 2; i < cells.length; i++) {
    const role = !startsLikeValue(cells[i]) ? 'type' : places.weight === undefined ? 'weight' : 'delay';
    if (places[role] !== undefined) throw new FileError(`It is not clear what column ${i + 1} holds. ${HEADER_ADVICE}`);
    places[role] = i;
  }
  const top = indexed ? titles - 1 : 0;
  const heading = ends[top].find((cell) => /^(?:source|target|pre|post|from|to)$/i.test(cell));
  if (heading)
    throw new FileError(`Line ${pairs[top].number} has ${quote(heading)}, but is no whole header. ${HEADER_ADVICE}`);
  return { separator, start: first.number, hasHeader: false, width: cells.length, places, delayScale: 1, ignored: [] };
}

/** `top` holds the first lines of the file. */
export function findEdgeColumns(top: Line[]): EdgeColumns {
  const lines = top.filter(({ text }) => !/^"?sep=/i.test(text));
  const rows = lines.filter((line) => !isComment(line));
  // A header in a comment counts only where there is no other.
  for (const line of [...rows, ...lines.filter(isComment).reverse()]) {
    const next = rows.find(({ number }) => number > line.number);
    if (isComment(line) && next !== rows.at(0)) continue;
    for (const separator of SEPARATORS) {
      const columns = asHeader(line, next, separator);
      if (columns) return columns;
    }
  }
  if (rows.length === 0) throw new FileError('The file has no rows. Give each connection a row of source and target.');
  return withoutHeader(rows.map(({ text, number }) => ({ text: withoutComment(text), number })));
}
