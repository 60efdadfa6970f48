/** Writes the command line that repeats a run, quoted for a shell. */
import { parse, type ParseError } from 'jsonc-parser';
import { isObject, joinPath, ownValue, sameJson, type Json } from './schema/fields';

export type Shell = 'posix' | 'powershell';

function quoted(word: string, shell: Shell): string {
  if (shell === 'posix') return /^[\w./-][\w=:,./@%+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  // PowerShell treats curly quotes as straight ones, so they are doubled too.
  return /^(--)?[a-z][\w-]*$/i.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, '$&$&')}'`;
}

export function shellLine(words: string[], shell: Shell = 'posix'): string {
  const line = words.map((word) => quoted(word, shell)).join(' ');
  return shell === 'powershell' && line.startsWith("'") ? `& ${line}` : line;
}

/** The values that turn one experiment into another. An object that has lost a key is given whole. */
export function differences(before: Json | undefined, after: Json, path = ''): { path: string; value: Json }[] {
  if (sameJson(before, after)) return [];
  if (!isObject(before) || !isObject(after)) return [{ path, value: after }];
  const whole = Object.keys({ ...before, ...after }).some(
    (key) => ownValue(after, key) === undefined || key.includes('.'),
  );
  if (whole && path) return [{ path, value: after }];
  return Object.entries(after).flatMap(([key, value]) =>
    value === undefined ? [] : differences(ownValue(before, key), value, joinPath(path, key)),
  );
}

/** A value as `--set` reads it: text needs its quotes only where it would pass for JSON. */
export function settingText(value: Json): string {
  const errors: ParseError[] = [];
  if (typeof value === 'string') parse(value, errors, { allowTrailingComma: true });
  return typeof value === 'string' && errors.length > 0 && !/\p{Cc}/u.test(value) ? value : JSON.stringify(value);
}
