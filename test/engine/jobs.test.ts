import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CPU, GPU, openEngine, simulate } from '../support/engine';
import { cells, ENDLESS, probe, step } from '../support/experiments';
import { faultyGpu } from '../support/faults';
import { contentsOf } from '../support/results';
import { scratchPath } from '../support/scratch';

/** Options that cancel a job once it reaches a moment: `onChoice`, `onProgress` or `onResults`. */
function cancelling(moment) {
  const controller = new AbortController();
  return { signal: controller.signal, [moment]: () => controller.abort(new Error('cancelled')) };
}

describe.each([CPU, GPU])('on $name', ({ run }) => {
  test.each([
    ['before it solves', 'onChoice', ENDLESS],
    ['as it solves', 'onProgress', ENDLESS],
    ['before it writes', 'onResults', cells()],
  ])('a job cancelled %s leaves nothing, and the device goes on working', async (_, moment, experiment) => {
    const outer = scratchPath();
    await expect(run(experiment, { folder: join(outer, 'a/b'), ...cancelling(moment) })).rejects.toThrow('cancelled');
    expect(existsSync(outer)).toBe(false);
    expect((await run(cells())).table('spikes').rows).toHaveLength(2);
  });

  test('progress only rises, and reaches the end', async () => {
    const shares = [];
    const onProgress = ({ phase, share }) => phase === 'solving' && shares.push(share);
    await run(cells({ size: 64, sweep: { duration: [30, 60] } }), { onProgress });
    expect(shares).toEqual(shares.toSorted((a, b) => a - b));
    expect([shares[0], shares.at(-1)]).toEqual([0, 1]);
  });
});

describe('a results folder', () => {
  test('records the run', async () => {
    const results = await simulate(cells());
    expect(readdirSync(results.folder).sort()).toEqual([
      'experiment.json',
      'run.json',
      'spikes.csv',
      'summary.csv',
      'timings.csv',
    ]);
    expect(results.record()).toMatchObject({
      version: 1,
      state: 'complete',
      devices: [{ id: 'cpu', kind: 'cpu', name: expect.any(String) }],
    });
    expect(results.table('timings').header).toEqual(['point', 'device', 'dt_ms', 'seconds', 'cell_steps_per_s']);
    expect(results.table('timings').rows[0].slice(0, 3)).toEqual(['0', 'cpu', '0.01']);
  });

  test('has the warnings about its experiment', async () => {
    expect((await simulate(cells())).record().warnings).toEqual([]);
    expect((await simulate(cells({ dt: 0.01, duration: 1.004 }))).record().warnings).toEqual([
      'duration: 1.004 ms is no whole number of steps of 0.01 ms, so 1 ms is used.',
    ]);
  });

  test('is not overwritten unasked', async () => {
    const { folder } = await simulate(cells());
    const before = contentsOf(folder);
    await expect(simulate(cells({ size: 2 }), { folder })).rejects.toThrow(/already holds .* --force/);
    expect(contentsOf(folder)).toEqual(before);
  });

  test("loses its old results to force, and keeps the user's own files", async () => {
    const { folder } = await simulate(cells({ probes: { v: probe('v'), all: probe('v', 'all') } }));
    writeFileSync(join(folder, 'notes.csv'), 'mine');
    const forced = await simulate(cells({ size: 2 }), { folder, force: true });
    expect(forced.bytes()).toEqual({ ...(await simulate(cells({ size: 2 }))).bytes(), 'notes.csv': 'mine' });
    expect(existsSync(join(folder, 'probes'))).toBe(false);
  });

  test('keeps its old results when a forced run is cancelled', async () => {
    const { folder } = await simulate(cells());
    const before = contentsOf(folder);
    await expect(simulate(ENDLESS, { folder, force: true, ...cancelling('onProgress') })).rejects.toThrow('cancelled');
    expect(contentsOf(folder)).toEqual(before);
  });

  test('goes to one of two jobs that start together', async () => {
    const folder = scratchPath();
    const outcomes = await Promise.allSettled([1, 2].map((size) => simulate(cells({ size }), { folder })));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    // The winner may have ended by the time that the other looks.
    expect(outcomes.find(({ reason }) => reason).reason.message).toMatch(
      /Another run .* is writing here|already holds run\.json/,
    );
    const winner = outcomes.findIndex(({ value }) => value);
    expect(outcomes[winner].value.bytes()).toEqual((await simulate(cells({ size: winner + 1 }))).bytes());
  });

  test('may exist already, but may not be a file', async () => {
    const folder = scratchPath();
    mkdirSync(folder);
    expect((await simulate(cells(), { folder })).record().state).toBe('complete');
    await expect(simulate(cells(), { folder: join(folder, 'summary.csv') })).rejects.toThrow(
      /a file stands in its place/,
    );
  });

  test('is not made for results that no disk could hold', async () => {
    const folder = scratchPath();
    const huge = cells({ size: 1e7, steps: 2e9, probes: { v: probe('v', 'all') } });
    await expect(simulate(huge, { folder })).rejects.toThrow(/need about .* of disk.* Lengthen sampleInterval/);
    expect(existsSync(folder)).toBe(false);
  });
});

describe('when the GPU process is killed in mid-run', () => {
  // A batch ends at each change, so the run takes many batches however fast the device is.
  const changes = Array.from({ length: 20 }, (_, i) => ({ step: 200 * (i + 1), set: { temperature: 6 + i / 10 } }));
  const experiment = cells({
    size: 65,
    duration: 200,
    sampleInterval: 1,
    drive: step({ from: 8, to: 20 }),
    probes: { v: probe('v', 'all') },
    changes,
  });

  async function runKilling(times) {
    faultyGpu().plan(...Array(times).fill({ signal: 'SIGKILL', after: 8 }));
    const engine = openEngine();
    const notices = [];
    const results = await simulate(experiment, { engine, device: 'gpu', onNotice: (text) => notices.push(text) });
    return { results, notices, engine };
  }

  test('it is started again, and the results are whole and right', async () => {
    const { results, notices } = await runKilling(1);
    expect(notices).toEqual([expect.stringMatching(/GPU process ended .* started again/)]);
    expect(results.record().warnings).toContain(notices[0]);
    expect(results.bytes()).toEqual((await simulate(experiment, { device: 'gpu' })).bytes());
  });

  test('twice, its points fail with the cause and no rows, and the next job runs', async () => {
    const { results, engine } = await runKilling(2);
    expect(results.table('summary').rows).toEqual([
      ['0', 'failed', '', '', '', expect.stringMatching(/GPU process ended/)],
    ]);
    expect([results.table('spikes').rows, results.table('probes/v').rows]).toEqual([[], []]);
    expect((await GPU.run(cells(), { engine })).table('spikes').rows).toHaveLength(2);
  });
});
