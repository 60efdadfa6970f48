import { useLayoutEffect, useState, type ReactNode } from 'react';
import type { Axis } from '../../../../core/experiment/axes';
import { shareOf, type AxisRange, type Viewport } from '../../../plots/zoom';
import { ColourBar } from '../../../ui/ColourBar';
import { clamp, labelWithUnit, niceSeries, percent, rounded, ticksIn, unitFor } from '../../../ui/numbers';
import { useSize } from '../../../ui/size';
import { paint, type MapData, type Shading } from './map-paint';
import { shortName } from '../../labels';
import { latestOnly } from './time-slicing';

function ticksOf({ from, to, log }: AxisRange, count: number): number[] {
  if (!log || to < 8 * from) return ticksIn(from, to, count);
  const ticks = niceSeries(from, to).filter((tick) => tick >= from && tick <= to);
  const decades = ticks.filter((tick) => tick.toExponential().startsWith('1'));
  return ticks.length <= 2 * count ? ticks : decades.filter((_, i) => i % Math.ceil(decades.length / count) === 0);
}

function Ruler({ along, axis, span, count }: { along: keyof Viewport; axis: Axis; span: AxisRange; count: number }) {
  const { unit, factor } = unitFor(Math.max(Math.abs(span.from), Math.abs(span.to)), axis.unit);
  return (
    <div className={`ruler ${along}`}>
      {ticksOf(span, count).map((tick) => (
        <span key={tick} style={{ [along === 'x' ? 'left' : 'bottom']: percent(shareOf(span, tick)) }}>
          {rounded(tick / factor)}
        </span>
      ))}
      <p>{labelWithUnit(shortName(axis.path), unit)}</p>
    </div>
  );
}

interface KeyProps {
  shading: Shading;
  name: string;
  unit: string;
  count: number;
}

function Key({ shading: { range, colourOf }, name, unit, count }: KeyProps) {
  const shown = unitFor(Math.max(-range[0], range[1]), unit);
  const [low, high] = range.map((end) => end / shown.factor);
  const caption = labelWithUnit(name, shown.unit);
  return <ColourBar caption={caption} range={[low, high]} ticks={ticksIn(low, high, count)} colourOf={colourOf} />;
}

interface HeatMapProps {
  map: MapData;
  shown: Viewport;
  measure: { name: string; unit: string };
  /** The children lie over the data. */
  children: ReactNode;
}

/** A map with its axes and its colour bar. */
export function HeatMap({ map, shown, measure, children }: HeatMapProps) {
  const [canvas, area] = useSize<HTMLCanvasElement>();
  const { width = 0, height = 0 } = area ?? {};
  const [across, down] = [width, height].map((size) => Math.max(Math.round(size * devicePixelRatio), 1));
  const [schedule] = useState(latestOnly);
  useLayoutEffect(() => {
    schedule(async () => {
      const image = new ImageData(across, down);
      await paint(image, shown, map);
      canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
    });
  }, [canvas, map, shown, across, down, schedule]);
  return (
    <div className="map-face">
      <Ruler along="y" axis={map.plane.y} span={shown.y} count={Math.max(height / 45, 3)} />
      <div className="map-area">
        <canvas ref={canvas} width={across} height={down} />
        {children}
      </div>
      <div className="key">
        {map.shading && <Key shading={map.shading} {...measure} count={clamp(height / 45, 3, 5)} />}
      </div>
      <Ruler along="x" axis={map.plane.x} span={shown.x} count={width / 80} />
    </div>
  );
}
