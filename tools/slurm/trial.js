/** Tries `spikewave submit` on a real Slurm that lasts only as long as the trial. */
import assert from 'node:assert/strict';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt, NODE_BUNDLE } from '../../scripts/setup/bundles.js';
import { ensurePackages } from '../../scripts/setup/packages.js';
import { CLI } from '../../scripts/setup/places.js';
import { captured, quietly } from '../../scripts/setup/processes.js';
import { say, Stopped } from '../../scripts/setup/report.js';
import { environmentOf, start, stop } from './cluster.js';
import { MAX_ARRAY_SIZE } from './config.js';
import { until } from './daemons.js';

const SHARDS = MAX_ARRAY_SIZE + 2;

/** Each shard takes a second or so, which is time enough to cancel one as it runs. */
const EXPERIMENT = {
  model: 'neuron',
  duration: 500,
  dt: 0.01,
  sampleInterval: 1,
  populations: { cells: { size: 1000, cell: 'squid' } },
  stimuli: { drive: { kind: 'step', target: 'cells', amplitude: 0 } },
  probes: { v: { target: 'cells', cell: 0, variable: 'v' } },
  sweep: { 'stimuli.drive.amplitude': { from: 0, to: 12, count: 2 * SHARDS } },
};

/** @param {import('../../scripts/setup/processes.js').Options} options */
function unlessInterrupted(options) {
  if (process.exitCode) throw new Stopped(Number(process.exitCode));
  return options;
}

/**
 * @param {string} merged
 * @param {string} whole
 */
function assertSameResults(merged, whole) {
  /** @param {string} folder */
  const filesOf = (folder) =>
    readdirSync(folder)
      .filter((name) => !['shards', 'slurm', 'timings.csv', 'run.json'].includes(name))
      .sort();
  assert.deepEqual(filesOf(merged), filesOf(whole));
  for (const name of filesOf(whole))
    assert.ok(readFileSync(join(merged, name)).equals(readFileSync(join(whole, name))), `${name} differs`);
}

/**
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} env
 */
async function steps(folder, env) {
  const [file, whole] = [join(folder, 'sweep.json'), join(folder, 'whole')];
  const out = join(folder, `résultats d'été "100%j" $HOME`);
  /** @param {import('../../scripts/setup/processes.js').Command} command */
  const slurm = (...command) => quietly(command[0], command, unlessInterrupted({ env }));
  /** @type {(status: number, pattern: RegExp, ...args: string[]) => Promise<string[]>} */
  const spikewave = async (status, pattern, ...args) => {
    const ended = await captured([process.execPath, CLI, ...args], unlessInterrupted({ env }));
    assert.equal(ended.status, status, ended.output);
    return pattern.exec(ended.output) ?? assert.fail(ended.output);
  };
  const flags = ['--device', 'cpu', '--csv', 'semicolon', '--set', 'temperature=8 °C'];
  const submit = ['submit', file, '--out', out, '--shards', String(SHARDS), ...flags];
  writeFileSync(file, JSON.stringify(EXPERIMENT));
  await spikewave(0, /Wrote/, 'run', file, '--out', whole, ...flags);

  await spikewave(1, /invalid partition/i, ...submit, '--', '--partition=none');
  assert.ok(!existsSync(out));
  say('ok  a job that sbatch refuses leaves nothing behind');

  const ids = /shards 1-7 as job (\d+)[^]*shards 8-10 as job (\d+)[^]*merge as job (\d+)/;
  const [, first, ...others] = await spikewave(0, ids, ...submit, '--', '--hold', '--time=5');
  const queue = await slurm('squeue', '--noheader', '--array', '--format=%i');
  await spikewave(0, /Still queued or running: shards 1-10/, ...submit);
  await spikewave(2, /temperature is 9, not/, ...submit, '--set', 'temperature=9');
  assert.equal(await slurm('squeue', '--noheader', '--array', '--format=%i'), queue);
  say(`ok  ${SHARDS} shards go in two arrays; submitting again doubles none, and a changed experiment is refused`);

  writeFileSync(file, 'Edited while the jobs wait.');
  await slurm('scontrol', 'release', [first, ...others].join());
  const log = join(out, `slurm/logs/${first}_3.log`);
  assert.ok(await until(() => existsSync(log) && readFileSync(log, 'utf8').includes('Running on'), 120));
  await slurm('scancel', `${first}_3`);
  assert.ok(await until(async () => (await slurm('squeue', '--noheader')) === '', 300));
  assert.match(readFileSync(log, 'utf8'), /\(1 thread\)[^]*CANCELLED/);
  assert.match(readFileSync(join(out, `slurm/logs/${others[1]}-merge.log`), 'utf8'), /: shard 3 of 10/);
  assert.ok(!existsSync(join(out, 'run.json')));
  say('ok  with a running task cancelled, the merge names its shard and writes nothing');

  writeFileSync(file, JSON.stringify(EXPERIMENT));
  const written = () => statSync(join(out, `shards/1-of-${SHARDS}/shard.json`)).mtimeMs;
  const before = written();
  const [, again] = await spikewave(0, /Submitted shard 3 as job (\d+)/, ...submit, '--wait', '--', '-c', '2');
  assert.match(readFileSync(join(out, `slurm/logs/${again}_3.log`), 'utf8'), /\(2 threads\)/);
  assert.equal(written(), before);
  say('ok  the second submission runs that shard alone, on the two CPUs that it asked for');

  assertSameResults(out, whole);
  await spikewave(0, /Nothing is left to submit/, ...submit);
  say('ok  the merged results have the bytes of one run, in a folder with spaces, quotes, %, $ and accents');
}

export async function trial() {
  await ensurePackages();
  await ensureBuilt(NODE_BUNDLE);
  const work = mkdtempSync(join(tmpdir(), 'spikewave-trial-'));
  const cluster = `${work}-slurm`;
  // An interrupt ends the command under way or the next, and the cluster is then stopped as after any failure.
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => (process.exitCode = 130));
  try {
    await start(cluster);
    const env = environmentOf(cluster);
    say(`ok  ${(await quietly('sbatch', ['sbatch', '--version'], { env })).trim()} listens on loopback only`);
    await steps(work, env);
    rmSync(work, { recursive: true });
  } finally {
    await stop(cluster);
    if (existsSync(work)) say(`The trial's files are left in ${work}.`);
  }
}
