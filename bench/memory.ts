import { formatNumber } from '../src/core/format';
import { cellsFor, report, wholeRun } from './harness';

/** Peak resident memory of the command's own process: the CPU's threads and the writer, but not a GPU's process. */
export async function memoryBench(device: string): Promise<void> {
  const probes = { v: { target: 'cells', cell: 'all' }, first: { target: 'cells' } };
  const peaks: number[] = [];
  for (const duration of [1000, 10_000]) {
    const { peakBytes } = await wholeRun({ ...cellsFor(2000, duration), probes, sampleInterval: 0.5 }, device);
    peaks.push(peakBytes);
    report(`2,000 cells, all probed, ${duration / 1000} s: peak MB`, formatNumber(peakBytes / 1e6));
  }
  report('Ten times as long against once', formatNumber(peaks[1] / peaks[0]));
}
