import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { unfinishedIn } from '../../src/engine/store/unfinished';
import { fileOf, spikewave, start, withoutGpu } from '../support/cli';
import { simulate } from '../support/engine';
import { cells, ENDLESS, probe, step } from '../support/experiments';
import { POSIX, VULKAN } from '../support/platform';
import { contentsOf, resultsIn } from '../support/results';
import { ROOT, scratchPath } from '../support/scratch';

const experiment = cells({ size: 3, sampleInterval: 1, probes: { v: probe('v') } });

async function run(given, flags, { out = scratchPath(), env = {} } = {}) {
  return { ...(await spikewave(['run', fileOf(given), '--out', out, ...flags], env)), ...resultsIn(out) };
}

/** Starts a run that never ends, and waits until it has its folder. */
async function startEndless(out, flags) {
  const running = start(['run', fileOf(ENDLESS), '--out', out, '--threads', '1', ...flags]);
  await expect.poll(() => running.said.stderr).toContain('Running on');
  return running;
}

test.each(['cpu', 'gpu'])("on the %s it writes the engine's bytes, and speaks on standard error", async (device) => {
  const ran = await run(experiment, ['--device', device]);
  expect(ran).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining(`to ${ran.folder}`) });
  expect(ran.record().devices).toMatchObject([{ kind: device }]);
  expect(ran.bytes()).toEqual((await simulate(experiment, { device })).bytes());
});

test('flags act as edits of the file would, and experiment.json holds them', async () => {
  const sets = [
    'temperature=10',
    'stimuli.drive.amplitude=0.2 nA',
    'probes.v.cell=[0,2]',
    'populations.cells.cell.v0={"from":-70,"to":-60}',
  ];
  const flags = ['--device', 'cpu', '--csv', 'semicolon', '--threads', '3'];
  const ran = await run(experiment, [...flags, '--precision', 'f64', ...sets.flatMap((set) => ['--set', set])]);
  const edited = cells({
    size: 3,
    sampleInterval: 1,
    temperature: 10,
    precision: 'f64',
    drive: step('0.2 nA'),
    cell: { preset: 'squid', v0: { from: -70, to: -60 } },
    probes: { v: probe('v', [0, 2]) },
  });
  const expected = (await simulate(edited, { csv: 'semicolon' })).bytes();
  expect(ran.bytes()).toEqual({ ...expected, 'experiment.json': expect.any(String) });
  expect(ran.record().devices[0].name).toContain('3 threads');
  expect((await run(ran.bytes()['experiment.json'], flags)).bytes()).toEqual(ran.bytes());
});

test('a point that diverges gives status 1, and the results of the rest', async () => {
  const sweep = { 'stimuli.drive.amplitude': [1, 300] };
  const ran = await run(cells({ cell: { v0: -64 }, sweep }), ['--device', 'cpu']);
  expect(ran).toMatchObject({ status: 1, stderr: expect.stringMatching(/point 1 diverged at 3.55 ms: the voltage/) });
  expect(ran.table('summary').text('status')).toEqual(['ok', 'diverged']);
});

test('output that nobody reads ends neither a run nor a listing', async () => {
  const out = scratchPath();
  for (const args of [
    ['run', fileOf(experiment), '--out', out, '--device', 'cpu'],
    ['examples', 'fi-curve'],
  ]) {
    const { child, ended } = start(args);
    child.stdout.destroy();
    child.stderr.destroy();
    expect((await ended).status).toBe(0);
  }
  expect(resultsIn(out).record().state).toBe('complete');
});

test('results are replaced only with --force', async () => {
  const { folder: out } = await simulate(experiment);
  const before = contentsOf(out);
  expect(await run(cells(), ['--device', 'cpu'], { out })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--force'),
  });
  expect(contentsOf(out)).toEqual(before);
  const forced = await run(cells(), ['--device', 'cpu', '--force'], { out });
  expect([forced.status, forced.bytes()]).toEqual([0, (await simulate(cells())).bytes()]);
});

test('an experiment.json that no run wrote is never replaced', async () => {
  const out = scratchPath();
  mkdirSync(out);
  writeFileSync(join(out, 'experiment.json'), '// Mine.');
  expect(await run(cells(), ['--device', 'cpu', '--force'], { out })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no run wrote'),
  });
  expect(contentsOf(out)).toEqual({ 'experiment.json': '// Mine.' });
});

describe.runIf(POSIX)('an interrupted run', () => {
  test.each(['cpu', 'gpu'])('on the %s gives status 130, and leaves only its work', async (device) => {
    const out = scratchPath();
    const { child, ended } = await startEndless(out, ['--device', device]);
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ status: 130, stderr: expect.stringContaining('Interrupted') });
    expect(readdirSync(out)).toEqual(['.unfinished']);
  });

  // Slurm signals every process of a job. The run leads a group of its own here, so that the signal reaches only it.
  test.each(['SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'])('is kept after %s to all its processes', async (signal) => {
    const out = scratchPath();
    const args = ['run', fileOf(ENDLESS), '--out', out, '--device', 'gpu', '--checkpoint', '0.01'];
    const { child, ended } = start(args, {}, { detached: true });
    await expect.poll(() => unfinishedIn(out)?.share).toBeGreaterThan(0);
    process.kill(-child.pid, signal);
    const { status, stderr } = await ended;
    expect(status).toBe(130);
    expect(stderr).toContain('The run is kept');
    expect(stderr).not.toMatch(/Debugger|warning/);
  });

  test('under npm start ends when npm alone is sent SIGTERM', async () => {
    const args = ['run', fileOf(ENDLESS), '--out', scratchPath(), '--device', 'cpu', '--threads', '1'];
    const npm = spawn('npm', ['start', '--', ...args], {
      cwd: ROOT,
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let [said, closed] = ['', false];
    npm.stderr.setEncoding('utf8').on('data', (text) => (said += text));
    // The pipe closes only when the run has ended too.
    npm.on('close', () => (closed = true));
    onTestFinished(() => void (closed || process.kill(-npm.pid, 'SIGKILL')));
    await expect.poll(() => said).toContain('Running on');
    npm.kill('SIGTERM');
    await expect.poll(() => closed).toBe(true);
    expect(said).toContain('Interrupted');
  });

  test.each(['SIGINT', 'SIGKILL'])(
    'with --force keeps the old results after %s, and frees the folder',
    async (signal) => {
      const { folder: out } = await simulate(experiment);
      const before = contentsOf(out);
      const { child, ended } = await startEndless(out, ['--device', 'cpu', '--force']);
      child.kill(signal);
      await ended;
      expect(contentsOf(out)).toMatchObject(before);
      expect((await run(experiment, ['--device', 'cpu', '--force'], { out })).status).toBe(0);
      expect(readdirSync(out).sort()).toEqual(Object.keys(before));
    },
  );
});

test.runIf(POSIX)('a second run cannot use the folder of one under way, even with --force', async () => {
  const out = scratchPath();
  const { child, ended } = await startEndless(out, ['--device', 'cpu']);
  const second = await run(experiment, ['--device', 'cpu', '--force'], { out });
  expect(second).toMatchObject({ status: 2, stderr: expect.stringContaining(`Another run (process ${child.pid})`) });
  child.kill('SIGINT');
  expect((await ended).status).toBe(130);
});

describe.runIf(VULKAN)('with no GPU', () => {
  test('auto runs on the CPU, says why, and keeps what it measured', async () => {
    const env = withoutGpu();
    const ran = await run(experiment, [], { env });
    expect(ran).toMatchObject({ status: 0, stderr: expect.stringMatching(/Running on cpu, .*: .*GPU/) });
    expect(ran.table('spikes').rows).toHaveLength(6);
    expect(existsSync(join(env.SPIKEWAVE_CACHE, 'costs.json'))).toBe(true);
  });

  test('auto says that there is none, when the run is long enough to want one', async () => {
    const { child, said, ended } = start(['run', fileOf(ENDLESS), '--out', scratchPath()], withoutGpu());
    await expect.poll(() => said.stderr).toMatch(/Running on cpu, .*: this machine has no usable hardware GPU/);
    child.kill('SIGINT');
    await ended;
  });

  test('--device gpu is refused with the way out', async () => {
    const ran = await run(experiment, ['--device', 'gpu'], { env: withoutGpu() });
    expect(ran).toMatchObject({ status: 2, stderr: expect.stringMatching(/No WebGPU adapter.* use --device cpu/) });
    expect(existsSync(ran.folder)).toBe(false);
  });
});
