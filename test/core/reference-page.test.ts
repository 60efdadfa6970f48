import { expect, test } from 'vitest';
import { MODELS } from '../../src/core/experiment/load';

const code = (text) => `\`${text}\``;
const number = (value) =>
  Math.abs(value) >= 1e10 || (value !== 0 && Math.abs(value) < 1e-3)
    ? value.toExponential().replace('+', '')
    : String(value);

function accepts(field) {
  if (field.type === 'choice') return field.options.map(code).join(', ');
  if (field.type === 'record') return `up to ${field.max} names`;
  if (field.type !== 'number') return { flag: 'true or false', formula: 'formula' }[field.type] ?? '';
  const range =
    field.max >= 1e30 ? (field.min > -1e30 ? `from ${field.min}` : '') : `${number(field.min)} to ${number(field.max)}`;
  const units = field.units[0] ? field.units.join(' or ') : '';
  return [range, units, field.varies ? '†' : ''].filter(Boolean).join(' ');
}

function row(key, field) {
  const fallback =
    field.default === undefined
      ? (field.absent ?? 'required')
      : typeof field.default === 'object'
        ? 'empty'
        : code(field.default);
  return `| ${code(key)} | ${fallback} | ${accepts(field)} | ${field.help} |`;
}

function sections(title, field) {
  if (field.type === 'record') return sections(`${title}.NAME`, field.entry);
  if (field.type === 'variant')
    return Object.entries(field.variants).flatMap(([kind, variant]) => sections(`${title}, kind ${kind}`, variant));
  if (field.type !== 'object') return [];
  const entries = Object.entries(field.fields);
  const table = [
    '| Key | Default | Accepts | Meaning |',
    '|---|---|---|---|',
    ...entries.map(([key, child]) => row(key, child)),
  ];
  return [
    `## ${title || 'Top level'}`,
    field.help,
    table.join('\n'),
    ...entries.flatMap(([key, child]) => sections(title ? `${title}.${key}` : key, child)),
  ];
}

test('docs/keys.md says what the schema says', async () => {
  const page = [
    '# Keys of a neuron experiment',
    'This page is made from the schema by `npm test -- reference-page --update`. [The experiment file](experiment-file.md) explains units, sweeps and the rest. A key marked † may vary across a population.',
    ...sections('', MODELS.neuron.schema),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/keys.md');
});
