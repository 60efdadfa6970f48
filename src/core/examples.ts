/** The examples of all models. */
import { strToU8 } from 'fflate';
import type { ExampleFile } from './experiment/model-module';
import { MODULES } from './models';

export interface Example {
  name: string;
  title: string;
  /** What the example shows. */
  about: string;
  /** What to try with it. */
  hint: string;
  text: string;
  /** The files that it names. */
  inputs: Record<string, Uint8Array>;
}

function exampleOf([name, title, text, files = {}]: ExampleFile): Example {
  const [about, hint] = text.split(/\r?\n/).map((line) => line.replace('// ', ''));
  const inputs = Object.fromEntries(Object.entries(files).map(([file, contents]) => [file, strToU8(contents)]));
  return { name, title, about, hint, text, inputs };
}

export const EXAMPLE_GROUPS = Object.fromEntries(
  MODULES.flatMap(({ examples }) => Object.entries(examples)).map(([group, files]) => [group, files.map(exampleOf)]),
);

/** The window opens on the first. */
export const EXAMPLES = Object.values(EXAMPLE_GROUPS).flat();
