import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { cells, ENDLESS, probe, step } from '../support/experiments';
import { POSIX } from '../support/platform';
import { solve } from '../support/reference';
import { readTable } from '../support/results';
import { scratchPath } from '../support/scratch';
import { PASSPHRASE, PROGRAM, startSshd } from '../support/sshd';
import { launch } from './app';
import { expectSameAsCommandLine, soon } from './expectations';

// Each duration is a launch of its own, so the points end one after another.
const STUDY = cells({
  size: 64,
  drive: step(7),
  probes: { v: probe('v') },
  sampleInterval: 0.5,
  sweep: { duration: { from: 100, to: 139, count: 40 }, 'stimuli.drive.amplitude': [0, 4, 8, 12] },
});
const file = join(dirname(scratchPath()), 'experiment.json');
writeFileSync(file, JSON.stringify(STUDY));

describe.runIf(POSIX)('a window on another machine', () => {
  let app, lab;
  async function start(options) {
    app = await launch({ file, env: lab.env, ...options });
    await app.click('Pause');
  }
  beforeAll(async () => {
    lab = await startSshd();
    await start();
  });
  afterAll(async () => {
    await app?.close();
    await lab?.close();
  });
  afterEach(() => expect(app.takeErrors()).toEqual([]));

  const dialog = () => app.page.getByRole('dialog');
  const textOf = (selector) => app.page.locator(selector).innerText();
  const entry = (name) =>
    app.page.getByRole('listitem').filter({ has: app.page.getByRole('button', { name, exact: true }) });
  const stateOf = (name) => entry(name).locator('.state').innerText();
  const remoteRuns = () => readdirSync(lab.at('data/runs')).filter((name) => !name.startsWith('.'));

  async function choose(name, item) {
    await entry(name)
      .getByRole('button', { name: `More for ${name}` })
      .click();
    await entry(name).getByRole('menuitem', { name: item }).click();
  }

  async function connect(host, program = PROGRAM) {
    if ((await dialog().count()) === 0) await app.field('Device').selectOption('ssh…');
    await app.field('Host').fill(host);
    await app.field('Path of spikewave').fill(program);
    await app.click('Connect');
  }

  async function expectFailure(host, program, message) {
    await connect(host, program);
    await soon(() => dialog().getByRole('alert').innerText()).toContain(message);
  }

  test('refuses a host that is an option or shell text, before ssh starts', async () => {
    await app.field('Device').selectOption('ssh…');
    await soon(() => app.page.evaluate(() => document.activeElement.ariaLabel)).toBe('Host');
    await expectFailure('-V', '', 'Give a host as');
    await expectFailure('lab', "~/it's", 'Give the path of spikewave');
    await expectFailure('lab; true', '', 'Give a host as');
    expect(existsSync(lab.at('ssh.pid'))).toBe(false);
  });

  test('says why ssh or the program there fails', async () => {
    await expectFailure('stranger', '', 'stranger refused the login');
    await expectFailure('impostor', '', 'The key of impostor is not the one that ssh knows');
    await expectFailure('lab', '', `Spikewave was not found on lab. Install version ${version} there`);
    await expectFailure('lab', '~/nothing', 'There is no program ~/nothing on lab');
    const newer = lab.script('newer', ['echo Welcome', String.raw`printf '\000spikewave-serve 99.0.0\n'`, 'read -r _']);
    await expectFailure('lab', newer, `lab has Spikewave 99.0.0, and this window is ${version}`);
    const older = lab.script('older', ['echo "error: serve: There is no such file or command." >&2', 'exit 2']);
    await expectFailure('lab', older, 'lab has an older Spikewave');
    await lab.stopListening();
    await expectFailure('lab', '', 'Connection refused');
    await lab.listen();
    expect(await app.page.locator('.link-status').count()).toBe(0);
  });

  test('asks about a new host key and for a passphrase, and keeps neither answer', async () => {
    await connect('guarded');
    await soon(() => textOf('.question')).toContain(lab.fingerprint);
    await app.click('Yes');
    await soon(() => textOf('.question')).toContain('Enter passphrase');
    await app.type('Answer', PASSPHRASE);
    await soon(() => textOf('.link-status')).toBe('guarded: connected');

    process.kill(lab.sshPid(), 'SIGKILL');
    await soon(() => textOf('.link-status')).toBe('guarded: not connected');
    await app.click('guarded: not connected');
    await soon(() => dialog().getByRole('alert').innerText()).toContain('ssh needs an answer from you');
    const kept = readdirSync(app.folder, { recursive: true, withFileTypes: true }).filter((found) => found.isFile());
    const holdsIt = (found) => readFileSync(join(found.parentPath, found.name)).includes('correct horse');
    expect(kept.filter(holdsIt)).toEqual([]);
  });

  test('shows a live run of a device there, and takes its edits', async () => {
    await connect('lab');
    await soon(() => textOf('.link-status')).toBe('lab: connected');
    await app.field('Device').selectOption('remote-gpu0');
    const gpu = await app.field('Device').locator('option[value=remote-gpu0]').innerText();
    await soon(() => textOf('.status .choice')).toBe(`${gpu.replace(/^lab · .*?GPU: /, '')} on lab`);
    await app.rewind();
    await app.click('Run');
    await soon(app.time).toBeGreaterThan(1);
    await app.field('Device').selectOption('remote-cpu');
    await soon(() => textOf('.status .choice')).toMatch(/threads?\) on lab$/);
    await app.rewind();
    await app.type('duration', '30');
    await soon(() => app.field('Time').innerText()).toMatch(/\/ 30/);
    await app.click('Undo');
  });

  test('goes on with a sweep while the link is dead, and gives the bytes of a local run', async () => {
    await app.tab('Runs');
    await app.tab('Sweep');
    await lab.stopListening();
    // The window itself kills ssh at the first results, so that no machine is too fast or too busy for it.
    await app.electron.evaluate(({ BrowserWindow }, pid) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      const { send } = webContents;
      webContents.send = (channel, ...rest) => {
        if (channel.endsWith('runResults')) {
          process.kill(pid, 'SIGKILL');
          webContents.send = send;
        }
        send.call(webContents, channel, ...rest);
      };
    }, lab.sshPid());
    await app.click('Run sweep');
    await soon(() => textOf('.link-status')).toBe('lab: reconnecting…');
    const [, done] = /^Running: (\d+) of 160 points$/.exec(await stateOf('experiment'));
    expect(Number(done)).toBeLessThan(160);

    await soon(() => existsSync(lab.at(`data/runs/${remoteRuns()[0]}/results/run.json`))).toBe(true);
    await soon(lab.daemons).toEqual([]);
    await lab.listen();
    await soon(() => textOf('.summary')).toMatch(/^160 points in/);
    const { path } = await app.written('fetched', () => choose('experiment', 'Export all files…'));
    expectSameAsCommandLine(file, path, 'cpu', ['summary.csv', 'spikes.csv', 'traces.csv', 'experiment.json']);
    const summary = await app.written('summary.csv', () => choose('experiment', 'Export the summary…'));
    expect(readFileSync(summary.path, 'utf8')).toBe(readFileSync(join(path, 'summary.csv'), 'utf8'));
    expect(existsSync(join(app.folder, 'profile/runs', remoteRuns()[0]))).toBe(false);
  });

  test('browses and checks its points, and exports the live run to this computer', async () => {
    await app.tab('Results');
    await app.type('Point to show', '3');
    const count = 64 * solve({ duration: 100, current: () => 12 }).spikes.length;
    await soon(() => app.page.getByRole('table', { name: 'Measures' }).innerText()).toContain(String(count));
    await app.figure('Trace of the run').locator('canvas').first().waitFor();
    await app.click('Check accuracy');
    await soon(() => app.page.getByRole('region', { name: 'Accuracy' }).innerText()).toMatch(
      /half the step, the results/,
    );
    await app.click('Close the check');
    await app.rewind();
    const { path } = await app.written('exported', 'Export CSV…', 'Exported to');
    const spikes = 64 * solve({ duration: 20, current: () => 7 }).spikes.length;
    expect(readTable(join(path, 'summary.csv')).numbers('cells.spike_count')).toEqual([spikes]);
  });

  test('shows a wave field', async () => {
    await app.tab('Examples');
    await app.click('Double slit');
    await soon(() => textOf('.status .pace')).toMatch(/ left$/);
    await soon(app.time).toBeGreaterThan(0);
    await app.pause();
    await app.tab('Runs');
  });

  test('sends a data file once, and gets it back with its run', async () => {
    const levels = await app.offer('levels.csv', 'drive.amplitude\n6\n0\n');
    await app.open('listed.json', cells({ drive: step(7), sweep: { points: { file: 'levels.csv' } } }));
    await app.pause();
    await app.tab('Sweep');
    await app.click('Run sweep');
    await soon(() => stateOf('listed')).toMatch(/· 2 points$/);
    const stored = () => readdirSync(lab.at('data/inputs')).map((key) => statSync(lab.at(`data/inputs/${key}`)).ino);
    const first = stored();
    expect(first).toHaveLength(1);

    // A new link has no memory of what was sent, and this computer has lost its copies.
    const dropped = lab.sshPid();
    process.kill(dropped, 'SIGKILL');
    await soon(lab.sshPid).not.toBe(dropped);
    await soon(() => textOf('.link-status')).toBe('lab: connected');
    await soon(() => textOf('.summary')).toMatch(/^2 points in/);
    for (const path of [levels, join(app.folder, 'profile/remote/inputs')]) rmSync(path, { recursive: true });
    await choose('listed', 'Run again');
    await soon(() => stateOf('listed (2)')).toMatch(/· 2 points$/);
    expect(stored()).toEqual(first);

    await choose('listed', 'Open its experiment');
    await app.answerDialogs({ path: join(app.folder, 'again.json'), button: 'Delete' });
    await soon(async () => {
      await app.click('Save');
      return app.title();
    }).toBe('again.json');
    expect(readFileSync(join(app.folder, 'again-inputs/levels.csv'), 'utf8')).toBe('drive.amplitude\n6\n0\n');
    await choose('listed (2)', 'Delete from lab…');
    await soon(() => remoteRuns().length).toBe(2);
    expect((await app.questions()).at(-1)).toContain('Delete listed (2) from lab for good?');
  });

  test('finds a run again after the window was killed, and stops it', async () => {
    await app.open('endless.json', ENDLESS);
    await app.pause();
    await app.click('Run and keep');
    await soon(() => stateOf('endless')).toMatch(/^Running/);
    const daemons = lab.daemons();
    await app.kill();

    await start({ folder: app.folder });
    await soon(() => stateOf('endless')).toMatch(/^Running/);
    expect(lab.daemons()).toEqual(daemons);
    expect(await stateOf('experiment')).toMatch(/· 160 points$/);
    await app.click('Stop endless');
    await soon(() => stateOf('endless')).toMatch(/^Unfinished/);

    await app.click('lab: connected');
    await app.click('Disconnect');
    await soon(() => entry('endless').count()).toBe(0);
    await soon(lab.daemons).toEqual([]);
  });
});
