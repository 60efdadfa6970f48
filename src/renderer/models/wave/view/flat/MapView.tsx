import { shareOf, valueAt } from '../../../../plots/zoom';
import type { Area } from '../../../../ui/size';
import { SceneEditor } from '../editor/SceneEditor';
import { Chart, type ChartAxis } from '../../chart/Chart';
import { gridSamples } from '../../chart/axes';
import type { ViewProjection } from '../editor/pointer';
import { Raster } from '../../chart/Raster';
import { useScene } from '../../scene/scene';
import { useColouring, useShownFrame } from '../../display/state';
import { useVisibleAxes, Zoomable } from './Zoomable';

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
  const picture = useShownFrame(({ view }) => view?.pictures[0]);
  const colouring = useColouring();
  if (!picture) return null;
  const [x, y] = sight.map((extent, axis) => gridSamples(scene, picture, axis, extent));
  return (
    <Raster x={x} y={y} values={picture.values} shades={scene.medium.shadesOver(picture)} byColumn {...colouring} />
  );
}

/** A 2D field as a colour map, with y downward. */
export function MapView() {
  const sight = useVisibleAxes();
  return (
    <Chart x={sight[0]} y={sight[1]} equal>
      {(area) => (
        <Zoomable area={area}>
          <SceneEditor label="Field" projection={flatProjection(sight, area)}>
            <Field sight={sight} />
          </SceneEditor>
        </Zoomable>
      )}
    </Chart>
  );
}
