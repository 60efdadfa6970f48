import { readExperiment } from '../../core/experiment/load';
import { shapesOf } from '../../core/experiment/shapes';
import { formatCount, formatNumber, formatScaled, formatSeconds } from '../../core/format';
import { chooseDevices } from '../../engine/devices/choose';
import { standardCells } from '../../core/neuron/model';
import { table, withEngine } from '../context';

interface BenchOptions {
  device?: string;
  threads?: number;
  seconds: number;
}

const SIZES = [302, 30_002, 1_000_000];

export function bench({ device, threads, seconds }: BenchOptions): Promise<void> {
  return withEngine(threads, async ({ devices, costs }) => {
    // A sweep, because a single point would be given only the first of several devices.
    const experiment = readExperiment({ ...standardCells(1), sweep: { seed: { from: 1, to: 64, count: 64 } } });
    const chosen = await chooseDevices(devices, costs, device ?? 'all', { experiment, shapes: shapesOf(experiment) });
    console.error('Firing squid cells in f32, with dt = 0.01 ms and spikes counted.');
    for (const info of chosen.devices) {
      const { api } = await devices.open(info);
      const rows = [['cells', 'throughput', 'one step', 'one simulated second']];
      for (const size of SIZES) {
        const { stepsPerSecond } = await api.measure(standardCells(size), seconds);
        rows.push([
          formatCount(size),
          formatScaled(size * stepsPerSecond, 'cell-steps/s'),
          `${formatNumber(1e6 / stepsPerSecond)} µs`,
          formatSeconds(1e5 / stepsPerSecond),
        ]);
      }
      console.log(`\n${info.id}: ${info.name}\n${table(rows)}`);
    }
    await costs.forget();
    console.error('\n"auto" will measure its costs afresh on the next run.');
  });
}
