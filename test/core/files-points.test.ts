import { expect, test } from 'vitest';
import { readPoints } from '../../src/core/files/points';

const columns = (text) => readPoints(Buffer.from(text), 'points.csv').columns;

test.each([
  'a.b_nA,temperature [°C]\n0.5,-6.3\n2 µA,10\n',
  'Points of 3 May;;\r\n;;\r\n a.b_nA ; temperature [°C] ;\r\n0,5;−6,3;\r\n\r\n2uA;10;\r\n',
  'Exported,2024\n,"a.b_nA","temperature [°C]"\n0,"0,5","-6,3"\n1,2 uA,10',
  'sep=\t\na.b_nA\ttemperature\n\t[°C]\n0,5\t-6,3\n2 uA\t1e1',
  '# a.b_nA,temperature [°C]\n0.5,-6.3 # cold\n2 uA,10',
])('reads the points of spelling %#', (text) => {
  expect(columns(text)).toEqual([
    { header: 'a.b_nA', cells: [0.5, '2 uA'] },
    { header: 'temperature [°C]', cells: [-6.3, 10] },
  ]);
});

test('in one column a comma is a decimal mark', () => {
  expect(columns('Points\ntemperature [°C]\n6,3\n10')).toEqual([{ header: 'temperature [°C]', cells: [6.3, 10] }]);
});

test.each([
  'point,dt_ms,status,a.rate_Hz,cause\n0,0.025,ok,1.5,\n1,1.125,diverged,,The voltage passed 1.5 V\n',
  'point;dt_ms;status;a.rate_Hz;cause\n0;0,025;ok;1,5;\n1;1,125;diverged;;The voltage passed 1.5 V\n',
])('reads the axes of a summary, and says why its other columns are no values (%#)', (text) => {
  expect(columns(text).map(({ cells, fault }) => fault ?? cells)).toEqual([
    [0, 1],
    [0.025, 1.125],
    expect.stringContaining('Line 2, column 3: "ok" is not a number'),
    expect.stringContaining('Line 3, column 4: The cell is empty'),
    expect.stringContaining('Line 2, column 5'),
  ]);
});

test('a date is not taken for a formula', () => {
  expect(columns('a,b\n1,1/2/2024')[1].fault).toContain('"1/2/2024" is not a number');
});

test.each([
  ['1,2.5\n3,4', 'no header'],
  ['a,b\n', 'no rows of numbers'],
  ['a,b\n1,5,2,5', 'Line 2 has 4 cells'],
  ['a;b\n1.500;2', 'thousands separator'],
])('refuses %j', (text, cause) => expect(() => columns(text)).toThrow(cause));
