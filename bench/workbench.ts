/** How soon the real window answers while a run is written and read. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Bridge } from '../src/core/bridge';
import type { RunInfo } from '../src/core/bridge/runs';
import { formatNumber, formatScaled, plural } from '../src/core/format';
import { cellsFor, report } from './harness';
import type { App } from './window';
import { click, discard, open, probed, runToEnd, swept, withWorkbench } from './window-steps';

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

export const workbenchBench = (device: string): Promise<void> => withWorkbench(device, answering);
