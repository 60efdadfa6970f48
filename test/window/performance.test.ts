import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { standardCells } from '../../src/core/neuron/model';
import { fileOf } from '../support/cli';
import { scratchPath } from '../support/scratch';
import { readTrace } from '../support/trace';
import { launch, pixelsOf } from './app';
import { soon } from './expectations';

const computing = (r, g, b) => r < 130 && g > 150 && b > 240;

test('the performance panel explains the live run and an export, and saves a trace', async () => {
  vi.stubEnv('SPIKEWAVE_CACHE', scratchPath('cache'));
  const app = await launch({ file: fileOf({ ...standardCells(1000), steps: 100_000 }) });
  onTestFinished(() => app.close());
  const { page } = app;
  const timeline = page.getByRole('figure', { name: 'Timeline of cpu' });
  const gauge = () => page.getByRole('group', { name: 'arithmetic' }).innerText();

  await app.field('Device').selectOption('cpu');
  await page.getByRole('tab', { name: 'Performance' }).click();
  await soon(gauge).toContain('peak not measured');
  await app.click('Measure peaks');
  await soon(gauge).toMatch(/\d%\s+[\d.]+ GFLOP\/s\s+peak [\d.,]+ GFLOP\/s/);
  await page.getByRole('button', { name: 'Pause' }).click();
  await soon(() => page.locator('.verdict').innerText()).toMatch(/^The (nearest )?limit is /);

  await app.written('results', 'Export CSV…', 'Exported to');
  await app.click('Last export');
  await soon(async () => (await pixelsOf(timeline, computing)).share).toBeGreaterThan(0.005);
  const { path } = await app.written('trace.json', 'Save trace…');
  const text = readFileSync(path, 'utf8');
  expect(Object.values(readTrace(text)).map(Object.keys)).toEqual([expect.arrayContaining(['compute', 'set-up'])]);
  expect(JSON.parse(text).otherData.devices[0].verdict).toBe(await page.locator('.verdict').innerText());
  expect(app.takeErrors()).toEqual([]);
});
