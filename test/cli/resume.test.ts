import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { unfinishedIn } from '../../src/engine/store/unfinished';
import { fileOf, spikewave, start } from '../support/cli';
import { simulate } from '../support/engine';
import { cells, ENDLESS, probe } from '../support/experiments';
import { POSIX } from '../support/platform';
import { ROOT, scratchPath } from '../support/scratch';
import { begin, network, stopped } from '../support/stops';
import { digestsOf, draws, loadWaves, pointSource, probesAt, ricker, waves } from '../support/wave';

const FLAGS = ['--device', 'cpu', '--threads', '1', '--checkpoint', '0'];

const sweep = waves([40, 30], {
  order: 2,
  dt: 0.5,
  sources: { shot: pointSource([9, 9], ricker(0.08)) },
  probes: probesAt([[14, 12]]),
  fields: { film: { kind: 'series', interval: 500, format: 'both' } },
  sweep: { steps: [6000, 6100, 6200, 6300], 'sources.shot.signal.frequency': [0.06, 0.08] },
});

/** Gives the folder, and the share at which each stop left it. */
async function stopAtSeededMoments(experiment, seed) {
  const [out, { uniform }, shares] = [scratchPath(), draws(seed), []];
  // The last stop falls among the writing of the CSV files and their renames.
  const moments = [uniform(0.05, 0.4), uniform(0.4, 0.8), 1];
  for (const [i, moment] of moments.entries()) {
    const args = i === 0 ? ['run', fileOf(experiment), '--out', out, ...FLAGS] : ['resume', out, '--checkpoint', '0'];
    const { child, said, ended } = start(args);
    const reached = () => said.stderr.includes('Running on') && (unfinishedIn(out)?.share ?? 1) >= moment;
    await expect.poll(() => child.exitCode !== null || reached(), { interval: 2 }).toBe(true);
    await sleep(uniform(0, 15));
    child.kill((i + seed) % 2 ? 'SIGKILL' : 'SIGINT');
    expect([0, 130, null], said.stderr).toContain((await ended).status);
    if (existsSync(join(out, 'run.json'))) break;
    shares.push(unfinishedIn(out).share);
    expect(shares.at(-1)).toBeGreaterThanOrEqual(moment);
  }
  return { out, shares };
}

test.each([
  ['a run', 1, network({ duration: 600, sampleInterval: 0.1 })],
  ['a sweep', 2, sweep],
])('%s that is killed and interrupted at seeded moments ends with the same bytes', async (_, seed, experiment) => {
  let [out, shares] = ['', []];
  // A test that was kept waiting sends its first signal when all is solved, and must then try again.
  while (!(shares[0] < 1)) ({ out, shares } = await stopAtSeededMoments(experiment, seed));
  expect(await spikewave(['resume', out])).toMatchObject({ status: 0 });
  expect(digestsOf(out)).toEqual(digestsOf((await simulate(experiment)).folder));
});

test('resume says when there is nothing to do, and run --resume takes only the same experiment', async () => {
  const [{ folder }, out, file] = [await simulate(cells()), scratchPath(), fileOf(ENDLESS)];
  expect(await spikewave(['resume', folder])).toMatchObject({ status: 0, stderr: expect.stringContaining('finished') });
  expect(await spikewave(['resume', out])).toMatchObject({ status: 2, stderr: expect.stringContaining('no such') });
  for (const words of ['Running on', 'Resuming']) {
    const { child, said, ended } = start(['run', file, '--out', out, '--resume', ...FLAGS]);
    await expect.poll(() => said.stderr).toContain(words);
    child.kill('SIGKILL');
    await ended;
  }
  const other = await spikewave(['run', file, '--out', out, '--resume', '--set', 'temperature=9']);
  expect(other).toMatchObject({ status: 2, stderr: expect.stringContaining('temperature is 9, not 6.3') });
});

/** A disk of its own where one can be mounted. Otherwise a limit on the size of files stands in. */
function scarceDisk() {
  const disk = scratchPath('disk');
  mkdirSync(disk);
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=32m', 'tmpfs', disk]).status !== 0)
    return { disk, limit: '1000', fill: () => undefined, free: () => undefined };
  onTestFinished(() => void spawnSync('umount', ['-l', disk]));
  const ballast = join(disk, 'ballast');
  const fill = () => {
    expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 25))).toThrow('ENOSPC');
    truncateSync(ballast, statSync(ballast).size - 500_000);
  };
  return { disk, limit: 'unlimited', fill, free: () => rmSync(ballast) };
}

test.runIf(POSIX)('a run that fills its disk says so, and is finished once there is room', async () => {
  const experiment = cells({ size: 64, duration: 1000, sampleInterval: 0.5, probes: { v: probe('v', 'all') } });
  const { disk, limit, fill, free } = scarceDisk();
  const out = join(disk, 'results');
  // A run does not start on a disk that is too full, so this one fills after the start.
  const stop = new AbortController();
  await stopped(begin(loadWaves(experiment), out, { signal: stop.signal, onChoice: () => stop.abort() }));
  fill();
  const command = [process.execPath, join(ROOT, 'bin/spikewave.js'), 'resume', out, '--checkpoint', '0'];
  const child = spawn('sh', ['-c', 'ulimit -f "$0"; exec "$@"', limit, ...command]);
  let said = '';
  child.stderr.setEncoding('utf8').on('data', (text) => (said += text));
  expect((await once(child, 'close'))[0], said).toBe(1);
  expect(said).toMatch(/The disk is full.*spikewave resume/s);
  expect(readdirSync(out)).toEqual(['.unfinished']);
  free();
  expect(await spikewave(['resume', out])).toMatchObject({ status: 0 });
  expect(digestsOf(out)).toEqual(digestsOf((await simulate(experiment)).folder));
});

/** Those that live, as [id, parent's id]. */
const processes = () =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,state='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .filter((line) => !line.includes('Z'))
    .map((line) => line.match(/\d+/g).map(Number));

test.runIf(POSIX)('no child outlives kill -9, not even a GPU process that is stopped', async () => {
  const out = scratchPath();
  const { child, said } = start(['run', fileOf(ENDLESS), '--out', out, '--device', 'gpu', '--checkpoint', '0']);
  await expect.poll(() => unfinishedIn(out)?.share, { message: said.stderr }).toBeGreaterThan(0);
  const children = processes().flatMap(([pid, parent]) => (parent === child.pid ? [pid] : []));
  const commandOf = (pid) => execFileSync('ps', ['-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
  const hosts = children.filter((pid) => commandOf(pid).includes('gpu-host.js'));
  expect(hosts).toHaveLength(1);
  process.kill(hosts[0], 'SIGSTOP');
  child.kill('SIGKILL');
  await expect.poll(() => processes().filter(([pid]) => children.includes(pid)), { interval: 100 }).toEqual([]);
});
