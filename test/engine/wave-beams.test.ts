/** Amplitude fields, boxes and slices, and the measures of a beam. */
import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU, GPU } from '../support/engine';
import { expectWithin, range } from '../support/numbers';
import { loadWaves, pointSource, ricker, runWaves, waves } from '../support/wave';

const sine = (frequency, more = {}) => ({ kind: 'sine', frequency, ...more });
const plane = (position, signal) => ({ kind: 'plane', position, signal });
const degreesApart = (a, b) => ((((a - b) % 360) + 540) % 360) - 180;

/** A mode of a soft box, whose amplitude is the product of sines that it starts from. */
function mode(points, fields, more = {}) {
  const wavenumbers = points.map((count) => Math.PI / (count - 1));
  const frequency = Math.hypot(...wavenumbers) / (2 * Math.PI);
  return waves(points, {
    order: 8,
    dt: 0.25,
    steps: Math.round(3.1 / frequency),
    boundaries: 'soft',
    initial: { pressure: `3e5*${wavenumbers.map((k, axis) => `sin(${k}*${'xyz'[axis]})`).join('*')}` },
    fields: fields(frequency),
    ...more,
  });
}

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  test.each([
    [[300, 377], 400],
    [[300, 400], 400],
  ])('two tones have their amplitudes and phases, over a window of %j', async (window, duration) => {
    const within = { min: [40], max: [70] };
    const results = await runWaves(
      backEnd,
      waves([100], {
        order: 8,
        dt: 0.1,
        duration,
        sources: { low: plane([10], sine(0.05, { amplitude: 2, phase: 30 })) },
        record: { window },
        fields: { own: { kind: 'amplitude', within, format: 'both' }, twice: { kind: 'amplitude', frequency: 0.1 } },
        sweep: { 'sources.low.signal.frequency': [0.05, 0.043] },
      }),
    );
    for (const [point, frequency] of [0.05, 0.043].entries()) {
      const table = results.table('fields/own').where('point', point);
      expect(table.numbers('x_m')).toEqual(range(31).map((i) => 40 + i));
      expectWithin([...results.field(`own.${point}`).values], table.numbers('x_m').fill(2), 0.004);
      const lags = [...results.field(`own.phase.${point}`).values].map((phase, i) =>
        degreesApart(phase, 30 - 360 * frequency * (30 + i)),
      );
      expectWithin(lags, range(31).fill(0), 0.2);
    }
    // Only whole periods keep one tone out of another's field.
    if (window[1] === 400) expect(Math.max(...results.field('twice.0').values.slice(20))).toBeLessThan(0.005);
  });

  test('a mode has its peak, its widths and its area between the nodes', async () => {
    const results = await runWaves(
      backEnd,
      mode([16, 12], (frequency) => ({
        a: { kind: 'amplitude', frequency, dutyCycle: 0.25, format: 'none' },
        p: { kind: 'peak', sign: 'negative' },
      })),
    );
    const summary = results.table('summary');
    for (const name of ['a', 'p']) {
      const at = (...columns) => columns.map((column) => summary.numbers(`${name}.${column}`)[0]);
      expectWithin(at('peak_Pa'), [3e5], 300);
      expectWithin(at('peak_x_m', 'peak_y_m', 'width_x_m', 'width_y_m'), [7.5, 5.5, 10, 22 / 3], 0.02);
      expectWithin(at('width_3dB_x_m', 'width_3dB_y_m'), [7.5, 5.5], 0.02);
      // The area in which sin x · sin y passes a half is 36.96% of the box.
      expectWithin(at('area_m2'), [0.3696 * 15 * 11], 4);
    }
    const [isppa, ispta, index] = ['isppa_W/cm2', 'ispta_W/cm2', 'mechanical_index'].map(
      (column) => summary.numbers(`a.${column}`)[0],
    );
    const megahertz = Math.hypot(1 / 15, 1 / 11) / 2e6;
    expectWithin([isppa / 4500, ispta / 1125, (index * Math.sqrt(megahertz)) / 0.3], [1, 1, 1], 0.002);
    expect(results.record().files.filter((file) => file.startsWith('fields/'))).toEqual(['fields/p.npy']);
  });

  test('the peaks of each sign are those of a probe', async () => {
    const results = await runWaves(
      backEnd,
      waves([40], {
        steps: 200,
        dt: 0.25,
        sources: { s: plane([5], ricker(0.08)) },
        probes: { up: { position: [20] } },
        fields: { up: { kind: 'peak', sign: 'positive' }, down: { kind: 'peak', sign: 'negative' } },
      }),
    );
    const trace = results.trace('up');
    const peaks = ['up', 'down'].map((name) => results.field(name).values[20]);
    expectWithin(peaks, [Math.max(...trace), -Math.min(...trace)], 1e-6);
    expect(results.table('summary').header).toEqual(expect.arrayContaining(['up.peak_Pa', 'up_field.peak_Pa']));
  });
});

test.each([CPU, GPU])('a slice between the nodes is interpolated, on $name', async (backEnd) => {
  const within = { min: [2, 3.4, -5], max: [9, 3.4, 50] };
  const results = await runWaves(
    backEnd,
    mode([12, 10, 11], (frequency) => ({
      cut: { kind: 'amplitude', frequency, within },
      start: { kind: 'snapshot', time: 0, within },
    })),
  );
  const exact = range(88).map(
    (i) =>
      3e5 *
      Math.sin((Math.PI * (2 + Math.floor(i / 11))) / 11) *
      Math.sin((Math.PI * 3.4) / 9) *
      Math.sin((Math.PI * (i % 11)) / 10),
  );
  expect(results.field('cut').shape).toEqual([8, 1, 11]);
  expectWithin([...results.field('start').values], exact, 10);
  expectWithin([...results.field('cut').values], exact, 300);
  expect(results.table('summary').numbers('cut.peak_y_m')).toEqual([3.4]);
});

test('a field that is read in several pieces is measured as a whole', async () => {
  const results = await runWaves(
    CPU,
    waves([1500, 800], {
      steps: 1,
      dt: 1e-3,
      boundaries: 'rigid',
      initial: { pressure: 'exp(-((x-1310.3)/40)^2 - ((y-400.6)/25)^2)' },
      fields: { spot: { kind: 'peak', format: 'none' } },
    }),
  );
  const summary = results.table('summary');
  const at = (...columns) => columns.map((column) => summary.numbers(`spot.${column}`)[0]);
  const across = 2 * Math.sqrt(Math.LN2);
  expectWithin(at('peak_x_m', 'peak_y_m', 'width_x_m', 'width_y_m'), [1310.3, 400.6, 40 * across, 25 * across], 0.02);
  expectWithin(at('area_m2'), [Math.PI * 1000 * Math.LN2], 10);
});

test('a tone with no duration is measured once it is steady', async () => {
  const results = await runWaves(CPU, {
    model: 'wave',
    grid: { size: ['12 mm'] },
    medium: { speed: 1500 },
    boundaries: { 'x+': 'soft' },
    sources: { s: plane(['1 mm'], sine('500 kHz', { amplitude: '1 MPa' })) },
    fields: { beam: { kind: 'amplitude', within: { min: ['10.2 mm'], max: ['12 mm'] } } },
  });
  const at = (column) => results.table('summary').numbers(`beam.${column}`)[0];
  expectWithin([at('peak_Pa') / 2e6, at('peak_x_m') / 0.01125, at('width_x_m') / 0.001], [1, 1, 1], 0.01);
});

test.each([
  [{ duration: 100 }, {}, /record\.window.*before the tone arrives/],
  [{ duration: 100, record: { window: [97, 100] } }, {}, /less than half a period/],
  [
    { sources: { s: pointSource([5], ricker(0.1)), t: pointSource([5], ricker(0.2)) }, duration: 99 },
    {},
    /frequency.*required/,
  ],
  [{}, { within: { min: [60], max: [70] } }, /outside the grid/],
  [{}, { within: { min: [9], max: [8] } }, /less than "min"/],
  [{ method: 'dg' }, {}, /dg has no amplitude fields/],
])('an amplitude field is refused with %j and %j', (keys, own, message) => {
  const experiment = waves([50], {
    sources: { s: plane([5], sine(0.05)) },
    fields: { beam: { kind: 'amplitude', ...own } },
    ...keys,
  });
  expect(() => loadWaves(experiment)).toThrow(message);
});
