import { withEngine } from './engine';
import { standardCells } from '../src/core/neuron/model';
import { inTurns, ratios, report, summarise } from './harness';

const CELLS = 30_002;

function product(threads: number, precision = 'f32'): Promise<number> {
  return withEngine(threads, async ({ devices }) => {
    const { api } = await devices.open(devices.cpu);
    return CELLS * (await api.measure({ ...standardCells(CELLS), precision }, 2)).stepsPerSecond;
  });
}

export async function cpuBench(): Promise<void> {
  const rates = await inTurns({ one: () => product(1), two: () => product(2), wide: () => product(1, 'f64') });
  report('30,002 cells, one thread, M cell-steps/s', summarise(rates.one, 1e-6));
  report('The same in f64', summarise(rates.wide, 1e-6));
  report('Two threads against one', summarise(ratios(rates.two, rates.one)));
}
