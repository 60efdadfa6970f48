import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { beforeAll, expect, test } from 'vitest';
import { cells } from '../support/experiments';
import { ROOT, scratchPath } from '../support/scratch';

const project = scratchPath('project');
const installed = join(project, 'node_modules/spikewave');
const start = (program, args, cwd = project) => promisify(execFile)(program, args, { cwd });

const PROGRAM = `
import { run } from 'spikewave';
const results = await run(${JSON.stringify(cells())}, { device: 'cpu' });
console.log((await results.table('spikes')).time_ms.length);
`;

beforeAll(async () => {
  mkdirSync(installed, { recursive: true });
  await start(process.execPath, [process.env.npm_execpath, 'pack', '--pack-destination', project], ROOT);
  const archive = readdirSync(project).find((name) => name.endsWith('.tgz'));
  await start('tar', ['-xzf', archive, '--strip-components=1', '-C', 'node_modules/spikewave']);
}, 600_000);

test('a program that imports the packed package runs, ends by itself, and leaves nothing', async () => {
  writeFileSync(join(project, 'program.mjs'), PROGRAM);
  const before = readdirSync(project);
  expect(await start(process.execPath, ['program.mjs'])).toEqual({ stdout: '2\n', stderr: '' });
  expect(readdirSync(project)).toEqual(before);
});

test('it runs as well when it is given to `node --eval`', async () => {
  const args = ['--input-type=module', '--eval', PROGRAM];
  expect(await start(process.execPath, args)).toEqual({ stdout: '2\n', stderr: '' });
});

const MISTAKES = `
import { live, run } from 'spikewave';
// @ts-expect-error
await run({}, { device: 1 });
// @ts-expect-error
await live({}, { watch: { field: 'loudness' }, onFrame: () => undefined });
`;

test("its types stand alone, fit the manual's examples, and catch a wrong option", async () => {
  const manual = readFileSync(join(ROOT, 'docs/api.md'), 'utf8');
  const examples = [...manual.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
  expect(examples).not.toEqual([]);
  writeFileSync(join(project, 'manual.mts'), examples.join(''));
  writeFileSync(join(project, 'typed.mts'), MISTAKES);
  const options = ['--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022', 'manual.mts', 'typed.mts'];
  const { stdout } = await start(process.execPath, [join(ROOT, 'node_modules/typescript/bin/tsc'), ...options]);
  expect(stdout).toBe('');
});

test('it holds no rig and no test', () => {
  expect(readdirSync(installed).filter((name) => ['tools', 'test', 'bench', 'src'].includes(name))).toEqual([]);
});
