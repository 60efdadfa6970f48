import { distance } from 'fastest-levenshtein';

/** Something wrong with the user's input. `path` is the dotted path of the key, or '' for the whole file. */
export interface Problem {
  path: string;
  message: string;
  /** Where the text came from, when it is not the experiment file: `--set`, say. */
  source?: string;
  line?: number;
  column?: number;
}

/** Bad input, as opposed to a run that failed. */
export class InputError extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems.map((problem) => describeProblem(problem)).join('\n'));
    this.name = 'InputError';
  }
}

export function refuse(path: string, message: string): never {
  throw new InputError([{ path, message }]);
}

/** Makes a problem that concerns a whole folder, file or option. */
export const problemWith = (source: string, message: string): Problem => ({ path: '', source, message });

export function refuseSource(source: string, message: string): never {
  throw new InputError([problemWith(source, message)]);
}

/** Gives `file:line:column: path: message`, leaving out the parts that are not known. */
export function describeProblem({ path, message, source, line, column }: Problem, file?: string): string {
  const place = source ?? [file, line, column].filter((part) => part !== undefined).join(':');
  // Control characters are replaced, since a key from a file could otherwise send escape codes to a terminal.
  return [place, path, message]
    .filter(Boolean)
    .join(': ')
    .replace(/(?![\n\t])\p{Cc}/gu, '\ufffd');
}

/** A sentence that offers the nearest known word, or all of them where none is near. */
export function suggest(word: string, known: readonly string[]): string {
  const ranked = known
    .map((option) => ({ option, cost: distance(word.slice(0, 200).toLowerCase(), option.toLowerCase()) }))
    .sort((a, b) => a.cost - b.cost);
  const best = ranked.at(0);
  if (!best) return 'There are none.';
  if (best.cost <= Math.max(1, Math.min(word.length, best.option.length) / 2.5))
    return `Did you mean "${best.option}"?`;
  return `Choose from: ${known.slice(0, 24).join(', ')}${known.length > 24 ? ', …' : ''}.`;
}

/** A value as the user wrote it, cut to fit a message. */
export function quote(value: unknown): string {
  const text = typeof value === 'number' || value === undefined ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 57)}…` : text;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The first line of a message, to stand within a sentence. */
export const causeOf = (error: unknown): string => messageOf(error).split('\n')[0].replace(/\.$/, '');
