/** Shows a 1D field as a line, over its space-time picture. */
import type { PointerEvent } from 'react';
import type { Picture } from '../../../../../core/wave/live';
import { shareOf, valueAt } from '../../../../plots/zoom';
import { clamp } from '../../../../ui/numbers';
import type { Area } from '../../../../ui/size';
import { SceneEditor } from '../editor/SceneEditor';
import { Chart, type ChartAxis } from '../../chart/Chart';
import { gridSamples, nearest, timeAxis, timeSamples } from '../../chart/axes';
import { flatProjection } from './MapView';
import { usePalette } from '../../display/palette';
import { pathThrough, pointerPosition } from '../editor/pointer';
import { Raster, type Samples } from '../../chart/Raster';
import { useScene } from '../../scene/scene';
import { useColouring, useDisplay, useShownFrame, useWatch } from '../../display/state';
import { useVisibleAxes, Zoomable } from './Zoomable';

const HEADROOM = 1.15;

/** Keeps the least and the greatest value in each column of pixels, so that a narrow pulse keeps its height. */
function curve(samples: Samples, picture: Picture, y: ChartAxis, { width, height }: Area): string {
  const { extent, first, step } = samples;
  const [from, last] = [extent.from - step, extent.to + step].map((end) => nearest(samples, end));
  const each = Math.ceil((last + 1 - from) / width);
  const kept: number[] = [];
  for (let start = from; start <= last; start += each) {
    let least = start;
    let most = start;
    for (let i = start; i < Math.min(start + each, last + 1); i++) {
      if (picture.values[i] < picture.values[least]) least = i;
      if (picture.values[i] > picture.values[most]) most = i;
    }
    kept.push(Math.min(least, most), Math.max(least, most));
  }
  const down = (value: number): number => clamp(shareOf(y, value || 0), -1, 2);
  return pathThrough(
    kept.map((i) => ({ x: width * shareOf(extent, first + i * step), y: height * down(picture.values[i]) })),
  );
}

function Line() {
  const scene = useScene();
  const [x] = useVisibleAxes();
  const picture = useShownFrame(({ view }) => view?.pictures[0]);
  const { palette, limit } = useColouring();
  const signed = usePalette(true);
  const y = { name: 'p', unit: 'Pa', from: HEADROOM * limit, to: palette.signed ? -HEADROOM * limit : 0 };
  return (
    <Chart x={x} y={y} stacked>
      {(area) => {
        const line = picture && curve(gridSamples(scene, picture, 0, x), picture, y, area);
        const zero = area.height * shareOf(y, 0);
        return (
          <Zoomable area={area}>
            <SceneEditor label="Field" projection={flatProjection([x], area)}>
              {picture && (
                <Raster
                  x={gridSamples(scene, picture, 0, x)}
                  y={{ extent: { ...y, from: -0.5, to: 0.5 }, first: 0, step: 1, count: 1 }}
                  values={picture.values}
                  shades={scene.medium.shadesOver(picture)}
                  palette={signed}
                  limit={Infinity}
                />
              )}
              <svg className="curve">
                <line x2={area.width} y1={zero} y2={zero} />
                {line && <path className="under" d={`${line}V${zero}H0z`} />}
                <path d={line} />
              </svg>
            </SceneEditor>
          </Zoomable>
        );
      }}
    </Chart>
  );
}

function SpaceTime() {
  const scene = useScene();
  const [x] = useVisibleAxes();
  const { view, time } = useShownFrame();
  const { limit } = useColouring();
  const palette = usePalette(true);
  const extent = timeAxis(time, useWatch().span);
  const times = view && timeSamples(extent, view.time);
  const lattice = view?.history && { first: [0], stride: [view.history.stride], count: [view.history.count] };
  const hover = (event: PointerEvent, { width, height }: Area): void => {
    const pixel = pointerPosition(event.currentTarget, event);
    const moment = valueAt(extent, pixel.y / height);
    useDisplay.setState({ hover: moment <= time ? { place: [valueAt(x, pixel.x / width)], time: moment } : undefined });
  };
  return (
    <Chart x={x} y={extent}>
      {(area) => (
        <Zoomable area={area}>
          <div
            className="scene-view"
            aria-label="Space-time picture"
            onPointerMove={(event) => hover(event, area)}
            onPointerLeave={() => useDisplay.setState({ hover: undefined })}
          >
            {times && lattice && view.history && (
              <Raster
                x={gridSamples(scene, lattice, 0, x)}
                y={times}
                values={view.history.values}
                shades={scene.medium.shadesOver(lattice)}
                palette={palette}
                limit={limit}
              />
            )}
          </div>
        </Zoomable>
      )}
    </Chart>
  );
}

export function LineView() {
  return (
    <div className="line-view">
      <Line />
      <SpaceTime />
    </div>
  );
}
