/** A picture of the field with the figures over it: the part of a view that takes the pointer. */
import type { PointerEvent, ReactNode } from 'react';
import { minus, type Vector } from '../../../core/wave/math/vectors';
import { select, useSelection } from '../../state/selection';
import { change, shifted, startStroke } from './editing';
import { figuresOf, type Changes, type SceneFigure } from './figures';
import { drag, spotIn, svgPath, type ViewProjection } from './pointer';
import { useScene, type Scene } from './scene';
import { useDisplay } from './state';
import { inGrid } from './templates';
import './board.css';

interface FigureProps {
  scene: Scene;
  figure: SceneFigure;
  projection: ViewProjection;
}

function FigureView({ scene, figure, projection }: FigureProps) {
  const { path, name, role, series, lines, mark, grips } = figure;
  const selected = useSelection((state) => state.path === path);
  const hold = (event: PointerEvent, held: Vector, changesFor: (by: Vector) => Changes): void =>
    drag(event, (first) => {
      select(path);
      const from = projection.slide(first, held, false);
      return (spot) => {
        const to = projection.slide(spot, held, false);
        if (from && to) change(figure, changesFor(minus(to, from)));
      };
    });
  const anchor = mark ?? inGrid(scene, lines[0][0]);
  const holdWhole = (event: PointerEvent): void => hold(event, anchor, (by) => shifted(scene, figure, by));
  const { x, y } = projection.toScreen(anchor);
  const outline = svgPath(projection, lines);
  const leftward = x > projection.toScreen(scene.size.map((length) => 0.85 * length)).x && scene.dimensions < 3;
  return (
    <g
      className={`figure ${role}${selected ? ' selected' : ''}`}
      style={series === undefined ? undefined : { color: `var(--series-${series % 6})` }}
    >
      <g aria-label={`${role} ${name}`} onPointerDown={holdWhole}>
        <svg className="clipped" width="100%" height="100%">
          <path className="reach" d={outline} />
          <path className="halo" d={outline} />
          <path className="line" d={outline} />
        </svg>
        {mark && <circle className="reach" cx={x} cy={y} r={5} />}
        {mark && role === 'source' && <circle className="mark" cx={x} cy={y} r={5} />}
        {mark && role === 'probe' && <path className="mark" d={`M${x} ${y - 6.5}l6.5 6.5l-6.5 6.5l-6.5 -6.5z`} />}
      </g>
      <text x={x + (leftward ? -9 : 9)} y={y < 22 ? y + 17 : y - 8} textAnchor={leftward ? 'end' : 'start'}>
        {name}
      </text>
      {grips.map(({ name: key, place, movedTo }) => {
        const spot = projection.toScreen(place);
        const moved = (by: Vector): Changes =>
          movedTo(
            inGrid(
              scene,
              place.map((value, i) => value + by[i]),
            ),
          );
        return (
          <rect
            key={key}
            className="grip"
            data-unexported
            aria-label={`${role} ${name} ${key}`}
            x={spot.x - 4}
            y={spot.y - 4}
            width={8}
            height={8}
            onPointerDown={(event) => hold(event, place, moved)}
          />
        );
      })}
    </g>
  );
}

interface BoardProps {
  label: string;
  projection: ViewProjection | undefined;
  /** Drawn between the picture and the figures. */
  guides?: ReactNode;
  children: ReactNode;
}

export function Board({ label, projection, guides, children }: BoardProps) {
  const scene = useScene();
  const tool = useDisplay((state) => state.tool);
  const press = (event: PointerEvent): void => {
    if (tool === 'move') return void select(undefined);
    drag(
      event,
      (first) => {
        const from = projection?.pick(first);
        const reach = from && startStroke(tool, inGrid(scene, from));
        return reach && ((spot) => reach(inGrid(scene, projection?.slide(spot, from, true) ?? from)));
      },
      // Walls usually come several at a time.
      () => useDisplay.setState({ tool: tool === 'wall' ? tool : 'move' }),
    );
  };
  const hover = (event: PointerEvent): void => {
    const place = projection?.pick(spotIn(event.currentTarget, event));
    useDisplay.setState({ hover: place && { place } });
  };
  return (
    <div
      className={tool === 'move' ? 'board' : 'board drawing'}
      aria-label={label}
      onPointerDown={press}
      onPointerMove={hover}
      onPointerLeave={() => useDisplay.setState({ hover: undefined })}
    >
      {children}
      <svg className="overlay">
        {guides}
        {projection &&
          figuresOf(scene).map((figure) => (
            <FigureView key={figure.path} scene={scene} figure={figure} projection={projection} />
          ))}
      </svg>
    </div>
  );
}
