import { createHash, randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { sshArguments } from '../../src/api/remote/client/ssh';
import { Transfers } from '../../src/api/remote/client/transfers';
import { arrayBytes, packFrame, unpackFrame } from '../../src/api/remote/frame-packing';
import { InputStore } from '../../src/api/remote/input-store';
import { PIECE_BYTES } from '../../src/api/remote/protocol';
import { FramePacer } from '../../src/api/remote/server/frame-pacer';
import { scratchPath } from '../support/scratch';

describe('the ssh command', () => {
  test('has the host after the last option, and a port as a number', () => {
    const args = sshArguments({ host: 'ada@gpu-1.lab:2222', program: '' });
    expect(args.slice(-5)).toEqual(['-p', '2222', '--', 'ada@gpu-1.lab', 'spikewave serve --stdio']);
  });

  test.each([
    '',
    '-oBatchMode=no',
    '-l@lab',
    'ada@-lab',
    'lab true',
    'lab\n',
    '$(true)',
    '`true`',
    'a|b',
    'a%h',
    'a:b',
  ])('refuses the host %j', (host) => expect(() => sshArguments({ host, program: '' })).toThrow('Give a host as'));

  test.each(['spikewave; true', '-x', '~ada/spikewave', "/it's", '/a\\b', '/a!b', '/a\nb'])(
    'refuses the path %j',
    (program) => expect(() => sshArguments({ host: 'lab', program })).toThrow('Give the path'),
  );
});

/** A ring of waves in a field of 512², which is still at rest further out. */
const field = Float32Array.from({ length: 512 * 512 }, (_, i) => {
  const radius = Math.hypot((i % 512) - 200, Math.floor(i / 512) - 300);
  return radius < 300 ? Math.sin(radius / 5) / Math.sqrt(1 + radius) : 0;
});
const frame = { step: 7, playing: true, view: { pictures: [{ values: field }], trace: field.slice(150_000, 151_000) } };
const bytesOf = (values) => Buffer.from(values.buffer, values.byteOffset, values.byteLength);

describe('packed frames', () => {
  test('keep every bit if they are lossless', () => {
    const { step, view } = unpackFrame(packFrame(frame, 'lossless'));
    expect(step).toBe(7);
    expect(bytesOf(view.pictures[0].values).equals(bytesOf(field))).toBe(true);
  });

  test.each([
    [14, 2],
    [10, 4],
  ])('at %i bits err by no more than that, keep traces and zeros, and shrink %i times', (bits, factor) => {
    const packed = packFrame(frame, bits);
    const { view } = unpackFrame(packed);
    const { values } = view.pictures[0];
    const range = field.reduce((a, b) => Math.max(a, b)) - field.reduce((a, b) => Math.min(a, b));
    expect(field.reduce((most, value, i) => Math.max(most, Math.abs(value - values[i])), 0)).toBeLessThan(
      range / 2 ** bits,
    );
    expect(field.every((value, i) => value !== 0 || values[i] === 0)).toBe(true);
    expect(view.trace).toEqual(frame.view.trace);
    expect(arrayBytes(packed)).toBeLessThan(arrayBytes(frame) / factor);
  });

  test('keep a field that has diverged', () => {
    const values = field.slice().fill(NaN, 0, 1).fill(Infinity, 1, 2);
    const { view } = unpackFrame(packFrame({ view: { values } }, 10));
    expect([...view.values.slice(0, 2)]).toEqual([NaN, Infinity]);
  });
});

describe('the pacing of frames', () => {
  /** Simulates ten seconds of a run that has a frame ready every 16 ms, and gives the frames of the last five. */
  function simulate(rawBytes, bytesPerMs, roundTripMs) {
    const pacer = new FramePacer();
    const frames = [];
    let freeAt = 0;
    for (let now = 0; now < 10_000; now++) {
      for (const { id } of frames.filter(({ answeredAt }) => answeredAt === now))
        pacer.drawn({ id, heldMs: 0, roundTripMs }, now);
      if (now % 16 !== 0 || !pacer.hasRoom) continue;
      const packing = pacer.packingFor(rawBytes, true);
      const bytes = rawBytes / { none: 1, 14: 2, 10: 4 }[packing];
      const queuedMs = Math.max(freeAt - now, 0);
      freeAt = now + queuedMs + bytes / bytesPerMs;
      frames.push({ id: pacer.sent(bytes, now), now, packing, queuedMs, answeredAt: Math.ceil(freeAt + roundTripMs) });
    }
    const late = frames.filter(({ now }) => now >= 5000);
    return { pacer, late, packings: [...new Set(late.map(({ packing }) => packing))] };
  }

  test('sends them as they are over a fast link', () => {
    const { late, packings } = simulate(1e6, 100_000, 1);
    expect(packings).toEqual(['none']);
    expect(late.length).toBeGreaterThan(300);
  });

  test('rounds them over a slow link, lets none wait in a queue, and keeps a paused one exact', () => {
    const { pacer, late, packings } = simulate(1e6, 1000, 30);
    expect(packings).toEqual([10]);
    expect(Math.max(...late.map(({ queuedMs }) => queuedMs))).toBe(0);
    expect(pacer.packingFor(1e6, false)).toBe('lossless');
  });

  test('overlaps small ones over a distant link', () => {
    const oneAtATime = 5000 / 150;
    expect(simulate(20_000, 10_000, 150).late.length).toBeGreaterThan(3 * oneAtATime);
  });
});

describe('what a remote machine sends', () => {
  /** Stands in for a machine that offers these files. */
  function offering(files) {
    const download = { token: 1, files: Object.entries(files).map(([name, { length }]) => ({ name, size: length })) };
    const call = async (name, [, index, offset]) =>
      name === 'readPiece'
        ? deflateRawSync(Object.values(files)[index].subarray(offset, offset + PIECE_BYTES))
        : download;
    const root = scratchPath();
    const folder = join(root, 'results');
    mkdirSync(folder, { recursive: true });
    const transfers = new Transfers({ call }, new InputStore(join(root, 'inputs')), () => {});
    return { download, root, folder, transfers };
  }
  const text = Buffer.from('point\n0\n');

  test('arrives whole, however many pieces it has', async () => {
    const files = { 'fields/p.npy': randomBytes(5 * PIECE_BYTES + 3), 'spikes.csv': Buffer.alloc(0) };
    const { download, folder, transfers } = offering(files);
    await transfers.fetchResults(download, folder);
    for (const [name, bytes] of Object.entries(files))
      expect(readFileSync(join(folder, name)).equals(bytes)).toBe(true);
  });

  test.each(['../beside.csv', 'inputs/../../beside.csv', '..\\beside.csv', '.profile', 'start.sh'])(
    'cannot be called %s',
    async (name) => {
      const { download, root, folder, transfers } = offering({ 'summary.csv': text, [name]: text });
      await expect(transfers.fetchResults(download, folder)).rejects.toThrow('not one of the results');
      expect(readdirSync(root, { recursive: true })).toEqual(['results']);
    },
  );

  test('cannot be longer than it was said to be', async () => {
    const { download, folder, transfers } = offering({ 'summary.csv': text });
    download.files[0].size = 2;
    await expect(transfers.fetchResults(download, folder)).rejects.toThrow('changed on the remote machine');
  });

  test('is kept as a data file only under its own digest', async () => {
    const { root, transfers } = offering({ 'levels.csv': text });
    const key = `${createHash('sha256').update(text).digest('hex')}.csv`;
    await expect(transfers.fetchInput('run', 'a.csv', '../results')).rejects.toThrow('other than its digest');
    await expect(transfers.fetchInput('run', 'a.csv', '0'.repeat(64))).rejects.toThrow('does not match its digest');
    expect(existsSync(join(root, 'inputs'))).toBe(false);
    expect(await transfers.fetchInput('run', '../a.csv', key)).toBe(join(root, 'inputs', key));
  });
});
