/** Scans and models of the earth, placed in the grid. test/fixtures/volumes/make.py wrote the files. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readArray } from '../../src/core/files/array';
import { CPU, GPU } from '../support/engine';
import { expectWithin, range } from '../support/numbers';
import { loadWaves, npyOf, placesIn, pointSource, ricker, runWaves, waves } from '../support/wave';

const NAMES = ['two.npz', 'scaled.nii.gz', 'second.nii', 'qform.nii', 'line.sgy', 'volume.segy'];
const files = Object.fromEntries(NAMES.map((name) => [name, readFileSync(join('test/fixtures/volumes', name))]));
const stored = (i, j, k) => 1500 + 100 * i + 10 * j + k;
const inScan = (x, y, z) => stored((z - 30) / 3, (14 - x) / 2, y + 20);

/** The pressure at time 0 shows what was read. */
function showing(points, pressure, grid = {}, more = {}) {
  const base = waves(points, { spacing: '0.5 mm', steps: 1, order: 2, initial: { pressure }, ...more });
  return { fields: { start: { kind: 'snapshot', time: 0 } }, ...base, grid: { ...base.grid, ...grid } };
}
const shown = async (experiment, own = files) => [
  ...(await runWaves(CPU, experiment, { files: own })).field('start').values,
];
const SCAN = { scanOrigin: ['10.25 mm', '-19.5 mm', '31 mm'] };

test.each(['scaled.nii.gz', 'second.nii', 'qform.nii'])('%s lies where its affine map says', async (file) => {
  const expected = placesIn([7, 6, 9]).map(([x, y, z]) => inScan(10.25 + x / 2, y / 2 - 19.5, 31 + z / 2));
  expectWithin(await shown(showing([7, 6, 9], { file }, SCAN)), expected, 0.01);
});

test.each([{ file: 'volume.segy' }, { file: 'two.npz', dataset: 'speed' }])(
  '$file is placed by its spacing, and by an origin that is swept',
  async (keys) => {
    const pressure = { ...keys, spacing: ['1 mm', '2 mm', '1 mm'], origin: [0, '-1 mm', 0] };
    const sweep = { 'initial.pressure.origin.0': [0, '-0.25 mm'] };
    const { field } = await runWaves(CPU, showing([5, 6, 8], pressure, {}, { sweep }), { files });
    for (const [point, shift] of [0, 0.25].entries()) {
      const expected = placesIn([5, 6, 8]).map(([x, y, z]) => stored(x / 2 + shift, y / 4 + 0.5, z / 2));
      expectWithin([...field(`start.${point}`).values], expected, 1e-3);
    }
  },
);

test('a line of IBM floats fills a plane, and the rest has the value of "outside"', async () => {
  const pressure = { file: 'line.sgy', spacing: ['0.5 mm', '0.5 mm'], origin: ['1 mm', 0], outside: 7 };
  const expected = placesIn([8, 5]).map(([x, y]) => (x < 2 || x > 5 ? 7 : stored(x - 2, 0, y)));
  expectWithin(await shown(showing([8, 5], pressure)), expected, 1e-3);
});

test('a table gives values to the numbers before they are resampled', async () => {
  const table = [
    [0, 10],
    [1, 50],
    [2, '0.02 kPa'],
    [1000, 20],
    [2000, 40],
  ];
  const own = { 'ct.npy': npyOf([5], [-1000, 2, 1, 1500, 3000]) };
  const values = await shown(showing([9], { file: 'ct.npy', spacing: ['1 mm'], table }), own);
  expectWithin(values, [10, 15, 20, 35, 50, 40, 30, 35, 40], 1e-5);
});

test.each([CPU, GPU])('labels in a scan act as the box that they fill, on $name', async (backEnd) => {
  const through = async (region) => {
    const scene = waves([25, 21, 33], {
      spacing: '0.5 mm',
      steps: 150,
      dt: '40 ns',
      order: 4,
      absorbingPoints: 4,
      medium: { speed: 1500, regions: { bone: { ...region, speed: 2800, density: 1850 } } },
      sources: { s: pointSource(['6 mm', '5 mm', '3 mm'], ricker('400 kHz')) },
      probes: { p: { position: ['6 mm', '5 mm', '10 mm'] } },
    });
    scene.grid.scanOrigin = ['6.1 mm', '-23.1 mm', '27.1 mm'];
    return (await runWaves(backEnd, scene, { files })).trace('p');
  };
  const labels = placesIn([2, 4]).map(([j, k]) => stored(1, j, k + 1));
  const masked = await through({ shape: 'mask', file: 'second.nii', labels });
  const boxed = await through({
    shape: 'box',
    min: ['4.9 mm', '3.6 mm', '4.4 mm'],
    max: ['8.9 mm', '7.6 mm', '7.4 mm'],
  });
  expectWithin(masked, boxed, 1e-3 * Math.max(...boxed));
});

test('a field goes out as NIfTI that lies on the scan', async () => {
  const within = { min: ['0.5 mm', 0, '1 mm'], max: ['2 mm', '1 mm', '4 mm'] };
  const fields = { start: { kind: 'snapshot', time: 0, within, format: 'nifti' } };
  const { folder } = await runWaves(CPU, showing([7, 6, 9], { file: 'second.nii' }, SCAN, { fields }), { files });
  const { shape, values, affine } = readArray('a.nii', readFileSync(join(folder, 'fields/start.nii')), {}, []);
  expect(shape).toEqual([7, 3, 4]);
  const places = placesIn(shape).map((index) =>
    affine.map((row) => 1e3 * range(3).reduce((sum, i) => sum + row[i] * index[i], row[3])),
  );
  expectWithin(places[0], [10.75, -19.5, 32], 1e-5);
  expectWithin(
    [...values],
    places.map((place) => inScan(...place)),
    1e-3,
  );
});

const MM = ['1 mm', '1 mm', '1 mm'];
test.each([
  [{ file: 'second.nii' }, {}, 'x from 10 to 14, y from -20 to -16, z from 30 to 39 mm'],
  [{ file: 'second.nii' }, { scanOrigin: [0, 0, 0] }, 'wholly outside'],
  [{ file: 'second.nii', spacing: MM }, SCAN, 'places itself'],
  [{ file: 'two.npz', spacing: MM }, {}, 'Say which with "dataset"'],
  [{ file: 'two.npz', spacing: MM, dataset: 'sped' }, {}, 'Did you mean "speed"?'],
  [{ file: 'volume.segy', origin: MM }, {}, 'needs its spacing'],
  [{ file: 'volume.segy', spacing: MM.with(0, '0.1 mm') }, {}, 'reaches past'],
  [
    {
      file: 'volume.segy',
      spacing: MM,
      table: [
        [2, 1],
        [1, 2],
      ],
    },
    {},
    'must not fall',
  ],
  [{ file: 'volume.segy' }, {}, 'the file\'s own "spacing"'],
])('%j is refused with what settles it', (pressure, grid, message) => {
  expect(() => loadWaves(showing([5, 5, 5], pressure, grid), files)).toThrow(message);
});

test('a label that the file does not have is refused', () => {
  const medium = { speed: 1500, regions: { a: { shape: 'mask', file: 'second.nii', labels: [4], speed: 2000 } } };
  expect(() => loadWaves(showing([5, 5, 5], 0, SCAN, { medium }), files)).toThrow('no such label');
});

test.each(NAMES)('%s is refused wherever it is cut short', (name) => {
  const bytes = files[name];
  const layout = name === 'two.npz' ? { dataset: 'speed' } : {};
  // A line that is cut between two traces is a shorter line.
  const lengths = range(Math.floor(bytes.length / 7), 1, 7).filter(
    (length) => name !== 'line.sgy' || (length - 3600) % 260,
  );
  for (const length of lengths.filter((own) => name !== 'volume.segy' || (own - 3600) % 260))
    expect(() => readArray(name, bytes.subarray(0, length), layout, [1, 1, 1]), `${length}`).toThrow(
      / again|cut short|Save/,
    );
});
