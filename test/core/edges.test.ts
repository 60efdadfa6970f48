import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { readEdges } from '../../src/core/neuron/network/edges';
import { loadExperiment, readExperiment } from '../../src/core/models';
import { withNames } from '../../src/core/neuron/network/names';
import { wiringOf } from '../../src/core/neuron/network/wiring';
import { estimateWiring } from '../../src/core/neuron/network/wiring/estimate';
import { CsvWriter } from '../../src/engine/store/csv';
import { scratchPath } from '../support/scratch';
import { GAP, rowsOf, wired } from '../support/wiring';

const inputsOf = (text) => inputsFrom({ 'e.csv': Buffer.from(text) });
const connect = { kind: 'edges', file: 'e.csv' };
const listed = (text, projection = {}, populations: object = { a: { namesFrom: 'e.csv' } }, keys = {}) =>
  wired(populations, { connect, ...projection }, keys, inputsOf(text));
const rows = (scope, stride = 1) => rowsOf(wiringOf(scope, 'p', 0, stride)).join(' ');
const warnings = (scope) =>
  estimateWiring(scope, 'p')
    .warnings.map(({ message }) => message)
    .join();

describe('reading', () => {
  const plain = 'source,target,weight\nA,B,1.5\nB,C,2\n';
  test.each([
    plain,
    `\ufeff${plain.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${plain.replaceAll(',', '\t')}`, 'utf16le'),
    'Connections from here to there;;\n;;\nPre;Post;Weight (nS)\nA;B;1,5\n\nB;C;2',
    'Made from A to B\nWeight,To,From\n"1.5", B ,"A"\n2,C,B',
    ',pre_id,post_id,syn_count\n0,A,B,1.5\n1,B,C,2',
    '# source target weight\nA B 1.5\nB  C 2 # last',
    'sep=;\nMy network\nA;B;1,5\nB;C;2',
    'A , B ,1.5\nB , C ,2',
    'source,target,weight\n,,-\nA,B,1.5\nB,C,2',
    'A B 1,5\nB C 2',
  ])('reads form %#', (text) => {
    const { cells, sources, targets, weights } = readEdges(Buffer.from(text as string));
    expect([cells, sources, targets, weights].map(String)).toEqual(['A,B,C', '0,1', '1,2', '1.5,2']);
  });

  test('names may have spaces, and delays a unit', () => {
    expect(readEdges(Buffer.from('cell 7,cell 8')).cells).toEqual(['cell 7', 'cell 8']);
    for (const [heading, ms] of [
      ['delay', 2],
      ['delay_ms', 2],
      ['Delay (s)', 2000],
      ['delay（µs）', 0.002],
      ['DELAY_US', 0.002],
    ])
      expect(readEdges(Buffer.from(`from,to,${heading}\n0,1,2`)).delays?.[0]).toBe(ms);
  });

  test.each([
    ['', /empty/],
    ['source,target\n', /no rows/],
    ['A\nB', /not a source and a target/],
    ['source,target,weight\nA,B,1,5', /Line 2 has 4 cells/],
    ['source,target,weight\nA,B,1\nA,C,', /Line 3, column 3: The cell is empty/],
    ['source,target\nA,B\nC', /Line 3 has no target/],
    ['source,target,weight,count\nA,B,1,2', /may be "weight" or "count". Choose one with "columns"/],
    ['x,y,z\nA,B,1\nB,C,1', /Line 1 may be a header.*"columns"/],
    ['source,sink\nA,B', /as in {"source": "source", "target": "sink"}/],
    ['PK\x03\x04', /zip/],
  ])('refuses %j', (text, message) => {
    expect(() => readEdges(Buffer.from(text))).toThrow(message);
  });
});

describe('connections', () => {
  const mixed = ['A,B,2,chemical', 'A,A,1,Chemical', 'A,B,3,chemical', 'A,A,9,electrical', 'C,A,7,electrical']
    .concat('B,C,2,gap junction', 'C,B,4,electrical', 'A,B,1,electrical', 'B,A,1,electrical')
    .join('\n');

  test('chemical rows add up, and may join a cell to itself', () => {
    expect(rows(listed(mixed))).toBe('0,0,1 0,1,5');
    expect(warnings(listed(mixed))).toBe('');
  });

  test('a junction stands once, with the mean of its directions', () => {
    const scope = listed(mixed, { synapse: GAP });
    expect(rows(scope)).toBe('0,1,1 0,2,7 1,2,3');
    expect(warnings(scope)).toMatch(/1 gap junction, such as that of "B" and "C" on line 6/);
    expect(estimateWiring(scope, 'p').count).toBe(3);
    expect(rows(scope, 2)).toBe('0,1,1 0,2,7');
  });

  test('a row goes to the projection between its populations', () => {
    const populations = { a: { names: ['C', 'A'] }, b: { names: ['B'] } };
    expect(rows(listed(mixed, {}, populations))).toBe('1,1');
    expect(rows(listed(mixed, { to: 'b', synapse: GAP }, populations))).toBe('0,0,3 1,0,1');
    expect(warnings(listed(mixed, { from: 'b' }, populations))).toMatch(/No row joins/);
  });

  test('junctions that a second projection reads the other way are warned of, once', () => {
    const projections = { back: { from: 'b', to: 'a', connect, synapse: GAP, weight: 1 } };
    const populations = { a: { names: ['C', 'A'] }, b: { names: ['B'] } };
    const { experiment } = listed('source,target\nA,B\nB,C', { to: 'b', synapse: GAP }, populations, { projections });
    expect(loadExperiment(JSON.stringify(experiment.filled), [], experiment.inputs).warnings).toMatchObject([
      { path: 'projections.p', message: expect.stringContaining('back already conduct both ways') },
    ]);
  });

  test('weights multiply a spread, and delays add to the time on the way', () => {
    const projection = { weight: { from: 2, to: 4 }, speed: 0.02 };
    const scope = listed('1,0,3,0.5\n0,1,1,2\n0,1,1,1', projection, { a: { size: 2 } });
    expect(rows(scope)).toBe('0,1,2,2 0,1,2,3 1,0,12,1.5');
    expect(estimateWiring(scope, 'p').longestDelay).toBeCloseTo(3, 6);
  });

  test('indices may be written as floats', () => {
    expect(rows(listed('1.200000000000000000e+01 0.0\n1e+01 2', {}, { a: { size: 13 } }))).toBe('10,2 12,0');
    expect(() => rows(listed('1.5e+00 0', {}, { a: { size: 13 } }))).toThrow('no cell "1.5e+00"');
  });

  test('weights in a unit of their own need the projection to agree', () => {
    const text = 'from,to,weight_uS\nA,B,3';
    expect(() => rows(listed(text, { weight: 1 }))).toThrow('Write "1 uS"');
    expect(rows(listed(text, { weight: '1 µS' }))).toBe('0,1,3');
    expect(rows(listed(text, { weight: 1, connect: { ...connect, columns: { weight: 3 } } }))).toBe('0,1,3');
  });

  test('a wiring outlasts an edit, but not a change of names', () => {
    const inputs = inputsOf('A,B');
    const of = (names, weight) => wiringOf(wired({ a: { names } }, { connect, weight }, {}, inputs), 'p');
    expect(of(['A', 'B'], 1)).toBe(of(['A', 'B'], 2));
    expect(rowsOf(of(['B', 'A'], 1))).toEqual([[1, 0]]);
  });

  test('a type chooses its rows, and a column that is not read is named', () => {
    expect(rows(listed('A,B,exc\nB,A,inh', { connect: { ...connect, type: 'INH' } }))).toBe('1,0');
    const ends = { connect: { ...connect, columns: { source: 1, target: 2 } } };
    expect(warnings(listed('from,to,size\nA,B,3', ends))).toMatch(/not read: "size"/);
    const beside = (heading) => warnings(listed(`from,to,weight,${heading}\nA,B,3,1`, ends));
    expect(beside('axonal_delay')).toMatch(/not read: "axonal_delay".*head it "delay"/);
    expect(beside('lag (ms)')).toMatch(/head it "delay"/);
    expect(beside('Type of synapse')).toMatch(/head it "type"/);
    expect(beside('pre_type') + beside('year')).toBe('');
  });

  test.each([
    ['A,B,exc\nB,A,inh', {}, undefined, /connect.type: .*"exc", "inh"/],
    [mixed, { connect: { ...connect, type: 'chemcal' } }, undefined, /Did you mean "chemical"/],
    ['A,B,chemical', { synapse: GAP }, undefined, /No row is electrical/],
    ['A,B', { connect: { ...connect, type: 'x' } }, undefined, /no column of types/],
    ['A,B,1\nB,A,-1', {}, undefined, /Line 2: the weight -1 is negative/],
    ['A,B,1,-1', {}, undefined, /Line 1: the delay -1 ms/],
    ['AVAL,AVAR\nAVAL,avar', {}, { a: { names: ['AVAL', 'AVAR'] } }, /Line 2: .*"avar". Did you mean "AVAR"/],
    ['0,1\n2,1', { to: 'b' }, { a: { size: 2 }, b: { size: 5 } }, /Line 2: "a" has no cell "2".*numbered from 0/],
    ['A,B', {}, { a: { size: 2 } }, /namesFrom/],
  ])('refuses case %#', (text, projection, populations, message) => {
    expect(() => estimateWiring(listed(text, projection, populations), 'p')).toThrow(message);
  });
});

describe('names', () => {
  const expand = (a, keys = {}) => withNames({ populations: { a }, ...keys }, inputsOf('B,A\nA,C'));

  test('come from a file in order of appearance, and set the size once', () => {
    const { a } = expand({ namesFrom: 'e.csv' }).populations;
    expect(a).toEqual({ namesFrom: 'e.csv', names: ['B', 'A', 'C'], size: 3 });
    expect(expand(a).populations.a).toEqual(a);
  });

  test.each([null, { names: 'A' }, { names: [1] }, { names: [] }, { namesFrom: 3 }])('leave %j to the schema', (a) => {
    expect(expand(a).populations.a).toEqual(a);
  });

  test.each([
    [{ names: ['A', 'B'], size: 3 }, {}, /a.size: The names make 2 cells/],
    [{ names: ['A', 'A'] }, {}, /names.1: "A" stands twice/],
    [{ namesFrom: 'lost.csv' }, {}, /namesFrom: Cannot use "lost.csv"/],
    [{ names: ['A'] }, { sweep: { 'populations.a.size': [1, 2] } }, /cannot be swept/],
  ])('refuse %j', (a, keys, message) => {
    expect(() => expand(a, keys)).toThrow(message);
  });

  test('beside namesFrom open a result whatever the file holds, but must agree with it for a run', () => {
    const populations = { a: { names: ['PC'], namesFrom: 'e.csv', cell: 'squid' } };
    const stored = { version: 1, model: 'neuron', steps: 1, populations };
    const inputs = inputsOf('source,target\nPC #1,PC #2');
    expect(readExperiment(stored, inputs).points).toBe(1);
    expect(() => loadExperiment(JSON.stringify(stored), [], inputs)).toThrow('Remove "names" or "namesFrom"');
  });

  test('come from the columns that the projection names', () => {
    const scope = listed('a,b\nB,A\nC,B', { connect: { ...connect, columns: { source: 'b', target: 'a' } } });
    expect(scope.settings.populations.get('a').names).toEqual(['A', 'B', 'C']);
    expect(rows(scope)).toBe('0,1 1,2');
  });

  test('are written as text that no spreadsheet runs', () => {
    const long = 'é'.repeat(600_000);
    const labels = ['AVA-L', 'Zelle ä', 'a,"b"', '=1+1', '-A1', '@x', '-3', long];
    const path = scratchPath('labels.csv');
    const csv = new CsvWriter(path, ['name'], 'plain');
    csv.rows([{ name: 'name', type: 'integer', labels }], Float64Array.from(labels.keys()), 0, labels.length);
    csv.close();
    const written = ['name', 'AVA-L', 'Zelle ä', '"a,""b"""', "'=1+1", "'-A1", "'@x", '-3', long, ''];
    expect(readFileSync(path, 'utf8').split('\n')).toEqual(written);
  });
});
