/** The figures of a scene: its sources, probes and regions as outlines that can be drawn and dragged. */
import { range } from '../../../../core/range';
import type { Quantity } from '../../../../core/schema/fields';
import { degreesOf, frameOf, minus, moved, norm, type Vector } from '../../../../core/wave/math/vectors';
import type { MediumRegion } from '../../../../core/wave/schema/medium';
import { probePlaces } from '../../../../core/wave/geometry/probe-places';
import type { WaveProbe } from '../../../../core/wave/schema/outputs';
import type { WaveSource } from '../../../../core/wave/schema/sources';
import { clamp } from '../../../ui/numbers';
import * as outlines from './outlines';
import type { Polyline } from './outlines';
import type { Scene } from './scene';
import { roundLength, wallRadius } from './templates';

/** New values for an entry's keys. */
export type FigureEdit = Record<string, number | Vector>;

export interface DragHandle {
  name: string;
  place: Vector;
  movedTo: (place: Vector) => FigureEdit;
}

interface Drawing {
  lines: Polyline[];
  /** The keys that move when the whole is dragged. */
  places: Record<string, Vector>;
  handles: DragHandle[];
  /** Where the figure's symbol and name are drawn. */
  mark?: Vector;
}

export interface SceneFigure extends Drawing {
  path: string;
  name: string;
  role: 'source' | 'probe' | 'region';
  /** The index of a probe's series colour. */
  series?: number;
}

const handlesOn = (places: Record<string, Vector>): DragHandle[] =>
  Object.entries(places).map(([name, place]) => ({
    name,
    place,
    movedTo: (to) => ({ [name]: to.slice(0, place.length) }),
  }));

const numbers = ({ scope }: Scene, quantities: readonly Quantity[]): number[] => quantities.map(scope.at(0));

function sourceDrawing(scene: Scene, source: WaveSource): Drawing {
  const { dimensions, size } = scene;
  const at = scene.scope.at(0);
  const position = numbers(scene, source.position);
  const plain = { lines: [], places: { position }, handles: [], mark: position };
  if (source.kind === 'point' || dimensions === 1) return plain;
  if (source.kind === 'bowl') {
    const focus = numbers(scene, source.focus);
    const lines = outlines.bowl(position, focus, at(source.diameter));
    return { ...plain, lines, places: { position, focus }, handles: handlesOn({ focus }) };
  }
  const [angle, elevation] = [source.angle, source.elevation].map((quantity) => (quantity ? at(quantity) : 0));
  const frame = frameOf(angle, elevation, dimensions);
  if (source.kind === 'plane') return { ...plain, lines: [outlines.section(size, position, frame)] };
  if (source.kind === 'disc') {
    const radius = at(source.diameter) / 2;
    const movedTo = (to: Vector): FigureEdit => {
      const arm = minus(to, position);
      const diameter = Math.max(roundLength(scene, 2 * norm(arm)), scene.grid.spacing);
      return { diameter, ...(dimensions === 2 && { angle: Math.round(degreesOf(-arm[0], arm[1])) }) };
    };
    const handle = { name: 'edge', place: moved(position, frame.along, radius), movedTo };
    return { ...plain, lines: [outlines.rim(position, frame, radius)], handles: [handle] };
  }
  const [count, pitch, width] = [source.elements, source.pitch, source.width ?? source.pitch].map(at);
  const height = source.height ? at(source.height) : width;
  const lines = range(count, (1 - count) / 2).map((offset) =>
    outlines.rectangle(moved(position, frame.along, offset * pitch), frame.along, width, frame.across, height),
  );
  if (!source.focalLength || elevation !== 0) return { ...plain, lines };
  const movedTo = (to: Vector): FigureEdit => {
    const [x, y] = minus(to, position);
    const turn = ((degreesOf(y, x) - angle + 900) % 360) - 180;
    const focalLength = Math.max(roundLength(scene, Math.hypot(x, y)), scene.grid.spacing);
    return { steer: clamp(Math.round(2 * turn) / 2, -90, 90), focalLength };
  };
  const place = moved(position, frameOf(angle + at(source.steer), 0, dimensions).normal, at(source.focalLength));
  return { ...plain, lines, handles: [{ name: 'focus', place, movedTo }] };
}

function probeDrawing(scene: Scene, name: string, probe: WaveProbe): Drawing {
  if (probe.kind === 'point') {
    const position = numbers(scene, probe.position);
    return { lines: [], places: { position }, handles: [], mark: position };
  }
  if (probe.kind === 'table') return { lines: [probePlaces(scene.scope, 0, name, probe)], places: {}, handles: [] };
  if (probe.kind === 'ring') {
    const center = numbers(scene, probe.center);
    const around = probePlaces(scene.scope, 0, name, probe);
    const movedTo = (to: Vector): FigureEdit => ({
      radius: Math.max(roundLength(scene, norm(minus(to, center))), scene.grid.spacing),
    });
    return {
      lines: [outlines.closed(around)],
      places: { center },
      handles: [{ name: 'edge', place: around[0], movedTo }],
    };
  }
  const from = numbers(scene, probe.from);
  const to = numbers(scene, probe.to);
  return {
    lines: probe.kind === 'line' ? [[from, to]] : outlines.box(from, to),
    places: { from, to },
    handles: handlesOn({ from, to }),
  };
}

/** Returns undefined for a mask or a formula, which show only in the shading of the medium. */
function regionDrawing(scene: Scene, region: MediumRegion): Drawing | undefined {
  const at = scene.scope.at(0);
  const within = (place: Vector): number[] => place.map((value, i) => clamp(value, 0, scene.size[i]));
  switch (region.kind) {
    case 'box': {
      const min = numbers(scene, region.min);
      const max = numbers(scene, region.max);
      const handles: DragHandle[] = [
        { name: 'min', place: within(min), movedTo: (to) => ({ min: to.map((value, i) => Math.min(value, max[i])) }) },
        { name: 'max', place: within(max), movedTo: (to) => ({ max: to.map((value, i) => Math.max(value, min[i])) }) },
      ];
      return { lines: outlines.box(within(min), within(max)), places: { min, max }, handles };
    }
    case 'sphere': {
      const center = numbers(scene, region.center);
      const radius = at(region.radius);
      const place = center.with(0, center[0] + (center[0] + radius > scene.size[0] ? -radius : radius));
      const movedTo = (to: Vector): FigureEdit => ({
        radius: Math.max(roundLength(scene, norm(minus(to, center))), wallRadius(scene)),
      });
      const lines = outlines.sphere(center, radius).map((line) => line.map(within));
      // On a wall in 1D, a handle would cover the whole figure.
      const thin = scene.dimensions === 1 && radius < scene.longest / 100;
      return { lines, places: { center }, handles: thin ? [] : [{ name: 'edge', place, movedTo }] };
    }
    case 'cylinder': {
      const places = { from: numbers(scene, region.from), to: numbers(scene, region.to) };
      return {
        lines: outlines.cylinder(places.from, places.to, at(region.radius)),
        places,
        handles: handlesOn(places),
      };
    }
    case 'polygon': {
      const vertices = region.vertices.map((vertex) => numbers(scene, vertex));
      const heights =
        scene.dimensions === 3
          ? [[region.zMin ? at(region.zMin) : 0], [region.zMax ? at(region.zMax) : scene.size[2]]]
          : [[]];
      const ends = heights.map((z) => vertices.map((vertex) => [...vertex, ...z]));
      const uprights = ends.length > 1 ? vertices.map((_, i) => ends.map((end) => end[i])) : [];
      const places = Object.fromEntries(vertices.map((vertex, i) => [`vertices.${i}`, vertex]));
      const handles = handlesOn(places).map((handle, i) => ({ ...handle, place: ends[0][i] }));
      return { lines: [...ends.map(outlines.closed), ...uprights], places, handles };
    }
    default:
      return undefined;
  }
}

/** The figures in drawing order: regions by layer, then probes, then sources. */
export function figuresOf(scene: Scene): SceneFigure[] {
  const { medium, sources, probes } = scene.scope.settings;
  const regions = [...medium.regions].sort(([, a], [, b]) => scene.scope.shared(a.layer) - scene.scope.shared(b.layer));
  return [
    ...regions.flatMap(([name, region]): SceneFigure[] => {
      const drawing = regionDrawing(scene, region);
      return drawing ? [{ ...drawing, name, path: `medium.regions.${name}`, role: 'region' }] : [];
    }),
    ...[...probes].map(([name, probe], series): SceneFigure => ({
      ...probeDrawing(scene, name, probe),
      name,
      path: `probes.${name}`,
      role: 'probe',
      series,
    })),
    ...[...sources].map(([name, source]): SceneFigure => ({
      ...sourceDrawing(scene, source),
      name,
      path: `sources.${name}`,
      role: 'source',
    })),
  ];
}
