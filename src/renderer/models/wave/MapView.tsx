import { shareOf, valueAt } from '../../plots/zoom';
import type { Area } from '../../ui/size';
import { Board } from './Board';
import { Chart, type ChartAxis } from './Chart';
import { gridSamples } from './extents';
import type { ViewProjection } from './pointer';
import { Raster } from './Raster';
import { useScene } from './scene';
import { useColouring, useShown } from './state';
import { useSight, Zoomable } from './Zoomable';

/** A line lies across the middle of its area. */
export function flatProjection(sight: ChartAxis[], { width, height }: Area): ViewProjection {
  const slide: ViewProjection['pick'] = ({ x, y }) =>
    sight.map((span, axis) => valueAt(span, axis ? y / height : x / width));
  return {
    toScreen: (place) => ({
      x: width * shareOf(sight[0], place[0]),
      y: height * (sight.length > 1 ? shareOf(sight[1], place[1]) : 0.5),
    }),
    pick: slide,
    slide,
  };
}

function Field({ sight }: { sight: ChartAxis[] }) {
  const scene = useScene();
  const picture = useShown(({ view }) => view?.pictures[0]);
  const colouring = useColouring();
  if (!picture) return null;
  const [x, y] = sight.map((extent, axis) => gridSamples(scene, picture, axis, extent));
  return (
    <Raster x={x} y={y} values={picture.values} shades={scene.backdrop.shadesOver(picture)} byColumn {...colouring} />
  );
}

/** A 2D field as a colour map, with y downward. */
export function MapView() {
  const sight = useSight();
  return (
    <Chart x={sight[0]} y={sight[1]} equal>
      {(area) => (
        <Zoomable area={area}>
          <Board label="Field" projection={flatProjection(sight, area)}>
            <Field sight={sight} />
          </Board>
        </Zoomable>
      )}
    </Chart>
  );
}
