import { describe, expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { Scope } from '../../src/core/experiment/scope';
import { readExperiment } from '../../src/core/models';
import { compartmentsOf } from '../../src/core/neuron/morphology';
import { cells, PASSIVE } from '../support/experiments';
import { MODEL_FILES, NEURON } from '../support/nmodl';

const { PI } = Math;
const PATH = 'populations.cells.cell.morphology';

function treesOf(morphology, files = {}, more = {}) {
  const experiment = readExperiment(cells({ cell: { ...PASSIVE, morphology }, ...more }), inputsFrom(files));
  return (point = 0, points = Uint32Array.of(0)) => compartmentsOf(new Scope(experiment, points), 'cells', point);
}

const textOf = (rows) => rows.map((row) => row.join(' ')).join('\n');

function swc(content, keys = {}) {
  const bytes = Buffer.from(Array.isArray(content) ? textOf(content) : content);
  return treesOf({ kind: 'swc', file: 'cell.swc', maxLength: 10, ...keys }, { 'cell.swc': bytes })();
}

const areaOf = ({ area }) => area.reduce((total, part) => total + part);
const numbersOf = ({ parent, area, ownResistance, parentResistance, type }) =>
  [parent, area, ownResistance, parentResistance, type].map((values) =>
    Array.from(values, (value) => value.toPrecision(9)),
  );

/** In megohms, at 150 ohm cm and 0.05 mS/cm2. */
function inputResistance({ count, parent, area, ownResistance, parentResistance, soma }) {
  const load = area.map((part) => part * 5e-7);
  const series = (conductance, i) => 1 / (1 / conductance + 1.5 * (ownResistance[i] + parentResistance[i]));
  const way = [soma];
  while (way[0] > 0) way.unshift(parent[way[0]]);
  for (let i = count - 1; i > 0; i--) if (!way.includes(i)) load[parent[i]] += series(load[i], i);
  for (const i of way.slice(1)) load[i] += series(load[parent[i]], i);
  return 1 / load[soma];
}

/** Adds a forked dendrite at each of some soma points. */
function withDendrites(soma, hosts) {
  const rows = soma.map((row, i) => [i + 1, 1, ...row]);
  const add = (...row) => rows.push([rows.length + 1, 3, ...row]);
  hosts.forEach((host, k) => {
    const [[x, y, z], side] = [soma[host - 1], (-1) ** k];
    const stem = add(x, y + side * 100, z + k, 0.8, add(x, y + side * 10, z + k, 1, host));
    const fork = add(x, y + side * 150, z + k, 0.6, stem);
    for (const d of [-1, 1]) add(x + d * 90, y + side * 350, z, 0.2, add(x + d * 40, y + side * 200, z, 0.4, fork));
  });
  return rows;
}

const BALL = [0, 0, 0, 8, -1];
const THREE = [BALL, [0, -8, 0, 8, 1], [0, 8, 0, 8, 1]];
const STACK = [3, 7, 8, 6, 2].map((radius, i) => [5 * i, 0, 0, radius, i || -1]);

/** A soma, a dendrite of 100 um that forks into 30 and 60 um, and an axon of 50 um. */
const CELL = [
  [1, 1, 0, 0, 0, 5.5, -1],
  [2, 3, 10, 0, 0, 1, 1],
  [3, 3, 110, 0, 0, 1, 2],
  [4, 3, 110, 30, 0, 1, 3],
  [5, 3, 170, 0, 0, 1, 3],
  [6, 2, -10, 0, 0, 0.5, 1],
  [7, 2, -60, 0, 0, 0.5, 6],
];
const edited = (changes) => CELL.map((row) => Object.assign([...row], changes[row[0]]));
const scaled = (factor) => CELL.map((row) => row.map((value, i) => (i > 1 && i < 6 ? value * factor : value)));

describe('a cable', () => {
  test('has equal compartments, centred on their parts', () => {
    const cable = treesOf({ kind: 'cable', length: 100, diameter: 2, compartments: 4 })();
    expect([...cable.parent]).toEqual([-1, 0, 1, 2]);
    expect([...cable.distance]).toEqual([12.5, 37.5, 62.5, 87.5]);
    expect(areaOf(cable)).toBeCloseTo(200 * PI, 9);
    expect(cable.ownResistance[2] + cable.parentResistance[2]).toBeCloseTo(25 / PI, 12);
    expect([0, 0.24, 0.26, 0.5, 1].map((share) => cable.at(share))).toEqual([0, 0, 1, 2, 3]);
  });

  test('is one object for equal values, and follows a sweep', () => {
    const sweep = { [`${PATH}.length`]: [100, 200] };
    const trees = treesOf({ kind: 'cable', length: 100, diameter: 2 }, {}, { sweep });
    expect(trees(0, Uint32Array.of(0, 1))).toBe(trees());
    expect(areaOf(trees(1, Uint32Array.of(0, 1)))).toBeCloseTo(400 * PI, 9);
  });
});

describe('an SWC cell', () => {
  // From NEURON 8.2's Import3d, with segments of at most 10 um.
  test.each([
    ['one point', withDendrites([BALL], [1, 1, 1]), 5986.24, 353.652],
    ['three points', withDendrites(THREE, [1, 1, 1]), 5986.24, 353.652],
    ['five points', withDendrites(STACK, [1, 5, 5]), 6211.28, 341.338],
  ])("with a soma of %s has NEURON's area and input resistance", (_, rows, area, resistance) => {
    const cell = swc(rows);
    expect(areaOf(cell)).toBeCloseTo(area, 2);
    expect(inputResistance(cell) / resistance).toBeCloseTo(1, 5);
    expect(cell.warnings).toEqual([]);
  });

  test('keeps the joining segments of branches on the side of a many-point soma', () => {
    expect(areaOf(swc(withDendrites(STACK, [2, 3, 4])))).toBeCloseTo(6211.28, 2);
  });

  test('has a joint at each fork, and distances from the soma', () => {
    const cell = swc(CELL);
    expect(cell.count).toBe(1 + 10 + 1 + 3 + 6 + 5);
    expect(areaOf(cell)).toBeCloseTo(PI * (121 + 380 + 50), 9);
    const joint = cell.area.indexOf(0);
    expect([cell.parent[joint], cell.distance[joint]]).toEqual([cell.ofNode(3), 100]);
    expect(cell.parent.filter((parent) => parent === joint)).toHaveLength(2);
    expect([1, 2, 4, 5, 7].map((id) => cell.distance[cell.ofNode(id)])).toEqual([0, 5, 125, 155, 45]);
    expect(cell.ofNode(8)).toBeUndefined();
    expect(cell.parent.every((parent, i) => parent < i)).toBe(true);
    expect(new Set(cell.coneCompartment).size).toBe(cell.count - 1);
    expect([...cell.cones.subarray(0, 8)]).toEqual([0, 0, 0, 5.5, 0, 0, 0, 5.5]);
  });

  test('has the axon as its trunk, or else the longest path', () => {
    const cell = swc(CELL);
    expect([0, 0.01, 1].map((share) => cell.at(share))).toEqual([cell.soma, cell.ofNode(6), cell.ofNode(7)]);
    const bare = swc(CELL.slice(0, 5));
    expect([0.2, 0.7, 1].map((share) => bare.distance[bare.at(share)])).toEqual([35, 115, 155]);
  });

  test('sums a taper exactly, however it is cut', () => {
    for (const maxLength of [3, 1000]) {
      const cell = swc(edited({ 3: { 5: 3 }, 4: { 5: 3 }, 5: { 5: 3 } }), { maxLength });
      let reach = 0;
      for (let i = cell.area.indexOf(0); i > 0; i = cell.parent[i])
        reach += cell.ownResistance[i] + cell.parentResistance[i];
      expect(reach).toBeCloseTo(100 / (3 * PI), 10);
      expect(areaOf(cell)).toBeCloseTo(PI * (121 + 4 * Math.hypot(100, 2) + 540 + 50), 9);
    }
  });

  test('is one object for equal values', () => {
    const trees = treesOf({ kind: 'swc', file: 'a' }, { a: Buffer.from(textOf(CELL)) });
    expect(trees()).toBe(trees());
  });

  const renumbered = (to) => CELL.map((row) => [to(row[0]), ...row.slice(1, 6), row[6] < 0 ? -1 : to(row[6])]);
  test.each([
    ['rows in reverse', CELL.toReversed()],
    ['ids from 0', renumbered((id) => id - 1)],
    ['large ids with gaps', renumbered((id) => id * 1e12)],
    ['a root whose parent is 0', edited({ 1: { 6: 0 } })],
    ["its root at the axon's tip", edited({ 1: { 6: 6 }, 6: { 6: 7 }, 7: { 6: -1 } })],
    ['marks for forks and tips', edited({ 3: { 1: 5 }, 4: { 1: 6 }, 5: { 1: 6 }, 7: { 1: 6 } })],
    ['repeated points', [...edited({ 5: { 6: 8 } }), [8, 3, 110, 0, 0, 1, 3], [9, 3, 110, 0, 0, 1, 8]]],
    ['more columns', CELL.map((row) => [...row, 7])],
    ['a navis header', `# Meta: {"id": "1", "units": "1 nanometer"}\n${textOf(scaled(1000))}`],
    ['voxels of 8 nm', `# units: 8 nm\n${textOf(scaled(125))}`],
    ['a header without a unit', `# Meta: {"units": "1 dimensionless"}\n# Unit 3 of the slice\n${textOf(CELL)}`],
    ['UTF-16, tabs and CRLF', Buffer.from(`\ufeff${CELL.map((row) => row.join('\t')).join('\r\n')}`, 'utf16le')],
    ['decimal commas', `n;type;x;y;z;r;parent\n${textOf(CELL).replaceAll(' ', ';').replaceAll('.', ',')}`],
    [
      'named columns in another order',
      ['node_id,parent_id,label,x,y,z,radius', ...CELL.map((row) => [row[0], row[6], ...row.slice(1, 6)])].join('\n'),
    ],
  ])('is the same with %s', (_, content) => {
    const cell = swc(content);
    expect(numbersOf(cell)).toEqual(numbersOf(swc(CELL)));
    expect(cell.warnings).toEqual([]);
  });

  test('takes `unit` over the header', () => {
    expect(numbersOf(swc(`# units: um\n${textOf(scaled(1000))}`, { unit: '1 nm' }))).toEqual(numbersOf(swc(CELL)));
  });

  test('keeps 5 as a type where it marks no fork', () => {
    const cell = swc(edited({ 6: { 1: 5 }, 7: { 1: 5 } }));
    expect(cell.type[cell.ofNode(7)]).toBe(5);
  });

  test("takes missing radii from the branch, never the soma's, or from `minRadius`", () => {
    const rows = edited({ 2: { 5: 0 }, 6: { 5: -1 } });
    expect(numbersOf(swc(rows))).toEqual(numbersOf(swc(CELL)));
    expect(swc(rows).warnings).toEqual([
      { path: `${PATH}.minRadius`, message: expect.stringMatching(/2 points.*line 2/) },
    ]);
    expect(areaOf(swc(rows, { minRadius: 1 }))).toBeCloseTo(PI * (121 + 380 + 100), 9);
    expect(swc(rows, { minRadius: 1 }).warnings).toEqual([]);
  });

  test('without a soma starts from its root, and says so', () => {
    const cell = swc([[1, 3, 0, 0, 0, 1, -1], ...[20, -30, 40].map((x, i) => [i + 2, 3, x, 0, 0, 1, 1])]);
    expect(cell.warnings[0].message).toMatch(/no soma/);
    expect(areaOf(cell)).toBeCloseTo(180 * PI, 9);
    expect([cell.ofNode(1), cell.at(1), cell.distance[cell.at(1)]]).toEqual([cell.soma, cell.ofNode(4), 35]);
  });

  test('reads an outline as a sphere, and says so', () => {
    const ring = Array.from({ length: 12 }, (_, i) => [7 * Math.cos((i * PI) / 6), 7 * Math.sin((i * PI) / 6)]);
    const cell = swc(ring.map((place, i) => [i + 1, 1, ...place, 0, 0, i || -1]));
    expect(areaOf(cell)).toBeCloseTo(196 * PI, 9);
    expect(cell.warnings.map(({ message }) => message)).toEqual([expect.stringMatching(/outline.*radius 7 um/)]);
  });

  test('warns of soma points apart from the soma', () => {
    expect(swc(edited({ 5: { 1: 1 } })).warnings[0].message).toMatch(/1 point of type 1.*line 5/);
  });

  test('may be 50,000 points deep', () => {
    const rows = Array.from({ length: 50_000 }, (_, i) => [i + 1, i ? 2 : 1, i / 2, 0, 0, 1, i || -1]);
    expect(swc(rows).count).toBe(2501);
  });

  test.each([
    ['two roots', edited({ 6: { 6: -1 } }), {}, /file: .*2 roots.*lines 1 and 6/],
    ['a loop', edited({ 2: { 6: 5 } }), {}, /file: .*lead back/],
    ['a missing parent', edited({ 4: { 6: 44 } }), {}, /Line 4: the parent 44/],
    ['an id used twice', edited({ 5: { 0: 4 } }), {}, /Lines 4 and 5 both have the id 4/],
    ['a fractional parent', edited({ 4: { 6: 0.5 } }), {}, /Line 4: the parent 0.5 is not a whole/],
    ['six columns', CELL.map((row) => row.slice(0, 6)), {}, /has 6 values/],
    ['unstated nanometres', scaled(1000), {}, /\.unit: .*um across/],
    ['unstated voxels', scaled(30), {}, /\.unit: .*median radius/],
    ['unstated millimetres', scaled(0.001), {}, /\.unit: .*um across/],
    ['an unknown unit', `# units: pixels\n${textOf(CELL)}`, {}, /\.unit: .*"pixels"/],
    ['a unit for each axis', `# Meta: {"units": ["4 nm", "4 nm", "40 nm"]}\n${textOf(CELL)}`, {}, /\.unit: /],
    ['a branch without radii', edited({ 6: { 5: 0 }, 7: { 5: 0 } }), {}, /\.minRadius: .*line 6/],
    ['too many compartments', CELL, { maxLength: 0.001 }, /\.maxLength: .*240,002/],
    ['no membrane', [[1, 3, 0, 0, 0, 1, -1]], {}, /no soma and no length/],
  ])('is refused with %s', (_, content, keys, message) => {
    expect(() => swc(content, keys)).toThrow(message);
  });
});

describe('a Neurolucida file', () => {
  const CELL = MODEL_FILES['cell.asc'];
  const traced = (text) => treesOf({ kind: 'neurolucida', file: 'cell.asc' }, { 'cell.asc': Buffer.from(text) })();
  const somaAreaOf = (points) =>
    traced(`((CellBody) ${points.map((point) => `(${point.join(' ')} 1)`).join(' ')})`).area[0];

  test("has NEURON's area", () => {
    expect(areaOf(traced(CELL))).toBeCloseTo(NEURON.reconstruction.area, 2);
  });

  test('a contour that is tilted out of the plane keeps its length', () => {
    const ellipse = (tilt) =>
      Array.from({ length: 65 }, (_, i) => {
        const along = 10 * Math.cos((i * PI) / 32);
        return [along * Math.cos(tilt), 5 * Math.sin((i * PI) / 32), along * Math.sin(tilt)];
      });
    expect(somaAreaOf(ellipse(0.5)) / somaAreaOf(ellipse(0))).toBeCloseTo(1, 2);
  });

  test("has NEURON's names for its branches, also where a fork has only one", () => {
    const tree = traced(CELL.replace('(60 200 10 1) Normal', '(60 200 10 1) ((60 210 10 1) (60 250 10 1))'));
    const tipOf = (name) => Array.from(tree.points.slice(9 * tree.along(name, 1) + 6).slice(0, 2), Math.round);
    expect(Object.fromEntries(tree.branches.map((name) => [name, tipOf(name)]))).toEqual({
      'axon[0]': [10, -180],
      'dend[0]': [5, 90],
      'dend[1]': [60, 200],
      'dend[2]': [60, 250],
      'dend[3]': [-50, 260],
    });
  });

  test.each([
    [CELL.replace('Incomplete))', 'Incomplete)'), 'The bracket on line 5 is never closed'],
    [`${CELL})`, 'Line 11 closes a bracket'],
    [CELL.replace('(0 40 0 2.5)', '(0 40 0)'), 'Line 6: a point has four numbers'],
    [`${CELL}((CellBody) (500 0 0 9))`, 'Lines 4 and 11 trace two cell bodies'],
    [CELL.replaceAll('CellBody', 'Pia'), 'no CellBody to join the trees on lines 6 and 10'],
    ['1 1 0 0 0 5 -1', 'no Neurolucida cell'],
    ['('.repeat(2000), 'The limit is 2000'],
  ])('is refused if damaged (%#)', (text, message) => {
    expect(() => traced(text)).toThrow(message);
  });
});
