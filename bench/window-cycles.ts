/** Whether the real window's memory stays flat over many cycles of work. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { formatNumber } from '../src/core/format';
import type { JsonObject } from '../src/core/schema/fields';
import { report } from './harness';
import type { App } from './window';
import { discard, open, probed, runToEnd, swept, tab, withWorkbench } from './window-steps';

const CYCLES = Number(process.env.SPIKEWAVE_CYCLES ?? 200);
const READINGS = 10;
const WEBGL_KINDS = ['2RenderingContext', 'Buffer', 'Texture', 'Program', 'Framebuffer', 'VertexArrayObject'];

const WAVE: JsonObject = {
  ...{ version: 1, model: 'wave', steps: 200, medium: { speed: 343 } },
  grid: { spacing: 0.01, points: [64, 64] },
  sources: { ping: { kind: 'point', position: [0.3, 0.3], signal: { kind: 'ricker', frequency: 2000 } } },
  probes: { mic: { position: [0.4, 0.4] } },
};

type Figures = Record<string, number>;

async function ofPage({ page }: App): Promise<Figures> {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable');
  for (let i = 0; i < 2; i++) await session.send('HeapProfiler.collectGarbage');
  const { metrics } = await session.send('Performance.getMetrics');
  const { usedSize, backingStorageSize } = await session.send('Runtime.getHeapUsage');
  let webgl = 0;
  for (const kind of WEBGL_KINDS) {
    const { result } = await session.send('Runtime.evaluate', { expression: `WebGL${kind}.prototype` });
    const { objects } = await session.send('Runtime.queryObjects', { prototypeObjectId: result.objectId ?? '' });
    webgl += Number(/\d+/.exec(objects.description ?? '')?.[0]);
  }
  await session.detach();
  const metric = (wanted: string): number => metrics.find(({ name }) => name === wanted)?.value ?? NaN;
  return {
    'page: heap, MB': usedSize / 1e6,
    'page: buffers, MB': backingStorageSize / 1e6,
    'page: nodes': metric('Nodes'),
    'page: listeners': metric('JSEventListeners'),
    'page: WebGL objects': webgl,
  };
}

/** Each worker thread has a heap of its own, which only the inspector can have collected from outside. */
const ofMain = ({ electron }: App): Promise<Figures> =>
  electron.evaluate(async ({ app }) => {
    const expression = 'gc(), gc(), process.memoryUsage().heapUsed + process.memoryUsage().external';
    const session = new (process.getBuiltinModule('node:inspector').Session)();
    const workers: string[] = [];
    session.connect();
    session.on('NodeWorker.attachedToWorker', ({ params }) => workers.push(params.sessionId));
    await new Promise((resolve) => session.post('NodeWorker.enable', { waitForDebuggerOnStart: false }, resolve));
    let inWorkers = 0;
    for (const sessionId of workers) {
      const message = JSON.stringify({ id: 1, method: 'Runtime.evaluate', params: { expression } });
      inWorkers += await new Promise<number>((resolve) => {
        session.once('NodeWorker.receivedMessageFromWorker', ({ params }) =>
          resolve((JSON.parse(params.message) as { result: { result: { value: number } } }).result.result.value),
        );
        session.post('NodeWorker.sendMessageToWorker', { sessionId, message });
      });
    }
    session.disconnect();
    for (let i = 0; i < 2; i++) globalThis.gc?.();
    const { heapUsed, external } = process.memoryUsage();
    const resident = (kind: string): number =>
      app.getAppMetrics().reduce((sum, { type, memory }) => sum + (type === kind ? memory.workingSetSize / 1e3 : 0), 0);
    return {
      'page: resident, MB': resident('Tab'),
      'drawing: resident, MB': resident('GPU'),
      'main: heap and buffers, MB': (heapUsed + external) / 1e6,
      'main: worker threads': workers.length,
      'main: their heaps and buffers, MB': inWorkers / 1e6,
      'main: timers and handles': process.getActiveResourcesInfo().length,
      'main with its threads: resident, MB': resident('Browser'),
    };
  });

/** What only Linux tells: of the main process, and of the processes that it started for GPUs. */
async function ofSystem({ electron }: App): Promise<Figures> {
  const pid = await electron.evaluate(() => process.pid);
  if (!existsSync(`/proc/${pid}/task`)) return {};
  const read = (path: string): string => {
    try {
      return readFileSync(`/proc/${path}`, 'utf8');
    } catch {
      return '';
    }
  };
  const status = (of: string, key: string): number =>
    Number(new RegExp(`${key}:\\s*(\\d+)`).exec(read(`${of}/status`))?.[1]);
  const children = readdirSync('/proc').filter((other) => /^\d+$/.test(other) && status(other, 'PPid') === pid);
  const hosts = children.filter((child) => read(`${child}/cmdline`).includes('gpu-'));
  return {
    'main: all threads': readdirSync(`/proc/${pid}/task`).length,
    'main: open files': readdirSync(`/proc/${pid}/fd`).length,
    'main: child processes': children.length,
    'GPU hosts: resident, MB': hosts.reduce((sum, host) => sum + status(host, 'VmRSS') / 1e3, 0),
    'GPU hosts: threads': hosts.reduce((sum, host) => sum + status(host, 'Threads'), 0),
  };
}

/** A cycle opens an experiment, runs it into the library, shows its results and removes it. */
async function cycling(app: App): Promise<void> {
  const experiments = [probed(100, 10, 0), WAVE, { ...probed(1, 10, 0), ...swept(50) }, WAVE];
  // Every reading follows the same experiment.
  const between = Math.ceil(CYCLES / READINGS / experiments.length) * experiments.length;
  const taken: Figures[] = [];
  for (let cycle = 0; cycle < CYCLES || cycle % between > 0; cycle++) {
    const experiment = experiments[cycle % experiments.length];
    await open(app, `cycle-${cycle}`, experiment);
    await runToEnd(app, 'sweep' in experiment);
    await tab(app, 'Results');
    await app.page.locator('.results canvas').first().waitFor();
    await discard(app);
    await tab(app, 'Live');
    if ((cycle + 1) % between === 0)
      taken.push({ cycles: cycle + 1, ...(await ofPage(app)), ...(await ofMain(app)), ...(await ofSystem(app)) });
  }
  for (const name of Object.keys(taken[0])) report(name, taken.map((each) => formatNumber(each[name], 4)).join(', '));
}

export const cyclesBench = (device: string): Promise<void> => withWorkbench(device, cycling);
