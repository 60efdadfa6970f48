/** Reads Neurolucida's text format (.asc) as the points of an SWC file. Markers, spines and other contours are left out. */
import { FileError } from '../../files/error';
import { checkSize, LIMITS } from '../../files/limits';
import { decodeText } from '../../files/text';
import { ownValue } from '../../schema/fields';
import { somaOfContours } from './contours';
import { SOMA, type Ball } from './skeleton';
import type { Swc, SwcPoint } from './swc';

/** What stands between a pair of brackets. A `|` separates the branches of a fork. */
interface Bracketed {
  line: number;
  items: (string | Bracketed)[];
}

const MAX_DEPTH = 2000;
const TOKEN = /;[^\n]*|"[^"\n]*"|[()<>|\n]|[^\s()<>|;,"]+/g;
const TYPES: Record<string, number> = { axon: 2, dendrite: 3, apical: 4 };

function parse(text: string): Bracketed[] {
  const open: Bracketed[] = [{ line: 1, items: [] }];
  let line = 1;
  for (const [token] of text.replace(/\r\n?/g, '\n').matchAll(TOKEN)) {
    const { items } = open[open.length - 1];
    if (token === '\n') line++;
    else if (token === '(' || token === '<') {
      // A spine stands in angle brackets.
      const list = { line, items: token === '<' ? ['spine'] : [] };
      items.push(list);
      if (open.push(list) > MAX_DEPTH) throw new FileError(`Line ${line} nests too deeply. The limit is ${MAX_DEPTH}.`);
    } else if (token === ')' || token === '>') {
      if (open.length === 1) throw new FileError(`Line ${line} closes a bracket that was never opened.`);
      open.pop();
    } else if (!token.startsWith(';')) items.push(token);
  }
  if (open.length > 1) throw new FileError(`The bracket on line ${open[open.length - 1].line} is never closed.`);
  return open[0].items.filter((item) => typeof item !== 'string');
}

function pointOf({ items, line }: Bracketed): (Ball & { line: number }) | undefined {
  if (typeof items[0] !== 'string' || !/^[-+]?[\d.]/.test(items[0])) return undefined;
  const [x, y, z, diameter] = [0, 1, 2, 3].map((i) => Number(items[i]));
  if (![x, y, z, diameter].every(Number.isFinite))
    throw new FileError(`Line ${line}: a point has four numbers, which are x, y, z and its diameter.`);
  return { x, y, z, radius: diameter / 2, line };
}

const listsIn = ({ items }: Bracketed): Bracketed[] => items.filter((item) => typeof item !== 'string');

/** Gives the words that stand alone in brackets within a list, such as `Dendrite`, in small letters. */
const labelsOf = (list: Bracketed): string[] =>
  listsIn(list).flatMap(({ items: [word, ...rest] }) =>
    typeof word === 'string' && rest.length === 0 ? word.toLowerCase() : [],
  );

const isSoma = (list: Bracketed): boolean =>
  labelsOf(list).includes('cellbody') ||
  (typeof list.items[0] === 'string' && /^"(?:cell ?body|soma)"$/i.test(list.items[0]));

function addBranches(list: Bracketed, type: number, start: number, points: SwcPoint[], starts: Set<number>): void {
  let parent = start;
  for (const item of list.items) {
    if (item === '|') parent = start;
    if (typeof item === 'string') continue;
    const point = pointOf(item);
    if (point && parent === start) starts.add(points.length + 1);
    // A list that starts with a word is a property or a marker, and any other is a fork.
    if (point) parent = points.push({ ...point, id: points.length + 1, type, parent }) - 1;
    else if (typeof item.items[0] !== 'string' || item.items[0] === '|')
      addBranches(item, type, parent, points, starts);
  }
}

function readNeurolucida(bytes: Uint8Array): Swc {
  checkSize(bytes.length, LIMITS.table);
  const lists = parse(decodeText(bytes));
  const contours = lists.filter(isSoma).map((list) => listsIn(list).flatMap((item) => pointOf(item) ?? []));
  const drawn = contours.filter(({ length }) => length > 0);
  const points: SwcPoint[] = [];
  const branchStarts = new Set<number>();
  if (drawn.length > 0)
    points.push({ ...somaOfContours(drawn), line: drawn[0][0].line, id: 1, type: SOMA, parent: -1 });
  for (const list of lists) {
    const type = labelsOf(list)
      .flatMap((label) => ownValue(TYPES, label) ?? [])
      .at(0);
    if (type !== undefined) addBranches(list, type, drawn.length > 0 ? 0 : -1, points, branchStarts);
  }
  const roots = points.filter(({ parent }) => parent < 0);
  if (roots.length === 0)
    throw new FileError('It has no CellBody, Axon, Dendrite or Apical, so it is no Neurolucida cell.');
  if (roots.length > 1)
    throw new FileError(
      `It has no CellBody to join the trees on lines ${roots[0].line} and ${roots[1].line}. Trace one.`,
    );
  return { points, unit: { text: 'um', um: 1 }, branchStarts };
}

export const NEUROLUCIDA = { extensions: [], sharedExtensions: ['asc'], limit: LIMITS.table, read: readNeurolucida };
