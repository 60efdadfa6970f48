import type { ReactNode } from 'react';
import { shareOf } from '../../../plots/zoom';
import { labelWithUnit, rounded, ticksIn, unitFor } from '../../../ui/numbers';
import { useSize, type Area } from '../../../ui/size';

/** `from` is at the left, or at the top. */
export interface ChartAxis {
  name: string;
  unit: string;
  from: number;
  to: number;
}

interface ChartProps {
  x: ChartAxis;
  y: ChartAxis;
  /** Both axes have the same scale. */
  equal?: boolean;
  /** The chart is stacked over another, which shows the x axis. */
  stacked?: boolean;
  children: (area: Area) => ReactNode;
}

const MARGIN = { left: 54, right: 14, top: 8, bottom: 34 };

/** The label and the round ticks of an axis, in the unit that suits `size`. */
export function scaleOf(extent: ChartAxis, count: number, size = Math.max(Math.abs(extent.from), Math.abs(extent.to))) {
  const { name, from, to } = extent;
  const { unit, factor } = unitFor(size, extent.unit);
  const ticks = ticksIn(Math.min(from, to), Math.max(from, to), count).map((value) => ({
    value,
    text: String(rounded(value / factor)),
  }));
  return { label: labelWithUnit(name, unit), ticks };
}

function Axes({ x, y, equal, stacked, children, available }: ChartProps & { available: Area }) {
  const free = {
    width: Math.max(available.width - MARGIN.left - MARGIN.right, 10),
    height: Math.max(available.height - MARGIN.top - (stacked ? 6 : MARGIN.bottom), 10),
  };
  const aspect = equal ? (x.to - x.from) / (y.to - y.from) : free.width / free.height;
  const width = Math.max(Math.round(Math.min(free.width, free.height * aspect)), 1);
  const height = Math.max(Math.round(Math.min(free.height, free.width / aspect)), 1);
  const left = Math.round(MARGIN.left + (free.width - width) / 2);
  const top = Math.round(MARGIN.top + (free.height - height) / 2);
  const size = equal ? Math.max(x.to, y.to) : undefined;
  const across = scaleOf(x, width / 80, size);
  const down = scaleOf(y, height / (equal ? 80 : 45), size);
  return (
    <div className="area" style={{ left, top, width, height }}>
      <svg className="axes">
        <rect x={-0.5} y={-0.5} width={width + 1} height={height + 1} />
        {across.ticks.map(({ value, text }) => (
          <g key={text} transform={`translate(${width * shareOf(x, value)} ${height})`}>
            <line y2={4} />
            {!stacked && <text y={11}>{text}</text>}
          </g>
        ))}
        {down.ticks.map(({ value, text }) => (
          <g key={text} transform={`translate(0 ${height * shareOf(y, value)})`}>
            <line x2={-4} />
            <text className="before" x={-6}>
              {text}
            </text>
          </g>
        ))}
        {!stacked && (
          <text x={width / 2} y={height + 25}>
            {across.label}
          </text>
        )}
        <text transform={`translate(-44 ${height / 2}) rotate(-90)`}>{down.label}</text>
      </svg>
      {children({ width, height })}
    </div>
  );
}

/** Draws numbered axes around a picture. */
export function Chart(props: ChartProps) {
  const [box, available] = useSize<HTMLDivElement>();
  return (
    <div ref={box} className="chart">
      {available && <Axes {...props} available={available} />}
    </div>
  );
}
