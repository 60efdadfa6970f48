/** `spikewave import` writes an experiment that names a published model's own files. */
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { importedText } from '../../src/api/import';
import { parseSource } from '../../src/core/experiment/source';
import { inject, runWith, spikesOf } from '../support/circuit';
import { spikewave } from '../support/cli';
import { CPU_F64 } from '../support/engine';
import { cell, channel, density, neuroml, SQUID_FILES } from '../support/neuroml';
import { MODEL_FILES } from '../support/nmodl';
import { expectWithin } from '../support/numbers';
import { folderWith } from '../support/scratch';

function imported(files, name, ...more) {
  const folder = folderWith(files);
  return parseSource(
    importedText(
      join(folder, name),
      folder,
      more.map((each) => join(folder, each)),
    ),
  ).value;
}

test('the command prints an experiment that runs, and refuses what is no model', async () => {
  const folder = folderWith({ ...SQUID_FILES, 'notes.json': '{}' });
  const { status, stdout } = await spikewave(['import', join(folder, 'cells/squid.nml')]);
  const { file } = parseSource(stdout).value.populations.cell.cell;
  expect([status, resolve(file)]).toEqual([0, join(folder, 'cells/squid.nml')]);
  const results = await runWith(
    CPU_F64,
    { ...parseSource(stdout.replace(file, 'cells/squid.nml')).value, duration: 110 },
    SQUID_FILES,
  );
  expect(spikesOf(results, 'cell').map(Math.round)).toEqual([102]);
  expect(await spikewave(['import', join(folder, 'notes.json')])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('neither NeuroML 2 nor a fit'),
  });
});

describe('a NeuroML cell that leaves its includes to a network', () => {
  const files = { 'a.nml': neuroml(cell([density('c', '1S_per_m2', '0mV')])), 'parts/c.nml': neuroml(channel('c')) };
  const includes = (...given) => imported(...given).populations.cell.cell.include;

  test('finds them beside it', () => expect(includes(files, 'a.nml')).toEqual(['parts/c.nml']));

  test('reads the same in UTF-16', () => {
    const saved = Buffer.from(`\ufeff${files['a.nml']}`, 'utf16le');
    expect(includes({ ...files, 'a.nml': saved }, 'a.nml')).toEqual(['parts/c.nml']);
  });

  test('is refused where two files differ, until one is named', () => {
    const rivals = { ...files, 'd.nml': neuroml(channel('c').replace('10pS', '20pS')) };
    expect(() => includes(rivals, 'a.nml')).toThrow('define it differently');
    expect(includes(rivals, 'a.nml', 'd.nml')).toEqual(['d.nml']);
  });
});

describe('a fit of the Allen Institute', () => {
  const gene = (section, name, value, mechanism = '') => ({ section, name, value, mechanism });
  const fitOf = (passive, ...genome) =>
    JSON.stringify({
      passive: [passive],
      conditions: [
        {
          celsius: 34,
          v_init: -72,
          erev: ['soma', 'dend'].map((section) => ({ section, ena: 53, ek: section === 'soma' ? -107 : -90 })),
        },
      ],
      genome: [...['soma', 'axon', 'dend'].map((section) => gene(section, 'g_pas', 1e-4)), ...genome],
    });
  const FILES = {
    'cell_m.swc': '1 1 0 0 0 8 -1\n2 3 8 0 0 1 1\n3 3 150 0 0 1 2\n4 2 -8 0 0 0.3 1\n5 2 -400 0 0 0.3 4\n',
    'cell_marker_m.swc': '##x,y,z,radius,shape,name,comment\n150,0,0,0,1,10,\n',
    'modfiles/spiking.mod': MODEL_FILES['spiking.mod'],
    'modfiles/slowk.mod': MODEL_FILES['slowk.mod'],
    'fit.json': fitOf(
      { ra: 140, e_pas: -72, cm: [{ section: 'dend', cm: 2 }] },
      gene('soma', 'gna_spiking', 0.2, 'spiking'),
      gene('soma', 'gk_spiking', 0.02, 'spiking'),
      // All-active fits write their numbers in quotes, and their passive values as genes.
      gene('soma', 'gbar_slowk', '1e-3', 'slowk'),
      gene('dend', 'gbar_slowk', '3e-4', 'slowk'),
      gene('dend', 'Ra', '90'),
      gene('axon', 'e_pas', '-80'),
    ),
  };

  test('runs from the folder of a download as when it is typed in', async () => {
    const experiment = imported(FILES, 'fit.json');
    const typed = {
      morphology: { kind: 'swc', file: 'cell_m.swc', stubAxon: 60 },
      v0: -72,
      threshold: -20,
      axialResistivity: 140,
      channels: { leak: { gmax: 0.1, reversal: -72 } },
      mechanisms: {
        spiking: { file: 'modfiles/spiking.mod', parameters: { gna: 0.2, gk: 0.02 }, regions: ['body'] },
        slowk: { file: 'modfiles/slowk.mod', parameters: { gbar: 1e-3 }, regions: ['body', 'branch'] },
      },
      ions: { na: { reversal: 53 }, k: { reversal: -107 } },
      regions: {
        body: { part: 'soma' },
        stub: { part: 'axon', reversal: { leak: -80 } },
        branch: {
          part: 'basal',
          capacitance: 2,
          axialResistivity: 90,
          mechanisms: { slowk: { gbar: 3e-4 } },
          ions: { k: { reversal: -90 } },
        },
      },
    };
    const both = {
      ...experiment,
      duration: 30,
      populations: { ...experiment.populations, typed: { cell: typed } },
      stimuli: { a: inject('cell', 0.2), b: inject('typed', 0.2) },
    };
    const results = await runWith(CPU_F64, both, FILES);
    expect([experiment.temperature, spikesOf(results, 'typed').length > 2]).toEqual([34, true]);
    expectWithin(spikesOf(results, 'cell'), spikesOf(results, 'typed'), 1e-6);
  });

  test('takes the shape that is named, of several', () => {
    const files = { ...FILES, 'other.swc': FILES['cell_m.swc'] };
    expect(() => imported(files, 'fit.json')).toThrow('There are several: "cell_m.swc", "other.swc"');
    expect(imported(files, 'fit.json', 'other.swc').populations.cell.cell.morphology.file).toBe('other.swc');
  });

  test.each([
    [gene('soma', 'gbar_Ih', 1, 'Ih'), 'This fit needs Ih.mod'],
    [gene('soma', 'gmax_slowk', 1, 'slowk'), 'has no parameter "gmax"'],
    [gene('soma', 'gbar', 1, 'slowk'), '"gbar" is no parameter of its mechanism'],
    [gene('soma', 'cm', 'much'), 'is not as a fit'],
    [gene('soma', 'cm', ' '), 'is not as a fit'],
    [gene('spine', 'cm', 1), 'is not as a fit'],
  ])('is refused in case %#', (wrong, message) =>
    expect(() => imported({ ...FILES, 'fit.json': fitOf({}, wrong) }, 'fit.json')).toThrow(message),
  );
});
