import type { NeuronView } from '../../../core/neuron/live';
import type { PopulationPlan } from '../../../core/neuron/plan';
import { SPIKE_WIDTH } from './events';

const RASTER_CELLS = 500;
const RATE_BINS = 200;
/** Older spikes are dropped past this many, however long the span. */
const MAX_SPIKES = 500_000;

/** The logged spikes that a live view still shows. */
export class RecentSpikes {
  /** Rows as `EventReader` gives them, in order of time. */
  private batches: Float64Array[] = [];

  add(rows: Float64Array, oldest: number): void {
    if (rows.length > 0) this.batches.push(rows);
    let kept = 0;
    const stale = this.batches.findLastIndex((batch) => {
      const full = kept > MAX_SPIKES;
      kept += batch.length / SPIKE_WIDTH;
      return full || batch[batch.length - 1] < oldest;
    });
    this.batches.splice(0, stale + 1);
  }

  /** Makes the raster and the rates, where the spikes of every `stride`-th cell were logged. */
  view(populations: PopulationPlan[], stride: number, now: number, span: number): Pick<NeuronView, 'raster' | 'rates'> {
    const cellsAt = (every: number): number => populations.reduce((sum, { size }) => sum + Math.ceil(size / every), 0);
    const shown = stride * Math.ceil(cellsAt(stride) / RASTER_CELLS);
    const firstRows = populations.map((_, i) => populations.slice(0, i).reduce((sum, { size }) => sum + size, 0));
    const bin = span / RATE_BINS;
    const firstBin = Math.max(Math.ceil((now - span) / bin), 0);
    const endBin = Math.floor(now / bin);
    const counts = populations.map(() => new Float32Array(Math.max(endBin - firstBin, 0)));
    const time: number[] = [];
    const row: number[] = [];
    for (const rows of this.batches) {
      for (let at = 0; at < rows.length; at += SPIKE_WIDTH) {
        const population = rows[at + 1];
        const index = Math.floor(rows[at + 3] / bin) - firstBin;
        if (index >= 0 && index < counts[population].length) counts[population][index]++;
        if (rows[at + 2] % shown !== 0 || rows[at + 3] < now - span) continue;
        time.push(rows[at + 3]);
        row.push(firstRows[population] + rows[at + 2]);
      }
    }
    const rates = populations.map(
      ({ name, size }, i) =>
        [name, counts[i].map((count) => (1000 * count) / (bin * Math.ceil(size / stride)))] as const,
    );
    return {
      raster: { time: Float64Array.from(time), row: Float64Array.from(row), cells: cellsAt(shown) },
      rates: { start: firstBin * bin, bin, values: Object.fromEntries(rates) },
    };
  }
}
