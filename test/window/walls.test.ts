import { afterAll, beforeAll, expect, test } from 'vitest';
import { launch } from './app';

let app;
beforeAll(async () => {
  app = await launch();
  await app.click('Pause');
});
afterAll(() => app?.close());

test('the page is sandboxed and isolated, and sees only the bridge', async () => {
  const preferences = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  );
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  });
  const seen = await app.page.evaluate(() => [
    typeof window.require,
    typeof window.process,
    Object.keys(window.spikewave),
  ]);
  expect(seen).toEqual(['undefined', 'undefined', ['call', 'on']]);
});

test('the content security policy stops inline scripts and fetches', async () => {
  const outcome = await app.page.evaluate(async () => {
    document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
    return [
      window.ran ?? false,
      await fetch('data:,text').then(
        () => 'fetched',
        () => 'blocked',
      ),
    ];
  });
  expect(outcome).toEqual([false, 'blocked']);
});

const CONTROL = {
  experiment: { model: 'wave' },
  watch: { model: 'wave', field: 'pressure', slices: [], volume: false, span: 1 },
  device: 'cpu',
  playing: false,
  speed: 1,
  repeat: false,
  resets: 0,
  singleSteps: 0,
};

test.each([
  ['toString', []],
  ['devices', ['extra']],
  ['save', [{ text: '{}', name: '../other.json', ask: false }]],
  ['control', [{ playing: true }]],
  ['control', [{ ...CONTROL, experiment: { model: 'neuron' } }]],
  ['control', [{ ...CONTROL, watch: { ...CONTROL.watch, slices: [2] } }]],
  ['chooseInput', ['data.npy']],
])('the bridge refuses %s with %j', async (name, args) => {
  const reply = await app.page.evaluate(([name, args]) => window.spikewave.call(name, ...args), [name, args]);
  expect(reply).toEqual({ error: expect.stringContaining('Refused') });
});
