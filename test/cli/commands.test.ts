import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { EXAMPLES } from '../../src/core/examples';
import { estimate } from '../../src/core/experiment/estimate';
import { fileOf, spikewave, withoutGpu } from '../support/cli';
import { simulate } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { VULKAN } from '../support/platform';
import { load } from '../support/problems';
import { scratchPath } from '../support/scratch';

async function output(args, env = {}) {
  const { status, stdout, stderr } = await spikewave(args, env);
  expect(status, stderr).toBe(0);
  return stdout;
}

describe('check', () => {
  test('says the size, time step, memory and output', async () => {
    const said = await output(['check', fileOf(cells({ size: 30_002, sweep: { duration: [10, 20] } }))]);
    for (const line of [
      /^Size +30,002 cells, f32$/m,
      /^Time step +0\.01 ms \(chosen\)$/m,
      /^Length .*1,000 to 2,000 steps$/m,
      /^Sweep +2 points/m,
      /^Memory +about [\d.]+ MB/m,
      /^Output +about .*spikes\.csv/m,
    ])
      expect(said).toMatch(line);
  });

  test('warns of a duration that is rounded, and refuses bad input', async () => {
    const file = fileOf(cells({ duration: 1.004, dt: 0.01 }));
    expect(await spikewave(['check', file])).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^warning: .*:\d+:\d+: duration: .* 1 ms is used/),
    });
    expect(await spikewave(['check', file, '--set', 'dt=-1'])).toMatchObject({ status: 2, stdout: '' });
  });

  test('refuses a point in f64 that the CPU cannot hold, in the words of run', async () => {
    const file = fileOf({
      model: 'wave',
      steps: 5,
      grid: { points: [900, 900, 600], spacing: 1 },
      medium: { speed: 1 },
    });
    expect(await output(['check', file])).toContain('it needs a GPU with room');
    const checked = await spikewave(['check', file, '--precision', 'f64']);
    expect(checked).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining('the CPU can give') });
    const run = await spikewave(['run', file, '--precision', 'f64', '--out', scratchPath(), '--device', 'cpu']);
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(/error: .*/.exec(checked.stderr)[0]) });
  });

  test.each([
    ['UTF-8', (text) => Buffer.from(text)],
    ['UTF-16', (text) => Buffer.from(text, 'utf16le')],
    ['big-endian UTF-16', (text) => Buffer.from(text, 'utf16le').swap16()],
  ])('reads %s with a byte-order mark', async (_, encode) => {
    const file = fileOf(encode(`\ufeff${JSON.stringify(cells({ dt: '25 µs' }))}\r\n`));
    expect(await output(['check', file])).toMatch(/^Time step +0\.025 ms$/m);
  });

  test.each(['f32', 'f64'])('expects the size of %s output to within a quarter', async (precision) => {
    const experiment = cells({
      size: 20,
      precision,
      sampleInterval: 0.05,
      record: { spikes: false },
      probes: { v: probe('v'), n: probe('k.n', 'all') },
    });
    const written = Object.values((await simulate(experiment)).bytes()).join('').length;
    expect(Math.abs(estimate(load(experiment)).outputBytes / written - 1)).toBeLessThan(0.25);
  });
});

describe('devices', () => {
  test('lists the CPU and the GPUs with their ids', async () => {
    expect(await output(['devices'])).toMatch(/^id +kind +name\ncpu +cpu +\S.*\ngpu0 +gpu +\S/);
  });

  test.runIf(VULKAN)('lists the CPU alone where there is no GPU, and says so', async () => {
    expect(await spikewave(['devices'], withoutGpu())).toEqual({
      status: 0,
      stdout: expect.stringMatching(/^id .*\ncpu .*\n$/),
      stderr: expect.stringContaining('Everything runs on the CPU'),
    });
  });
});

describe('examples', () => {
  test('lists them all', async () => {
    expect((await output(['examples'])).match(/^\S+/gm)).toEqual(EXAMPLES.map(({ name }) => name));
  });

  test('prints one as its file', async () => {
    expect(await output(['examples', EXAMPLES[0].name])).toBe(EXAMPLES[0].text);
  });

  test('suggests the nearest name', async () => {
    expect(await spikewave(['examples', 'ficurve'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"fi-curve"'),
    });
  });
});

test('bench measures each size', async () => {
  const said = await output(['bench', '--device', 'cpu', '--seconds', '0.05'], withoutGpu());
  const rows = [...said.matchAll(/^([\d,]+) +([\d.]+) \w? ?cell-steps\/s/gm)];
  expect(rows.map(([, size, rate]) => [size, rate > 0])).toEqual([
    ['302', true],
    ['30,002', true],
    ['1,000,000', true],
  ]);
});

test('--help names the commands, the flags of run and the exit statuses', async () => {
  const [general, run] = [await output(['--help']), await output(['run', '--help'])];
  for (const word of ['run', 'check', 'devices', 'examples', 'bench'])
    expect(general).toMatch(new RegExp(`^  ${word} `, 'm'));
  for (const flag of ['out', 'device', 'threads', 'precision', 'set', 'csv', 'force'])
    expect(run).toContain(`--${flag} `);
  expect(general).toContain('130 interrupted');
});

test('--version is that of the package', async () => {
  expect(await output(['--version'])).toBe(`${version}\n`);
});
