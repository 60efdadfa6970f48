/** The geometry of sources that are surfaces. Lengths here are in spacings. */
import type { ValueAt } from '../../experiment/scope';
import { range } from '../../range';
import type { Quantity } from '../../schema/fields';
import type { Grid } from '../grid/grid';
import {
  between,
  distanceBetween,
  dot,
  frameOf,
  minus,
  moved,
  norm,
  scaled,
  type SurfaceFrame,
  type Vector,
} from '../math/vectors';
import type { WaveSource } from '../schema/sources';

export interface SurfaceElement {
  area: number;
  gain: number;
  /** The element's delay, as the distance that its wave would travel in that time. */
  lag: number;
}

export interface Surface {
  least: Vector;
  most: Vector;
  elements: SurfaceElement[];
  /** Whether the surface is a plane, which reaches right across the grid. */
  endless: boolean;
  /**
   * The change of `distance` from node to node, along the axis that crosses the surface most squarely. Weights on this
   * scale add up exactly.
   */
  rise: number;
  distance(place: Vector): number;
  normal(place: Vector): Vector;
  /** The nearest place on the surface, or on its continuation. */
  foot(place: Vector): Vector;
  /** The elements that a cell at this foot touches. */
  cover(foot: Vector): ElementShare[];
}

/** The share of a cell that an element covers, which is above 0. */
interface ElementShare {
  element: number;
  share: number;
}

const sole = (share: number): ElementShare[] => (share > 0 ? [{ element: 0, share }] : []);

/** How much of the cell at `offset` lies within a span of this width around 0. */
const overlap = (offset: number, width: number): number =>
  Math.max(Math.min(offset + 0.5, width / 2) - Math.max(offset - 0.5, -width / 2), 0);

/** A round surface narrower than a cell could fall between the nodes. It is drawn wider, and keeps its true area. */
const roundShare = (offset: number, radius: number): number => overlap(offset, 2 * Math.max(radius, 1));

const single = (area: number): SurfaceElement[] => [{ area, gain: 1, lag: 0 }];

/** The properties that all flat surfaces share. The surface reaches no further than `radius` from its middle. */
function flat(middle: Vector, normal: Vector, radius: number): Omit<Surface, 'elements' | 'cover'> {
  const height = dot(middle, normal);
  const distance = (place: Vector): number => dot(place, normal) - height;
  const extents = normal.map((part) => (Math.abs(part) === 1 ? 0 : radius * Math.sqrt(1 - part ** 2)));
  return {
    least: minus(middle, extents),
    most: minus(middle, scaled(extents, -1)),
    endless: radius === Infinity,
    rise: Math.max(...normal.map(Math.abs)),
    distance,
    normal: () => normal,
    foot: (place) => minus(place, scaled(normal, distance(place))),
  };
}

function bowl(bottom: Vector, focus: Vector, diameter: number): Surface {
  const radius = norm(minus(bottom, focus));
  const outward = scaled(minus(bottom, focus), 1 / radius);
  const opening = Math.asin(Math.min(diameter / (2 * radius), 1));
  const depth = radius * (1 - Math.cos(opening));
  const rim = flat(between(bottom, focus, depth / radius), outward, diameter / 2);
  // Along an axis a bowl reaches furthest at its rim, unless it holds that pole of its sphere.
  const holdsPole = (axis: number, sign: number): boolean => sign * outward[axis] >= Math.cos(opening);
  return {
    least: rim.least.map((value, axis) => (holdsPole(axis, -1) ? focus[axis] - radius : value)),
    most: rim.most.map((value, axis) => (holdsPole(axis, 1) ? focus[axis] + radius : value)),
    elements: single(bottom.length === 2 ? 2 * opening * radius : 2 * Math.PI * radius * depth),
    endless: false,
    rise: 1,
    distance: (place) => distanceBetween(place, focus) - radius,
    normal: (place) => scaled(minus(place, focus), 1 / (distanceBetween(place, focus) || 1)),
    foot: (place) => between(focus, place, radius / (distanceBetween(place, focus) || 1)),
    cover(foot) {
      let height = 0;
      for (let i = 0; i < foot.length; i++) height += (foot[i] - focus[i]) * outward[i];
      const angle = Math.acos(Math.max(Math.min(height / radius, 1), -1));
      return sole(roundShare(angle * radius, opening * radius));
    },
  };
}

function lineArray(
  source: WaveSource & { kind: 'array' },
  at: ValueAt,
  spacing: number,
  middle: Vector,
  frame: SurfaceFrame,
): Surface {
  const length = (quantity: Quantity | undefined): number | undefined => quantity && at(quantity) / spacing;
  const count = at(source.elements);
  const pitch = at(source.pitch) / spacing;
  const width = length(source.width) ?? pitch;
  const height = middle.length > 2 ? (length(source.height) ?? width) : 1;
  const steer = (at(source.steer) * Math.PI) / 180;
  const focalLength = length(source.focalLength);
  const offsets = range(count, ((1 - count) * pitch) / 2, pitch);
  const lags = offsets.map((offset) =>
    focalLength
      ? -Math.hypot(focalLength * Math.sin(steer) - offset, focalLength * Math.cos(steer))
      : offset * Math.sin(steer),
  );
  const span = (count - 1) * pitch + width;
  const extents = middle.map(
    (_, axis) => (span * Math.abs(frame.along[axis]) + height * Math.abs(frame.across[axis])) / 2,
  );
  const earliest = Math.min(...lags);
  return {
    ...flat(middle, frame.normal, 0),
    least: moved(middle, extents, -1),
    most: moved(middle, extents, 1),
    elements: lags.map((lag, i) => ({
      area: width * height,
      gain: source.apodization === 'hann' ? Math.sin((Math.PI * (i + 0.5)) / count) ** 2 : 1,
      lag: lag - earliest,
    })),
    cover(foot) {
      const [along, across] = [frame.along, frame.across].map((direction) => dot(minus(foot, middle), direction));
      const index = (along - offsets[0]) / pitch;
      const near = (width + 1) / (2 * pitch);
      const shares: ElementShare[] = [];
      for (
        let element = Math.max(Math.ceil(index - near), 0);
        element <= Math.min(index + near, count - 1);
        element++
      ) {
        const share = overlap(along - offsets[element], width) * overlap(across, height);
        if (share > 0) shares.push({ element, share });
      }
      return shares;
    },
  };
}

export function surfaceOf(
  source: Exclude<WaveSource, { kind: 'point' }>,
  at: ValueAt,
  { spacing, axes }: Grid,
): Surface {
  const length = (quantity: Quantity): number => at(quantity) / spacing;
  const middle = source.position.map(length);
  if (source.kind === 'bowl') return bowl(middle, source.focus.map(length), length(source.diameter));
  const frame = frameOf(source.angle ? at(source.angle) : 0, source.elevation ? at(source.elevation) : 0, axes.length);
  if (source.kind === 'array') return lineArray(source, at, spacing, middle, frame);
  if (source.kind === 'plane')
    return { ...flat(middle, frame.normal, Infinity), elements: single(Infinity), cover: () => sole(1) };
  const radius = length(source.diameter) / 2;
  return {
    ...flat(middle, frame.normal, radius),
    elements: single(axes.length === 2 ? 2 * radius : Math.PI * radius ** 2),
    cover: (foot) => sole(roundShare(distanceBetween(foot, middle), radius)),
  };
}
