/** Reads a NeuroML file together with those that it includes. */
import type { Inputs } from '../../experiment/inputs';
import { FileError } from '../../files/error';
import { checkSize } from '../../files/limits';
import { decodeText } from '../../files/text';
import { quote } from '../../problem';
import { allow, childrenOf, fail, isNetwork, optional, parseElements, required, type NeuromlElement } from './element';

export const NEUROML_LIMIT = { bytes: 32e6, kind: 'NeuroML', remedy: 'Save the cell in a file of its own.' };
const MAX_NEUROML_BYTES = NEUROML_LIMIT.bytes;
const MAX_FILES = 256;
const MAX_DEPTH = 16;

export interface NeuromlDocument {
  name: string;
  text: string;
  root: NeuromlElement;
  /** What each `<include>` brings in. A file comes in once, where it is first included. */
  includes: Map<NeuromlElement, NeuromlDocument>;
}

/** Resolves an `href` within the file called `from`. */
function includedName(from: string, href: string): string {
  const [base, target] = [from, href].map((name) => name.replaceAll('\\', '/'));
  const whole = /^(\/|[A-Za-z]:)/.test(target) ? target : base.replace(/[^/]*$/, '') + target;
  const parts: string[] = [];
  for (const part of whole.split('/')) {
    if (part === '..' && !['..', ''].includes(parts.at(-1) ?? '')) parts.pop();
    else if (part !== '.') parts.push(part);
  }
  return parts.join('/');
}

/** Some files name what they include as LEMS does, with `file`. */
const hrefOf = (include: NeuromlElement): string => optional(include, 'file') ?? required(include, 'href');

type ParsedFile = Omit<NeuromlDocument, 'includes'>;

const parsedFiles = new WeakMap<Uint8Array, ParsedFile>();

/** Reads one file, without those that it includes. */
export function openFile(name: string, inputs: Inputs, included = false): ParsedFile {
  const bytes = inputs.read(name, NEUROML_LIMIT);
  const file = included ? name : undefined;
  const known = parsedFiles.get(bytes);
  if (known?.name === name && known.root.file === file) return known;
  checkSize(bytes.length, NEUROML_LIMIT);
  // XML reads every line ending as a line feed, and the parser would take quadratic time to convert them.
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  const root = parseElements(text, file);
  if (root.tag !== 'neuroml') throw new FileError(`It starts with <${root.tag}>. NeuroML 2 starts with <neuroml>.`);
  parsedFiles.set(bytes, { name, text, root });
  return { name, text, root };
}

function openIncluded(name: string, inputs: Inputs, element: NeuromlElement): ParsedFile {
  try {
    return openFile(name, inputs, true);
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    return fail(element, `names ${quote(name)}. ${error.message}`);
  }
}

/** Reads a file and its includes, and throws a `FileError` if it cannot. */
export function readDocument(name: string, inputs: Inputs): NeuromlDocument {
  const seen = new Set([includedName('', name)]);
  let size = 0;
  const follow = (document: ParsedFile, depth: number): NeuromlDocument => {
    size += document.text.length;
    if (size > MAX_NEUROML_BYTES) fail(document.root, `passes the limit of ${MAX_NEUROML_BYTES / 1e6} MB in all.`);
    const includes = new Map<NeuromlElement, NeuromlDocument>();
    for (const element of childrenOf(document.root, 'include')) {
      allow(element, [optional(element, 'href') === undefined ? 'file' : 'href']);
      const href = hrefOf(element);
      if (/^([a-z][a-z\d+.-]+:|[/\\]{2})/i.test(href))
        fail(element, `names ${quote(href)}, and nothing is fetched. Download it, and give its path.`);
      const target = includedName(document.name, href);
      if (seen.has(target)) continue;
      seen.add(target);
      if (depth >= MAX_DEPTH) fail(element, `nests too deeply. The limit is ${MAX_DEPTH} levels.`);
      if (seen.size > MAX_FILES) fail(element, `is one too many. The limit is ${MAX_FILES} files.`);
      includes.set(element, follow(openIncluded(target, inputs, element), depth + 1));
    }
    return { ...document, includes };
  };
  return follow(openFile(name, inputs), 0);
}

/** Pairs the name of each included file with the name that it would have if the first file were called `as`. */
export function renamed({ name, includes }: NeuromlDocument, as: string): [string, string][] {
  const inner = [...includes].flatMap(([element, file]) => renamed(file, includedName(as, hrefOf(element))));
  return [[name, as], ...inner];
}

/** Gives the top-level elements of every file. A file's own network hides those of the files that it includes. */
export function componentsOf({ root, includes }: NeuromlDocument): NeuromlElement[] {
  const hides = root.children.some(isNetwork);
  const inner = [...includes.values()].flatMap(componentsOf).filter((each) => !(hides && isNetwork(each)));
  return [...root.children.filter(({ tag }) => tag !== 'include'), ...inner];
}

/**
 * Gives a span of a file's text, with the elements of each included file in place of its `<include>`. With `isHidden`,
 * the networks are left out.
 */
function inlined({ text, root, includes }: NeuromlDocument, from: number, to: number, isHidden = false): string {
  const hides = isHidden || root.children.some(isNetwork);
  let joined = '';
  let at = from;
  for (const element of root.children.filter((each) => each.tag === 'include' || (isHidden && isNetwork(each)))) {
    const inner = includes.get(element);
    const first = inner?.root.children.at(0);
    const last = inner?.root.children.at(-1);
    joined += text.slice(at, element.start);
    if (inner && first && last) joined += inlined(inner, first.start, last.end, hides);
    at = element.end;
  }
  return joined + text.slice(at, to);
}

/** Gives the text of one NeuroML file that includes no other, to be saved as UTF-8. */
export function selfContained(document: NeuromlDocument): string {
  return inlined(document, 0, document.text.length).replace(/^(<\?xml[^>]*encoding\s*=\s*["'])[^"']*/, '$1UTF-8');
}
