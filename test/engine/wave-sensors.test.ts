/** Probes of many positions, sounds from WAV files, and the units of attenuation. */
import { expect, test } from 'vitest';
import { CPU, GPU } from '../support/engine';
import { expectWithin, range } from '../support/numbers';
import { loadWaves, runWaves, waves } from '../support/wave';

/** The pressure at time 0 is 1, 100 and 10,000 times x, y and z, so it says where a probe is. */
const marked = (points, probes) =>
  waves(points, {
    steps: 1,
    order: 2,
    initial: { pressure: ['x', '100*y', '1e4*z'].slice(0, points.length).join(' + ') },
    probes,
  });
const atStart = (results, name) => results.table(`probes/${name}`).where('time_s', 0).numbers(`${name}_Pa`);

test.each([CPU, GPU])('rings, grids and tables lie where they are said to, on $name', async (backEnd) => {
  const ring = { kind: 'ring', center: [8, 8, 8], radius: 2.5, count: 4 };
  const results = await runWaves(
    backEnd,
    marked([17, 17, 17], {
      flat: ring,
      upright: { ...ring, axis: 'x' },
      plane: { kind: 'grid', from: [5, 6, 7], to: [9, 8, 8], counts: [2, 3, 1] },
      listed: { kind: 'table', file: 'places.csv' },
    }),
    { files: { 'places.csv': 'name,z (cm),x,y_mm\na,700,5.5,6000\nb,850,9,7250\n' } },
  );
  expectWithin(atStart(results, 'flat'), [80810.5, 81058, 80805.5, 80558], 0.05);
  expectWithin(atStart(results, 'upright'), [81058, 105808, 80558, 55808], 0.05);
  expectWithin(atStart(results, 'plane'), [75605, 75705, 75805, 75609, 75709, 75809], 0.05);
  expectWithin(atStart(results, 'listed'), [70605.5, 85734], 0.05);
});

test.each([
  '5,6\n7.5,8\n',
  'X;Y\r\n5;6\r\n7,5;8\r\n',
  ',y [mm],x [mm]\n0,6000,5000\n1,8000,7500\n',
  '# x y\n5 6\n7.5 8\n',
])('positions are read from %j', async (text) => {
  const results = await runWaves(CPU, marked([14, 14], { listed: { kind: 'table', file: 'p.csv' } }), {
    files: { 'p.csv': text },
  });
  expectWithin(atStart(results, 'listed'), [605, 807.5], 1e-3);
});

test.each([
  [{ kind: 'table', file: 'p.csv' }, 'x,y\n5,6\n7500,8\n', /Position 1 lies outside.*unit/],
  [{ kind: 'table', file: 'p.csv' }, 'east,north\n5,6\n', /not clear which/],
  [{ kind: 'table', file: 'p.csv' }, 'x,y,z\n5,6,7\n', /no such axis/],
  [{ kind: 'table', file: 'p.csv' }, 'x (ms),y\n5,6\n', /no length/],
  [{ kind: 'ring', center: [3, 7], radius: 4, count: 8 }, '', /ring leaves the grid/],
  [{ kind: 'grid', from: [0, 0], to: [9, 9], counts: [9000, 9000] }, '', /limit is 100,000/],
])('the probe %j is refused with %j', (probe, text, message) => {
  expect(() => loadWaves(marked([14, 14], { probe }), { 'p.csv': text })).toThrow(message);
});

/** A WAV file of 16-bit samples, at 8 a second. */
function wavOf(...channels) {
  const samples = Int16Array.from(channels[0].flatMap((_, i) => channels.map((own) => Math.round(32767 * own[i]))));
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const count = channels.length;
  const body = [Buffer.from('WAVEfmt '), words(16, 1 + (count << 16), 8, 16 * count, 2 * count + (16 << 16))];
  body.push(Buffer.from('data'), words(samples.byteLength), Buffer.from(samples.buffer));
  return Buffer.concat([Buffer.from('RIFF'), words(Buffer.concat(body).length), ...body]);
}

test('a sound is played from a WAV file, and one of two channels must be named', async () => {
  const bell = (time) => 0.5 * Math.exp(-(((time - 20) / 5) ** 2));
  const sound = range(320).map((i) => bell(i / 8));
  const files = { 'both.wav': wavOf(range(320).fill(0), sound), 'text.wav': 'time,value\n0,0\n1,1\n' };
  const scene = (signal) =>
    waves([30], {
      duration: 50,
      sources: {
        s: { kind: 'plane', position: [5], signal: { kind: 'file', file: 'both.wav', amplitude: 4, ...signal } },
      },
      probes: { ear: { position: [15] } },
    });
  const results = await runWaves(CPU, scene({ columns: { value: 2 } }), { files });
  expectWithin(
    results.trace('ear'),
    results.times().map((time) => 4 * bell(time - 10)),
    0.01,
  );
  expect(() => loadWaves(scene(), files)).toThrow(/2 channels.*"columns"/);
  expect(() => loadWaves(scene(), { 'both.wav': files['both.wav'].subarray(0, 500) })).toThrow(/ends before/);
  expect(() => loadWaves(scene({ file: 'text.wav' }), files)).toThrow(/not a WAV file/);
});

test.each([
  [{ attenuation: '2 dB/cm/MHz', referenceFrequency: '3 MHz' }, 1],
  [{ attenuation: '2 dB/cm/MHz', attenuationPower: 2 }, 0.5],
  [{ attenuation: '23 Np/m', referenceFrequency: '500 kHz' }, (0.23 * 20) / Math.LN10],
])('%j takes %d dB in a centimetre at 500 kHz', async (loss, decibels) => {
  const results = await runWaves(CPU, {
    model: 'wave',
    grid: { size: ['12 mm'] },
    medium: { speed: 1500, ...loss },
    sources: { s: { kind: 'plane', position: ['0.5 mm'], signal: { kind: 'sine', frequency: '500 kHz' } } },
    probes: { near: { position: ['1.5 mm'] }, far: { position: ['11.5 mm'] } },
  });
  const [near, far] = ['near', 'far'].map((name) => results.table('summary').numbers(`${name}.rms_Pa`)[0]);
  expectWithin([20 * Math.log10(near / far)], [decibels], 0.03);
});
