import { describe, expect, test } from 'vitest';
import { InputError } from '../../src/core/problem';
import { loadWaves, npyOf, ORDERS, pointSource, probesAt, ricker, waves } from '../support/wave';

const tank = (more = {}, points = [41, 31]) =>
  waves(points, { spacing: '1 mm', duration: '20 us', ...more, medium: { speed: 1500, ...more.medium } });
const source = (more) => ({ sources: { s: { ...pointSource([0.01, 0.01], ricker('50 kHz')), ...more } } });
const region = (given) => ({ medium: { regions: { r: given } } });

function refusalOf(experiment, files = {}) {
  try {
    loadWaves(experiment, files);
  } catch (error) {
    if (error instanceof InputError) return error.message.replace(/^\d+:\d+: /, '');
    throw error;
  }
  return 'accepted';
}

const warningsOf = (experiment) => loadWaves(experiment).warnings.map(({ path, message }) => `${path}: ${message}`);

test.each([
  [
    source({ position: [0.041, 0] }),
    /^sources\.s\.position\.0: 0\.041 m is outside the grid, which spans 0 to 0\.04 m along x/,
  ],
  [{ probes: probesAt([[0, '-1 um']]) }, /^probes\.p0\.position\.1: .* outside the grid/],
  [{ probes: { l: { kind: 'line', from: [0, 0], to: [0, 1], count: 3 } } }, /^probes\.l\.to\.1: .* outside the grid/],
  [{ ...source(), sweep: { 'sources.s.position.1': [0.01, 0.05] } }, /0\.05 m is outside the grid/],
  [{ ...source(), changes: [{ step: 5, set: { 'sources.s.position.1': 0.05 } }] }, /0\.05 m is outside the grid/],
  [{ probes: probesAt([[0, 0, 0]]) }, /^probes\.p0\.position: /],
  [{ medium: { speed: '3 kHz' } }, /^medium\.speed: .*m\/s/],
  [{ medium: { speed: -1 } }, /^medium\.speed: /],
  [{ medium: { speed: '1500 - 1e5*x' } }, /^medium\.speed: At \(0\.015, 0\) m/],
  [{ medium: { speed: '1500 + z' } }, /^medium\.speed: .*z/],
  [{ initial: { pressure: 'log(x - 0.01)' } }, /^initial\.pressure: At /],
  [{ medium: { material: 'watr' } }, /Did you mean "water"/],
  [{ medium: { attenuation: 1000 } }, /^medium\.attenuation: .* The limit there is/],
  [source({ signal: ricker('50 kHz', { amplitude: '1 Pa*m' }) }), /^sources\.s\.signal\.amplitude: .*Pa/],
  [source({ signal: ricker('5 ms') }), /^sources\.s\.signal\.frequency: .*Hz/],
  [source({ kind: 'bowl', focus: [0.02, 0.01], diameter: 0.03 }), /^sources\.s\.diameter: .* hemisphere/],
  [source({ kind: 'array', elements: 4, pitch: 0.001, width: 0.002 }), /^sources\.s\.width: .* overlap/],
  [source({ kind: 'disc', diameter: 0.024 }), /^sources\.s\.diameter: This reaches 2 mm beyond the absorbing side y-/],
  [source({ kind: 'bowl', focus: [0.03, 0.01], diameter: 0.03 }), /^sources\.s\.diameter: .* 5 mm beyond .* y-/],
  [source({ kind: 'array', elements: 30, pitch: 0.001 }), /^sources\.s\.elements: .* 5 mm beyond .* y-/],
  [
    { ...source({ kind: 'plane', angle: 45 }), boundaries: 'periodic' },
    /^sources\.s\.angle: A slanted plane does not meet/,
  ],
  [{ ...source(), medium: { attenuation: 1, attenuationPower: 2.6 } }, /^medium\.attenuationPower: No medium follows/],
  [{ grid: { points: [41, 31] } }, /^grid\.spacing: A grid of "points" needs its spacing/],
  [
    { grid: { size: [1, 1] }, initial: { pressure: 'if(x < 0.5, 1, 0)' } },
    /^grid\.spacing: No grid .* initial\.pressure/,
  ],
  [{ boundaries: { 'x-': 'periodic' } }, /^boundaries\.x\+: Make both/],
  [{ boundaries: { 'z-': 'soft' } }, /^boundaries\.z-: Unknown key/],
  [{ order: 6 }, /^order: /],
  [region({ shape: 'box', min: [0.02, 0], max: [0.01, 1], speed: 1 }), /^medium\.regions\.r\.max\.0: .* Swap/],
  [{ fields: { f: { kind: 'snapshot', time: '30 us' } } }, /^fields\.f\.time: This is after the end/],
  [{ record: { window: ['30 us', '40 us'] } }, /^record\.window: This covers no step/],
])('%j is refused', (more, message) => {
  expect(refusalOf(tank(more))).toMatch(message);
});

const filled = (value) => Array(41 * 31).fill(value);

test.each([
  ['missing', undefined, /no such file/],
  ['transposed', npyOf([31, 41], filled(1500)), /Transpose it/],
  ['too small', npyOf([2, 2], [1, 1, 1, 1]), /2 × 2 values, and the grid 41 × 31/],
  ['cut short', npyOf([41, 31], filled(1500)).subarray(0, 999), /c\.npy/],
  ['holding NaN', npyOf([41, 31], filled(1500).with(33, NaN)), /1, 2.* is NaN/],
  ['holding a speed of 0', npyOf([41, 31], filled(1500).with(33, 0)), /In c\.npy/],
])('a medium file that is %s is refused', (_, contents, message) => {
  const refusal = refusalOf(tank({ medium: { speed: { file: 'c.npy' } } }), contents && { 'c.npy': contents });
  expect(refusal).toMatch(/^medium\.speed/);
  expect(refusal).toMatch(message);
});

test.each([
  ['p\n1\n2\n', /no column of times/],
  ['t,p\n1,0\n0,1\n', /Times must rise/],
  ['', /s\.csv/],
])('a signal file of %j is refused', (text, message) => {
  expect(refusalOf(tank(source({ signal: { kind: 'file', file: 's.csv' } })), { 's.csv': text })).toMatch(message);
});

describe.each(ORDERS)('at order %i', (order) => {
  test.each([1, 2, 3])('an unstable step in %iD is refused with the limit of the stencil', (dimensions) => {
    const at = (dt) => tank({ order, dt, duration: undefined, steps: 5 }, Array(dimensions).fill(9));
    const offered = Number(/^dt: .* largest step that works is (\S+) s/.exec(refusalOf(at('1 us')))[1]);
    // The second difference of a checkerboard.
    const symbol = { 2: 4, 4: 16 / 3, 8: 2048 / 315 }[order];
    const share = offered / (((2 / Math.sqrt(dimensions * symbol)) * 0.001) / 1500);
    expect(share).toBeLessThanOrEqual(1);
    expect(share).toBeGreaterThan(0.999);
    expect(refusalOf(at(offered))).toBe('accepted');
    expect(refusalOf(at(offered * 1.002))).toMatch(/^dt: /);
  });

  test('too few points a wavelength give a warning, with a spacing that silences it', () => {
    const slow = region({ shape: 'sphere', center: [0, 0], radius: 0.005, speed: 343 });
    const at = (spacing) =>
      tank({ order, spacing, ...slow, ...source({ position: [0, 0], signal: ricker('70 kHz') }) });
    const [warning, ...others] = warningsOf(at('1 mm'));
    expect([warning, others]).toEqual([expect.stringMatching(/^grid\.spacing: .* at 343 m\/s/), []]);
    expect(warningsOf(at(/spacing of at most ([\d.e-]+ \S?m)/.exec(warning)[1]))).toEqual([]);
  });
});

test('the step heeds the fastest point of a sweep, and of a change', () => {
  // At order 2 stability alone sets the step.
  const { dt } = loadWaves(tank({ order: 2, medium: { speed: 6000 } })).launchGroups[0].resources;
  for (const more of [
    { sweep: { 'medium.speed': [1500, 6000] } },
    { changes: [{ step: 9, set: { 'medium.speed': 6000 } }] },
  ])
    expect(loadWaves(tank({ order: 2, ...more })).launchGroups.map(({ resources }) => resources.dt)).toEqual([dt]);
});

test('a slower region leaves the chosen step as it is, so that drawing one does not restart a live run', () => {
  const stepOf = (more) => loadWaves(tank(more)).launchGroups[0].resources.dt;
  expect(stepOf(region({ shape: 'sphere', center: [0.02, 0.02], radius: 0.005, speed: 1000 }))).toBe(stepOf({}));
});

test('the order can be swept, over the orders that there are', () => {
  const { launchGroups } = loadWaves(tank({ sweep: { order: [2, 4, 8] } }));
  expect(launchGroups.map(({ resources }) => resources.scheme.order)).toEqual([2, 4, 8]);
  expect(refusalOf(tank({ sweep: { order: [2, 6] } }))).toMatch(/6 is not supported. Choose from: 2, 4, 8/);
});

test.each([
  [{ ...source({ position: [0, 0.01] }), boundaries: 'soft' }, /^sources\.s\.position: This lies on a soft side/],
  [
    {
      probes: probesAt([[0.01, 0.01]]),
      ...region({ shape: 'sphere', center: [0.01, 0.01], radius: 0.003, solid: 'rigid' }),
    },
    /in a solid/,
  ],
  [region({ shape: 'box', min: [1, 1], max: [2, 2], speed: 1 }), /^medium\.regions\.r: This lies outside the grid/],
  [{ ...source(), probes: probesAt([[0, 0]]), sampleInterval: '10 us' }, /^sampleInterval: .* cannot follow/],
  [
    {
      ...source({ kind: 'plane', position: [0.004, 0.01] }),
      ...region({ shape: 'box', min: [0, 0], max: [0.005, 1], solid: 'rigid' }),
    },
    /^sources\.s\.position: The part of this surface that lies in a solid is silent/,
  ],
  [{ sources: {} }, /^sources: .* nothing will happen/],
  [source({ signal: ricker('50 kHz', { delay: '20 ms' }) }), /^sources\.s\.signal: This has hardly begun/],
  [
    { initial: { pressure: 'exp(-((x - 0.02) / 0.0004)^2)' } },
    /^grid\.spacing: Expect an error of 50% or more .* initial\.pressure reaches/,
  ],
  [
    { ...source({ signal: { kind: 'sine', frequency: '5 kHz', ramp: 0 } }), boundaries: 'rigid', duration: '2 ms' },
    /^sources\.s\.signal: This does not sum to zero/,
  ],
])('%j gives a warning', (more, message) => {
  expect(warningsOf(tank({ ...source({ position: [0.03, 0.02] }), ...more }))).toEqual([
    expect.stringMatching(message),
  ]);
});

test.each([[[1e6, 1e6]], [[1e4, 1e4, 1e4]], [[2e9, 2e9, 2]], [[2e9, 3, 3]], [[2e9, 2]]])(
  '%j points are refused with a size that fits',
  (points) => {
    const [, shape] = /^grid: This needs .*\. ([\d,× ]+) points would fit/.exec(refusalOf(tank({}, points)));
    expect(refusalOf(tank({}, shape.replaceAll(',', '').split('×').map(Number)))).toBe('accepted');
  },
);
