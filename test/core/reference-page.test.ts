import { expect, test } from 'vitest';
import { experimentSchema } from '../../tools/json-schema';
import { MODULES_BY_NAME } from '../../src/core/models';

const code = (text) => `\`${text}\``;
const number = (value) =>
  Math.abs(value) >= 1e10 || (value !== 0 && Math.abs(value) < 1e-3)
    ? value.toExponential().replace('+', '')
    : String(value);

function accepts(field) {
  if (field.or) return `${field.options.map(code).join(', ')}, or a ${field.or.label.toLowerCase()}`;
  if (field.type === 'choice' || field.among) return (field.options ?? field.among).map(code).join(', ');
  if (field.type === 'record') return `up to ${field.max} names`;
  if (field.type === 'tuple')
    return `[${field.entries.map(({ label }) => label.toLowerCase()).join(', ')}] ${field.entries[0].units[0]}`.trim();
  if (field.type === 'list') return `${field.min} to ${field.max} entries`;
  if (field.type !== 'number') return { flag: 'true or false', formula: 'formula', file: 'a file' }[field.type] ?? '';
  const range =
    field.max >= 1e30 ? (field.min > -1e30 ? `from ${field.min}` : '') : `${number(field.min)} to ${number(field.max)}`;
  const units = field.units[0] ? field.units.join(' or ') : '';
  return [range, units, field.varies || field.spatial ? '†' : ''].filter(Boolean).join(' ');
}

function row(key, field) {
  const fallback =
    field.default === undefined
      ? (field.absent ?? 'required')
      : typeof field.default === 'object'
        ? 'empty'
        : code(field.default);
  return `| ${code(key)} | ${fallback} | ${accepts(field)} | ${field.help.replaceAll('|', '\\|')} |`;
}

const table = (entries) =>
  [
    '| Key | Default | Accepts | Meaning |',
    '|---|---|---|---|',
    ...entries.map(([key, child]) => row(key, child)),
  ].join('\n');

/** Kinds and objects that were listed under another title are not listed again, and keys that all kinds share stand once. */
function variantSections(title, field, listed) {
  const kinds = Object.keys(field.variants).join();
  if (listed.has(kinds)) return [];
  listed.add(kinds);
  const variants = Object.entries(field.variants);
  const shared = Object.entries(variants[0][1].fields).filter(([key, child]) =>
    variants.every(([, { fields }]) => fields[key] === child),
  );
  return [
    ...(shared.length > 0
      ? [`## ${title}`, `${field.help} Every ${field.tag ?? 'kind'} has these keys.`, table(shared)]
      : []),
    ...variants.flatMap(([kind, variant]) => {
      const own = Object.entries(variant.fields).filter(([key]) => !shared.some(([other]) => other === key));
      return sections(
        `${title}, ${field.tag ?? 'kind'} ${kind}`,
        { ...variant, fields: Object.fromEntries(own) },
        listed,
      );
    }),
  ];
}

function sections(title, field, listed = new Set()) {
  if (field.type === 'record') return sections(`${title}.NAME`, field.entry, listed);
  if (field.or) return sections(title, field.or, listed);
  if (field.type === 'variant') return variantSections(title, field, listed);
  if (field.type !== 'object') return [];
  if (listed.has(field.fields)) return [];
  listed.add(field.fields);
  const entries = Object.entries(field.fields);
  return [
    `## ${title || 'Top level'}`,
    field.help,
    ...(entries.length > 0 ? [table(entries)] : []),
    ...entries.flatMap(([key, child]) => sections(title ? `${title.replace(/, .*/, '')}.${key}` : key, child, listed)),
  ];
}

test.each(Object.keys(MODULES_BY_NAME))('docs/%s-keys.md says what the schema says', async (name) => {
  const { keysNote, schemas } = MODULES_BY_NAME[name];
  const page = [
    `# Keys of a ${name} experiment`,
    `This page is made from the schema by \`npm test -- reference-page --update\`. ${keysNote}`,
    ...sections('', schemas.at(-1).schema),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot(`../../docs/${name}-keys.md`);
});

test('schema/experiment.schema.json says what the schemas say', async () => {
  const { definitions, ...rest } = experimentSchema();
  const lines = (object) => Object.entries(object).map(([key, value]) => `"${key}":${JSON.stringify(value)}`);
  const text = `{\n${lines(rest).join(',\n')},\n"definitions":{\n${lines(definitions).join(',\n')}\n}}\n`;
  expect(JSON.parse(text)).toEqual({ definitions, ...rest });
  await expect(text).toMatchFileSnapshot('../../schema/experiment.schema.json');
});
