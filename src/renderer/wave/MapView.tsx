import { Board } from './Board';
import { Chart, type Area } from './Chart';
import { gridExtent, gridSamples } from './extents';
import type { Projection } from './pointer';
import { Raster } from './Raster';
import { useScene, type Scene } from './scene';
import { useColouring, useShown } from './state';

/** A line lies across the middle of its area. */
export function flatProjection({ size }: Scene, { width, height }: Area): Projection {
  const slide: Projection['pick'] = ({ x, y }) => size.map((length, axis) => length * (axis ? y / height : x / width));
  return {
    toScreen: (place) => ({
      x: (width * place[0]) / size[0],
      y: height * (size.length > 1 ? place[1] / size[1] : 0.5),
    }),
    pick: slide,
    slide,
  };
}

function Field() {
  const scene = useScene();
  const picture = useShown(({ view }) => view?.pictures[0]);
  const colouring = useColouring();
  if (!picture) return null;
  const [x, y] = [0, 1].map((axis) => gridSamples(scene, picture, axis));
  return (
    <Raster x={x} y={y} values={picture.values} shades={scene.backdrop.shadesOver(picture)} byColumn {...colouring} />
  );
}

/** A 2D field as a colour map, with y downward. */
export function MapView() {
  const scene = useScene();
  return (
    <Chart x={gridExtent(scene, 0)} y={gridExtent(scene, 1)} equal>
      {(area) => (
        <Board label="Field" projection={flatProjection(scene, area)}>
          <Field />
        </Board>
      )}
    </Chart>
  );
}
