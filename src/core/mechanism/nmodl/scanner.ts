/** Cuts NMODL text into tokens. Comments and the title are dropped, and C code is refused. */
import { quote } from '../../problem';
import { failAt } from './syntax';

export interface Token {
  kind: 'name' | 'number' | 'text' | 'sign' | 'end';
  text: string;
  line: number;
  /** Where the token starts and ends in the file. */
  start: number;
  end: number;
}

/** The one piece of C that is accepted stands as this name. Old files end a procedure with it, to satisfy a compiler. */
export const RETURN = 'return 0';

// MS-DOS editors end a file with Ctrl-Z.
// eslint-disable-next-line no-control-regex
const SPACE = /[\s\u001a]+|[:?][^\n]*|TITLE\b[^\n]*|UNITSO(?:N|FF)\b/y;
const PATTERNS = [
  ['number', /(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?/y],
  ['name', /[A-Za-z_]\w*/y],
  ['text', /"[^"\n]*"/y],
  ['sign', /<->|->|<<|[<>=!]=|&&|\|\||[-+*/^(){}[\],=<>!~'%.;]/y],
] as const;

export function scan(text: string): Token[] {
  const tokens: Token[] = [];
  let at = 0;
  let line = 1;
  const match = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0];
  };
  const skipTo = (end: number): void => {
    for (; at < end; at++) if (text[at] === '\n') line++;
  };
  const push = (kind: Token['kind'], word: string, end = at + word.length): void => {
    tokens.push({ kind, text: word, line, start: at, end });
    skipTo(end);
  };
  while (at < text.length) {
    const space = match(SPACE);
    const opening = space ? undefined : match(/(?:COMMENT|VERBATIM)\b/y);
    if (space) skipTo(at + space.length);
    else if (opening) {
      const closing = text.indexOf(`END${opening}`, at);
      if (closing < 0) failAt(line, `This ${opening} has no END${opening}.`);
      const code = text
        .slice(at + opening.length, closing)
        .replace(/\/\*[^]{0,4096}?\*\//g, '')
        .trim();
      const end = closing + `END${opening}`.length;
      if (opening === 'COMMENT' || code === '') skipTo(end);
      else if (/^return\s*(?:0|\(0\))?\s?;$/.test(code)) push('name', RETURN, end);
      else failAt(line, 'VERBATIM holds C code, which is never run. Only "return 0;" is accepted there.');
    } else {
      const [kind, pattern] =
        PATTERNS.find(([, candidate]) => match(candidate)) ?? failAt(line, `${quote(text[at])} is not part of NMODL.`);
      push(kind, match(pattern) ?? '');
    }
  }
  push('end', '');
  return tokens;
}

/** The deepest nesting of brackets and blocks. */
const MAX_NESTING = 64;

/** A place in a file's tokens, with the steps that every part of the parser takes. */
export class TokenReader {
  private readonly tokens: Token[];
  private at = 0;
  private nesting = 0;
  /** The whole numbers that DEFINE has named. */
  readonly defined = new Map<string, number>();

  constructor(private readonly source: string) {
    this.tokens = scan(source);
  }

  has(word: string): boolean {
    return this.tokens.some(({ text }) => text === word);
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.at + ahead, this.tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    if (token.kind === 'end') failAt(token.line, 'The file ends too soon. A closing bracket may be missing.');
    this.at++;
    return token;
  }

  take(...words: string[]): string | undefined {
    return words.includes(this.peek().text) ? this.next().text : undefined;
  }

  expected(what: string): never {
    const { kind, text, line } = this.peek();
    return failAt(line, `Expected ${what}, but found ${kind === 'end' ? 'the end of the file' : quote(text)}.`);
  }

  expect(word: string): void {
    if (!this.take(word)) this.expected(`"${word}"`);
  }

  name(): string {
    return this.peek().kind === 'name' ? this.next().text : this.expected('a name');
  }

  /** Reads a number with its sign, or a name from DEFINE. */
  number(): number {
    const sign = this.take('-', '+') === '-' ? -1 : 1;
    const { kind, text } = this.peek();
    const value = kind === 'number' ? Number(text) : (this.defined.get(text) ?? this.expected('a number'));
    this.next();
    return sign * value;
  }

  /** Reads the text of a unit in brackets, if one stands here. */
  unit(): string {
    if (this.peek().text !== '(') return '';
    const { end } = this.next();
    while (this.peek().text !== ')') this.next();
    return this.source.slice(end, this.next().start).trim();
  }

  /** Reads entries that commas separate. */
  list<Entry>(entry: () => Entry): Entry[] {
    const entries = [entry()];
    while (this.take(',')) entries.push(entry());
    return entries;
  }

  /** Reads entries in braces. */
  braced<Entry>(entry: () => Entry): Entry[] {
    this.expect('{');
    const entries: Entry[] = [];
    while (!this.take('}')) entries.push(this.nested(entry));
    return entries;
  }

  nested<Result>(read: () => Result): Result {
    if (++this.nesting > MAX_NESTING) failAt(this.peek().line, `This nests too deeply. The limit is ${MAX_NESTING}.`);
    const result = read();
    this.nesting--;
    return result;
  }
}
