/** Draws the sources, probes and regions over a picture of the field, and lets the pointer move and add them. */
import type { PointerEvent, ReactNode } from 'react';
import { minus, type Vector } from '../../../../../core/wave/math/vectors';
import { select, useSelection } from '../../../../state/selection';
import { seriesVariable } from '../../../../ui/theme';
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
  const startDrag = (event: PointerEvent, held: Vector, changesFor: (by: Vector) => FigureEdit): void =>
    drag(event, (first) => {
      select(path);
      const from = projection.slide(first, held, false);
      return (pixel) => {
        const to = projection.slide(pixel, held, false);
        if (from && to) editFigure(figure, changesFor(minus(to, from)));
      };
    });
  const anchor = mark ?? snapToGrid(scene, lines[0][0]);
  const dragWhole = (event: PointerEvent): void => startDrag(event, anchor, (by) => shifted(scene, figure, by));
  const { x, y } = projection.toScreen(anchor);
  const outline = svgPath(projection, lines);
  const leftward = x > projection.toScreen(scene.size.map((length) => 0.85 * length)).x && scene.dimensions < 3;
  return (
    <g
      className={`figure ${role}${selected ? ' selected' : ''}`}
      style={series === undefined ? undefined : { color: seriesVariable(series) }}
    >
      <g aria-label={`${role} ${name}`} onPointerDown={dragWhole}>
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
        const pixel = projection.toScreen(place);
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
            className="handle"
            data-unexported
            aria-label={`${role} ${name} ${key}`}
            x={pixel.x - 4}
            y={pixel.y - 4}
            width={8}
            height={8}
            onPointerDown={(event) => startDrag(event, place, moved)}
          />
        );
      })}
    </g>
  );
}

interface SceneEditorProps {
  label: string;
  projection: ViewProjection | undefined;
  /** Guides are drawn between the picture and the figures. */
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
        return reach && ((pixel) => reach(snapToGrid(scene, projection?.slide(pixel, from, true) ?? from)));
      },
      // Walls are usually drawn several at a time, so that tool stays on.
      () => useDisplay.setState({ tool: tool === 'wall' ? tool : 'move' }),
    );
  };
  const hover = (event: PointerEvent): void => {
    const place = projection?.pick(pointerPosition(event.currentTarget, event));
    useDisplay.setState({ hover: place && { place } });
  };
  return (
    <div
      className={tool === 'move' ? 'scene-view' : 'scene-view drawing'}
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
