/** A picture of the field with the figures over it: the part of a view that takes the pointer. */
import type { PointerEvent, ReactNode } from 'react';
import { minus, type Vector } from '../../../../../core/wave/math/vectors';
import { select, useSelection } from '../../../../state/selection';
import { editFigure, shifted, startStroke } from './editing';
import { figuresOf, type FigureEdit, type SceneFigure } from '../../scene/figures';
import { drag, pointerPosition, svgPath, type ViewProjection } from './pointer';
import { useScene, type Scene } from '../../scene/scene';
import { useDisplay } from '../../display/state';
import { snapToGrid } from '../../scene/templates';
import './editor.css';

interface FigureProps {
  scene: Scene;
  figure: SceneFigure;
  projection: ViewProjection;
}

function FigureView({ scene, figure, projection }: FigureProps) {
  const { path, name, role, series, lines, mark, handles } = figure;
  const selected = useSelection((state) => state.path === path);
  const hold = (event: PointerEvent, held: Vector, changesFor: (by: Vector) => FigureEdit): void =>
    drag(event, (first) => {
      select(path);
      const from = projection.slide(first, held, false);
      return (spot) => {
        const to = projection.slide(spot, held, false);
        if (from && to) editFigure(figure, changesFor(minus(to, from)));
      };
    });
  const anchor = mark ?? snapToGrid(scene, lines[0][0]);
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
      {handles.map(({ name: key, place, movedTo }) => {
        const spot = projection.toScreen(place);
        const moved = (by: Vector): FigureEdit =>
          movedTo(
            snapToGrid(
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

interface SceneEditorProps {
  label: string;
  projection: ViewProjection | undefined;
  /** Drawn between the picture and the figures. */
  guides?: ReactNode;
  children: ReactNode;
}

export function SceneEditor({ label, projection, guides, children }: SceneEditorProps) {
  const scene = useScene();
  const tool = useDisplay((state) => state.tool);
  const press = (event: PointerEvent): void => {
    if (tool === 'move') return void select(undefined);
    drag(
      event,
      (first) => {
        const from = projection?.pick(first);
        const reach = from && startStroke(tool, snapToGrid(scene, from));
        return reach && ((spot) => reach(snapToGrid(scene, projection?.slide(spot, from, true) ?? from)));
      },
      // Walls usually come several at a time.
      () => useDisplay.setState({ tool: tool === 'wall' ? tool : 'move' }),
    );
  };
  const hover = (event: PointerEvent): void => {
    const place = projection?.pick(pointerPosition(event.currentTarget, event));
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
