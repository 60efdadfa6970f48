/** The two ways to move a slice: by its frame in the view, and by a slider. */
import type { PointerEvent } from 'react';
import { formatNumber, prettyUnit } from '../../../../../core/format';
import { AXES } from '../../../../../core/schema/fields';
import { frameFacing } from '../../../../../core/wave/math/vectors';
import { clamp, unitFor } from '../../../../ui/numbers';
import { section } from '../../scene/outlines';
import { drag, svgPath, type ViewProjection } from '../editor/pointer';
import type { Scene } from '../../scene/scene';
import { useDisplay, useWatch, watch } from '../../display/state';

function useSlices({ grid }: Scene) {
  const { slices } = useWatch();
  return grid.axes.map(({ nodes }, axis) => ({
    last: nodes - 1,
    node: Math.round(slices[axis] * (nodes - 1)),
    moveTo: (node: number): void => {
      watch({ slices: slices.with(axis, clamp(Math.round(node) / (nodes - 1), 0, 1)) });
    },
  }));
}

export function SliceFrames({ scene, projection }: { scene: Scene; projection: ViewProjection }) {
  const shown = useDisplay((state) => state.slicesShown);
  const { size, grid } = scene;
  return useSlices(scene).map(({ node, last, moveTo }, axis) => {
    if (!shown[axis]) return null;
    const knob = size.with(axis, node * grid.spacing).with((axis + 1) % 3, size[(axis + 1) % 3] * Number(axis !== 2));
    const frame = section(size, knob, frameFacing(size.map((_, i) => Number(i === axis))));
    const startDrag = (event: PointerEvent): void =>
      drag(event, (first) => {
        const [from, to] = [0, size[axis]].map((end) => projection.toScreen(knob.with(axis, end)));
        const x = to.x - from.x;
        const y = to.y - from.y;
        return (pixel) =>
          moveTo(node + (last * ((pixel.x - first.x) * x + (pixel.y - first.y) * y)) / Math.max(x * x + y * y, 1));
      });
    const { x, y } = projection.toScreen(knob);
    return (
      <g key={axis} className="slice" onPointerDown={startDrag}>
        <path className="reach" d={svgPath(projection, [frame])} />
        <path className="line" d={svgPath(projection, [frame])} />
        <circle aria-label={`Slice ${AXES[axis]} handle`} cx={x} cy={y} r={8} />
        <text x={x} y={y - 1}>
          {AXES[axis]}
        </text>
      </g>
    );
  });
}

export function SliceSliders({ scene }: { scene: Scene }) {
  const shown = useDisplay((state) => state.slicesShown);
  const { unit, factor } = unitFor(scene.longest, 'm');
  return useSlices(scene).map(({ node, last, moveTo }, axis) => (
    <div key={axis} className="slider">
      <input
        type="checkbox"
        aria-label={`Show slice ${AXES[axis]}`}
        checked={shown[axis]}
        onChange={(event) => useDisplay.setState({ slicesShown: shown.with(axis, event.target.checked) })}
      />
      {AXES[axis]}
      <input
        type="range"
        aria-label={`Slice ${AXES[axis]}`}
        max={last}
        value={node}
        onChange={(event) => moveTo(event.target.valueAsNumber)}
      />
      <span className="setting muted">
        {formatNumber((node * scene.grid.spacing) / factor, 4)} {prettyUnit(unit)}
      </span>
    </div>
  ));
}
