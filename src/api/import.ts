/** Writes another tool's model as the text of an experiment, which names that model's own files. */
import { readdirSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import stringify from 'json-stringify-pretty-compact';
import type { ModelImporter } from '../core/experiment/model-module';
import { FileError } from '../core/files/error';
import { extensionOf } from '../core/files/format';
import { IMPORTERS } from '../core/models';
import { refuse } from '../core/problem';
import { diskInputs } from '../engine/store/inputs/disk';

/** Lists the files in a folder and in the folders just below it. A file stands for itself. */
function filesAt(path: string, levels = 2): string[] {
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? refuse('', `There is no ${path}.`);
  if (!isFolder) return [path];
  const entries = readdirSync(path, { withFileTypes: true }).filter(({ name }) => !name.startsWith('.'));
  return entries.flatMap((entry) =>
    !entry.isDirectory() ? join(path, entry.name) : levels > 1 ? filesAt(join(path, entry.name), levels - 1) : [],
  );
}

/**
 * Gives undefined if the file is no model that can be imported. The text names files from `folder`. Those that the model
 * needs are looked for in `more`, and then beside it.
 */
export function importedText(path: string, folder: string, more: string[] = []): string | undefined {
  const nameOf = (file: string): string => relative(folder, resolve(file)).replaceAll(sep, '/');
  const inputs = diskInputs((name) => resolve(folder, name));
  const name = nameOf(path);
  const fits = ({ extensions, recognises }: ModelImporter): boolean =>
    extensions.includes(extensionOf(name)) && recognises(inputs.read(name));
  try {
    const importer = IMPORTERS.find(fits);
    if (!importer) return undefined;
    const companions = [more, [dirname(path)]].map((places) => places.flatMap((place) => filesAt(place)).map(nameOf));
    const { experiment, notes = [] } = importer.experimentOf(name, inputs, companions);
    return [...notes.map((note) => `// ${note}`), stringify(experiment, { maxLength: 120 }), ''].join('\n');
  } catch (error) {
    if (error instanceof FileError) refuse('', error.message);
    throw error;
  }
}
