import { describe, expect, test } from 'vitest';
import { BACK_ENDS, CPU, GPU } from '../support/engine';
import { expectWithin, largest, largestError, mean, range } from '../support/numbers';
import { rowsOfPoint } from '../support/results';
import { placesIn, pointSource, probesAt, ricker, runWaves, waves } from '../support/wave';
import { wavelet } from '../support/wave-reference';

const rms = (values) => Math.sqrt(mean(values.map((p) => p * p)));

describe.each(BACK_ENDS)('on $name', (backEnd) => {
  const { epsilon } = backEnd;
  const rounded = (values) => (backEnd.precision === 'f32' ? values.map(Math.fround) : values);

  test.each([[[9]], [[9, 6]], [[9, 4, 5]]])(
    'the fields and probes of %j points agree with each other',
    async (points) => {
      const at = (...place) => place.slice(0, points.length).map((i) => i / 2);
      const format = 'both';
      const results = await runWaves(
        backEnd,
        waves(points, {
          spacing: 0.5,
          dt: 0.125,
          steps: 30,
          absorbingPoints: 5,
          boundaries: { 'x-': 'periodic', 'x+': 'periodic' },
          initial: { pressure: ['cos(pi*x/2)', 'y', 'z^2'].slice(0, points.length).join(' + ') },
          sources: { s: pointSource(at(1.5, 2, 2), ricker(0.4, { delay: 1, amplitude: 9 })) },
          probes: {
            one: { position: at(3, 2, 4) },
            row: { kind: 'line', from: at(8, 1, 2), to: at(0, 1, 2), count: 9 },
          },
          record: { window: [0.9, 3] },
          fields: {
            all: { kind: 'series', interval: 0.125, format },
            some: { kind: 'series', interval: 0.875 },
            start: { kind: 'snapshot', time: 0 },
            middle: { kind: 'snapshot', time: 1.6, format },
            end: { kind: 'snapshot' },
            peak: { kind: 'peak', format },
            rms: { kind: 'rms', format },
          },
        }),
      );
      const places = placesIn(points);
      const values = (name) => [...results.field(name).values];
      const frames = range(31).map((n) => values('all').slice(n * places.length, (n + 1) * places.length));
      const pastOf = (place) =>
        frames.map((frame) => frame[places.findIndex((each) => each.every((i, axis) => i === place[axis]))]);

      expect([results.field('all').shape, results.field('some').shape, results.field('rms').shape]).toEqual([
        [31, ...points],
        [5, ...points],
        points,
      ]);
      expectWithin(
        values('start'),
        places.map(([x, y = 0, z = 0]) => Math.cos((Math.PI * x) / 4) + y / 2 + z ** 2 / 4),
        8 * epsilon,
      );
      expect([values('start'), values('middle'), values('end')]).toEqual([frames[0], frames[13], frames[30]]);
      expect(values('some')).toEqual([0, 7, 14, 21, 28].flatMap((n) => frames[n]));
      expect(pastOf([8, 1, 2])).toEqual(pastOf([0, 1, 2]));

      const windowed = places.map((place) => pastOf(place).slice(8, 25));
      expect(values('peak')).toEqual(windowed.map(largest));
      expectWithin(values('rms'), windowed.map(rms), 17 * epsilon * largest(values('peak')));

      expect(rounded(results.trace('one'))).toEqual(pastOf([3, 2, 4]));
      const row = results.table('probes/row');
      expect(row.header).toEqual(['point', 'time_s', 'index', 'row_Pa']);
      for (const i of range(9)) expect(rounded(row.where('index', i).numbers('row_Pa'))).toEqual(pastOf([8 - i, 1, 2]));

      const coordinates = ['x_m', 'y_m', 'z_m'].slice(0, points.length);
      for (const name of ['all', 'middle', 'peak', 'rms'])
        expect(rounded(results.table(`fields/${name}`).numbers(`${name}_Pa`)), name).toEqual(values(name));
      expect(results.table('fields/peak').header).toEqual(['point', ...coordinates, 'peak_Pa']);
      expect(results.table('fields/all').rows.map((each) => each.slice(0, -1).map(Number))).toEqual(
        range(31).flatMap((n) => places.map((place) => [0, n / 8, ...at(...place)])),
      );

      const summary = (name) => results.table('summary').numbers(name)[0];
      const [one, line] = [pastOf([3, 2, 4]).slice(8, 25), range(9).flatMap((i) => pastOf([i, 1, 2]).slice(8, 25))];
      expectWithin(
        ['one.peak_Pa', 'one.rms_Pa', 'row.peak_Pa', 'row.rms_Pa'].map(summary),
        [largest(one), rms(one), largest(line), rms(line)],
        17 * epsilon * largest(line),
      );
    },
  );

  test.each([[[40]], [[19, 14]]])('each point of a sweep on %j points gives what it gives alone', async (points) => {
    const at = (...place) => place.slice(0, points.length);
    const scene = ({ frequency = 0.05, x = 3, density = 500, level = 0 }) =>
      waves(points, {
        dt: 0.3,
        steps: 120,
        absorbingPoints: 6,
        parameters: { level },
        initial: { pressure: 'level * sin(x)' },
        medium: {
          attenuation: 1e-3,
          referenceFrequency: 0.1,
          regions: { lump: { shape: 'sphere', center: at(12, 6), radius: 3, density, speed: 1.2 } },
        },
        sources: { s: pointSource(at(x, 5.5), ricker(frequency)) },
        probes: { one: { position: at(15.5, 7) }, row: { kind: 'line', from: at(0, 1), to: at(18, 9), count: 4 } },
        fields: { all: { kind: 'series', interval: 9, format: 'both' }, rms: { kind: 'rms', format: 'both' } },
      });
    const sweep = {
      'sources.s.signal.frequency': [0.05, 0.08],
      'sources.s.position.0': [3, 10.4],
      'medium.regions.lump.density': [500, 3000],
      'parameters.level': [0, 1],
    };
    const swept = await runWaves(backEnd, { ...scene({}), sweep });
    for (const [point, values] of [
      [5, { x: 10.4, level: 1 }],
      [10, { frequency: 0.08, density: 3000 }],
    ]) {
      const alone = await runWaves(backEnd, scene(values));
      for (const table of ['traces', 'probes/row', 'fields/all', 'fields/rms'])
        expect(rowsOfPoint(swept.table(table), point), table).toEqual(rowsOfPoint(alone.table(table), 0));
      expect(swept.table('summary').rows[point].slice(5)).toEqual(alone.table('summary').rows[0].slice(1));
      for (const name of ['all', 'rms']) expect(swept.field(`${name}.${point}`)).toEqual(alone.field(name));
    }
    const order = swept.table('fields/all').numbers('point');
    expect(order).toEqual(order.toSorted((a, b) => a - b));
  });
});

test.each([
  { ...CPU, points: [2, 1_050_001] },
  { ...CPU, points: [110, 101, 99] },
  { ...GPU, points: [1201, 903] },
])('a field of $points points, which takes several reads, is whole and in order on $name', async (given) => {
  const { points } = given;
  const strides = points.map((_, axis) => points.slice(axis + 1).reduce((a, b) => a * b, 1));
  const pressure = `offset + ${strides.map((stride, axis) => `${stride}*${'xyz'[axis]}`).join(' + ')}`;
  const more = { boundaries: 'rigid', parameters: { offset: 0 }, sweep: { 'parameters.offset': [0, 7] } };
  const results = await runWaves(
    given,
    waves(points, {
      ...more,
      order: 2,
      dt: 1e-6,
      steps: 1,
      initial: { pressure },
      fields: { all: { kind: 'series', interval: 1e-6 } },
    }),
  );
  for (const [point, offset] of [0, 7].entries()) {
    const { shape, values } = results.field(`all.${point}`);
    expect(shape).toEqual([2, ...points]);
    expect(values.findIndex((value, i) => Math.round(value) !== offset + (i % (values.length / 2)))).toBe(-1);
  }
});

test.each([CPU, GPU])('maps take in the last step of the run on $name', async (backEnd) => {
  const fields = { all: { kind: 'series', interval: 0.5 }, peak: { kind: 'peak' }, rms: { kind: 'rms' } };
  for (const points of [[9], [9, 3]]) {
    const results = await runWaves(
      backEnd,
      waves(points, { dt: 0.5, steps: 3, boundaries: 'rigid', initial: { pressure: 'x^2' }, fields }),
    );
    const [all, peak, mapped] = Object.keys(fields).map((name) => [...results.field(name).values]);
    const pasts = peak.map((_, i) => range(4).map((n) => all[n * peak.length + i]));
    expect(peak).toEqual(pasts.map(largest));
    expectWithin(mapped, pasts.map(rms), 4 * backEnd.epsilon * 64);
  }
});

test('a sweep of the grid gives each point its own shape', async () => {
  const scene = waves([5, 4], { steps: 3, fields: { last: { kind: 'snapshot' } }, sweep: { 'grid.points.0': [5, 8] } });
  const results = await runWaves(CPU, scene);
  expect([0, 1].map((point) => results.field(`last.${point}`).shape)).toEqual([
    [5, 4],
    [8, 4],
  ]);
});

test('the summary gives the arrival and the frequency of a pulse, and leaves them empty in silence', async () => {
  const frequency = 0.02;
  const sources = { s: { kind: 'plane', position: [0], signal: ricker(frequency, { amplitude: 3 }) } };
  const sweep = { 'sources.s.signal.amplitude': [3, 0] };
  const scene = waves([61], {
    order: 8,
    dt: 0.2,
    duration: 500,
    sources,
    probes: probesAt([[50]]),
    record: { arrivalLevel: 0.6 },
    sweep,
  });
  const summary = (await runWaves(CPU, scene)).table('summary');
  const { at } = wavelet(frequency);
  const arrival = 50 + range(75_000).find((i) => at(i / 1000) >= 0.6) / 1000;
  // The time step errs in speed by (ω·dt)²/24, which is 1e-4 at twice the frequency.
  expectWithin(summary.numbers('p0.arrival_s')[0], arrival, 0.02);
  expectWithin(summary.numbers('p0.peak_Pa'), [3, 0], 3e-3);
  expectWithin(summary.numbers('p0.rms_Pa'), [3 * rms(range(2501).map((n) => at(n / 5 - 50))), 0], 1e-3);
  // A tenth of the spectrum's resolution.
  expectWithin(summary.numbers('p0.frequency_Hz')[0], frequency, 0.1 / 500);
  expect(['status', 'p0.arrival_s', 'p0.frequency_Hz'].map((name) => summary.text(name)[1])).toEqual(['ok', '', '']);
});

describe.each([CPU, GPU].flatMap((backEnd) => [[60], [60, 5]].map((points) => ({ ...backEnd, points }))))(
  'changes on $name with $points points',
  (given) => {
    const at = (x) => [x, 2].slice(0, given.points.length);
    const plane = (x, more) => ({ kind: 'plane', position: at(x), signal: ricker(0.04, { delay: 40, ...more }) });
    const heard = async (more) =>
      (
        await runWaves(
          given,
          waves(given.points, { order: 8, dt: 0.25, steps: 800, probes: probesAt([at(30)]), ...more }),
        )
      ).trace('p0');

    test('move a source between two of its pulses', async () => {
      const set = { 'sources.s.position.0': 50.5, 'sources.s.signal.delay': 130, 'sources.s.signal.amplitude': 2 };
      const changed = await heard({ sources: { s: plane(10) }, changes: [{ step: 333, set }] });
      const both = await heard({ sources: { s: plane(10), t: plane(50.5, { delay: 130, amplitude: 2 }) } });
      expect(largestError(changed, both)).toBeLessThan(800 * given.epsilon);
    });

    test('put up a wall, speed up the medium and move a probe, before the wave gets there', async () => {
      const medium = (from, speed) => ({
        regions: {
          wall: {
            shape: 'box',
            min: at(from).with(-1, given.points.length > 1 ? 0 : from),
            max: at(99).fill(99),
            solid: 'rigid',
          },
          lens: { shape: 'formula', where: 'x - 35', speed, layer: -1 },
        },
      });
      const set = { 'medium.regions.wall.min.0': 50, 'medium.regions.lens.speed': 1.3, 'probes.p0.position.0': 33.5 };
      const changed = await heard({ sources: { s: plane(5) }, medium: medium(70, 1), changes: [{ step: 41, set }] });
      const always = await heard({ sources: { s: plane(5) }, medium: medium(50, 1.3), probes: probesAt([at(33.5)]) });
      expect(largestError(changed, always)).toBeLessThan(800 * given.epsilon);
    });

    test('of speed keep the pressure and its rate', async () => {
      const [k, change] = [(2 * Math.PI) / 59, 25.25];
      const changes = [{ step: 101, set: { 'medium.speed': 0.5 } }];
      const trace = await heard({ boundaries: 'rigid', initial: { pressure: `cos(${k}*x)` }, changes });
      const swing = (t) =>
        t < change
          ? Math.cos(k * t)
          : Math.cos(k * change) * Math.cos((k * (t - change)) / 2) -
            2 * Math.sin(k * change) * Math.sin((k * (t - change)) / 2);
      // The rate lives on half steps, so the change meets it half a step early.
      expectWithin(
        trace,
        range(801).map((n) => Math.cos(30 * k) * swing(n / 4)),
        k * 0.25,
      );
    });
  },
);
