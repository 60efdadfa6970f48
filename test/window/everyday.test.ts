import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { launch } from './app';
import { soon } from './expectations';

const TEXT = `// My own cell.
{
  "model": "neuron",
  "duration": "20 ms",
  "temperature": 6.3, // as in 1952
  "populations": { "axon": { "size": 1, "cell": "squid" } },
  "stimuli": { "drive": { "kind": "step", "target": "axon", "amplitude": "10 uA/cm2" } },
  "probes": { "v": { "target": "axon" } }
}
`;
const AMPLITUDE = 'stimuli.drive.amplitude';

let app, folder, work, file;
// These tests change the file, the preferences and the list of recent files, so each has an app and a profile of its own.
beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), 'spikewave-window-'));
  work = join(folder, "Ann's $work");
  file = join(work, 'my cell.json');
  mkdirSync(work);
  writeFileSync(file, TEXT);
  app = await launch({ file, folder });
  await title().toBe('my cell.json');
  await app.click('Pause');
});
afterEach(async () => {
  const errors = app.takeErrors();
  await app.close();
  expect(errors).toEqual([]);
});

const press = (keys) => app.page.keyboard.press(keys.replace('Mod', 'ControlOrMeta'));
const valueOf = (label) => soon(() => app.field(label).inputValue());
const title = () => soon(app.title);
const text = () => app.field('Text of the experiment');
const focused = () => app.page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

function kept() {
  const unsaved = join(folder, 'profile', 'unsaved');
  const names = readdirSync(unsaved).filter((name) => name.endsWith('.json'));
  return names.map((name) => readFileSync(join(unsaved, name), 'utf8'));
}

async function chooseSemicolons() {
  await app.menu('semicolons');
  await soon(() =>
    app.electron.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById('semicolons').checked),
  ).toBe(true);
}

async function copiedCommand() {
  await app.electron.evaluate(({ clipboard }) => clipboard.clear());
  await app.click('Copy as command');
  const read = () => app.electron.evaluate(({ clipboard }) => clipboard.readText());
  await soon(read).toContain(' run ');
  await app.notice(await read());
  return read();
}

test('a drag is one step to undo, and a field keeps its own undo while it is typed in', async () => {
  const { x, y, width, height } = await app.field(`${AMPLITUDE} slider`).boundingBox();
  await app.field('temperature').fill('12');
  await app.page.mouse.move(x + width / 2, y + height / 2);
  await app.page.mouse.down();
  await app.page.mouse.move(x + width * 0.9, y + height / 2, { steps: 5 });
  await app.page.mouse.up();
  const dragged = await app.field(AMPLITUDE).inputValue();
  expect(Number(dragged)).toBeGreaterThan(20);
  await press('Mod+z');
  await valueOf(AMPLITUDE).toBe('10');
  await valueOf('temperature').toBe('12');
  await app.menu('redo');
  await valueOf(AMPLITUDE).toBe(dragged);

  await app.field('temperature').press('End');
  await press('5');
  await valueOf('temperature').toBe('125');
  await press('Mod+z');
  await valueOf('temperature').toBe('12');
  await valueOf(AMPLITUDE).toBe(dragged);
  await press('Mod+z');
  await press('Mod+z');
  await valueOf('temperature').toBe('6.3');
  await title().toBe('my cell.json');
});

test('the text and the inspector follow each other, and an error keeps what was typed', async () => {
  await press('Mod+t');
  await soon(focused).toBe('Text of the experiment');
  await app.type('temperature', '9');
  const warmer = TEXT.replace('6.3', '9');
  await valueOf('Text of the experiment').toBe(warmer);

  const wrong = warmer.replace('10 uA/cm2', '15 mV');
  await text().fill(wrong);
  await soon(() => app.page.getByRole('alert').innerText()).toMatch(/^Line 7:\s+stimuli.drive.amplitude: .*voltage/);
  await app.tab('Live');
  await press('Mod+s');
  await app.notice('The text of the experiment has an error');
  await valueOf('Text of the experiment').toBe(wrong);
  expect(readFileSync(file, 'utf8')).toBe(TEXT);

  await text().fill(wrong.replace('mV', 'uA/cm2'));
  await valueOf(AMPLITUDE).toBe('15');
  await text().fill(readFileSync(join(import.meta.dirname, '../../examples/pipe.json'), 'utf8'));
  await soon(() => app.page.locator('footer').innerText()).not.toContain('1 cell ');
  await app.click('Undo');
  await valueOf(AMPLITUDE).toBe('10');
  await valueOf('temperature').toBe('9');
});

test('the copied command writes what the window exports, unsaved edits and CSV style included', async () => {
  await chooseSemicolons();
  await app.type('temperature', '9');
  await app.field('Device').selectOption('cpu');
  await app.type(AMPLITUDE, '12.5');
  await app.click('Reset');
  await soon(app.time).toBe(0);
  const line = await copiedCommand();
  expect(line).toContain("--set temperature=9 --set 'stimuli.drive.amplitude=12.5 uA/cm2'");
  expect(line).toMatch(/--device cpu --csv semicolon$/);
  execSync(line, { stdio: 'pipe' });
  const traces = readFileSync(join(work, 'my cell-results', 'traces.csv'), 'utf8');
  expect(traces).toMatch(/^0;0,1;-6\d,\d+/m);

  const exported = join(work, 'exported');
  await app.answerDialogs({ path: exported });
  await app.menu('export');
  await soon(() => existsSync(join(exported, 'run.json'))).toBe(true);
  expect(readFileSync(join(exported, 'traces.csv'), 'utf8') === traces).toBe(true);

  // An edit during the run acts from its step.
  await app.click('+1 ms');
  await soon(app.time).toBe(1);
  await app.type(AMPLITUDE, '0');
  execSync(await copiedCommand(), { stdio: 'pipe' });
  const [steady, played] = [traces, readFileSync(join(work, 'my cell-results-2', 'traces.csv'), 'utf8')].map((table) =>
    table.split('\n'),
  );
  expect(steady[played.findIndex((row, i) => row !== steady[i])]).toMatch(/^0;1,01;/);
});

test('a save asks before it replaces the changes of another program', async () => {
  await app.type('temperature', '9');
  await app.type(AMPLITUDE, '12.5');
  await soon(kept).toEqual([expect.stringContaining('12.5')]);
  writeFileSync(file, `${TEXT}// From elsewhere.\n`);
  await app.answerDialogs({ button: 'Cancel' });
  await press('Mod+s');
  await soon(app.questions).toEqual([expect.stringContaining('my cell.json has changed on disk')]);
  expect(readFileSync(file, 'utf8')).toContain('From elsewhere');
  await app.answerDialogs({ button: 'Replace' });
  await press('Mod+s');
  await title().toBe('my cell.json');
  expect(readFileSync(file, 'utf8')).toBe(TEXT.replace('6.3', '9').replace('10 uA', '12.5 uA'));
  await soon(kept).toEqual([]);
});

test('the keyboard reaches tabs and dividers, and a dialog keeps the focus and gives it back', async () => {
  await app.tab('Live');
  await press('ArrowRight');
  expect(await app.page.getByRole('tab', { name: 'Channels' }).getAttribute('aria-selected')).toBe('true');
  await press('Home');
  await press('F1');
  const sheet = app.page.getByRole('dialog', { name: 'Keyboard shortcuts' });
  expect(await sheet.innerText()).toMatch(/Save As\s+(Ctrl\s+Shift|⌘\s+⇧)\s+S/);
  for (const key of ['Tab', 'Tab', 'Shift+Tab']) {
    await press(key);
    expect(await sheet.evaluate((dialog) => dialog.contains(document.activeElement))).toBe(true);
  }
  await press('Escape');
  await soon(focused).toBe('Live');
  await press('F6');
  expect(await app.field('Inspector').evaluate((panel) => panel.contains(document.activeElement))).toBe(true);

  const { width } = await app.field('Inspector').boundingBox();
  await app.field('Width of the inspector').press('ArrowLeft');
  await soon(async () => (await app.field('Inspector').boundingBox()).width).toBeGreaterThan(width);
});

test('a file opens by a drop and from the recent ones, and an example from the gallery', async () => {
  await chooseSemicolons();
  await press('Mod+g');
  await app.page.getByRole('button', { name: /^Action potential.*Lower the amplitude/ }).click();
  await title().toBe('action-potential.json');
  execSync(await copiedCommand(), { cwd: work, stdio: 'pipe' });
  expect(readFileSync(join(work, 'results/action-potential/spikes.csv'), 'utf8')).toMatch(/^0;axon;0;6,\d+\s*$/m);

  const other = join(work, 'other.json');
  writeFileSync(other, TEXT.replace('6.3', '9'));
  await app.drop(other);
  await title().toBe('other.json');
  // The two change places in the menu each time. An entry opens the file that it names, before that and after.
  for (const [path, temperature] of [
    [file, '6.3'],
    [other, '9'],
    [file, '6.3'],
  ]) {
    await app.menu(`recent:${path}`);
    await valueOf('temperature').toBe(temperature);
  }
  await title().toBe('my cell.json');
});

test('edits, their data file and the preferences outlive a crash of the page, and then of the app', async () => {
  const data = join(folder, 'current.csv');
  writeFileSync(data, 'time_ms,I_uA/cm2\n0,0\n20,30\n');
  await chooseSemicolons();
  await app.menu('theme-light');
  await press('Mod+t');
  await text().fill(TEXT.replace('"step"', '"file"').replace('"amplitude": "10 uA/cm2"', '"file": "new.csv"'));
  await app.answerDialogs({ path: data });
  await app.click('Choose the file…');
  await valueOf('Text of the experiment').toContain('"file": "../current.csv"');
  await soon(() => app.page.getByRole('alert').count()).toBe(0);
  await app.type('temperature', '17');
  const edited = await text().inputValue();
  await text().fill(`${edited}half a thought`);
  await soon(kept).toEqual([expect.stringContaining('half a thought')]);

  // A page that has crashed can no longer be driven, so the main process looks at it.
  const shown = () =>
    app.electron.evaluate(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      const ready = !webContents.isCrashed() && !webContents.isLoading();
      return ready && webContents.executeJavaScript('document.querySelector("textarea")?.value');
    });
  await app.electron.evaluate(
    ({ BrowserWindow }) =>
      new Promise((resolve) => {
        const { webContents } = BrowserWindow.getAllWindows()[0];
        webContents.once('did-finish-load', () => resolve(true));
        process.kill(webContents.getOSProcessId(), 'SIGKILL');
      }),
  );
  await soon(shown).toBe(`${edited}half a thought`);

  await app.kill();
  app = await launch({ folder });
  await app.notice('The unsaved edits to my cell.json are back');
  await valueOf('Text of the experiment').toBe(`${edited}half a thought`);
  await valueOf('temperature').toBe('17');
  await soon(app.time).toBeGreaterThan(0);
  await soon(() => app.page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(246, 247, 249)');
  await app.click('Discard the typing');
  expect(await copiedCommand()).toContain('--csv semicolon');
  await soon(kept).toEqual([expect.not.stringContaining('half a thought')]);

  // With its data file gone, and beside another file that was asked for, the edit is still on offer.
  await app.kill();
  renameSync(data, `${data}.moved`);
  writeFileSync(join(work, 'other.json'), TEXT);
  app = await launch({ folder, file: join(work, 'other.json') });
  await title().toBe('other.json');
  await app.click('Open them');
  await valueOf('Text of the experiment').toBe(edited);
  await app.page.getByText('There is no such file').waitFor();

  await app.answerDialogs({ button: "Don't Save" });
  await app.electron.evaluate(({ BrowserWindow }) => void setTimeout(() => BrowserWindow.getAllWindows()[0].close()));
  await soon(kept).toEqual([]);
});
