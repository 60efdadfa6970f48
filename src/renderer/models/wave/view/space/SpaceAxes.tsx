import type { Vector } from '../../../../../core/wave/math/vectors';
import type { PixelPosition } from '../../../../ui/orbit-view';
import { scaleOf } from '../../chart/Chart';
import { gridAxis } from '../../chart/axes';
import { boxEdges } from '../../scene/outlines';
import { svgPath, type ViewProjection } from '../editor/pointer';
import type { Scene } from '../../scene/scene';

const apart = (a: PixelPosition, b: PixelPosition): PixelPosition => ({ x: a.x - b.x, y: a.y - b.y });

/** The edges of the grid in space, with numbers along the outermost edge of each axis. */
export function SpaceAxes({ scene, projection }: { scene: Scene; projection: ViewProjection }) {
  const { size, longest } = scene;
  const edges = boxEdges(
    size.map(() => 0),
    size,
  );
  const middle = projection.toScreen(size.map((length) => length / 2));

  /**
   * Finds the outward direction of an edge on the screen, and its merit for labels: far out, and low or to the left.
   */
  const judge = (edge: Vector[]) => {
    const [a, b] = edge.map((end) => projection.toScreen(end));
    const run = apart(b, a);
    const off = apart(a, middle);
    const length = Math.hypot(run.x, run.y) || 1;
    const distance = (off.x * run.y - off.y * run.x) / length;
    const out = { x: (Math.sign(distance) * run.y) / length, y: (-Math.sign(distance) * run.x) / length };
    return { start: edge[0], length, out, merit: Math.abs(distance) * (out.y - 0.3 * out.x > 0 ? 1 : 0.1) };
  };

  return (
    <g className="axes">
      <path d={svgPath(projection, edges)} />
      {size.map((extent, axis) => {
        const [{ start, length, out }] = edges
          .filter(([a, b]) => a[axis] !== b[axis])
          .map(judge)
          .sort((a, b) => b.merit - a.merit);
        if (length < 30) return null;
        const { label, ticks } = scaleOf(gridAxis(scene, axis), length / 70, longest);
        const beside = (value: number, gap: number): PixelPosition => {
          const { x, y } = projection.toScreen(start.with(axis, value));
          return { x: x + 1.25 * gap * out.x, y: y + gap * out.y };
        };
        return (
          <g key={axis}>
            {ticks.map(({ value, text }) => (
              <text key={text} {...beside(value, 13)}>
                {text}
              </text>
            ))}
            <text className="name" {...beside(extent / 2, 34)}>
              {label}
            </text>
          </g>
        );
      })}
    </g>
  );
}
