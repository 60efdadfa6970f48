/** A NeuroML cell whose channels are in other folders, wherever its experiment goes. */
import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inputsFrom } from '../../src/core/experiment/inputs';
import { loadExperiment } from '../../src/core/models';
import { inputsAt } from '../../src/engine/store/inputs/disk';
import { inputsOf, movedExperiment, pickedInput } from '../../src/api/workbench/inputs';
import { fileOf, spikewave } from '../support/cli';
import { cells } from '../support/experiments';
import { SQUID_FILES } from '../support/neuroml';
import { expectWithin } from '../support/numbers';
import { resultsIn } from '../support/results';
import { folderWith, scratchPath } from '../support/scratch';

const FILE = 'cells/squid.nml';
const textFor = (file) => JSON.stringify(cells({ cell: { file }, duration: 50 }));

function project(change = (text) => text) {
  const files = Object.entries({ ...SQUID_FILES, 'run.json': textFor(FILE) });
  return folderWith(Object.fromEntries(files.map(([name, text]) => [name, change(text)])));
}

async function run(file) {
  const folder = scratchPath();
  expect(await spikewave(['run', file, '--device', 'cpu', '--out', folder])).toMatchObject({ status: 0 });
  return { folder, spikes: resultsIn(folder).table('spikes').numbers('time_ms') };
}

test('it fires as the preset does, and again from its results alone', async () => {
  const [folder, elsewhere] = [project(), scratchPath()];
  const [first, preset] = [await run(join(folder, 'run.json')), await run(fileOf(cells({ duration: 50 })))];
  expect(preset.spikes).toHaveLength(4);
  expectWithin(first.spikes, preset.spikes, 1e-4);
  rmSync(folder, { recursive: true });
  renameSync(first.folder, elsewhere);
  expect(readdirSync(join(elsewhere, 'inputs'))).toEqual(['squid.nml']);
  expect((await run(join(elsewhere, 'experiment.json'))).spikes).toEqual(first.spikes);
});

const powerOfN = (text, inputs) =>
  loadExperiment(text, [], inputs).experiment.filled.populations.cells.cell.channels.k.gates.n.power;

test('the window and its devices read it when opened, and when saved elsewhere', () => {
  const folder = project();
  const { paths, inputs } = inputsOf(textFor(FILE), join(folder, 'run.json'));
  expect([inputsFrom(inputs), inputsAt(paths)].map((each) => powerOfN(textFor(FILE), each))).toEqual([4, 4]);
  const saved = movedExperiment(textFor(FILE), paths, join(folder, 'k', 'run.json'));
  expect(saved.names).toEqual({ '../cells/squid.nml': FILE });
  expect(powerOfN(saved.text, inputsAt(saved.paths))).toBe(4);
  rmSync(folder, { recursive: true });
  expect(movedExperiment(textFor(FILE), paths, join(folder, 'k', 'run.json')).text).toBe(saved.text);
});

test('two picked cells keep their own includes', () => {
  const first = pickedInput(join(project(), FILE), undefined, {});
  const other = project((text) => text.replace('instances="4"', 'instances="5"'));
  const second = pickedInput(join(other, FILE), undefined, first.paths);
  const page = inputsFrom({ [first.name]: first.bytes, [second.name]: second.bytes });
  for (const inputs of [page, inputsAt({ ...first.paths, ...second.paths })])
    expect([first, second].map(({ name }) => powerOfN(textFor(name), inputs))).toEqual([4, 5]);
});
