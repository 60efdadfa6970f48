/** The line plots of probes: traces, spectra and the RMS profile along a line. */
import type uPlot from 'uplot';
import { formatQuantity } from '../../../../core/format';
import type { WaveView } from '../../../../core/wave/live';
import { dominantFrequency, powerSpectrum, spectrumSize } from '../../../../core/spectrum';
import { ownValue } from '../../../../core/schema/fields';
import { axis, scaledAxis, timeRange } from '../../../plots/axes';
import type { PlotSpec } from '../../../plots/spec';
import { thinnedBy } from '../../../plots/thinning';
import { nice } from '../../../ui/numbers';
import { seriesColour } from '../../../ui/theme';
import { currentScene } from '../scene/scene';
import { onFrames, stepsApart, useShownFrame } from '../display/state';

const thinnedInTime = (): string | undefined => thinnedBy({ step: stepsApart() });

export interface ProbeSeries {
  name: string;
  series: number;
}

const ACROSS = { size: 20, space: 55 };
const UP = { size: 40, space: 26 };
const FLOOR_DB = -60;
/**
 * The fraction at each end of a trace that a Tukey window fades, which keeps a cut-off sine from smearing the spectrum.
 */
const TAPER = 0.15;

const lines = (traces: ProbeSeries[]): uPlot.Series[] => [
  {},
  ...traces.map(({ name, series }) => ({
    label: name,
    stroke: seriesColour(series),
    width: 1.25,
    points: { show: false },
    pxAlign: false,
  })),
];

/** The samples of a probe, or of the middle position of a line of probes. */
function samplesOf({ time, probes }: WaveView, name: string): Float32Array {
  const found = ownValue(probes, name);
  return new Float32Array(time.length).map((_, i) => found?.values[i * found.count + (found.count >> 1)] ?? 0);
}

/** Until the wave comes, a probe holds only rounding error, which lies below this. */
const faintest = (): number => Math.max(1e-4 * useShownFrame.getState().level, 1e-15);

/** A round value just above `size`. It rises in steps, so that a plot's range does not creep. */
function headroom(size: number): number {
  if (!(size > faintest() && size < Infinity)) return nice(faintest() > 1e-15 ? useShownFrame.getState().level : 1);
  const step = nice(size / 4);
  return step * Math.ceil((1.02 * size) / step);
}

export function tracesSpec(traces: ProbeSeries[], span: number): PlotSpec {
  let times: [number, number] = [0, span];
  const range = (_: uPlot, min: number | null, max: number | null): uPlot.Range.MinMax => {
    const top = headroom(Math.max(-(min ?? 0), max ?? 0));
    return [-top, top];
  };
  return {
    rolling: true,
    thinned: thinnedInTime,
    options: {
      scales: { x: { time: false, range: () => times }, y: { range } },
      axes: [scaledAxis('x', 'time', 's', ACROSS), scaledAxis('y', 'p', 'Pa', UP)],
      series: lines(traces),
    },
    feed: (plot) =>
      onFrames((frame) => {
        times = timeRange(frame, span);
        plot.setData([frame.view.time, ...traces.map(({ name }) => samplesOf(frame.view, name))]);
      }),
  };
}

/** Applies the Tukey window. A trace that starts at time 0 is not cut off there, so its start is not faded. */
function tapered(samples: Float32Array, cutAtStart: boolean): Float32Array {
  const last = samples.length - 1;
  const inward = (i: number): number => Math.min(cutAtStart ? i : last, last - i) / (TAPER * last);
  const mean = cutAtStart ? samples.reduce((sum, value) => sum + value, 0) / samples.length : 0;
  return samples.map((value, i) => (value - mean) * Math.sin((Math.PI / 2) * Math.min(inward(i), 1)) ** 2);
}

/**
 * Plots power spectra in dB below the highest peak of all. `readOut` gets that peak's frequency, or why there is none.
 */
export function spectrumSpec(traces: ProbeSeries[], readOut: (remark: string) => void): PlotSpec {
  let top = 1;
  return {
    thinned: thinnedInTime,
    legend: () => traces.map(({ name, series }) => ({ name, colour: seriesColour(series) })),
    options: {
      scales: { x: { time: false, range: () => [0, top] }, y: { range: () => [FLOOR_DB, 3] } },
      axes: [scaledAxis('x', 'frequency', 'Hz', ACROSS), axis('level (dB)', { ...UP, size: 32 })],
      series: lines(traces),
    },
    feed: (plot) =>
      onFrames(({ view }) => {
        const { time } = view;
        const size = 2 * spectrumSize(time.length);
        const powers =
          time.length < 8
            ? []
            : traces.map(({ name }) => powerSpectrum(tapered(samplesOf(view, name), time[0] > 0), size));
        const peaks = powers.map((power) => power.reduce((most, value) => Math.max(most, value), 0));
        const peak = Math.max(...peaks);
        const rate = 1 / (time[1] - time[0]);
        const { signals, crossingTime } = currentScene();
        const aliased = signals.some((signal) => signal.highest > rate / 2);
        const heard = !aliased && peak > (10 * faintest()) ** 2;
        const lastLoud = (power: Float64Array): number => power.findLastIndex((value) => value > 1e-4 * peak);
        // Without a source, the traces themselves say how far the axis should reach.
        const highest =
          signals.length > 0
            ? Math.max(...signals.map((signal) => Math.max(signal.highest, 2 * signal.frequency)))
            : Math.max(2 / crossingTime, heard ? nice((1.6 * rate * Math.max(...powers.map(lastLoud))) / size) : 0);
        top = heard ? Math.min(highest, rate / 2) : highest;
        const count = heard ? Math.min(Math.ceil((top / rate) * size), size / 2) + 1 : 0;
        const column = (at: (k: number) => number): Float64Array => new Float64Array(count).map((_, k) => at(k));
        plot.setData([
          column((k) => (k * rate) / size),
          ...traces.map((_, i) => column((k) => Math.max(10 * Math.log10(powers[i][k] / peak), FLOOR_DB - 10))),
        ]);
        const frequency = heard ? rate * dominantFrequency(powers[peaks.indexOf(peak)]) : 0;
        if (aliased) readOut('shorten the span: it is too long for the source');
        else
          readOut(frequency > 0 ? `peak ${formatQuantity(frequency, 'Hz')}` : traces.length > 0 ? 'no signal yet' : '');
      }),
  };
}

/** Says what a frame leaves out of a line of probes. */
export function thinnedAlong(name: string): string | undefined {
  const probes = useShownFrame.getState().view?.probes ?? {};
  return thinnedBy({ step: stepsApart(), position: ownValue(probes, name)?.stride ?? 1 });
}

/** Plots the RMS pressure over the time shown, at each position of a line of probes. */
export function profileSpec(trace: ProbeSeries, length: number): PlotSpec {
  return {
    thinned: () => thinnedAlong(trace.name),
    options: {
      scales: {
        x: { time: false, range: () => [0, length] },
        y: { range: (_plot, _min, max: number | null) => [0, headroom(max ?? 0)] },
      },
      axes: [scaledAxis('x', 'along the line', 'm', ACROSS), scaledAxis('y', 'RMS', 'Pa', UP)],
      series: lines([{ ...trace, name: 'RMS' }]),
    },
    feed: (plot) =>
      onFrames(({ view, view: { time } }) => {
        const found = ownValue(view.probes, trace.name);
        if (!found) return;
        const sums = new Float64Array(found.count);
        found.values.forEach((value, i) => (sums[i % found.count] += value * value));
        const step = probeSpacing(trace.name, length) * found.stride;
        plot.setData([sums.map((_, i) => i * step), sums.map((sum) => Math.sqrt(sum / Math.max(time.length, 1)))]);
      }),
  };
}

/** The distance between neighbouring positions of a line of probes. */
export function probeSpacing(name: string, length: number): number {
  const { scope } = currentScene();
  const probe = scope.settings.probes.get(name);
  return probe && 'count' in probe ? length / (scope.shared(probe.count) - 1) : length;
}
