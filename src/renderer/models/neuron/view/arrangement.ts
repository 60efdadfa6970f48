/** Where cells and their shapes stand in the scene, whose longest side is 2 units. */
import { Box3, Vector3 } from 'three';
import { placementOf, positionsOf } from '../../../../core/neuron/network/layout';
import type { CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { following, type NeuronScope } from '../scope';

const MAX_SHAPED_CELLS = 36;
const MAX_PIECES = 60_000;
/** A cable is drawn at least this thick, as a share of its length. */
const CABLE_RADIUS = 0.008;

export interface Group {
  name: string;
  size: number;
  /** x, y and z of each cell, or of the first few where they have a shape. */
  positions: Float32Array;
  /** Of a cell with no shape. */
  diameter: number;
  /** Whether height can show voltage. */
  flat: boolean;
  /** Whether straight connections would pass through other cells. */
  crowded?: boolean;
  shape?: CompartmentTree;
  /** The shape's pieces, from the cell's position. */
  cones: Float32Array;
  box: Box3;
}

export interface Arrangement {
  groups: Group[];
  box: Box3;
  umPerUnit: number;
  /** Seen along z, as reconstructions are drawn, and a tall one on its side. Otherwise x and y lie on the floor. */
  upright: boolean;
  thickened: boolean;
}

function boxOfPieces(cones: Float32Array): Box3 {
  const box = new Box3();
  const end = new Box3();
  for (let at = 0; at < cones.length; at += 4) {
    end.max.copy(end.min.fromArray(cones, at));
    box.union(end.expandByScalar(cones[at + 3]));
  }
  return box;
}

/** Shapes with no layout stand clear of each other: cables in a stack, and reconstructions in rows. */
function sideBySide(count: number, { x, y }: Vector3, isCable: boolean): Float32Array {
  const across = isCable ? 1 : Math.ceil(Math.sqrt(2 * count));
  const rise = isCable ? Math.max(x * Math.min(0.15, 0.8 / count), 1.2 * y) : 1.1 * y;
  const cells = Array.from({ length: count }, (_, cell) => [
    1.1 * x * (cell % across),
    -rise * Math.floor(cell / across),
    0,
  ]);
  return Float32Array.from(cells.flat());
}

/** In um, along the experiment's own axes. */
function groupOf(scope: NeuronScope, name: string, laidOut: boolean, isCable: boolean): Group {
  const { size, spacing, kind } = placementOf(scope, name, 0);
  const shape = compartmentsOf(scope, name);
  if (!shape) {
    const positions = Float32Array.from(positionsOf(scope, name));
    const box = new Box3().setFromArray(positions).expandByScalar(spacing / 2);
    const flat = kind !== 'cube' && kind !== 'scatter';
    const diameter = spacing * (kind === 'ring' ? 0.7 : !flat ? 0.3 : size < 1000 ? 0.45 : 0.7);
    return { name, size, positions, diameter, flat, crowded: flat && kind !== 'ring', cones: new Float32Array(), box };
  }
  const origin = 8 * Math.max(shape.coneCompartment.indexOf(shape.soma), 0);
  const least = isCable ? CABLE_RADIUS * shape.cones[shape.cones.length - 4] : 0;
  const cones = shape.cones.map((value, i) =>
    i % 4 === 3 ? Math.max(value, least) : value - shape.cones[origin + (i % 4)],
  );
  const own = boxOfPieces(cones);
  const count = Math.min(size, MAX_SHAPED_CELLS, Math.ceil(MAX_PIECES / shape.coneCompartment.length));
  const positions = laidOut
    ? Float32Array.from(positionsOf(scope, name).subarray(0, 3 * count))
    : sideBySide(count, own.getSize(new Vector3()), isCable);
  const box = new Box3().setFromArray(positions);
  box.min.add(own.min);
  box.max.add(own.max);
  return { name, size, positions, diameter: 0, flat: isCable, shape, cones, box };
}

function transform(values: Float32Array, width: number, change: (point: Vector3) => Vector3): void {
  const point = new Vector3();
  for (let at = 0; at < values.length; at += width) change(point.fromArray(values, at)).toArray(values, at);
}

/** Moves a group to the side of those that already have a place. */
function setBeside(group: Group, taken: Box3, axis: 'x' | 'y'): void {
  const shift = taken.getCenter(new Vector3()).sub(group.box.getCenter(new Vector3()));
  const gap = 0.15 * Math.max(...[taken, group.box].map((box) => box.max.x - box.min.x));
  shift[axis] = axis === 'x' ? taken.max.x + gap - group.box.min.x : taken.min.y - gap - group.box.max.y;
  transform(group.positions, 3, (point) => point.add(shift));
  group.box.translate(shift);
}

function arrange(scope: NeuronScope): Arrangement | undefined {
  const populations = [...scope.settings.populations];
  const kinds = populations.map(([, { cell }]) => cell.morphology?.kind);
  const laidOut = populations.map(([, { layout }]) => layout !== undefined);
  if (scope.settings.projections.size === 0 && !kinds.some(Boolean) && !laidOut.some(Boolean)) return undefined;

  const groups = populations.map(([name], i) => groupOf(scope, name, laidOut[i], kinds[i] === 'cable'));
  const whole = groups.filter((_, i) => laidOut[i]).reduce((box, group) => box.union(group.box), new Box3());
  for (const group of groups.filter((_, i) => !laidOut[i])) {
    if (!whole.isEmpty()) setBeside(group, whole, kinds.includes('cable') ? 'y' : 'x');
    whole.union(group.box);
  }

  const upright = kinds.includes('swc');
  const middle = whole.getCenter(new Vector3());
  const sides = whole.getSize(new Vector3());
  const umPerUnit = Math.max(...sides) / 2;
  const turn = (point: Vector3): Vector3 => {
    const { x, y, z } = point;
    if (!upright) point.set(x, z, -y);
    else if (sides.y > 1.3 * sides.x) point.set(-y, x, z);
    return point.divideScalar(umPerUnit);
  };
  const place = (point: Vector3) => turn(point.sub(middle));
  for (const group of groups) {
    transform(group.positions, 3, place);
    transform(group.cones, 4, turn);
    for (let at = 3; at < group.cones.length; at += 4) group.cones[at] /= umPerUnit;
    group.box = new Box3().setFromPoints([place(group.box.min), place(group.box.max)]);
    group.diameter = Math.min(
      Math.max(group.diameter / umPerUnit, group.size < 1000 ? 0.015 * (group.box.max.x - group.box.min.x) : 0),
      0.3,
    );
    group.flat &&= !upright;
  }
  const thickened = groups.some(({ shape, cones }) => shape && cones[3] * umPerUnit > 1.01 * shape.cones[3]);
  return {
    groups,
    box: groups.reduce((box, group) => box.union(group.box), new Box3()),
    umPerUnit,
    upright,
    thickened,
  };
}

/** Nothing where no cell has a connection, a layout or a shape: such populations are drawn as discs. */
export const arrangementOf = following(
  ({ settings }) => [
    'seed',
    ...[...settings.populations.keys()].flatMap((name) =>
      ['size', 'layout', 'cell.morphology'].map((key) => `populations.${name}.${key}`),
    ),
  ],
  arrange,
  ({ settings }) => settings.projections.size > 0,
);
