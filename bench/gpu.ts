import { setTimeout } from 'node:timers/promises';
import { withEngine } from './engine';
import type { LiveFrame } from '../src/core/live';
import { standardCells } from '../src/core/neuron/model';
import type { Engine } from '../src/engine/schedule/engine';
import { LiveRun } from '../src/engine/schedule/live';
import { withDirectCases } from './direct';
import { inTurns, ratios, report, summarise } from './harness';

const SECONDS = 1;

export const liveControl = (cells: number, device: string) => ({
  experiment: standardCells(cells),
  device,
  watch: { model: 'neuron' as const, population: 'cells', cell: 0, span: 100 },
  playing: true,
  speed: null,
  repeat: false,
  resets: 0,
  singleSteps: 0,
});

/** The window's own path, flat out: every frame has V, m, h and n of all cells, traces and a raster. */
async function watched(engine: Engine, cells: number): Promise<{ steps: number; frames: number }> {
  const seen: { at: number; step: number }[] = [];
  const frame = ({ step }: LiveFrame): void => {
    seen.push({ at: performance.now() / 1000, step });
    live.frameDrawn();
  };
  const live = new LiveRun(engine, { frame, choice: () => undefined, failed: console.error });
  live.control(liveControl(cells, 'gpu'));
  while (seen.length < 30) await setTimeout(20);
  const from = seen.length - 1;
  await setTimeout(1000 * SECONDS);
  live.stop();
  const [first, last] = [seen[from], seen[seen.length - 1]];
  return {
    steps: (last.step - first.step) / (last.at - first.at),
    frames: (seen.length - 1 - from) / (last.at - first.at),
  };
}

export function gpuBench(): Promise<void> {
  return withEngine(undefined, async (engine) => {
    const gpu = (await engine.devices.gpus()).at(0);
    report('GPU', gpu?.software === false ? gpu.name : 'no hardware adapter');
    if (!gpu || gpu.software) return;
    const { api } = await engine.devices.open(gpu);
    const stepRate = async (cells: number): Promise<number> =>
      (await api.measure(standardCells(cells), SECONDS)).stepsPerSecond;
    const [frameRates, readRates]: number[][] = [[], []];
    const rates = await withDirectCases(({ blocking, looping }) =>
      inTurns({
        million: () => stepRate(1_000_000),
        few: () => stepRate(302),
        blocking: () => blocking(302),
        unread: async () => (await looping(30_002, false)).steps,
        read: async () => {
          const { steps, reads } = await looping(30_002, true);
          readRates.push(reads);
          return steps;
        },
        unwatched: () => stepRate(30_002),
        watched: async () => {
          const { steps, frames } = await watched(engine, 30_002);
          frameRates.push(frames);
          return steps;
        },
      }),
    );
    const microseconds = (rate: number): number => 1e6 / rate;
    report('1,000,000 cells, G cell-steps/s', summarise(rates.million, 1e-3));
    report('30,002 cells, G cell-steps/s', summarise(rates.unwatched, 30_002e-9));
    const cost = (loaded: number[], plain: number[]): string =>
      summarise(
        ratios(loaded, plain).map((ratio) => 1 - ratio),
        100,
      );
    report('Reads of V, m, h and n a second', summarise(readRates));
    report('Their cost, %', cost(rates.read, rates.unread));
    report('Frames a second of a flat-out live run', summarise(frameRates));
    report('Their cost, with traces and raster, %', cost(rates.watched, rates.unwatched));
    report('302 cells, µs a step', summarise(rates.few.map(microseconds)));
    report('The same, with an upload and a blocking read a step', summarise(rates.blocking.map(microseconds)));
    report('Times faster than that loop', summarise(ratios(rates.few, rates.blocking)));
  });
}
