/** A region has the extent that it is given, wherever the compartments are cut. */
import { expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { pick, Scope } from '../../src/core/experiment/scope';
import { readExperiment } from '../../src/core/models';
import { Lanes } from '../../src/core/neuron/lanes';
import { axialConductances, byRegion, capacitanceOf } from '../../src/core/neuron/regions';
import { cells, PASSIVE } from '../support/experiments';
import { load, problemsOf } from '../support/problems';

const CELL = 'populations.cells.cell';
const cableOf = (compartments) => ({ kind: 'cable', length: 100, diameter: 2, compartments });
/** A soma of radius 5 um, and a dendrite of 100 um whose radius falls from 2 to 1 um. */
const TAPERED = Buffer.from('1 1 0 0 0 5 -1\n2 3 5 0 0 2 1\n3 3 105 0 0 1 2');

/** The whole cell's leak in nS and capacitance in pF, and the sum of its axial resistances in megohms. */
function totalsOf(morphology, regions) {
  const cell = { channels: { leak: { gmax: 0, reversal: 0 } }, axialResistivity: 100, morphology, regions };
  const scope = new Scope(readExperiment(cells({ cell }), inputsFrom({ 'a.swc': TAPERED })));
  const lanes = new Lanes(scope, 'cells', 0.01);
  const sum = (terms) => terms.reduce((a, b) => a + b);
  const overArea = (density) => sum(lanes.each((_, __, lane) => (pick(density, lane) * pick(lanes.area, lane)) / 100));
  const { gmax } = lanes.population.cell.channels.get('leak');
  return {
    leak: overArea(byRegion(lanes, gmax, (region) => region.gmax.get('leak'))),
    capacitance: overArea(capacitanceOf(lanes)),
    resistance: sum(
      axialConductances(lanes)
        .subarray(1)
        .map((conductance) => 1000 / conductance),
    ),
  };
}

test.each([2, 7, 100])('regions that overlap keep their extents in a cable of %d compartments', (count) => {
  const { leak, capacitance, resistance } = totalsOf(cableOf(count), {
    wide: { from: 30.3, to: 61.7, gmax: { leak: 2 }, capacitance: 3, axialResistivity: 500 },
    node: { from: 40.1, to: 40.6, gmax: { leak: 100 }, axialResistivity: 1e4 },
  });
  expect(leak).toBeCloseTo(0.02 * Math.PI * (30.9 * 2 + 0.5 * 100), 10);
  expect(capacitance).toBeCloseTo(0.02 * Math.PI * (100 + 31.4 * 2), 10);
  expect(resistance).toBeCloseTo((100 * (100 - 100 / count - 31.4) + 500 * 30.9 + 1e4 * 0.5) / (100 * Math.PI), 10);
});

test.each([3, 40])('a region follows the taper of a branch that is cut every %d um', (maxLength) => {
  const morphology = { kind: 'swc', file: 'a.swc', maxLength };
  const plain = totalsOf(morphology, {});
  const { leak, resistance } = totalsOf(morphology, {
    soma: { to: 0, gmax: { leak: 1 } },
    band: { part: 'basal', from: 20, to: 45, gmax: { leak: 3 }, axialResistivity: 300 },
  });
  expect(leak).toBeCloseTo(0.01 * Math.PI * (100 + 3 * (1.8 + 1.55) * Math.hypot(25, 0.25)), 10);
  expect(resistance - plain.resistance).toBeCloseTo((2 * 25) / (Math.PI * 1.8 * 1.55), 10);
});

test('only a region with no membrane is warned of', () => {
  const regions = { narrow: { from: 51, to: 52, capacitance: 2 }, beyond: { from: 100, capacitance: 2 } };
  const { warnings } = load(cells({ cell: { ...PASSIVE, morphology: cableOf(10), regions } }));
  expect(warnings.map(({ path }) => path)).toEqual([`${CELL}.regions.beyond`]);
});

test.each([
  [{ regions: { r: { gmax: { leak: { from: 0, to: 1 } } } } }, 'regions.r.gmax.leak'],
  [{ regions: { r: { capacitance: { from: 1, to: 2 } } } }, 'regions.r.capacitance'],
  [{ channels: { leak: { gmax: { from: 0, to: 1 }, reversal: 0 } } }, 'channels.leak.gmax'],
])('a range that looks like a gradient is refused in one cell, and spreads over several: %#', (keys, path) => {
  const cell = { ...PASSIVE, morphology: cableOf(10), ...keys };
  expect(problemsOf(cells({ cell }))).toMatchObject([
    { path: `${CELL}.${path}`, message: expect.stringContaining('gradient') },
  ]);
  expect(problemsOf(cells({ cell, size: 2 }))).toEqual([]);
});
