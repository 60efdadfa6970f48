import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Experiment } from '../../core/experiment/experiment';
import type { Json } from '../../core/schema/fields';
import type { InputPaths } from './inputs/disk';
import { copyOf, portable } from './inputs/portable';
import { EXPERIMENT_FILE } from './names';
import { jsonText } from './record';

/** Writes experiment.json and inputs/ into a folder, and gives the experiment as it stands there. */
export async function writeSnapshot(
  source: Experiment,
  folder: string,
): Promise<{ experiment: Json; inputs: InputPaths }> {
  const { experiment, copies } = portable(source);
  const inputs: InputPaths = {};
  for (const [name, copy] of copies) {
    inputs[copy] = join(folder, copy);
    await mkdir(dirname(inputs[copy]), { recursive: true });
    await writeFile(inputs[copy], copyOf(source, name));
  }
  await writeFile(join(folder, EXPERIMENT_FILE), jsonText(experiment));
  return { experiment, inputs };
}
