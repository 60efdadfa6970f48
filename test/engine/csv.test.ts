import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CsvWriter } from '../../src/engine/store/csv';
import { simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { range } from '../support/numbers';
import { readTable } from '../support/results';
import { scratchPath } from '../support/scratch';

function written(method, values, style = 'plain') {
  const path = scratchPath('values.csv');
  const csv = new CsvWriter(path, ['x'], style);
  for (const value of values) {
    csv[method](value);
    csv.endRow();
  }
  csv.close();
  return readFileSync(path, 'utf8').split('\n').slice(1, -1);
}

const sample = (...arbitraries) => fc.sample(fc.oneof(...arbitraries), { seed: 1, numRuns: 100_000 });
const finite = { noNaN: true, noDefaultInfinity: true };
const decimals = fc
  .tuple(fc.maxSafeInteger(), fc.integer({ min: 1, max: 16 }), fc.integer({ min: -12, max: 12 }))
  .map(([digits, length, exponent]) => Number((digits / 1e15).toFixed(length - 1) + `e${exponent}`));
const nearPowers = range(25).flatMap((i) => range(9).map((j) => 10 ** (i - 12) * (1 + (j - 4) * 2 ** -24)));

test('a float64 is written with the shortest digits that read back as it', () => {
  const values = [
    ...sample(fc.double(finite), decimals, fc.integer()),
    ...nearPowers,
    ...range(100_000).map((i) => Math.sin(i) * 10 ** ((i % 17) - 7)),
    ...range(540).map((i) => 2 ** (Math.floor(i / 9) - 30) * (1 + ((i % 9) - 4) * 2 ** -53)),
    2 ** 31,
    -(2 ** 31),
    999999.999999999,
  ];
  const fields = written('number', values);
  expect(values.filter((value, i) => fields[i] !== String(value))).toEqual([]);
});

test('a float32 reads back as itself from at most nine digits', () => {
  const values = [...sample(fc.float(finite), decimals), ...nearPowers].map(Math.fround);
  const fields = written('float32', values);
  const digits = (field) => field.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '').length;
  expect(values.filter((value, i) => Math.fround(Number(fields[i])) !== value || digits(fields[i]) > 9)).toEqual([]);
  expect(written('float32', [0.1, -65, 54.3, 1e-7, 0].map(Math.fround))).toEqual(['0.1', '-65', '54.3', '1e-7', '0']);
});

test('a float32 of any size has the fewest digits from six on, in the usual notation', () => {
  const anyBits = new Float32Array(Uint32Array.from(sample(fc.noBias(fc.nat(0x7f7fffff)))).buffer);
  const values = [...anyBits, ...sample(fc.float(finite), decimals), ...nearPowers].map(Math.fround);
  const plainly = (value) =>
    String([6, 7, 8, 9].map((count) => Number(value.toPrecision(count))).find((read) => Math.fround(read) === value));
  const fields = written('float32', values);
  expect(values.filter((value, i) => fields[i] !== plainly(value))).toEqual([]);
});

test('rows that repeat the values above them are right across many buffers', () => {
  const [path, labels] = [scratchPath('rows.csv'), ['plain', 'a,b', 'x'.repeat(300)]];
  const rows = range(60_000).map((i) => [
    i >> 12,
    i % 3,
    -(i >> 3) / 100,
    i % 7 ? Math.PI * (i >> 1) : NaN,
    (i >> 2) / 4,
  ]);
  const csv = new CsvWriter(path, ['x'], 'plain');
  csv.rows([{}, { labels }, {}, {}, { type: 'f32' }], Float64Array.from(rows.flat()), 0, 5 * rows.length);
  csv.close();
  const lines = readFileSync(path, 'utf8').replaceAll('"', '').split('\n').slice(1);
  expect(rows.filter((row, i) => lines[i] !== row.with(1, labels[row[1]]).join().replace('NaN', ''))).toEqual([]);
});

test.each(['number', 'float32'])(
  '%s writes a missing value as an empty field, and decimal commas on request',
  (method) => {
    expect(written(method, [NaN, -0.25, 1.5 * 2 ** 100, 3], 'semicolon').map((field) => field.slice(0, 5))).toEqual([
      '',
      '-0,25',
      '1,901',
      '3',
    ]);
  },
);

test('text with a separator or a quote is quoted', () => {
  expect(written('text', ['µ', 'a,b', 'a;b', 'say "a"'])).toEqual(['µ', '"a,b"', '"a;b"', '"say ""a"""']);
});

test('no text becomes a formula, and negative numbers stay numbers', () => {
  const formulas = ['=1+1', '+A1', '-A1', '-1+A1', '@SUM(A1)', ' =A1', '＝A1'];
  expect(written('text', formulas)).toEqual(formulas.map((text) => `'${text}`));
  expect(written('text', ['-1', '-2.5e-3', 'a=b', 'a\t=b'])).toEqual(['-1', '-2.5e-3', 'a=b', '"a\t=b"']);
});

test('the semicolon style has the same values in every file', async () => {
  const experiment = cells({
    size: 2,
    probes: { v: probe('v'), m: probe('na.m', 'all') },
    sweep: { temperature: [6.3, 7.5] },
  });
  const [plain, semicolon] = [await simulate(experiment), await simulate(experiment, { csv: 'semicolon' })];
  for (const name of ['summary', 'spikes', 'traces', 'probes/m']) {
    const { header, rows } = readTable(join(semicolon.folder, `${name}.csv`), ';');
    expect(header).toEqual(plain.table(name).header);
    expect(rows).toEqual(plain.table(name).rows.map((row) => row.map((field) => field.replace('.', ','))));
  }
});
