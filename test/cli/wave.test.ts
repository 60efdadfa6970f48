import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { fileOf, spikewave } from '../support/cli';
import { range } from '../support/numbers';
import { scratchPath } from '../support/scratch';
import { digestsOf, npyOf, pointSource, probesAt, ricker, waves } from '../support/wave';

const run = (file, out, ...flags) => spikewave(['run', file, '--out', out, '--device', 'cpu', ...flags]);

test('results with inputs run again to the same bytes, when moved and onto themselves', async () => {
  const study = scratchPath('study');
  const experiment = waves([12, 10], {
    steps: 60,
    medium: {
      speed: { file: 'speed/map.npy' },
      density: { file: 'density/map.npy', unit: 'g/cm3' },
      regions: { wall: { shape: 'mask', file: 'a wall.png', solid: 'rigid' } },
    },
    sources: { s: pointSource([2, 2], { kind: 'file', file: 'ping.csv', interval: 4 }) },
    probes: probesAt([[4, 8]]),
    fields: { peak: { kind: 'peak', format: 'both' } },
    sweep: { 'sources.s.position.0': [2, 3] },
  });
  const files = {
    'study.json': JSON.stringify(experiment),
    'speed/map.npy': npyOf(
      [12, 10],
      range(120).map((i) => 1 + i / 200),
    ),
    'density/map.npy': npyOf(
      [12, 10],
      range(120).map((i) => 2 - i / 200),
    ),
    'a wall.png': encode({ width: 3, height: 1, channels: 1, data: Uint8Array.of(255, 255, 0) }),
    'ping.csv': 'p\n0\n1\n0\n-1\n0\n',
  };
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(study, name)), { recursive: true });
    writeFileSync(join(study, name), contents);
  }
  const [first, moved, again] = [scratchPath(), scratchPath(), scratchPath()];
  expect(await run(join(study, 'study.json'), first)).toMatchObject({ status: 0 });
  const digests = digestsOf(first);
  expect(Object.keys(digests).filter((file) => file.startsWith('inputs/'))).toHaveLength(4);

  rmSync(study, { recursive: true });
  renameSync(first, moved);
  const copy = join(moved, 'experiment.json');
  expect(await run(copy, again)).toMatchObject({ status: 0 });
  expect(digestsOf(again)).toEqual(digests);
  expect(await run(copy, moved)).toMatchObject({ status: 2 });
  expect(await run(copy, moved, '--force')).toMatchObject({ status: 0 });
  expect(digestsOf(moved)).toEqual(digests);

  expect(await run(copy, moved, '--force', '--set', 'sweep={}')).toMatchObject({ status: 0 });
  expect(Object.keys(digestsOf(moved)).filter((file) => file.endsWith('.npy') && file.startsWith('fields/'))).toEqual([
    'fields/peak.npy',
  ]);
});

async function refusal(experiment) {
  const out = scratchPath();
  const { status, stdout, stderr } = await run(fileOf(experiment), out);
  expect({ status, stdout, made: existsSync(out) }, stderr).toEqual({ status: 2, stdout: '', made: false });
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

test.each([
  ['an unstable step', waves([9, 9], { steps: 5, dt: 1 }), /:\d+:\d+: dt: .* largest step that works/],
  [
    'a missing file',
    waves([9], { steps: 5, medium: { speed: { file: 'c.npy' } } }),
    /medium\.speed\.file: .*no such file/,
  ],
  [
    'a peak of speed so narrow that only the solver meets it',
    waves([1500, 1500], { steps: 5, boundaries: 'soft', medium: { speed: '1 + 9*exp(-9*((x - 2)^2 + (y - 2)^2))' } }),
    /At \(2, 2\) m the speed is 10 m\/s/,
  ],
])('%s is refused, and leaves no folder', async (_, experiment, message) => {
  expect(await refusal(experiment)).toMatch(message);
});

test.each([[[1e4, 1e4, 1e4]], [[2000, 2000, 2000]]])(
  '%j points are refused with a size that check accepts',
  async (points) => {
    const [, shape] = /([\d,× ]+) points would fit/.exec(await refusal(waves(points, { steps: 5 })));
    const smaller = waves(shape.replaceAll(',', '').split('×').map(Number), { steps: 5 });
    expect(await spikewave(['check', fileOf(smaller)])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('valid wave experiment'),
    });
  },
);

test('a coarse grid runs, with a warning on standard error', async () => {
  const experiment = waves([9], { steps: 5, sources: { s: pointSource([4], ricker(0.3)) } });
  expect(await run(fileOf(experiment), scratchPath())).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringMatching(/warning: .*grid\.spacing: .* points a wavelength/),
  });
});
