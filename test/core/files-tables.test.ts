import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readArray } from '../../src/core/files/array';
import { FileError } from '../../src/core/files/error';
import { readRecording } from '../../src/core/files/signal';

const SEEDED = { seed: 1, numRuns: 300 };

function matrix(text, given = {}, grid = [2, 3]) {
  const { shape, values } = readArray('c.CSV', Buffer.from(text), given, grid);
  return { shape, values: Array.from(values) };
}

function recording(text) {
  const { times, values, unit } = readRecording(Buffer.from(text));
  return { times: times && [...times], values: [...values], unit };
}

describe('an array in a table', () => {
  const PLAIN = '1500,-2.5,3\n4,5,0.006\n';

  test.each([
    PLAIN,
    `\ufeff${PLAIN}`,
    Buffer.from(`\ufeff${PLAIN}`, 'utf16le'),
    Buffer.from(`\ufeff${PLAIN}`, 'utf16le').swap16(),
    '1500,-2.5,3\r4,5,0.006',
    '1500;-2,5;3;\r\n;;;\r\n4;5;0,006;\r\n',
    '1500\t-2,5\t3\n4\t5\t0,006',
    '  1.5D+03  −2.5 \t3\n  4  5  6e−3',
    '"1500", "-2,5", "3"\n"4", "5", "0,006"',
    `sep=,\nSpeed of sound,,\n\n${PLAIN}`,
    '# made on 3 May\n1500,-2.5,3 # first\n\n# second\n4,5,0.006',
    `a,b,c\n${PLAIN}`,
    `0,1,2\n${PLAIN}`,
    ',0,1,2\n0,1500,-2.5,3\n1,4,5,0.006',
    '"","V1","V2","V3"\n"1",1500,-2.5,3\n"2",4,5,0.006',
    ',a,b,c\n0.5,1500,-2.5,3\n0.7,4,5,0.006',
    ',,,\n,1500,-2.5,3\n,4,5,0.006',
  ])('reads spelling %#', (text) => {
    expect(matrix(text)).toEqual({ shape: [2, 3], values: [1500, -2.5, 3, 4, 5, 0.006] });
  });

  test('reads back any numbers exactly', () => {
    const row = fc.array(fc.double({ noNaN: true, noDefaultInfinity: true }), { minLength: 3, maxLength: 3 });
    const dialect = fc.constantFrom([',', '.'], [';', ','], ['\t', ','], ['  ', '.'], [', ', '.']);
    fc.assert(
      fc.property(fc.array(row, { minLength: 2 }), dialect, (rows, [separator, mark]) => {
        const text = rows.map((cells) => cells.map((x) => x.toExponential().replace('.', mark)).join(separator));
        const shape = [rows.length, 3];
        expect(matrix(text.join('\n'), {}, shape)).toEqual({ shape, values: rows.flat().map((x) => x + 0) });
      }),
      SEEDED,
    );
  });

  test('finds the shape', () => {
    expect(matrix('1,2,3').shape).toEqual([3]);
    expect(matrix('1\n2\n3').shape).toEqual([3]);
    expect(matrix('0,1,2\n3,4,5').values).toEqual([0, 1, 2, 3, 4, 5]);
    expect(matrix('1,2\n3,4', {}, [2, 2]).values).toEqual([1, 2, 3, 4]);
    expect(matrix('1 2 3 4 5 6', { shape: [3, 2] }).shape).toEqual([3, 2]);
    expect(matrix('1 2 3\n4 5 6', {}, [3, 1, 2]).shape).toEqual([3, 1, 2]);
    expect(matrix('1 2 3\n4 5 6', {}, [3, 3, 3]).shape).toEqual([2, 3]);
    expect(() => matrix('1 2 3\n4 5 6', { shape: [3, 2] })).toThrow('set "fastest" to "x"');
  });

  test.each([
    ['1,2,3\n\n4,x,6', 'Line 3, column 2: "x" is not a number'],
    ['1,2x,3\n4,5,6', 'Line 1, column 2: "2x"'],
    ['l,2,3\n4,5,6', 'Line 1, column 1: "l"'],
    ['nan\n1\n2', 'Line 1, column 1: "nan"'],
    ['1\n#N/A\n2', 'Line 2, column 1: "#N/A"'],
    ['1\n""\n2', 'Line 2, column 1: The cell is empty'],
    ['1,,3\n4,5,6', 'Line 1, column 2: The cell is empty'],
    [',2,3\n4,5,6', 'Line 1, column 1: The cell is empty'],
    ['1,2,3\n4,"5"1,6', 'Line 2: a quote is not closed'],
    ['1,2,3\n4,0x10,6', 'Line 2, column 2'],
    ['1,2,3\n4,1e999,6', 'too large a number'],
    ['1,2,3\n4,5', 'Line 2, column 3: The cell is empty'],
    ['1,2\n3,4,5', 'Line 2 has 3 cells, but line 1 has 2'],
    ['1,5\n2,5', 'two numbers, or one with a decimal comma'],
    ['"1,500",343\n"1,480",343', 'a decimal mark or a thousands separator'],
    ['1.500;343\n1.480;343', 'a decimal mark or a thousands separator'],
    ['1.500;2,5\n1;2', 'one decimal mark throughout'],
    ['1;2\n1.500,5;2', 'has thousands separators'],
    ['a,b\n', 'no rows of numbers'],
  ])('refuses %j', (text, message) => {
    expect(() => matrix(text)).toThrow(message);
  });
});

describe('a recording', () => {
  test.each([
    'time_us,mic_kPa\n0,1\n0.3,-2.5',
    't (ms);p (kPa)\n0;1\n0,0003;-2,5',
    'Time [µs]\tPressure [kPa]\n0\t1\n0.3\t-2.5',
    ' TIME_US , MIC_KPA \n0,1\n0.3,-2.5',
    'Time Us,Mic K Pa\n0,1\n0.3,-2.5',
    'p_kPa,time\n1,0\n-2.5,3e-7',
    't/ns p/kPa\n0 1\n300 -2.5',
    't (us) p (kPa)\n0 1\n0.3 -2.5',
    't （us） p ［kPa］\n0 1\n0.3 -2.5',
    't,p\n（us）,（kPa）\n0,1\n0.3,-2.5',
    '# time in us, pressure in kPa\n0 1\n0.3 -2.5',
    'Model,X200\nPoints,2\nTime,Channel A\n(us),(kPa)\n\n0,1\n0.3,-2.5',
    'point,time_s,mic_kPa\n0,0,1\n0,3e-7,-2.5',
    ',time_s,mic_kPa\n0,0,1\n1,3e-7,-2.5',
  ])('reads spelling %#', (text) => {
    expect(recording(text)).toEqual({ times: [0, 3e-7], values: [1, -2.5], unit: 'kPa' });
  });

  test.each([
    ['0\n0.5\n1', { values: [0, 0.5, 1] }],
    ['p_Pa\n0\n0,5\n1', { values: [0, 0.5, 1], unit: 'Pa' }],
    ['Report\n""\np_Pa\n1\n2', { values: [1, 2], unit: 'Pa' }],
    ['0,05\n1,5', { values: [0.05, 1.5] }],
    [',v_m/s\n0,4\n1,5', { values: [4, 5], unit: 'm/s' }],
    ['t,p\n0,5\n1,5', { times: [0, 1], values: [5, 5] }],
    ['0,1\n0.5,2', { times: [0, 0.5], values: [1, 2] }],
    ['0,1\n0.0,3\n0.5,2', { times: [0, 0.5], values: [3, 2] }],
  ])('reads %j', (text, expected) => {
    expect(recording(text)).toEqual(expected);
  });

  test.each([
    ['time_s,a_Pa,b_Pa\n0,1,2\n1,2,3', '3 columns ("time_s", "a_Pa", "b_Pa")'],
    ['point,time_s,a_Pa\n0,0,1\n1,0,2', '2 points of a sweep'],
    ['t,p\n0,1\n2,1\n\n1,1', 'Line 5: Times must rise, but 1 follows 2'],
    ['t,p\n0,1\n0,1', 'Remove the repeat'],
    ['t,p\n0,1', 'at least 2'],
    ['a_Pa,b_Pa\n0,1\n1,2', '"columns"'],
    ['time_s\n0\n1', 'Add a column of values'],
    ['time_min,p\n0,1\n1,2', '"min", which is not a known unit'],
    ['t,p (bar)\n0,1\n1,2', '"bar", which is not a known unit'],
    ['T,P_MPA\n0,1\n1,2', 'mPa or MPa'],
    ['time in ms and pressure\n0 1\n1 2', 'Line 1 names a unit of time'],
    ['t,p\n12:00:01,1\n12:00:02,2', 'Line 2, column 1: "12:00:01" is not a number'],
    ['t,p\n0 s,1\n1 s,2', 'Line 2, column 1: "0 s" is not a number'],
    ['time_s,p_Pa\n,0\n1,2\n2,3', 'Line 2, column 1: The cell is empty'],
    ['time_s,p_Pa\n0,\n1,', 'Line 2, column 2: The cell is empty'],
    ['p_Pa\n""\n1\n2', 'Line 2, column 1: The cell is empty'],
    ['p_Pa\nabout 5\n1\n2', 'Line 2, column 1: "about 5"'],
    ['RIFF....WAVE', 'sound'],
  ])('refuses %j', (text, message) => {
    expect(() => recording(text)).toThrow(message);
  });
});

test('any text is read, or refused in words', () => {
  const piece = fc.constantFrom(...'012.,,;\t "\'#-e\n\n\n', 't', '(ms)', 'sep=', 'point', ',0,1');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: 'max' }), fc.constantFrom(matrix, recording), (pieces, read) => {
      let values;
      try {
        values = read(pieces.join('')).values;
      } catch (error) {
        expect(error).toBeInstanceOf(FileError);
        expect(error.message).not.toContain('undefined');
        return;
      }
      expect(values.length > 0 && values.every(Number.isFinite)).toBe(true);
    }),
    { ...SEEDED, numRuns: 20_000 },
  );
});

test('long runs of one character do not stall the reader', () => {
  for (const character of '1 \t,"(#a\n') {
    const run = character.repeat(500_000);
    expect(() => recording(`t${run}x\n1${run}x\n1 2\n1${run}x`)).toThrow(FileError);
  }
});

test('a table past the limit is refused', () => {
  expect(() => readRecording(new Uint8Array(64e6 + 1))).toThrow('The limit for a text table is 64 MB');
});
