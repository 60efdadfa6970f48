/** Each reader gives back what was written, however it was saved, and refuses damage in words. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { parseSource } from '../../src/core/experiment/source';
import { readArray } from '../../src/core/files/array';
import { readEdges } from '../../src/core/neuron/network/edges';
import { NPY } from '../../src/core/files/binary/npy';
import { readPoints } from '../../src/core/files/points';
import { readRecording } from '../../src/core/files/signal';
import { SWC } from '../../src/core/neuron/morphology/swc';
import { decodeText } from '../../src/core/files/text';
import { importCell } from '../../src/core/neuron/neuroml/import';
import { cell, density, neuroml } from '../support/neuroml';

const SEEDED = { seed: 1, numRuns: 200 };

const ENCODINGS = {
  utf8: (text) => Buffer.from(text),
  le: (text) => Buffer.from(text, 'utf16le'),
  be: (text) => Buffer.from(text, 'utf16le').swap16(),
};
const anEncoding = fc.record({
  encoding: fc.constantFrom(...Object.keys(ENCODINGS)),
  mark: fc.constantFrom('', '\ufeff'),
  ending: fc.constantFrom('\n', '\r\n', '\r'),
});
const encoded = (text, { encoding, mark, ending }) =>
  ENCODINGS[encoding]((encoding === 'utf8' ? mark : '\ufeff') + text.replaceAll('\n', ending));

const aStyle = fc.record({
  bytes: anEncoding,
  marks: fc.constantFrom(',.', ';,', ';.', '\t.', '\t,', '|.', ',,'),
  recase: fc.constantFrom('toString', 'toUpperCase', 'toLowerCase'),
  padding: fc.constantFrom('', ' '),
  title: fc.constantFrom(
    '',
    'Results',
    'Run 5 of 12 May 2024',
    'Measured at 21.5 °C',
    'From the lab, to check',
    '# 1 2',
  ),
  quoted: fc.boolean(),
  filled: fc.boolean(),
  blanks: fc.boolean(),
  remarks: fc.option(fc.array(fc.constantFrom('', 'fine', '2 tries', 'see\nabove, "here"'), { minLength: 1 })),
});

/** With `filled`, titles and blank rows get the separators that a spreadsheet gives them. */
function saved(header, rows, { bytes, marks, recase, padding, title, quoted, filled, blanks, remarks }) {
  const [separator, decimal] = marks;
  const field = (value) => {
    const text = typeof value === 'number' ? String(value).replace('.', decimal) : value;
    const quotes = quoted || text.includes(separator) || text.includes('\n');
    return quotes ? `"${text.replaceAll('"', '""')}"` : padding + text + padding;
  };
  const table = [header.map((name) => name[recase]()), ...rows];
  const lines = table.map((row, i) => [...row, ...(remarks ? [i ? remarks[i % remarks.length] : 'Notes'] : [])]);
  const blank = filled ? separator.repeat(header.length - 1) : '';
  const text = [...(title ? [title + blank] : []), ...lines.map((row) => row.map(field).join(separator))];
  return encoded(text.join(blanks ? `\n${blank}\n` : '\n'), bytes);
}

/** With two decimals at most, so that none can be taken for thousands. */
const aNumber = fc.integer({ min: -1e7, max: 1e7 }).map((hundredths) => hundredths / 100);
const rowsOf = (...cells) => fc.array(fc.tuple(...cells), { minLength: 2 });
const column = (rows, i) => rows.map((row) => row[i]);
const forAnyStyle = (data, check) => fc.assert(fc.property(data, aStyle, check), SEEDED);

test.each([
  ['time_ms', 'p (kPa)', 'kPa', []],
  ['Time [ms]', 'current_pA', 'pA', ['nA', 'pA']],
])('a recording headed %s and %s', (time, value, unit, units) =>
  forAnyStyle(rowsOf(aNumber), (values, style) => {
    const rows = values.map((row, i) => [i / 4, ...row]);
    expect(readRecording(saved([time, value], rows, style), {}, 0, units)).toEqual({
      times: Float64Array.from(rows, (_, i) => i / 4000),
      values: Float64Array.from(values.flat()),
      unit,
    });
  }),
);

test('a medium', () =>
  forAnyStyle(rowsOf(aNumber, aNumber, aNumber), (rows, style) => {
    const { shape, values } = readArray('c.csv', saved(['a', 'b', 'c'], rows, style), {}, [rows.length, 3]);
    expect([shape, Array.from(values)]).toEqual([[rows.length, 3], rows.flat()]);
  }));

test('an edge list', () => {
  const name = fc.constantFrom('AVAL', '7', 'cell 2', 'a,b', 'Zoë', '=A1', '__proto__', '細胞');
  forAnyStyle(rowsOf(name, name, aNumber), (rows, style) => {
    const { cells, sources, targets, weights } = readEdges(saved(['Source', 'Target', 'Weight'], rows, style));
    expect([...weights].map((weight, i) => [cells[sources[i]], cells[targets[i]], weight])).toEqual(rows);
  });
});

test('sweep points', () =>
  forAnyStyle(rowsOf(aNumber, aNumber), (rows, style) => {
    const header = ['stimuli.drive.amplitude_nA', 'temperature [°C]'];
    expect(readPoints(saved(header, rows, style)).columns).toEqual(
      header.map((name, i) => ({ header: name[style.recase](), cells: column(rows, i) })),
    );
  }));

test('an SWC file', () =>
  forAnyStyle(rowsOf(aNumber, aNumber, aNumber, fc.nat()), (draws, style) => {
    const rows = draws.map(([x, y, z, parent], i) => [i + 1, 3, x, y, z, 0.5, i ? (parent % i) + 1 : -1]);
    const { points } = SWC.read(saved(['id', 'type', 'X', 'Y', 'Z', 'radius', 'Parent'], rows, style));
    expect(points.map((p) => [p.id, p.type, p.x, p.y, p.z, p.radius, points[p.parent]?.id ?? -1])).toEqual(rows);
  }));

test('an experiment', () =>
  fc.assert(
    fc.property(fc.json(), anEncoding, (json, style) => {
      const text = `// 10 µs\n{\n\t"value": ${json},\n}\n`;
      expect(JSON.stringify(parseSource(decodeText(encoded(text, style))).value.value)).toBe(json);
    }),
    SEEDED,
  ));

const leakyCell = (reversal) =>
  neuroml('<ionChannel id="leak" type="ionChannelPassive"/>', cell([density('leak', '3 S_per_m2', `${reversal}mV`)]));
const imported = (bytes) => importCell('a.nml', '', inputsFrom({ 'a.nml': bytes })).cell;

test('a NeuroML cell', () =>
  fc.assert(
    fc.property(aNumber, anEncoding, (reversal, style) => {
      expect(imported(encoded(leakyCell(reversal), style)).channels.leak).toMatchObject({ gmax: 0.3, reversal });
    }),
    SEEDED,
  ));

test.each([
  ['an experiment', (bytes) => parseSource(decodeText(bytes)), '{"a": [1, {"b": "0.5 nA"}], /* c */ "d": null}'],
  ['a recording', readRecording, 'Title\nt (ms),p_Pa,notes\n0,1.5,"a\nb"\n1,2,\n2,3,'],
  ['an edge list', readEdges, 'from;to;weight;delay\n;;;ms\na;"b";1,5;2\nb;a;2;3'],
  ['an edge list without a header', readEdges, 'My own net\n1 2\n2 3\n3 1'],
  ['sweep points', readPoints, 'sep=,\na.b,c\nnA,-\n1 pA,2\n3,4'],
  ['an SWC file', SWC.read, '# units: 8 nm\n1 1 0 0 0 5 -1\n2 3 9 0 0 1 1\n3 3 9 9 0 1 2'],
  ['a NeuroML cell', imported, leakyCell(-65)],
  [
    'an .npy file',
    (bytes) => readArray('a.npy', bytes, {}, []),
    [...NPY.writeHeader([2, 2], 'f32'), ...new Uint8Array(16)],
  ],
])('%s with any damage is read, or refused in words', (_, read, sound) => {
  read(Buffer.from(sound));
  const byte = fc.oneof(fc.constantFrom(...Buffer.from('\n\t ,;"#-.019(<{[')), fc.nat(255));
  const edit = fc.tuple(fc.nat(sound.length), fc.nat(3), fc.array(byte, { maxLength: 2 }));
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
      const bytes = edits.reduce((all, [at, cut, put]) => all.toSpliced(at, cut, ...put), [...Buffer.from(sound)]);
      try {
        read(Buffer.from(bytes));
      } catch (error) {
        expect(error.name, error.stack).toMatch(/^(File|Input)Error$/);
        expect(error.message).not.toContain('undefined');
      }
    }),
    { ...SEEDED, numRuns: 600 },
  );
});

test('a row of units counts, and a title above indices is no connection', () => {
  expect(readRecording(Buffer.from('t,p\nms,-\n0,1\n2,3')).times).toEqual(Float64Array.of(0, 0.002));
  expect(readEdges(Buffer.from('from,to,delay\n,,s\na,b,2')).delays).toEqual(Float64Array.of(2000));
  expect(readEdges(Buffer.from('My own net\n1 2\n2 3')).cells).toEqual(['1', '2', '3']);
});

test('an accent names the same cell whether or not it is joined to its letter', () => {
  expect(readEdges(Buffer.from('from,to\nZoë,Zoe\u0308')).cells).toEqual(['Zoë']);
});

test('beside a column of text, a slip among the numbers is still refused', () => {
  expect(() => readRecording(Buffer.from('t,p,who\n0,1,me\n1,x,me\n2,3,me'))).toThrow('Line 3, column 2: "x"');
  expect(() => readRecording(Buffer.from('t,p,who\n0x,y,me\n1,2,me\n2,3,me'))).toThrow('Line 2');
});
