/** The files that an experiment names, on disk. */
import { readFileSync, statSync, type Stats } from 'node:fs';
import { basename, parse } from 'node:path';
import type { Experiment } from '../core/experiment/experiment';
import type { Inputs } from '../core/experiment/inputs';
import { MAX_ARRAY_BYTES } from '../core/files/array';
import { FileError } from '../core/files/error';
import { formatScaled } from '../core/format';
import { readDocument, selfContained } from '../core/neuroml/documents';
import { isCellFile } from '../core/neuroml/import';
import { messageOf } from '../core/problem';
import { own, type Json } from '../core/schema/fields';
import { withValue } from '../core/schema/tree';
import { Memo } from './memo';

/** Where each file is, by the name that the experiment gives it. */
export type InputPaths = Record<string, string>;

export const READ_CAUSES: Record<string, string | undefined> = {
  ENOENT: 'There is no such file.',
  EACCES: 'There is no permission to read this file.',
};

const recent = new Memo<Uint8Array>(16);

function readWhole(path: string, stats: Stats): Uint8Array {
  if (!stats.isFile()) throw new FileError('This is not a file.');
  if (stats.size > MAX_ARRAY_BYTES)
    throw new FileError(`It is too large. The limit is ${formatScaled(MAX_ARRAY_BYTES, 'B')}.`);
  return recent.get([path, stats.size, stats.mtimeMs].join(' '), () => readFileSync(path));
}

/** Each file is read once, so an experiment sees one version of it. */
export function diskInputs(locate: (name: string) => string | undefined): Inputs {
  const known = new Map<string, Uint8Array>();
  return {
    read(name) {
      const path = locate(name);
      if (path === undefined) throw new FileError('It was not opened with the experiment.');
      try {
        const bytes = known.get(name) ?? readWhole(path, statSync(path));
        known.set(name, bytes);
        return bytes;
      } catch (error) {
        if (error instanceof FileError) throw error;
        throw new FileError(
          `${READ_CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)} It was looked for at ${path}.`,
        );
      }
    },
  };
}

export const inputsAt = (paths: InputPaths): Inputs => diskInputs((name) => own(paths, name));

/** A NeuroML file with its includes written into it, so that it can be read anywhere. */
export function wholeNeuroml(name: string, inputs: Inputs): Uint8Array {
  const document = readDocument(name, inputs);
  const includes = document.root.children.some(({ tag }) => tag === 'include');
  return includes ? new TextEncoder().encode(selfContained(document)) : inputs.read(name);
}

/** What a copy of one of an experiment's files holds. It needs no other file. */
export function copyOf({ files, inputs }: Experiment, name: string): Uint8Array {
  const isCell = [...files].some(([path, file]) => file === name && isCellFile(path));
  return isCell ? wholeNeuroml(name, inputs) : inputs.read(name);
}

/** The experiment as a results folder holds it: it names copies under `inputs/`, which `copies` lists. */
export function portable({ model, filled, files }: Experiment): { experiment: Json; copies: Map<string, string> } {
  const copies = new Map<string, string>();
  let experiment: Json | undefined = filled;
  for (const [path, name] of files) {
    const plain = parse(
      basename(name.replaceAll('\\', '/'))
        .replace(/[^\w.-]|^\./g, '_')
        .slice(-100),
    );
    const isTaken = (copy: string): boolean =>
      [...copies.values()].some((other) => other.toLowerCase() === copy.toLowerCase());
    let copy = copies.get(name) ?? `inputs/${plain.base}`;
    for (let n = 2; !copies.has(name) && isTaken(copy); n++) copy = `inputs/${plain.name}-${n}${plain.ext}`;
    copies.set(name, copy);
    experiment = withValue(model.schema, experiment, path.split('.'), copy);
  }
  return { experiment: experiment ?? filled, copies };
}
