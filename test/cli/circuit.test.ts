import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { circuit, exp, GAP, inject, project, REST, spikesOf } from '../support/circuit';
import { spikewave } from '../support/cli';
import { resultsIn } from '../support/results';
import { scratchPath } from '../support/scratch';

/** The junction is listed from both sides, as connectomes have it. */
const EDGES = `Source,Target,Weight,Type
ASHL,AVAL,3,chemical
AVAL,DA01,2,chemical
AVAL,AVAR,4,electrical
AVAR,AVAL,4,electrical
PLML,ASHL,1,chemical
`;
const connect = { kind: 'edges', file: 'data/edges.csv' };
const worm = circuit(
  { worm: { namesFrom: connect.file, cell: 'squid' } },
  {
    duration: 10,
    sampleInterval: 1,
    stimuli: { touch: inject('worm', 0.2, { cells: ['ASHL'] }) },
    projections: {
      chemical: project('worm', 'worm', exp(2), 5, { connect, delay: 1 }),
      electrical: project('worm', 'worm', GAP, 2, { connect }),
    },
    probes: { quiet: { target: 'worm', cell: 'PLML' } },
    record: { connections: true },
  },
);

function folderWith(experiment) {
  const folder = scratchPath('project');
  mkdirSync(join(folder, 'data'), { recursive: true });
  writeFileSync(join(folder, connect.file), EDGES);
  writeFileSync(join(folder, 'experiment.json'), JSON.stringify(experiment, null, 2));
  return folder;
}

async function run(folder, device) {
  const out = scratchPath();
  const said = await spikewave(['run', join(folder, 'experiment.json'), '--out', out, '--device', device]);
  return { ...said, ...resultsIn(out) };
}

test.each(['cpu', 'gpu'])(
  'an edge list with named cells runs on the %s, and again from its moved results',
  async (device) => {
    const folder = folderWith(worm);
    const results = await run(folder, device);
    expect(results.status, results.stderr).toBe(0);

    const [cells, connections] = [results.table('cells'), results.table('connections')];
    const names = cells.text('name');
    expect(cells.header).toEqual(['point', 'population', 'cell', 'name']);
    expect(cells.numbers('cell')).toEqual([0, 1, 2, 3, 4]);
    expect(names.toSorted()).toEqual(['ASHL', 'AVAL', 'AVAR', 'DA01', 'PLML']);
    expect(connections.header).toEqual(['point', 'projection', 'from', 'to', 'weight_nS', 'delay_ms']);
    expect(
      connections.rows.map(([, name, from, to, ...rest]) => [name, names[from], names[to], ...rest].join(' ')).sort(),
    ).toEqual([
      'chemical ASHL AVAL 15 1',
      'chemical AVAL DA01 10 1',
      'chemical PLML ASHL 5 1',
      'electrical AVAL AVAR 8 0',
    ]);

    const firstSpike = (name) => spikesOf(results, 'worm', names.indexOf(name))[0];
    expect(firstSpike('AVAL')).toBeGreaterThan(firstSpike('ASHL') + 1);
    expect(firstSpike('DA01')).toBeGreaterThan(firstSpike('AVAL') + 1);
    expect(firstSpike('AVAR')).toBeGreaterThan(firstSpike('AVAL'));
    expect(Math.max(...results.table('traces').numbers('quiet_mV'))).toBeLessThan(REST + 0.1);

    const [bytes, moved] = [results.bytes(), scratchPath('moved')];
    rmSync(folder, { recursive: true });
    renameSync(results.folder, moved);
    expect((await run(moved, device)).bytes()).toEqual(bytes);
  },
);

test('a misspelt cell is bad input, and the nearest name is offered', async () => {
  const { status, stderr } = await run(
    folderWith({ ...worm, probes: { v: { target: 'worm', cell: 'AVALL' } } }),
    'cpu',
  );
  expect(status).toBe(2);
  expect(stderr).toMatch(/probes\.v\.cell.*Did you mean "AVAL"\?/s);
});
