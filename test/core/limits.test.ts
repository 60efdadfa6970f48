import { describe, expect, test } from 'vitest';
import { Scope } from '../../src/core/experiment/scope';
import { compile, functionOf } from '../../src/core/formula/evaluate';
import { removeSingularities } from '../../src/core/formula/singularities';
import { parseFormula } from '../../src/core/formula/parse';
import { cells, step } from '../support/experiments';
import { GAPS, MOVING_GAPS } from '../support/gaps';
import { expectWithin, range } from '../support/numbers';
import { load, problemsOf } from '../support/problems';

const mended = (text) => removeSingularities(parseFormula(text), 'v');
const DISTANCES = [0, 1e-13, -1e-9, 1e-6, ...range(801).map((i) => (i - 400) / 20)];
const ones = DISTANCES.map(() => 1);

describe('a 0/0 takes its limit', () => {
  test.each(GAPS)('in %s', (text, root, exact) => {
    const at = functionOf(mended(text));
    expectWithin(
      DISTANCES.map((d) => at(root + d) / exact(d)),
      ones,
      2e-9,
    );
  });

  test.each(MOVING_GAPS)('wherever parameters put it in %s', (text, exact) => {
    const formula = mended(text);
    for (const [h, k] of [
      [-40, 10],
      [13.7, 0.5],
      [0, -25],
    ]) {
      const at = compile(formula, (name) => (v) => ({ v, h, k })[name]);
      expectWithin(
        DISTANCES.map((d) => at(h + d) / exact(d, h, k)),
        ones,
        2e-9,
      );
    }
  });

  test('at each of two roots', () => {
    const at = functionOf(mended('(v+40)*(v-10)/(sinh((v+40)/50)*sinh((v-10)/50))'));
    expectWithin([-40, 10].map(at), [2500 / Math.sinh(1), 2500 / Math.sinh(1)], 1e-5);
  });

  test.each(['1/(v+40)', 'v/sinh(v)^2', 'abs(v)/v', '(v+40)/(exp(v/10)-0.0183)', '1/(1+exp((h-v)/k))'])(
    'but not in %s, which has none',
    (text) => expect(mended(text)).toEqual(parseFormula(text)),
  );

  test('and a factor in pieces keeps them', () => {
    const at = functionOf(mended('if(v < -60, 0, v+40)/(1-exp(-(v+40)/10))'));
    expectWithin([at(-70), at(-40) / 10], [0, 1], 2e-9);
  });

  test('and pieces that a parameter moves are left alone', () => {
    const text = 'if(v > h, 1/(v+40), 2)';
    expect(mended(text)).toEqual(parseFormula(text));
  });
});

describe('if', () => {
  test.each([
    ['if(v < 1, 10, 20)', [10, 20, 20]],
    ['if(v <= 1, 10, 20)', [10, 10, 20]],
    ['if(v > 1, 10, 20)', [20, 20, 10]],
    ['if(v >= 1, 10, 20)', [20, 10, 10]],
    ['2*if(v < 1, 1, if(v+1 < 3, 2, 3))', [2, 4, 6]],
    ['if(v < 1, 7, sqrt(v-1)/v)', [7, 0, 0.5]],
  ])('%s picks a branch', (text, values) => {
    expect([0, 1, 2].map(functionOf(parseFormula(text)))).toEqual(values);
  });

  test.each([
    ['if(v, 1, 2)', 'Expected <, <=, > or >='],
    ['if(v == 1, 1, 2)', 'Expected <, <=, > or >='],
    ['if(v < 1, 2)', 'Expected a comma'],
    ['if(v < 1, 2, 3, 4)', 'Expected a closing bracket'],
    ['v < 1', 'only in if'],
    ['if(if(v < 1, 2, 3) < 1, 2, 3)', 'cannot hold another'],
  ])('%s is refused', (text, message) => expect(() => parseFormula(text)).toThrow(message));

  test('converts units, and may also name a parameter', () => {
    const { experiment } = load(
      cells({ parameters: { if: '2 ms' }, drive: step(1, { start: 'if(if < 0.003 s, 0.004 s, if)' }) }),
    );
    expect(new Scope(experiment).shared(experiment.settings.stimuli.get('drive').start)).toBe(4);
  });

  test.each(['if(1 ms < 1 mV, 1, 2)', 'if(1 < 2, 1 ms, 1 mV)'])('%s has units that disagree', (start) => {
    expect(problemsOf(cells({ drive: step(1, { start }) }))[0].message).toContain('adds or compares');
  });
});
