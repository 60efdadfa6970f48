import { encode } from 'fast-png';
import { describe, expect, test } from 'vitest';
import { Scope } from '../../src/core/experiment/scope';
import { latticeOf } from '../../src/core/wave/grid/grid';
import { Medium } from '../../src/core/wave/medium/medium';
import { loadWaves, npyOf, placesIn, waves } from '../support/wave';

/** A tenth is no binary fraction, so edges that pass through points test the rounding. */
const spacing = 0.1;
const metres = (...place) => place.map((i) => i / 10);
const [LINE, PLANE, SPACE] = [[12], [12, 9], [12, 9, 7]];

function mediumOf(points, medium, files = {}, more = {}) {
  const { experiment, launchGroups } = loadWaves(waves(points, { spacing, steps: 1, medium, ...more }), files);
  const { grid } = launchGroups[0].resources;
  const sample = new Medium(new Scope(experiment, launchGroups[0].points), 0, grid).over(latticeOf(grid));
  return Object.fromEntries(Object.entries(sample).map(([name, values]) => [name, [...values]]));
}

const mapOf = (points, valueAt) => placesIn(points).map((place) => Math.fround(Number(valueAt(...place))));

function expectCover(points, region, inside, files = {}) {
  const { speed } = mediumOf(points, { regions: { it: { ...region, speed: 2 } } }, files);
  // A point on a side is also covered where the region comes within half a spacing of it.
  const inward = (place) => place.map((x, axis) => Math.min(Math.max(x, 0.5), points[axis] - 1.5));
  const closes = (place) => region.shape !== 'mask' && inside(...inward(place));
  expect(speed).toEqual(mapOf(points, (...place) => 1 + Number(inside(...place) || closes(place))));
  expect(new Set(speed).size).toBe(2);
}

const triangle = [metres(1, 1), metres(7, 1), metres(1, 7)];
const inTriangle = (x, y) => x >= 1 && y >= 1 && x + y <= 8;
const notched = [
  [0, 0],
  [8, 0],
  [8, 8],
  [4, 4],
  [0, 8],
].map((vertex) => metres(...vertex));

test.each([
  ['a box in 1D', LINE, { shape: 'box', min: [0.3], max: [0.7] }, (x) => x >= 3 && x <= 7],
  [
    'a box that sticks out',
    SPACE,
    { shape: 'box', min: [-5, 0.25, 0.3], max: [0.6, 9, 0.3] },
    (x, y, z) => x <= 6 && y >= 3 && z === 3,
  ],
  ['a sphere in 1D', LINE, { shape: 'sphere', center: [0.4], radius: 0.3 }, (x) => x >= 1 && x <= 7],
  [
    'a disc',
    PLANE,
    { shape: 'sphere', center: metres(6, 3), radius: 0.5 },
    (x, y) => (x - 6) ** 2 + (y - 3) ** 2 <= 25,
  ],
  [
    'a sphere',
    SPACE,
    { shape: 'sphere', center: metres(6, 3, 2), radius: 0.3 },
    (x, y, z) => (x - 6) ** 2 + (y - 3) ** 2 + (z - 2) ** 2 <= 9,
  ],
  [
    'a slanted bar',
    PLANE,
    { shape: 'cylinder', from: metres(2, 1), to: metres(10, 7), radius: 0.1 },
    (x, y) => Math.abs(3 * x - 4 * y - 2) <= 5 && Math.abs(4 * x + 3 * y - 36) <= 25,
  ],
  [
    'a cylinder',
    SPACE,
    { shape: 'cylinder', from: metres(5, 7, 3), to: metres(5, 2, 3), radius: 0.2 },
    (x, y, z) => (x - 5) ** 2 + (z - 3) ** 2 <= 4 && y >= 2 && y <= 7,
  ],
  ['a triangle', PLANE, { shape: 'polygon', vertices: triangle }, inTriangle],
  ['a clockwise triangle', PLANE, { shape: 'polygon', vertices: triangle.toReversed() }, inTriangle],
  ['a notched polygon', PLANE, { shape: 'polygon', vertices: notched }, (x, y) => x <= 8 && y <= 4 + Math.abs(x - 4)],
  ['a prism', SPACE, { shape: 'polygon', vertices: triangle, zMin: 0.3 }, (x, y, z) => inTriangle(x, y) && z >= 3],
  ['a formula', SPACE, { shape: 'formula', where: 'x - 2*y + z - 0.03' }, (x, y, z) => x - 2 * y + z >= 0.3],
  ['a formula whose edge lies on points', LINE, { shape: 'formula', where: '0.3 - x' }, (x) => x <= 3],
])('%s covers its points, with its edges', (_, points, region, inside) => expectCover(points, region, inside));

describe('a mask', () => {
  // Black, but for a white pixel and a clear one in the top row.
  const data = new Uint8Array(4 * 4 * 3).map((_, i) => (i % 4 === 3 ? 255 : 0));
  data.set([255, 255, 255, 255, 0, 0, 0, 0], 4);
  const files = {
    'm.png': encode({ width: 4, height: 3, data }),
    'm.npy': npyOf(
      [2, 1, 7],
      mapOf([2, 1, 7], (x, _, z) => (x * z) / 6),
    ),
  };
  const dark = (x, y) => y >= 3 || x < 3 || x >= 9;

  test('stretches a picture over the grid', () => expectCover(PLANE, { shape: 'mask', file: 'm.png' }, dark, files));
  test('can be inverted', () =>
    expectCover(PLANE, { shape: 'mask', file: 'm.png', invert: true }, (x, y) => !dark(x, y), files));
  test('draws a picture out along z', () => expectCover(SPACE, { shape: 'mask', file: 'm.png' }, dark, files));
  test('takes the values of 0.5 and above in an array', () =>
    expectCover(SPACE, { shape: 'mask', file: 'm.npy' }, (x, _, z) => x >= 6 && z >= 3, files));
});

test('higher layers lie on top, then later regions, and what one leaves out shows through', () => {
  const box = (from, to, more) => ({ shape: 'box', min: metres(from), max: metres(to), ...more });
  const regions = {
    top: box(2, 3, { speed: 5, layer: 1 }),
    first: box(1, 6, { speed: 2, density: 20 }),
    later: box(5, 8, { speed: 3 }),
    wall: box(8, 11, { solid: 'rigid', layer: -1 }),
    door: box(10, 10, { density: 30 }),
  };
  expect(mediumOf(LINE, { density: 10, regions })).toMatchObject({
    speed: [1, 2, 5, 5, 2, 3, 3, 3, 3, 1, 1, 1],
    density: [10, 20, 20, 20, 20, 20, 20, 10, 10, 10, 30, 10],
    solid: [0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1],
  });
});

test('a material fills in what is left out, and brings its attenuation to the working frequency', () => {
  const box = (at, more) => ({ shape: 'box', min: metres(at), max: metres(at), ...more });
  const regions = { a: box(1, { material: 'liver' }), b: box(2, { material: 'air', speed: 300 }) };
  const medium = { speed: undefined, material: 'fat', workingFrequency: '2 MHz', regions };
  expect(mediumOf([3], medium)).toMatchObject({
    speed: [1478, 1595, 300],
    density: [950, 1060, 1.204].map(Math.fround),
    attenuation: [0.96, 0.5 * 2 ** 1.1, 0].map(Math.fround),
  });
});

test("a material keeps its own reference frequency, and a region's own attenuation takes the medium's", () => {
  const box = (at, more) => ({ shape: 'box', min: metres(at), max: metres(at), ...more });
  const regions = {
    a: box(1, { material: 'bone', attenuation: 4 }),
    b: box(2, { material: 'liver', referenceFrequency: 1e5 }),
  };
  const medium = { speed: undefined, material: 'liver', referenceFrequency: '500 kHz', regions };
  const liver = 0.5 * 0.5 ** 1.1;
  expect(mediumOf([3], medium).attenuation).toEqual([liver, 4, liver].map(Math.fround));
});

test('a formula takes coordinates in metres, and parameters', () => {
  const { speed } = mediumOf(SPACE, { speed: 'base + 10*x + 1000*y^2 - 10*z' }, {}, { parameters: { base: 1500 } });
  expect(speed).toEqual(mapOf(SPACE, (x, y, z) => 1500 + x + 10 * y * y - z));
});

describe.each([LINE, PLANE, SPACE].map((points) => [points]))('a medium of %j points', (points) => {
  const values = mapOf(points, (x, y = 0, z = 0) => 1000 + 100 * x + 10 * y + z);
  const width = points.length > 1 ? points.at(-1) : 1;
  const text = values.map((value, i) => value + ((i + 1) % width ? ',' : '\n')).join('');

  test.each([
    ['c.npy', {}, npyOf(points, values)],
    ['c.raw', { shape: points }, Buffer.from(Float32Array.from(values).buffer)],
    ['c.bin', { type: 'float64', unit: 'km/s' }, Buffer.from(Float64Array.from(values, (c) => c / 1000).buffer)],
    ['c.csv', {}, text],
  ])('is read from %s with the last axis fastest', (file, more, contents) => {
    expect(mediumOf(points, { speed: { file, ...more } }, { [file]: contents }).speed).toEqual(values);
  });
});
