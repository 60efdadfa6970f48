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

/** The projection of a flat view. A 1D grid lies across the middle of the area. */
export function flatProjection(axes: ChartAxis[], { width, height }: Area): ViewProjection {
  const slide: ViewProjection['pick'] = ({ x, y }) =>
    axes.map((span, axis) => valueAt(span, axis ? y / height : x / width));
  return {
    toScreen: (place) => ({
      x: width * shareOf(axes[0], place[0]),
      y: height * (axes.length > 1 ? shareOf(axes[1], place[1]) : 0.5),
    }),
    pick: slide,
    slide,
  };
}

function Field({ axes }: { axes: ChartAxis[] }) {
  const scene = useScene();
  const picture = useShownFrame(({ view }) => view?.pictures[0]);
  const colouring = useColouring();
  if (!picture) return null;
  const [x, y] = axes.map((extent, axis) => gridSamples(scene, picture, axis, extent));
  return (
    <Raster x={x} y={y} values={picture.values} shades={scene.medium.shadesOver(picture)} byColumn {...colouring} />
  );
}

/** Shows a 2D field as a colour map, with y downward. */
export function MapView() {
  const axes = useVisibleAxes();
  return (
    <Chart x={axes[0]} y={axes[1]} equal>
      {(area) => (
        <Zoomable area={area}>
          <SceneEditor label="Field" projection={flatProjection(axes, area)}>
            <Field axes={axes} />
          </SceneEditor>
        </Zoomable>
      )}
    </Chart>
  );
}
