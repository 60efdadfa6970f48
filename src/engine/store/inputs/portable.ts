/** An experiment with copies of its files, so that it runs wherever its folder is moved. */
import { basename, parse } from 'node:path';
import type { Experiment } from '../../../core/experiment/experiment';
import { isDeviceName } from '../../../core/files/names';
import { includingFormatAt } from '../../../core/models';
import type { Json } from '../../../core/schema/fields';
import { withValue } from '../../../core/schema/tree';

/** Gives the contents for a copy of one of an experiment's files, with any includes written into it. */
export function copyOf({ files, inputs }: Experiment, name: string): Uint8Array {
  const format = [...files].map(([path, file]) => (file === name ? includingFormatAt(path) : undefined)).find(Boolean);
  return format ? format.selfContained(name, inputs) : inputs.read(name);
}

/** Makes a name that every system takes for a plain file. Windows drops a dot at the end. */
function portableName(name: string): string {
  const plain = basename(name.replaceAll('\\', '/'))
    .slice(-100)
    .replace(/[^\w.-]|^\.|\.$/g, '_');
  return isDeviceName(plain) ? `_${plain}` : plain;
}

/** Returns the experiment as a results folder holds it. It names copies under `inputs/`, which `copies` lists. */
export function portable({ model, filled, files }: Experiment): { experiment: Json; copies: Map<string, string> } {
  const copies = new Map<string, string>();
  let experiment: Json | undefined = filled;
  for (const [path, name] of files) {
    const plain = parse(portableName(name));
    const isTaken = (copy: string): boolean =>
      [...copies.values()].some((other) => other.toLowerCase() === copy.toLowerCase());
    let copy = copies.get(name) ?? `inputs/${plain.base}`;
    for (let n = 2; !copies.has(name) && isTaken(copy); n++) copy = `inputs/${plain.name}-${n}${plain.ext}`;
    copies.set(name, copy);
    experiment = withValue(model.schema, experiment, path.split('.'), copy);
  }
  return { experiment: experiment ?? filled, copies };
}
