import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { RemoteMachine } from '../../src/api/remote/client/remote-machine';
import { LocalMachine } from '../../src/api/workbench/local-machine';
import { cells, ENDLESS } from '../support/experiments';
import { POSIX } from '../support/platform';
import { ROOT, scratchPath } from '../support/scratch';
import { PROGRAM, startSshd } from '../support/sshd';

const CONTROL = { device: 'cpu', playing: false, speed: null, repeat: false, resets: 0, singleSteps: 0 };
const WATCH = { model: 'neuron', population: 'cells', cell: 0, span: 10 };

describe.runIf(POSIX)('a machine over ssh', () => {
  let lab;
  beforeAll(async () => {
    lab = await startSshd();
    vi.stubEnv('PATH', lab.env.PATH);
  });
  afterAll(() => lab?.close());

  /** Connects as a window does. `last` has the latest event of each name. */
  async function connect() {
    const last = {};
    const emit = (name, payload) => {
      last[name] = payload;
      if (name === 'frame') machine.live.frameDrawn();
    };
    const node = process.execPath;
    const local = new LocalMachine({ root: ROOT, node, library: scratchPath(), stayAwake: () => () => {} }, emit);
    const options = { local, node, folder: scratchPath(), emit, onStatus: () => {} };
    const machine = new RemoteMachine({ host: 'lab', program: PROGRAM }, options);
    onTestFinished(() => {
      machine.close();
      return local.close();
    });
    await machine.connector.connect();
    return { machine, last };
  }

  test('gives two windows one list of runs, and a live run each', async () => {
    const [first, second] = await Promise.all([connect(), connect()]);
    first.machine.live.control({ ...CONTROL, watch: WATCH, experiment: cells({ steps: 100 }) }, {});
    second.machine.live.control({ ...CONTROL, watch: WATCH, experiment: cells({ steps: 200 }) }, {});
    await expect.poll(() => [first.last.frame?.steps, second.last.frame?.steps]).toEqual([100, 200]);
    expect(lab.daemons()).toHaveLength(1);

    const run = { name: 'shared', device: 'cpu', csv: 'plain', throwaway: false };
    const id = await first.machine.startRun({ text: JSON.stringify(cells()), paths: {} }, run);
    await expect.poll(() => second.last.runChanged).toMatchObject({ id, host: 'lab', state: 'finished' });
  });

  test('sends a live run the large file that it names, and no other', async () => {
    const { machine, last } = await connect();
    const paths = { 'drive.csv': scratchPath('drive.csv'), 'other.csv': scratchPath('other.csv') };
    const rows = Array.from({ length: 100_000 }, (_, i) => `${i / 1000},${randomBytes(4).readUInt32LE() / 2 ** 32}`);
    writeFileSync(paths['drive.csv'], `time (ms),current (pA)\n${rows.join('\n')}\n`);
    writeFileSync(paths['other.csv'], 'private');
    const experiment = cells({ steps: 300, drive: { kind: 'file', target: 'cells', file: 'drive.csv' } });
    machine.live.control({ ...CONTROL, watch: WATCH, experiment }, paths);
    await expect.poll(() => last.liveFailed ?? last.frame?.steps).toBe(300);
    const stored = readdirSync(lab.at('data/inputs')).map((key) => readFileSync(lab.at(`data/inputs/${key}`)));
    expect(stored.map((bytes) => bytes.equals(readFileSync(paths['drive.csv'])))).toEqual([true]);
  });

  test('comes back after its daemon was killed, with a run that can be resumed', async () => {
    const { machine } = await connect();
    const run = { name: 'endless', device: 'cpu', csv: 'plain', throwaway: false };
    const id = await machine.startRun({ text: JSON.stringify(ENDLESS), paths: {} }, run);
    await expect.poll(() => machine.infoOf(id).progress).toBeDefined();
    process.kill(lab.daemons()[0], 'SIGKILL');
    await expect.poll(() => machine.infoOf(id)).toMatchObject({ state: 'unfinished', resumable: true });
    await machine.call('resumeRun', id);
    await expect.poll(() => machine.infoOf(id).progress).toBeDefined();
    await machine.removeRun(id);
    expect(readdirSync(lab.at('data/runs'))).not.toContain(id);
  });
});
