/** The specs of the live plots of traces. */
import uPlot from 'uplot';
import type { CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import type { Variable } from '../../../../core/neuron/variables';
import { axis, timeRange } from '../../../plots/axes';
import { scattered, type PlotSpec } from '../../../plots/spec';
import { thinnedBy } from '../../../plots/thinning';
import { labelWithUnit, rounded } from '../../../ui/numbers';
import { cssColour, seriesColour } from '../../../ui/theme';
import { nearestShown } from '../view/bodies';
import { onFrames, stepsApart } from '../watched';

/** uPlot's own labels stop at three decimals. */
export const plainTicks = (_: uPlot, ticks: (number | null)[]) =>
  ticks.map((tick) =>
    tick === null ? null : Math.abs(tick) >= 1e4 ? `${rounded(tick / 1000, 6)}k` : String(rounded(tick, 6)),
  );

export const VALUE_AXIS = { size: 42, space: 18, values: plainTicks };
export const timeAxis = (labelled: boolean): uPlot.Axis =>
  labelled ? axis('time (ms)', { size: 20, space: 60 }) : axis(undefined, { size: 6, space: 60, values: () => [] });

const thinnedInTime = (): string | undefined => thinnedBy({ step: stepsApart() });

/** The parts of a spec that all plots against time share. */
export const ROLLING = { x: { name: 'time', unit: 'ms' }, rolling: true, thinned: thinnedInTime };

export const legendOf = (names: string[], first: number) =>
  names.map((name, i) => ({ name, colour: `var(--series-${(first + i) % 6})` }));

/** Calcium reads best in µM. */
function valueAxis(labelOf: (unit: string) => string, unit: string, extra: uPlot.Axis): uPlot.Axis {
  const [shown, factor] = unit === 'mM' ? ['uM', 1000] : [unit, 1];
  const values = (plot: uPlot, ticks: number[]) =>
    plainTicks(
      plot,
      ticks.map((tick) => tick * factor),
    );
  return axis(labelOf(shown), { ...extra, values });
}

export const line = (colour: number | string, width = 1.5): uPlot.Series => ({
  stroke: typeof colour === 'number' ? seriesColour(colour) : colour,
  width,
  points: { show: false },
  pxAlign: false,
});

/** Makes a range that grows from `least` to hold the data. */
export const growing =
  (least: [number, number]) =>
  (_: uPlot, min: number | null, max: number | null): uPlot.Range.MinMax => {
    const low = Math.min(min ?? 0, least[0]);
    const high = Math.max(max ?? 0, least[1]);
    if (low === high) return [low, low + 1];
    const [wideLow, wideHigh] = uPlot.rangeNum(low, high, 0.05, true);
    return [low < least[0] ? wideLow : low, high > least[1] ? wideHigh : high];
  };

interface TraceOptions {
  names: string[];
  colours: number[];
  /** Gives the axis's label for a unit. */
  label: (unit: string) => string;
  unit: string;
  /** The range grows from this to hold the data. */
  least: [number, number];
  span: number;
  withTime: boolean;
}

export function traceSpec({ names, colours, label, unit, least, span, withTime }: TraceOptions): PlotSpec {
  let times: [number, number] = [0, span];
  return {
    ...ROLLING,
    y: { name: names.join(), unit },
    options: {
      scales: { x: { time: false, range: () => times }, y: { range: growing(least) } },
      axes: [timeAxis(withTime), valueAxis(label, unit, VALUE_AXIS)],
      series: [{}, ...colours.map((colour, i) => ({ ...line(colour), label: names[i] }))],
    },
    feed: (plot) =>
      onFrames((frame) => {
        const { time } = frame.view;
        const { values } = frame.view.traces;
        times = timeRange(frame, span);
        if (names.every((name) => name in values)) plot.setData([time, ...names.map((name) => values[name])]);
      }),
  };
}

/** Plots one variable against another over the span, with a dot at the present. */
export function phaseSpec(across: Variable, up: Variable): PlotSpec {
  let path: ArrayLike<number>[] = [[], []];
  let times: ArrayLike<number> = [];
  const colour = seriesColour(0);
  const ink = cssColour('text');
  const rangeOf =
    ({ kind }: Variable, values: ArrayLike<number>) =>
    (plot: uPlot) => {
      const all = Array.from(values);
      const least: [number, number] = kind === 'voltage' ? [-90, 55] : kind === 'gate' ? [0, 1] : [0, 0];
      return growing(least)(plot, Math.min(0, ...all), Math.max(0, ...all));
    };
  const draw = (plot: uPlot): void => {
    const { ctx } = plot;
    const at = (i: number) => [plot.valToPos(path[0][i], 'x', true), plot.valToPos(path[1][i], 'y', true)] as const;
    const count = path[0].length;
    if (count === 0) return;
    ctx.save();
    Object.assign(ctx, { strokeStyle: colour, fillStyle: ink, lineWidth: 1.5 * uPlot.pxRatio, lineJoin: 'round' });
    ctx.beginPath();
    for (let i = 0; i < count; i++) ctx.lineTo(...at(i));
    ctx.stroke();
    ctx.beginPath();
    ctx.arc(...at(count - 1), 3.5 * uPlot.pxRatio, 0, 2 * Math.PI);
    ctx.fill();
    ctx.restore();
  };
  const scatter = scattered(across, up, () => path);
  return {
    ...scatter,
    table: () => [{ ...ROLLING.x, values: Array.from(times, (time) => rounded(time)) }, ...scatter.table()],
    thinned: thinnedInTime,
    options: {
      scales: {
        x: { time: false, range: (plot) => rangeOf(across, path[0])(plot) },
        y: { range: (plot) => rangeOf(up, path[1])(plot) },
      },
      axes: [
        valueAxis((unit) => labelWithUnit(across.name, unit), across.unit, { size: 20 }),
        valueAxis((unit) => labelWithUnit(up.name, unit), up.unit, { ...VALUE_AXIS, space: 30 }),
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw] },
    },
    feed: (plot) =>
      onFrames(({ view: { time, traces } }) => {
        if (across.name in traces.values && up.name in traces.values) {
          times = time;
          path = [traces.values[across.name], traces.values[up.name]];
        }
        plot.setData([
          [0, 1],
          [0, 0],
        ]);
      }),
  };
}

/** Plots each compartment's voltage against its distance, joined to that of its parent. */
export function profileSpec(population: string, cell: number, { count, parent, distance }: CompartmentTree): PlotSpec {
  let voltageOf: ((compartment: number) => number) | undefined;
  let stride = 1;
  const farthest = distance.reduce((most, next) => Math.max(most, next), 1);
  const strokeStyle = seriesColour(0);
  const draw = (plot: uPlot): void => {
    const { ctx } = plot;
    const voltage = voltageOf;
    if (!voltage) return;
    const at = (i: number) => [plot.valToPos(distance[i], 'x', true), plot.valToPos(voltage(i), 'y', true)] as const;
    ctx.save();
    Object.assign(ctx, { strokeStyle, lineWidth: 1.5 * uPlot.pxRatio });
    ctx.beginPath();
    for (let i = 1; i < count; i++) {
      if (i === 1 || parent[i] !== i - 1) ctx.moveTo(...at(parent[i]));
      ctx.lineTo(...at(i));
    }
    ctx.stroke();
    ctx.restore();
  };
  const voltages = () =>
    voltageOf ? [distance, new Float32Array(count).map((_, i) => voltageOf?.(i) ?? NaN)] : [[], []];
  return {
    ...scattered({ name: 'distance', unit: 'um' }, { name: 'v', unit: 'mV' }, voltages),
    thinned: () => thinnedBy({ compartment: stride }),
    options: {
      scales: { x: { time: false, range: () => [0, farthest] }, y: { range: () => [-90, 55] } },
      axes: [axis('distance (µm)', { size: 20, values: plainTicks }), axis('V (mV)', { ...VALUE_AXIS, space: 30 })],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [draw] },
    },
    feed: (plot) =>
      onFrames(({ view }) => {
        const shown = view.populations.find(({ name, compartments }) => name === population && compartments === count);
        if (!shown) return;
        const shownOf = nearestShown(shown);
        stride = shown.stride;
        voltageOf = (compartment) => shown.values.v[shownOf(cell * count + compartment)];
        plot.setData([
          [0, 1],
          [0, 0],
        ]);
      }),
  };
}
