/** The text of an experiment: JSON with comments and trailing commas. */
import {
  createScanner,
  findNodeAtLocation,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { REPLACEMENT_CHARACTER } from '../files/text';
import { InputError, refuse, type Problem } from '../problem';
import { joinPath, type Json } from '../schema/fields';

export const MAX_FILE_BYTES = 8_000_000;
const MAX_DEPTH = 32;

const BACKSLASH_ADVICE =
  'In JSON a backslash starts an escape. Write a path with forward slashes, as in "data/cell.swc".';

const SYNTAX_ADVICE: Record<string, string | undefined> = {
  InvalidSymbol: 'This is not JSON. Put keys, names and values with units in double quotes.',
  InvalidNumberFormat: 'This number is malformed. Write it like 0.5 or 1e-3.',
  UnexpectedEndOfNumber: 'This number is unfinished. Write it like 0.5 or 1e-3.',
  PropertyNameExpected: 'Expected a key in double quotes.',
  ValueExpected: 'Expected a value.',
  ColonExpected: 'Add a colon after the key.',
  CommaExpected: 'Add a comma before this, or close the bracket before it.',
  CloseBraceExpected: 'Add a closing brace }.',
  CloseBracketExpected: 'Add a closing bracket ].',
  EndOfFileExpected: 'There is more text after the closing brace. Remove it, or the brace that closes too soon.',
  InvalidEscapeCharacter: BACKSLASH_ADVICE,
  InvalidUnicode: BACKSLASH_ADVICE,
  UnexpectedEndOfComment: 'Close this comment with */.',
  UnexpectedEndOfString: 'Close this text with a double quote.',
};

export interface ParsedSource {
  value: Json;
  /** Adds the line of the problem's key, or of the nearest key around it that the text has. */
  locate(problem: Problem): Problem;
}

function position(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length, column: lines[lines.length - 1].length + 1 };
}

function refuseAt(text: string, offset: number, message: string, path = ''): never {
  throw new InputError([{ path, message, ...position(text, offset) }]);
}

/** The parser recurses, so depth is checked before it runs. */
function checkDepth(text: string): void {
  const scanner = createScanner(text, true);
  const closers: string[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const first = text.charAt(scanner.getTokenOffset());
    // The parser skips a bracket of the wrong kind, and stays as deep as it was.
    if (first === closers.at(-1)) closers.pop();
    if ((first === '{' || first === '[') && closers.push(first === '{' ? '}' : ']') > MAX_DEPTH) {
      refuseAt(text, scanner.getTokenOffset(), `Brackets nest too deeply. The limit is ${MAX_DEPTH} levels.`);
    }
  }
}

/** Gives advice for the syntax errors that spreadsheets, word processors and other languages bring in. */
function commonMistakeAt(text: string, offset: number): string | undefined {
  const before = text.slice(Math.max(offset - 2, 0), offset);
  const rest = text.slice(offset, offset + 200);
  if (/^\d,\d/.test(before + rest)) return 'This looks like a decimal comma. Write a point, as in 0.5.';
  const fraction = /^(-?)\+?(\.\d+(?:e[+-]?\d+)?)/i.exec(rest);
  if (fraction && !/[\w.]$/.test(before))
    return `A number needs a digit before its point. Write ${fraction[1]}0${fraction[2]}.`;
  if (/^\+\d/.test(rest) && !/[\w.]$/.test(before)) return 'Write a positive number without its plus sign.';
  if (/^\D0\d/.test(before + rest)) return 'Write a number without zeros before it.';
  const flag = /^(true|false)\b/i.exec(rest)?.[0];
  if (flag && flag !== flag.toLowerCase()) return `Write ${flag.toLowerCase()}, in small letters and without quotes.`;
  if (/^(None|NULL)\b/.test(rest)) return 'To give no value, leave the key out.';
  if (/^"[^"\r\n]*\\"\s*[,}\]\r\n]/.test(rest)) return BACKSLASH_ADVICE;
  if (/^[“”„‘’']/.test(rest)) return 'Use straight double quotes (").';
  if (/^[^\S \t\r\n]/.test(rest)) return 'This is a no-break or other special space. Type a plain one.';
  if (rest.startsWith(';')) return 'Separate entries with commas, not semicolons.';
  if (/^\s*$/.test(text.slice(0, offset)) && /^[^{["].*[\r\n]\s*\{/.test(rest))
    return 'An experiment starts with {. If this line is a title, start it with //.';
  return undefined;
}

/** The schema is not known yet, so a file's name is told by its key or by its extension. */
const isFileName = (path: string, text: string): boolean => /(^|\.)file$/.test(path) || /\.[a-z]{2,5}$/i.test(text);

function toJson(text: string, node: Node, path: string): Json {
  const children = node.children ?? [];
  if (node.type === 'array') return children.map((child, i) => toJson(text, child, joinPath(path, i)));
  // A path such as "data\new.csv" is valid JSON, with a line break in it.
  if (node.type === 'string' && isFileName(path, String(node.value)) && /[\b\f\n\r\t]/.test(String(node.value)))
    refuseAt(text, node.offset, BACKSLASH_ADVICE, path);
  const words = node.type === 'object' ? children.map((property) => property.children?.[0]) : [node];
  const lost = words.find((word) => word?.type === 'string' && String(word.value).includes(REPLACEMENT_CHARACTER));
  if (lost) refuseAt(text, lost.offset, 'This has a character that is not UTF-8. Save the file as UTF-8.', path);
  if (node.type !== 'object') return node.value as Json;
  const entries = new Map<string, Json>();
  for (const [keyNode, valueNode] of children.map((property) => property.children ?? [])) {
    const key = String(keyNode.value);
    if (entries.has(key)) refuseAt(text, keyNode.offset, 'This key stands twice. Remove one.', joinPath(path, key));
    entries.set(key, toJson(text, valueNode, joinPath(path, key)));
  }
  return Object.fromEntries(entries);
}

/** Follows a dotted path as far as the text goes. Keys of sweeps and changes have dots of their own. */
function nearestNode(node: Node, keys: string[]): Node {
  for (let length = keys.length; length > 0; length--) {
    const key = keys.slice(0, length).join('.');
    const child = findNodeAtLocation(node, [node.type === 'array' ? Number(key) : key]);
    if (child) return nearestNode(child, keys.slice(length));
  }
  return node;
}

export function parseSource(text: string): ParsedSource {
  if (text.length > MAX_FILE_BYTES) refuse('', `The experiment is too long. The limit is ${MAX_FILE_BYTES / 1e6} MB.`);
  if (text.trim() === '') refuse('', 'The file is empty. "spikewave examples" lists experiments to start from.');
  checkDepth(text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const error = errors.at(0);
  if (error || !root) {
    const advice = error && (commonMistakeAt(text, error.offset) ?? SYNTAX_ADVICE[printParseErrorCode(error.error)]);
    refuseAt(text, error?.offset ?? 0, `Syntax error. ${advice ?? 'This character cannot stand here.'}`);
  }
  return {
    value: toJson(text, root, ''),
    locate(problem) {
      const node = nearestNode(root, problem.path.split('.').slice(0, MAX_DEPTH));
      return { ...problem, ...position(text, (node.parent?.type === 'property' ? node.parent : node).offset) };
    },
  };
}
