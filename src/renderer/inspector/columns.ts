/** The key `columns` as a line of text: `source: a, target: 2`. JSON from a message may be pasted too. */
import { isObject, type Json } from '../../core/schema/fields';

const PAIR = /("[^"]*"|[^\s:=,{][^:=,]*)\s*[:=]\s*("[^"]*"|[^,}]+)/g;

const quoted = (part: Json | undefined): string =>
  typeof part === 'string' && !/^\d+$|[:=,{}]/.test(part) ? part : JSON.stringify(part);

export const columnsText = (value: Json | undefined): string =>
  Object.entries(isObject(value) ? value : {})
    .map(([key, column]) => `${quoted(key)}: ${quoted(column)}`)
    .join(', ');

/** Text that holds no pair is returned as it is, so that the schema refuses it in its own words. */
export function typedColumns(text: string): Json | undefined {
  const bare = (part: string): string => part.trim().replace(/^"(.*)"$/, '$1');
  const pairs = [...text.matchAll(PAIR)].map(([, key, column]): [string, Json] => [
    bare(key),
    /^\d+\s*$/.test(column) ? Number(column) : bare(column),
  ]);
  return pairs.length > 0 ? Object.fromEntries(pairs) : text.trim() || undefined;
}
