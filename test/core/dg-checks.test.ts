import { describe, expect, test } from 'vitest';
import { EXAMPLE_GROUPS } from '../../src/core/examples';
import { editText, loadExperiment } from '../../src/core/models';
import { switchMethod } from '../../src/core/wave/switch-method';

const scene = (more = {}) => ({
  model: 'wave',
  duration: 10,
  grid: { points: [21, 13], spacing: 1 },
  medium: { speed: 1 },
  initial: { pressure: 'exp(-((x - 10)/5)^2)' },
  ...more,
});
const load = (experiment, settings = []) => loadExperiment(JSON.stringify(experiment), settings);
const dg = (more) => load(scene({ method: 'dg', ...more }));
const said = ({ warnings }) => warnings.map(({ path, message }) => `${path}: ${message}`);

describe('the keys of a method', () => {
  test('are filled in for that method alone', () => {
    const keysOf = ({ experiment: { filled } }) => [filled.method, filled.order, filled.degree, filled.integrator];
    expect(keysOf(load(scene()))).toEqual(['fd', undefined, undefined, undefined]);
    expect(keysOf(dg())).toEqual(['dg', undefined, 3, 'rk4']);
  });

  test('get a warning under the other', () => {
    expect(said(load(scene({ degree: 2, integrator: 'rk2' })))).toEqual([
      expect.stringMatching(/^degree: This belongs to method dg/),
      expect.stringMatching(/^integrator: This belongs to method dg/),
    ]);
    const switched = load(scene({ order: 4 }), [{ path: 'method', value: 'dg', source: '--set' }]);
    expect(said(switched)).toEqual([
      expect.stringMatching(/^order: This belongs to method fd.*takes degree and integrator/),
    ]);
    expect(switched.launchGroups[0].resources.scheme.dg).toEqual({ degree: 3, stages: 4 });
  });

  test.each([{ degree: 5 }, { degree: 0 }, { integrator: 'rk3' }])('refuse %j', (given) => {
    expect(() => dg(given)).toThrow(Object.keys(given)[0]);
  });
});

describe('an unstable step', () => {
  const limitOf = (more) => {
    let limit;
    expect(() => {
      try {
        dg({ dt: 1, ...more });
      } catch (error) {
        limit = Number(/largest step that works is (\S+) s/.exec(error.message)[1]);
        throw error;
      }
    }).toThrow(/unstable/);
    return limit;
  };

  test('is refused with the largest that works', () => {
    const limit = limitOf({});
    expect(dg({ dt: limit }).launchGroups[0].resources.dt).toBe(limit);
    expect(() => dg({ dt: 1.001 * limit })).toThrow(/unstable/);
    expect(dg().launchGroups[0].resources.dt).toBeLessThan(limit);
  });

  test('is shorter in a long run of rk2, but for degree 1', () => {
    const ratio = (more) => limitOf({ ...more, duration: 1e5 }) / limitOf(more);
    expect(ratio({ integrator: 'rk2' })).toBeLessThan(0.5);
    expect([ratio({ integrator: 'rk2', degree: 1 }), ratio({ integrator: 'rk4' })]).toEqual([1, 1]);
  });
});

test('the expected error counts nodes, and a region must end on faces', () => {
  const sources = { s: { kind: 'point', position: [4.5, 4.5], signal: { kind: 'sine', frequency: 0.35 } } };
  expect(said(dg({ sources }))).toEqual([
    expect.stringMatching(/^grid.spacing: Expect an error of up to [\d.]+%.* 11 nodes a wavelength.*at most \d+ mm/),
  ]);
  expect(said(dg({ sources, degree: 4 }))).toEqual([]);
  expect(said(dg({ initial: { pressure: 'cos(3*x)' } }))).toEqual([
    expect.stringMatching(/initial.pressure reaches.* 8.\d nodes a wavelength/),
  ]);
  const wall = (from, to) => ({
    speed: 1,
    regions: { wall: { shape: 'box', min: [from, 0], max: [to, 12], solid: 'rigid' } },
  });
  for (const [from, to] of [
    [3.6, 4.4],
    [4, 5.1],
    [4.5, 4.5],
  ])
    expect(() => dg({ medium: wall(from, to) })).toThrow(/medium.regions.wall: Its edge passes through the element/);
  const probes = { on: { position: [4, 3] }, within: { position: [4.1, 3] } };
  expect(said(dg({ medium: wall(4, 5), probes }))).toEqual([
    expect.stringMatching(/^probes.within.position.*in a solid/),
  ]);
});

describe('the switch of method', () => {
  function switched(text) {
    const { edits, grown } = switchMethod({ ...loadExperiment(text), text });
    const next = Object.entries(edits).reduce((now, entry) => editText(now, ...entry), text);
    return { ...loadExperiment(next), text: next, grown };
  }
  const resourcesOf = ({ launchGroups }) => launchGroups[0].resources;
  const sizeOf = ({ grid }) => grid.axes.map(({ nodes }) => (nodes - 1) * grid.spacing);

  const isCut = ({ name }) => ['double-slit', 'lens', 'focused-array', 'layered-earth'].includes(name);

  test.each(EXAMPLE_GROUPS.Waves.filter(isCut))('is refused for $name, whose regions would cut elements', ({ text }) =>
    expect(() => switched(text)).toThrow(/Its edge passes through the element/),
  );

  const isRoom = ({ name }) => name === 'live-room';

  test('is refused for a room whose walls absorb', () =>
    expect(() => switched(EXAMPLE_GROUPS.Waves.find(isRoom).text)).toThrow(/boundaries.*fd/));

  test.each(EXAMPLE_GROUPS.Waves.filter((example) => !isCut(example) && !isRoom(example)))(
    'keeps the size and about the unknowns of $name, there and back',
    ({ text }) => {
      const there = switched(text);
      const estimates = [loadExperiment(text), there, switched(there.text)].map(resourcesOf);
      for (const [i, after] of estimates.slice(1).entries()) {
        expect(Boolean(after.scheme.dg)).toBe(!estimates[i].scheme.dg);
        expect(Math.abs(Math.log(after.nodes / estimates[i].nodes))).toBeLessThan(Math.log(1.5));
        sizeOf(after).forEach((length, axis) => {
          expect(length / sizeOf(estimates[i])[axis]).toBeGreaterThan(1 - 1e-9);
          expect(length - sizeOf(estimates[i])[axis]).toBeLessThan(0.501 * after.grid.spacing);
        });
      }
      expect(there.grown !== undefined).toBe(
        sizeOf(estimates[1]).some((length, axis) => length > 1.000001 * sizeOf(estimates[0])[axis]),
      );
    },
  );

  test('keeps the length of the run and the times of changes', () => {
    const changes = [{ step: 500, set: { 'medium.speed': 0.5 } }];
    const after = switched(JSON.stringify(scene({ duration: undefined, steps: 1000, dt: 0.1, order: 8, changes })));
    const { dt, steps } = resourcesOf(after);
    expect(dt * steps).toBeCloseTo(100, 6);
    expect(Math.abs(after.experiment.changes[0].step * dt - 50)).toBeLessThan(0.501 * dt);
    expect(after.experiment.filled.order).toBeUndefined();
  });
});
