import { execFileSync } from 'node:child_process';
import {
  cpSync,
  truncateSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/files/limits';
import { describeProblem } from '../../src/core/problem';
import { readExperimentFile } from '../../src/engine/store/inputs/experiment';
import { diskInputs } from '../../src/engine/store/inputs/disk';
import { portable } from '../../src/engine/store/inputs/portable';
import { removeStaleAttempts } from '../../src/engine/store/shards/folder';
import { checkDeviceNames } from '../../src/engine/store/folder';
import { loadWith, runWith } from '../support/circuit';
import { fileOf, spikewave } from '../support/cli';
import { CPU, GPU } from '../support/engine';
import { cells, probe } from '../support/experiments';
import { problemsOf } from '../support/problems';
import { scratchPath } from '../support/scratch';

const experiment = fileOf(cells({ duration: 1 }));
const run = (out, ...more) =>
  spikewave(['run', experiment, '--out', out, '--device', 'cpu', '--threads', '1', ...more]);

test.each([['inputs'], ['.unfinished'], ['.unfinished/spool'], ['.moving.json.new'], ['shards', '--shard', '1/1']])(
  'a link at %s does not lead a run out of its folder',
  async (name, ...more) => {
    const [out, outside] = [scratchPath(), scratchPath('outside')];
    for (const folder of [dirname(join(out, name)), outside]) mkdirSync(folder, { recursive: true });
    writeFileSync(join(outside, 'thesis.csv'), 'mine');
    writeFileSync(join(out, 'run.json'), JSON.stringify({ files: ['inputs/thesis.csv'] }));
    symlinkSync(outside, join(out, name), 'junction');
    expect(await run(out, '--force', ...more)).toMatchObject({ status: 2, stderr: expect.stringContaining('a link') });
    expect(readdirSync(outside)).toEqual(['thesis.csv']);
  },
);

test('a shard cannot make a merge copy or write a file elsewhere', async () => {
  const [linked, escaping, outside] = [scratchPath(), scratchPath(), scratchPath('outside')];
  expect((await run(linked, '--shard', '1/1')).status).toBe(0);
  cpSync(linked, escaping, { recursive: true });

  const file = join(linked, 'shards/1-of-1/experiment.json');
  renameSync(file, outside);
  symlinkSync(outside, file);
  expect(await spikewave(['merge', linked])).toMatchObject({ status: 2, stderr: expect.stringContaining('a link') });

  const record = join(escaping, 'shards/1-of-1/shard.json');
  writeFileSync(record, readFileSync(record, 'utf8').replace('"timings.csv"', '"../1-of-1/timings.csv"'));
  expect(await spikewave(['merge', escaping])).toMatchObject({ status: 2, stderr: expect.stringContaining('garbled') });
});

test('a link that poses as a stale attempt is not cleared', async () => {
  const [out, outside] = [folderWith({ 'notes.txt': '' }), folderWith({ 'thesis.csv': 'mine' })];
  utimesSync(outside, 0, 0);
  symlinkSync(outside, join(out, '.unfinished-1-of-1-old'), 'junction');
  await removeStaleAttempts(out);
  expect(readdirSync(outside)).toEqual(['thesis.csv']);
});

function folderWith(files) {
  const folder = scratchPath('study');
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

test('an experiment cannot copy hidden files into its results, by name or through a link', () => {
  const home = folderWith({ '.keys/key': 'secret', '.store/a.swc': 'data', 'data/b.0': 'data', 'study/a': '' });
  symlinkSync(join(home, '.keys'), join(home, 'study/link'), 'junction');
  const inputs = diskInputs((name) => join(home, 'study', name));
  for (const name of ['../.keys/key', 'link/key']) expect(() => inputs.read(name)).toThrow('hidden or system file');
  for (const name of ['../.store/a.swc', '../data/b.0']) expect(String(inputs.read(name))).toBe('data');
  expect(() => inputs.read('//study/a')).toThrow('another machine');
});

test('a file is refused by its size or kind, without being read', async () => {
  const folder = folderWith({ 'a.csv': '', 'a.png': '', signal: '' });
  const inputs = diskInputs((name) => join(folder, name));
  for (const name of ['a.csv', 'a.png', 'signal']) truncateSync(join(folder, name), 128e6 + 1);
  expect(() => inputs.read('a.csv')).toThrow('The limit for a text table is 64 MB');
  expect(() => inputs.read('a.png')).toThrow('The limit for a PNG image is 128 MB');
  expect(() => inputs.read('signal', LIMITS.table)).toThrow('The limit for a text table is 64 MB');
  if (process.platform === 'win32') return;
  execFileSync('mkfifo', [join(folder, 'pipe')]);
  expect(() => inputs.read('pipe')).toThrow('a device or a pipe');
  await expect(readExperimentFile(join(folder, 'pipe'))).rejects.toThrow('a device or a pipe');
});

test('copies get names that are distinct, plain files on every system', () => {
  const names = ['NUL', 'a/con.csv', '../x.csv', 'X.CSV', 'x.', 'x', '__proto__', '..\\..\\a:b'];
  const stimuli = names.map((file, i) => [`s${i}`, { kind: 'file', target: 'cells', file }]);
  const files = Object.fromEntries(names.map((name) => [name, 't,I (nA)\n0,1\n1,1']));
  const { copies } = portable(loadWith(cells({ stimuli: Object.fromEntries(stimuli) }), files).experiment);
  expect([...copies.values()]).toEqual(
    ['_NUL', '_con.csv', 'x.csv', 'X-2.CSV', 'x_', 'x', '__proto__', 'a_b'].map((name) => `inputs/${name}`),
  );
});

test('a name that Windows takes for a device cannot name a file of results there', () => {
  expect(problemsOf(cells({ probes: { Aux: probe('v', 'all') } }))).toEqual([]);
  expect(() => checkDeviceNames('out', ['probes/Aux.csv'], 'linux')).not.toThrow();
  expect(() => checkDeviceNames('out', ['probes/auxiliary.csv'], 'win32')).not.toThrow();
  for (const file of ['probes/Aux.csv', 'fields/com1.0.npy'])
    expect(() => checkDeviceNames('out', ['summary.csv', file], 'win32')).toThrow(`${file} for a device`);
});

test('keys reach no prototype, and command no terminal', () => {
  for (const path of ['__proto__.a', 'constructor.prototype.a', 'parameters.__proto__', 'probes.__proto__.a']) {
    expect(problemsOf(cells(), { [path]: 1 })).not.toEqual([]);
    expect(problemsOf(cells({ sweep: { [path]: [1] } }))).not.toEqual([]);
  }
  expect(problemsOf(JSON.stringify(cells()).replace('{', '{"__proto__":{"a":1},'))).toMatchObject([
    { path: '__proto__' },
  ]);
  expect({}).not.toHaveProperty('a');
  expect(describeProblem(problemsOf(cells({ '\x1b[2J': 1 }))[0])).not.toContain('\x1b');
});

test.each([CPU, GPU])('words of JavaScript and WGSL are names like any other ($name)', async (backEnd) => {
  const named = ([group, channel, gate, parameter, synapse, stimulus]) => ({
    model: 'neuron',
    duration: 10,
    parameters: { [parameter]: 2 },
    populations: {
      [group]: {
        size: 2,
        cell: {
          preset: 'squid',
          channels: { [channel]: { gmax: 1, reversal: -60, gates: { [gate]: { inf: `1/${parameter}`, tau: 1 } } } },
        },
      },
    },
    stimuli: { [stimulus]: { kind: 'step', target: group, amplitude: 20 } },
    projections: {
      [synapse]: {
        from: group,
        to: group,
        connect: { kind: 'all' },
        synapse: { kind: 'exp', tau: 2, reversal: 0 },
        weight: 5,
        delay: 1,
      },
    },
    probes: { [group]: probe('v', 0, group), [gate]: probe(`${channel}.${gate}`, 0, group) },
    sweep: { [`parameters.${parameter}`]: [2, 3] },
  });
  const rowsOf = async (names) => (await runWith(backEnd, named(names.split(' ')), {})).table('traces').rows;
  const plain = await rowsOf('a b c d e f');
  expect(await rowsOf('constructor toString valueOf constructor hasOwnProperty constructor')).toEqual(plain);
  expect(await rowsOf('fn let main f32 loop t1')).toEqual(plain);
});
