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
  process.stdout.write(example.text);
}
