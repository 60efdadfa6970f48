/** A voltage clamp across a population: the traces of its steps, and current against voltage. */
import { interpolateViridis } from 'd3-scale-chromatic';
import { useCallback, type ReactNode } from 'react';
import { pick } from '../../../../core/experiment/scope';
import { prettyUnit } from '../../../../core/format';
import type { PopulationView } from '../../../../core/neuron/live';
import { clampOf } from '../../../../core/neuron/variables';
import { axis, timeRange } from '../../../plots/axes';
import { Legend, Plot } from '../../../plots/Plot';
import type { PlotSpec } from '../../../plots/spec';
import { thinnedBy } from '../../../plots/thinning';
import { cssColour, seriesColour } from '../../../ui/theme';
import { currentScope } from '../scope';
import { onFrames, useFrame, useWatched } from '../watched';
import { growing, legendOf, line, plainTicks, ROLLING, timeAxis, VALUE_AXIS } from './specs';

const MAX_MARKS = 200;

interface FamilyProps {
  of: 'v' | 'clamp';
  unit: string;
  span: number;
  children: ReactNode;
}

/** Plots the traces of a family of clamped cells, with the probed cell drawn over the others. */
export function Family({ of, unit, span, children }: FamilyProps) {
  // The cells are selected as a string, which stays equal from frame to frame.
  const list = useFrame((frame) => frame?.view.family?.map(({ cell }) => cell).join(' ') ?? '');
  const spec = useCallback((): PlotSpec => {
    const cells = list.split(' ').filter(Boolean);
    const count = cells.length;
    let times: [number, number] = [0, span];
    const colours = Array.from({ length: count }, (_, i) =>
      interpolateViridis(0.2 + (0.7 * i) / Math.max(count - 1, 1)),
    );
    const others = colours.map((colour, i) => ({ name: `cell ${cells[i]}`, colour }));
    return {
      ...ROLLING,
      y: { name: of, unit },
      legend: () => [...others, { name: 'probed', colour: cssColour('text') }],
      options: {
        scales: { x: { time: false, range: () => times }, y: { range: growing(of === 'v' ? [-90, 55] : [0, 0]) } },
        axes: [timeAxis(of !== 'v'), axis(`${of === 'v' ? 'V' : 'I'} (${prettyUnit(unit)})`, VALUE_AXIS)],
        series: [
          {},
          ...others.map(({ name, colour }) => ({ ...line(colour, 1.25), label: name })),
          { ...line(cssColour('text')), label: 'probed' },
        ],
      },
      feed: (plot) =>
        onFrames((frame) => {
          const { time, traces, family = [] } = frame.view;
          times = timeRange(frame, span);
          if (family.length === count && of in traces.values)
            plot.setData([time, ...family.map((cell) => cell[of]), traces.values[of]]);
        }),
    };
  }, [of, unit, span, list]);
  return (
    <Plot label={of === 'v' ? 'Voltage' : 'Clamp current'} spec={spec}>
      {children}
    </Plot>
  );
}

const CURVES = { 'clamp:least': 'inward peak', 'clamp:most': 'outward peak', 'clamp:last': 'end' };

/** Gives the clamp's level in each of the frame's clamped cells, in ascending order, and the currents of each. */
function currentsOf({ name, size, stride, compartments, values }: PopulationView): number[][] | undefined {
  const scope = currentScope();
  const clamp = clampOf(scope.settings, name);
  if (!clamp || !('clamp:last' in values)) return undefined;
  const levels = scope.perLane(clamp.level, size);
  const keys = Object.keys(CURVES);
  const clamped = [...values.v.keys()].filter((shown) => keys.some((key) => Math.abs(values[key][shown]) > 0));
  const every = Math.ceil(clamped.length / MAX_MARKS);
  const rows = clamped
    .filter((_, i) => i % every === 0)
    .map((shown) => [
      pick(levels, Math.floor((shown * stride) / compartments)),
      ...keys.map((key) => values[key][shown]),
    ])
    .sort((a, b) => a[0] - b[0]);
  return [0, 1, 2, 3].map((column) => rows.map((row) => row[column]));
}

export function CurrentVoltage({ unit, children }: { unit: string; children: ReactNode }) {
  const { population } = useWatched();
  const spec = useCallback((): PlotSpec => {
    let cells = 0;
    let marks = 0;
    const dotted = (label: string, colour: number) => ({
      label,
      // The outward peak often equals the end, so it is drawn wider to show from under it.
      ...line(colour, colour === 1 ? 3.5 : 1.5),
      points: { show: true, size: colour === 1 ? 8 : 5, fill: seriesColour(colour) },
    });
    return {
      y: { name: 'I', unit },
      thinned: () => thinnedBy({ cell: cells > MAX_MARKS ? Math.round(cells / Math.max(marks, 1)) : 1 }),
      options: {
        scales: {
          x: { time: false, range: (_, min: number | null, max: number | null) => [(min ?? -60) - 5, (max ?? 60) + 5] },
          y: { range: growing([0, 0]) },
        },
        axes: [
          axis('level (mV)', { size: 20, values: plainTicks }),
          axis(`I (${prettyUnit(unit)})`, { ...VALUE_AXIS, space: 30 }),
        ],
        series: [{}, ...Object.values(CURVES).map(dotted)],
      },
      feed: (plot) =>
        onFrames(({ view, playing }) => {
          const shown = view.populations.find(({ name }) => name === population);
          const columns = shown && currentsOf(shown);
          // A repeated run has no currents until its voltage step starts, so the last curve stays until then.
          if (!columns || (columns[0].length === 0 && playing)) return;
          cells = shown.size;
          marks = columns[0].length;
          plot.setData([columns[0], ...columns.slice(1)]);
        }),
    };
  }, [population, unit]);
  return (
    <Plot label="I-V curve" spec={spec}>
      {children}
      <Legend entries={legendOf(Object.values(CURVES), 0)} />
    </Plot>
  );
}
