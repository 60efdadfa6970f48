/** Edits the text of an experiment, and keeps its comments and layout. */
import { applyEdits, modify, type JSONPath } from 'jsonc-parser';
import { isObject, ownValue, sameJson, type Json } from '../schema/fields';
import { expectObject } from '../schema/reader';
import { withSetting, type ModelOf } from './load';
import { parseSource } from './source';

/** Rewrites only the values that differ. */
function rewrite(text: string, keys: JSONPath, before: Json | undefined, after: Json | undefined): string {
  if (sameJson(before, after)) return text;
  if (isObject(before) && isObject(after)) {
    const all = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...all].reduce(
      (edited, key) => rewrite(edited, [...keys, key], ownValue(before, key), ownValue(after, key)),
      text,
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
    return after.reduce((edited: string, entry, i) => rewrite(edited, [...keys, i], before[i], entry), text);
  const inPlace = before !== undefined && after !== undefined && typeof after !== 'object';
  const formattingOptions = inPlace ? undefined : { insertSpaces: true, tabSize: 2 };
  return applyEdits(text, modify(text, keys, after, { formattingOptions }));
}

/** Gives the text with one value set, or removed if `value` is undefined. The result is not checked. */
export function editWith(modelOf: ModelOf, text: string, path: string, value: Json | undefined): string {
  const before = expectObject(parseSource(text).value, '');
  return rewrite(text, [], before, withSetting(modelOf(before), before, path, value));
}
