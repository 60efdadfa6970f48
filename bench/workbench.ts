/** Drives the real window: how soon it answers while a run is written, and whether its memory stays flat. */
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../src/core/bridge';
import type { RunInfo } from '../src/core/bridge/runs';
import { formatNumber, formatScaled, plural } from '../src/core/format';
import type { JsonObject } from '../src/core/schema/fields';
import { cellsFor, report } from './harness';
import { withWindow, type App } from './window';

const CYCLES = Number(process.env.SPIKEWAVE_CYCLES ?? 200);

const probed = (size: number, duration: number, cell: number | string): JsonObject => {
  const cells = cellsFor(size, duration);
  const [target] = Object.keys(cells.populations as JsonObject);
  return { ...cells, probes: { v: { target, cell, variable: 'v' } } };
};
const WAVE: JsonObject = {
  ...{ version: 1, model: 'wave', steps: 200, medium: { speed: 343 } },
  grid: { spacing: 0.01, points: [64, 64] },
  sources: { ping: { kind: 'point', position: [0.3, 0.3], signal: { kind: 'ricker', frequency: 2000 } } },
  probes: { mic: { position: [0.4, 0.4] } },
};
const swept = (count: number): JsonObject => ({ sweep: { temperature: { from: 5, to: 20, count } } });

const click = ({ page }: App, name: string): Promise<void> =>
  page.getByRole('button', { name, exact: true }).first().click();
const tab = ({ page }: App, name: string): Promise<void> => page.getByRole('tab', { name, exact: true }).click();

/** Opens it as a file, and pauses its live run. */
async function open(app: App, name: string, experiment: JsonObject): Promise<void> {
  const path = join(app.folder, `${name}.json`);
  writeFileSync(path, JSON.stringify(experiment));
  await app.electron.evaluate(({ dialog }, file) => {
    dialog.showOpenDialog = () => Promise.resolve({ canceled: false, filePaths: [file] });
  }, path);
  await click(app, 'Open…');
  await app.page.locator('.document', { hasText: `${name}.json` }).waitFor();
  await click(app, 'Pause');
}

async function runToEnd(app: App, isSweep: boolean): Promise<void> {
  if (isSweep) await tab(app, 'Sweep');
  await click(app, isSweep ? 'Run sweep' : 'Run and keep');
  await app.page.locator('.run-list .state.finished').waitFor({ timeout: 600_000 });
}

async function discard(app: App): Promise<void> {
  await app.page.getByRole('button', { name: /^More for/ }).click();
  await app.page.getByRole('menuitem', { name: 'Move to the trash' }).click();
  await app.page.locator('.run-list .empty').waitFor();
}

interface Listening {
  phase: string;
  run?: RunInfo;
  waits: Record<string, number[] | undefined>;
}

/** Each wait spans a timer of the page, a call to the main process and its answer: all that a click needs. */
function listen(): void {
  const { spikewave } = window as unknown as { spikewave: Bridge };
  const heard: Listening = { phase: 'idle', waits: {} };
  Object.assign(window, { heard });
  spikewave.on('runChanged', (run) => {
    heard.run = run;
    heard.phase = run.state === 'finished' ? 'finished' : (run.progress?.phase ?? 'starting');
  });
  const ask = async (): Promise<void> => {
    for (;;) {
      const [due, { phase }] = [performance.now() + 10, heard];
      await new Promise((resolve) => setTimeout(resolve, 10));
      await spikewave.call('preferences');
      (heard.waits[phase] ??= []).push(performance.now() - due);
    }
  };
  void ask();
}

const heardSoFar = ({ page }: App, next: string): Promise<Listening> =>
  page.evaluate((phase) => {
    const { heard } = window as unknown as { heard: Listening };
    const before = { ...heard };
    Object.assign(heard, { phase, waits: {} });
    return before;
  }, next);

function reportWaits(label: string, waits: number[] = []): void {
  const sorted = waits.toSorted((a, b) => a - b);
  const [usual, longest] = [sorted[sorted.length >> 1], sorted[sorted.length - 1]];
  if (sorted.length > 0) report(`${label}: answer, ms`, `${formatNumber(usual, 2)}, at most ${formatNumber(longest)}`);
}

async function answering(app: App): Promise<void> {
  const cases = {
    traces: { file: 'probes/v.csv', experiment: probed(1000, 100, 'all') },
    million: { file: 'summary.csv', experiment: { ...cellsFor(1, 1), ...swept(1_000_000) } },
  };
  await app.page.evaluate(listen);
  for (const [name, { file, experiment }] of Object.entries(cases)) {
    await open(app, name, experiment);
    await heardSoFar(app, 'starting');
    await runToEnd(app, 'sweep' in experiment);
    const { run, waits } = await heardSoFar(app, 'idle');
    const label = `${plural(run?.points ?? 0, 'point')}, ${formatScaled(statSync(join(run?.folder ?? '', file)).size, 'B')}`;
    for (const phase of ['starting', 'solving', 'writing']) reportWaits(`${label}, ${phase}`, waits[phase]);

    await open(app, 'small', probed(1, 1, 0));
    await heardSoFar(app, 'reading');
    const started = performance.now();
    await click(app, name);
    await app.page
      .locator(name === 'traces' ? '.results canvas' : '.summary:has-text("points in")')
      .first()
      .waitFor();
    report('  reopening it, s', formatNumber((performance.now() - started) / 1000, 2));
    reportWaits('  meanwhile', (await heardSoFar(app, 'idle')).waits.reading);
    await discard(app);
  }
}

async function memoryOf({ electron, page }: App): Promise<Record<string, number>> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  for (let i = 0; i < 2; i++) await session.send('HeapProfiler.collectGarbage');
  const { metrics } = await session.send('Performance.getMetrics');
  await session.detach();
  const metric = (wanted: string): number => metrics.find(({ name }) => name === wanted)?.value ?? NaN;
  const main = await electron.evaluate(({ app }) => {
    globalThis.gc?.();
    const { heapUsed, external } = process.memoryUsage();
    const resident = (kind: string): number =>
      app.getAppMetrics().reduce((sum, { type, memory }) => sum + (type === kind ? memory.workingSetSize / 1e3 : 0), 0);
    return {
      'main: heap and buffers, MB': (heapUsed + external) / 1e6,
      'main with its threads: resident, MB': resident('Browser'),
      'page: resident, MB': resident('Tab'),
      'drawing: resident, MB': resident('GPU'),
    };
  });
  return {
    'page: heap, MB': metric('JSHeapUsedSize') / 1e6,
    'page: nodes': metric('Nodes'),
    'page: listeners': metric('JSEventListeners'),
    ...main,
  };
}

/** A cycle opens an experiment, runs it into the library, shows its results and removes it. */
async function cycling(app: App): Promise<void> {
  const experiments = [probed(100, 10, 0), WAVE, { ...probed(1, 10, 0), ...swept(50) }, WAVE];
  const marks = [1, 2, 3, 4].map(
    (quarter) => Math.ceil((quarter * CYCLES) / 4 / experiments.length) * experiments.length,
  );
  const taken: Record<string, number>[] = [];
  for (let cycle = 0; cycle < marks[3]; cycle++) {
    const experiment = experiments[cycle % experiments.length];
    await open(app, `cycle-${cycle}`, experiment);
    await runToEnd(app, 'sweep' in experiment);
    await tab(app, 'Results');
    await app.page.locator('.results canvas').first().waitFor();
    await discard(app);
    await tab(app, 'Live');
    if (marks.includes(cycle + 1)) taken.push(await memoryOf(app));
  }
  report('after so many cycles', [...new Set(marks)].join(', '));
  for (const name of Object.keys(taken[0])) report(name, taken.map((each) => formatNumber(each[name], 4)).join(', '));
}

export async function workbenchBench(device: string): Promise<void> {
  for (const measure of [answering, cycling])
    await withWindow(async (app) => {
      // The user's own trash is left alone.
      await app.electron.evaluate(({ shell }) => {
        const { rm } = process.getBuiltinModule('node:fs/promises');
        shell.trashItem = (path) => rm(path, { recursive: true });
      });
      await app.page.getByLabel('Device', { exact: true }).selectOption(device === 'gpu' ? 'gpu0' : device);
      await click(app, 'Pause');
      await tab(app, 'Runs');
      await measure(app);
    });
}
