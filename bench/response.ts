import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { withEngine } from './engine';
import { loadExperiment } from '../src/core/models';
import type { Engine } from '../src/engine/schedule/engine';
import { runJob } from '../src/engine/schedule/jobs/run';
import { LiveRun } from '../src/engine/schedule/live';
import { liveControl } from './gpu';
import { cellsFor, inTurns, report, summarise, withScratch } from './harness';

/** From asking a flat-out run to pause, until the frame that shows it paused. */
function pause(engine: Engine, cells: number, device: string): Promise<number> {
  return new Promise((resolve, reject) => {
    let [frames, asked] = [0, 0];
    const live = new LiveRun(engine, {
      choice: () => undefined,
      failed: (message) => reject(new Error(message)),
      frame({ playing }) {
        if (!playing) {
          live.stop();
          resolve(performance.now() - asked);
          return;
        }
        live.frameDrawn();
        if (++frames !== 30) return;
        asked = performance.now();
        live.control({ ...liveControl(cells, device), playing: false });
      },
    });
    live.control(liveControl(cells, device));
  });
}

/** From cancelling a run, until it has stopped and cleared its folder away. */
function cancel(engine: Engine, cells: number, device: string): Promise<number> {
  return withScratch(async (folder) => {
    const stop = new AbortController();
    const loaded = loadExperiment(JSON.stringify(cellsFor(cells, 1e6)));
    const job = runJob(engine, loaded, {
      folder: join(folder, 'out'),
      device,
      csv: 'plain',
      force: false,
      signal: stop.signal,
    });
    await setTimeout(800);
    const asked = performance.now();
    stop.abort();
    await job.catch(() => undefined);
    return performance.now() - asked;
  });
}

export function responseBench(device: string): Promise<void> {
  return withEngine(undefined, async (engine) => {
    for (const cells of [30_002, 1_000_000]) {
      const times = await inTurns({
        pause: () => pause(engine, cells, device),
        cancel: () => cancel(engine, cells, device),
      });
      report(`${cells} cells: pause, ms`, summarise(times.pause));
      report(`${cells} cells: cancel, ms`, summarise(times.cancel));
    }
  });
}
