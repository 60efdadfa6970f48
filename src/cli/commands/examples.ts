import { existsSync, writeFileSync } from 'node:fs';
import { EXAMPLES } from '../../core/examples';
import { refuse, suggest } from '../../core/problem';
import { table } from '../context';

export function examples(name?: string): void {
  if (name === undefined) {
    console.log(table(EXAMPLES.map((example) => [example.name, example.about])));
    console.error('\nTo start from one: spikewave examples NAME > my-experiment.json');
    return;
  }
  const example = EXAMPLES.find((candidate) => candidate.name === name.replace(/\.json$/, ''));
  if (!example)
    refuse(
      '',
      `There is no example "${name}". ${suggest(
        name,
        EXAMPLES.map((known) => known.name),
      )}`,
    );
  for (const [file, bytes] of Object.entries(example.inputs)) {
    const isThere = existsSync(file);
    if (!isThere) writeFileSync(file, bytes, { flag: 'wx' });
    console.error(
      `It reads ${file}, which ${isThere ? 'this folder has already, and which is left as it is' : 'was written to this folder'}.`,
    );
  }
  process.stdout.write(example.text);
}
