/** New sources, signals, probes and regions, at the scale of the scene. */
import type { JsonObject } from '../../../../core/schema/fields';
import type { Vector } from '../../../../core/wave/math/vectors';
import { shortestWave } from '../../../../core/wave/scheme/scheme';
import { clamp, nice, rounded } from '../../../ui/numbers';
import type { Scene } from './scene';

/**
 * A new region's speed as a fraction of the medium's. A faster region would shorten the time step, and restart the run.
 */
const REGION_SPEED = 0.7;

/** The nearest round length that the grid can tell from its neighbours. */
export function roundLength({ grid }: Scene, length: number): number {
  const step = 10 ** Math.floor(Math.log10(grid.spacing / ((grid.degree ?? 0) + 1)) + 1e-9);
  return rounded(Math.round(length / step) * step);
}

/** Rounds a region's coordinate or displacement. On DG elements, it becomes a whole number of elements. */
export function regionLength(scene: Scene, length: number): number {
  const { degree, spacing } = scene.grid;
  return degree ? Number((Math.round(length / spacing) * spacing).toPrecision(12)) : roundLength(scene, length);
}

export const snapToGrid = (scene: Scene, place: Vector): number[] =>
  place.map((value, axis) => clamp(roundLength(scene, value), 0, rounded(scene.size[axis])));

export const middleOf = (scene: Scene): number[] =>
  snapToGrid(
    scene,
    scene.size.map((length) => length / 2),
  );

const nodeAt = ({ grid }: Scene, place: Vector): number[] =>
  grid.axes.map(({ nodes }, axis) =>
    clamp((grid.degree ? Math.floor : Math.round)(place[axis] / grid.spacing), 0, nodes - 1),
  );

export const wallRadius = ({ grid }: Scene): number => rounded((grid.degree ? 0.5 : 2) * grid.spacing);

export const slowerAt = (scene: Scene, place: Vector): JsonObject => ({
  speed: rounded(REGION_SPEED * Math.min(scene.medium.at(nodeAt(scene, place)).speed, scene.medium.usualSpeed), 2),
});

/** The frequency of the first source, or else one that the grid resolves well. */
function usualFrequency({ signals, scheme, grid, longest, medium }: Scene): number {
  const wavelength = Math.max(3 * shortestWave(scheme) * grid.spacing, longest / 20);
  return rounded(signals.at(0)?.frequency ?? medium.usualSpeed / wavelength, signals.length > 0 ? 6 : 2);
}

/** The amplitude of a kind of source that gives 1 Pa a wavelength or two away. */
function unitAmplitude(scene: Scene, kind: string): number {
  const wavelength = scene.medium.usualSpeed / usualFrequency(scene);
  return kind === 'point' ? [(4 * Math.PI) / wavelength, 15, 15 * wavelength][scene.dimensions - 1] : 1;
}

/** An amplitude that is about as loud as the named source, or as the first. */
export function amplitudeLike(scene: Scene, kind: string, name = ''): number {
  const { sources } = scene.scope.settings;
  const like = sources.get(name) ?? [...sources.values()].at(0);
  const pressure = like ? scene.scope.shared(like.signal.amplitude) / unitAmplitude(scene, like.kind) : 1;
  return rounded(pressure * unitAmplitude(scene, kind), 2);
}

export function signalTemplate(scene: Scene, kind: string): JsonObject {
  const frequency = usualFrequency(scene);
  if (kind === 'chirp') return { kind, from: frequency / 2, to: frequency, length: nice(20 / frequency) };
  return kind === 'file' ? { kind } : { kind, frequency };
}

/** A new source is a sine, since the time of a pulse has usually passed. */
export function sourceTemplate(scene: Scene, kind: string, position: number[]): JsonObject {
  const width = roundLength(scene, Math.min(...scene.size) / 3) || scene.grid.spacing;
  const inward = position[0] > scene.size[0] / 2 ? -1 : 1;
  const shapes: Record<string, JsonObject | undefined> = {
    disc: { diameter: width },
    bowl: { focus: position.with(0, rounded(position[0] + inward * width)), diameter: width },
    array: { elements: 16, pitch: rounded(width / 16, 2) },
  };
  const signal = { ...signalTemplate(scene, 'sine'), amplitude: amplitudeLike(scene, kind) };
  return { kind, position, ...shapes[kind], signal };
}

export function probeTemplate(scene: Scene, kind: string, place: number[]): JsonObject {
  if (kind === 'point') return { position: place };
  if (kind === 'table') return { kind };
  if (kind === 'ring')
    return { kind, center: middleOf(scene), radius: roundLength(scene, 0.4 * Math.min(...scene.size)), count: 64 };
  if (kind === 'grid') {
    const [from, to] = [0.1, 0.9].map((share) =>
      snapToGrid(
        scene,
        place.map((x, axis) => (axis < 2 ? share * scene.size[axis] : x)),
      ),
    );
    return { kind, from, to, counts: place.map((_, axis) => (axis < 2 ? 8 : 1)) };
  }
  const [from, to] = [0.1, 0.9].map((share) => snapToGrid(scene, place.with(0, share * scene.size[0])));
  return { kind, from, to, count: 64 };
}

/** A box between two corners. On DG elements, it is at least one element thick. */
export function boxBetween(scene: Scene, least: number[], most: number[]): JsonObject {
  if (!scene.grid.degree) return { shape: 'box', min: least, max: most };
  const min = least.map((value) => regionLength(scene, value));
  const max = most.map((value, axis) => regionLength(scene, Math.max(value, min[axis] + scene.grid.spacing)));
  return { shape: 'box', min, max };
}

/** The keys of a shape around a position, without those of its material. */
export function shapeTemplate(scene: Scene, shape: string, center: number[]): JsonObject {
  const radius = Math.max(roundLength(scene, Math.min(...scene.size) / 8), wallRadius(scene));
  const off = (...shares: number[]): number[] =>
    center.map((value, i) => rounded(value + radius * (shares.at(i) ?? 0)));
  const distance = center.map((value, i) => `(${'xyz'.charAt(i)} - ${value})^2`).join(' + ');
  const shapes: Record<string, JsonObject | undefined> = {
    box: boxBetween(scene, off(-1, -1, -1), off(1, 1, 1)),
    sphere: { center, radius },
    cylinder: { from: off(0, -1), to: off(0, 1), radius: wallRadius(scene) },
    polygon: { vertices: [off(-1, 1), off(1, 1), off(0, -1)].map((vertex) => vertex.slice(0, 2)) },
    formula: { where: `${radius} - sqrt(${distance})` },
  };
  return { shape, ...shapes[shape] };
}
