/** Draws no more of a curve than its pixels can show, so that a million points draw quickly. */
import type uPlot from 'uplot';

/** Dots are kept this many pixels apart, and in this many rows. */
const DOT_PIXELS = 4;
const DOT_ROWS = 100;

/** Visits the points in view, a column of `pixels` at a time. Each column has one at least. */
function eachColumn(plot: uPlot, pixels: number, visit: (from: number, to: number) => void): void {
  const xs = plot.data[0];
  const [first = 0, last = xs.length - 1] = plot.series[0].idxs ?? [];
  // A line also needs the point beyond each edge.
  const end = Math.min(last + 2, xs.length);
  for (let from = Math.max(first - 1, 0); from < end;) {
    const edge = plot.posToVal(plot.valToPos(xs[from], 'x', true) + pixels, 'x', true);
    let low = from + 1;
    let high = end;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (xs[middle] < edge) low = middle + 1;
      else high = middle;
    }
    visit(from, low);
    from = low;
  }
}

/**
 * M4 decimation: draws the first, least, greatest and last value of each column. The line breaks at a column that has
 * none.
 */
export const thinnedLine: uPlot.Series.PathBuilder = (plot, series) => {
  const xs = plot.data[0];
  const ys = plot.data[series] as Float64Array;
  const stroke = new Path2D();
  let joined = false;
  eachColumn(plot, 1, (from, to) => {
    let first = from;
    while (first < to && Number.isNaN(ys[first])) first++;
    let least = first;
    let most = first;
    let last = first;
    for (let i = first; i < to; i++) {
      if (ys[i] < ys[least]) least = i;
      if (ys[i] > ys[most]) most = i;
      if (!Number.isNaN(ys[i])) last = i;
    }
    for (const i of first < to ? new Set([first, Math.min(least, most), Math.max(least, most), last]) : []) {
      stroke[joined ? 'lineTo' : 'moveTo'](plot.valToPos(xs[i], 'x', true), plot.valToPos(ys[i], 'y', true));
      joined = true;
    }
    joined &&= first < to;
  });
  return { stroke };
};

export const thinnedDots: uPlot.Series.Points.Filter = (plot, series) => {
  const ys = plot.data[series];
  const taken = new Uint8Array(DOT_ROWS + 1);
  const kept = [] as number[];
  const { min: low = 0, max: high = 1 } = plot.scales.y;
  const scale = DOT_ROWS / (high - low);
  eachColumn(plot, DOT_PIXELS * devicePixelRatio, (from, to) => {
    taken.fill(0);
    for (let i = from; i < to; i++) {
      const row = ((ys[i] ?? NaN) - low) * scale;
      if (!(row >= 0 && row <= DOT_ROWS) || taken[row | 0]) continue;
      taken[row | 0] = 1;
      kept.push(i);
    }
  });
  return kept;
};
