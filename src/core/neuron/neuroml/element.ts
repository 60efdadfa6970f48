/** Parses NeuroML into elements that know their file and line, so that every refusal can name them. */
import { parseXml, XmlElement, XmlError } from '@rgrove/parse-xml';
import { FileError } from '../../files/error';
import { quote } from '../../problem';
import { ownValue, type JsonObject } from '../../schema/fields';

export interface NeuromlElement {
  tag: string;
  attributes: Record<string, string>;
  /** The child elements, without notes, annotations and properties. */
  children: NeuromlElement[];
  /** The value of each `<property>`, by its tag. */
  properties: Partial<Record<string, string>>;
  /** The included file that holds the element, or undefined in the first file. */
  file: string | undefined;
  line: number;
  /** The element's span in the text. */
  start: number;
  end: number;
}

const MAX_DEPTH = 32;
const TOO_DEEP = `Its elements nest too deeply. The limit is ${MAX_DEPTH} levels.`;
/** The most children of one element. Each may refer to all the others, so more would take quadratic time. */
const MAX_PARTS = 256;

const DESCRIPTIONS = ['notes', 'annotation', 'property'];
const LABELS = /^(id|metaid|neuroLexId|description|xmlns(:.*)?|xsi:.*)$/;

export function parseElements(text: string, file: string | undefined): NeuromlElement {
  const ending = /\r\n?|\n|$/g;
  let line = 0;
  let lineEnd = -1;
  const convert = ({ name, attributes, children, start, end }: XmlElement, depth: number): NeuromlElement => {
    if (depth > MAX_DEPTH) throw new FileError(TOO_DEEP);
    for (; lineEnd < start; line++) lineEnd = ending.exec(text)?.index ?? text.length;
    const element = { tag: name, attributes, file, line, start, end };
    const inner = children.filter((child) => child instanceof XmlElement);
    const parts = inner.filter((child) => !DESCRIPTIONS.includes(child.name));
    const properties = inner
      .filter((child) => child.name === 'property')
      .map((each) => [each.attributes.tag, each.attributes.value] as const);
    return {
      ...element,
      properties: Object.fromEntries(properties),
      children: parts.map((child) => convert(child, depth + 1)),
    };
  };
  try {
    const { root } = parseXml(text, { includeOffsets: true });
    if (!root) throw new FileError('It has no elements.');
    return convert(root, 1);
  } catch (error) {
    if (error instanceof RangeError) throw new FileError(TOO_DEEP);
    if (!(error instanceof XmlError)) throw error;
    throw new FileError(`It is not well-formed XML: ${error.message.split('\n')[0]}.`);
  }
}

export const optional = ({ attributes }: NeuromlElement, name: string): string | undefined =>
  ownValue(attributes, name);

export function nameOf(element: NeuromlElement): string {
  const key = ['id', 'name'].find((each) => optional(element, each) !== undefined);
  return `<${element.tag}${key ? ` ${key}=${quote(optional(element, key))}` : ''}>`;
}

/** A file uses something by a name that neither it nor NeuroML defines. */
export class UndefinedComponent extends FileError {
  constructor(
    message: string,
    readonly id: string,
  ) {
    super(message);
  }
}

/** `missing` is the name of what is not defined, if that is the fault. */
export function fail(element: NeuromlElement, message: string, missing?: string): never {
  const file = element.file === undefined ? '' : ` of ${quote(element.file)}`;
  const whole = `Line ${element.line}${file}: ${nameOf(element)} ${message}`;
  throw missing === undefined ? new FileError(whole) : new UndefinedComponent(whole, missing);
}

/** Says whether two elements say the same, wherever they stand. */
export const isSameElement = (a: NeuromlElement, b: NeuromlElement): boolean =>
  a.tag === b.tag &&
  Object.keys({ ...a.attributes, ...b.attributes }).every(
    (name) => name === 'description' || optional(a, name) === optional(b, name),
  ) &&
  a.children.length === b.children.length &&
  a.children.every((child, i) => isSameElement(child, b.children[i]));

export function required(element: NeuromlElement, name: string): string {
  return optional(element, name) ?? fail(element, `needs the attribute ${name}.`);
}

/** Refuses any attribute or child of an element but those listed. */
export function allow(
  element: NeuromlElement,
  attributes: readonly string[],
  children: readonly string[] = [],
  most = MAX_PARTS,
): void {
  const attribute = Object.keys(element.attributes).find((name) => !attributes.includes(name) && !LABELS.test(name));
  if (attribute) fail(element, `has the attribute ${attribute}, which is not supported.`);
  const child = element.children.find(({ tag }) => !children.includes(tag));
  const known = children.length > 0 ? `, which may hold ${children.join(', ')}` : '';
  if (child) fail(child, `is not supported in <${element.tag}>${known}.`);
  if (element.children.length > most) fail(element, `holds too many elements. The limit is ${most}.`);
}

export const childrenOf = (element: NeuromlElement, ...tags: string[]): NeuromlElement[] =>
  element.children.filter(({ tag }) => tags.includes(tag));

export const isNetwork = ({ tag }: NeuromlElement): boolean => tag === 'network' || tag === 'networkWithTemperature';

export function atMostOne(elements: NeuromlElement[]): NeuromlElement | undefined {
  if (elements.length > 1) fail(elements[1], `repeats the one on line ${elements[0].line}. Keep one.`);
  return elements.at(0);
}

export function onlyChild(element: NeuromlElement, tag: string): NeuromlElement {
  return atMostOne(childrenOf(element, tag)) ?? fail(element, `needs a <${tag}>.`);
}

/** Looks up an element's type, which is its `type` attribute or else its tag. */
export function typeOf<T>(element: NeuromlElement, known: Record<string, T>): T {
  const type = optional(element, 'type') ?? element.tag;
  const what = type === element.tag ? 'is not supported' : `has the type ${quote(type)}, which is not supported`;
  return ownValue(known, type) ?? fail(element, `${what}. These are: ${Object.keys(known).join(', ')}.`, type);
}

/** Changes an id to a name that an experiment allows. */
export const nameFrom = (id: string): string => id.replace(/\W/g, '_').replace(/^(?![A-Za-z])/, 'x');

/** Reads elements into an object, keyed by their ids. */
export function byName(elements: NeuromlElement[], read: (element: NeuromlElement) => JsonObject): JsonObject {
  const named = new Map<string, JsonObject>();
  for (const element of elements) {
    const name = nameFrom(required(element, 'id'));
    if (named.has(name)) fail(element, 'has the id of another. Give each its own.');
    named.set(name, read(element));
  }
  return Object.fromEntries(named);
}
