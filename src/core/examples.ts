/** The examples of all models. */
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
}

function exampleOf([name, title, text]: ExampleFile): Example {
  const [about, hint] = text.split(/\r?\n/).map((line) => line.replace('// ', ''));
  return { name, title, about, hint, text };
}

export const EXAMPLE_GROUPS = Object.fromEntries(
  MODULES.flatMap(({ examples }) => Object.entries(examples)).map(([group, files]) => [group, files.map(exampleOf)]),
);

/** The window opens on the first. */
export const EXAMPLES = Object.values(EXAMPLE_GROUPS).flat();
