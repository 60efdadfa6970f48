/** Arranges cells and their morphologies in the scene, whose longest side is 2 units. */
import { Box3, Vector3 } from 'three';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import type { CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import { placementOf, positionsOf } from '../../../../core/neuron/network/layout';
import type { NeuronScope } from '../../../../core/neuron/schema';
import { memoisedByKeys } from '../scope';

const MAX_MORPHOLOGIES = 36;
const MAX_CONES = 60_000;
/** A cable is drawn at least this thick, as a share of its length. */
const CABLE_RADIUS = 0.008;

export interface PlacedPopulation {
  name: string;
  size: number;
  /** The x, y and z of each cell, or of the first few if they have a morphology. */
  positions: Float32Array;
  /** The diameter of a cell without a morphology. */
  diameter: number;
  /** The cells lie in a plane, so height can show their voltage. */
  flat: boolean;
  /** Straight connections would pass through other cells. */
  crowded?: boolean;
  tree?: CompartmentTree;
  /** The cones of the morphology, relative to the cell's position. */
  cones: Float32Array;
  box: Box3;
}

export interface Arrangement {
  populations: PlacedPopulation[];
  box: Box3;
  umPerUnit: number;
  /**
   * The scene is seen along z, as reconstructions are drawn, with a tall one on its side. Otherwise x and y lie on the
   * floor.
   */
  upright: boolean;
  thickened: boolean;
}

function boxOfCones(cones: Float32Array): Box3 {
  const box = new Box3();
  const end = new Box3();
  for (let at = 0; at < cones.length; at += 4) {
    end.max.copy(end.min.fromArray(cones, at));
    box.union(end.expandByScalar(cones[at + 3]));
  }
  return box;
}

/**
 * Places cells that have a morphology but no layout clear of each other: cables in a stack, and reconstructions in
 * rows.
 */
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

/** Places one population, in um along the experiment's own axes. */
function placePopulation(scope: NeuronScope, name: string, laidOut: boolean, isCable: boolean): PlacedPopulation {
  const { size, spacing, kind } = placementOf(scope, name, 0);
  const tree = compartmentsOf(scope, name);
  if (!tree) {
    const positions = Float32Array.from(positionsOf(scope, name));
    const box = new Box3().setFromArray(positions).expandByScalar(spacing / 2);
    const flat = kind !== 'cube' && kind !== 'scatter';
    const diameter = spacing * (kind === 'ring' ? 0.7 : !flat ? 0.3 : size < 1000 ? 0.45 : 0.7);
    return { name, size, positions, diameter, flat, crowded: flat && kind !== 'ring', cones: new Float32Array(), box };
  }
  const origin = 8 * Math.max(tree.coneCompartment.indexOf(tree.soma), 0);
  const least = isCable ? CABLE_RADIUS * tree.cones[tree.cones.length - 4] : 0;
  const cones = tree.cones.map((value, i) =>
    i % 4 === 3 ? Math.max(value, least) : value - tree.cones[origin + (i % 4)],
  );
  const own = boxOfCones(cones);
  const count = Math.min(size, MAX_MORPHOLOGIES, Math.ceil(MAX_CONES / tree.coneCompartment.length));
  const positions = laidOut
    ? Float32Array.from(positionsOf(scope, name).subarray(0, 3 * count))
    : sideBySide(count, own.getSize(new Vector3()), isCable);
  const box = new Box3().setFromArray(positions);
  box.min.add(own.min);
  box.max.add(own.max);
  return { name, size, positions, diameter: 0, flat: isCable, tree, cones, box };
}

function transform(values: Float32Array, width: number, change: (position: Vector3) => Vector3): void {
  const position = new Vector3();
  for (let at = 0; at < values.length; at += width) change(position.fromArray(values, at)).toArray(values, at);
}

/** Moves a population to the side of those that are already placed. */
function setBeside(population: PlacedPopulation, taken: Box3, axis: 'x' | 'y'): void {
  const shift = taken.getCenter(new Vector3()).sub(population.box.getCenter(new Vector3()));
  const gap = 0.15 * Math.max(...[taken, population.box].map((box) => box.max.x - box.min.x));
  shift[axis] = axis === 'x' ? taken.max.x + gap - population.box.min.x : taken.min.y - gap - population.box.max.y;
  transform(population.positions, 3, (position) => position.add(shift));
  population.box.translate(shift);
}

function arrange(scope: NeuronScope): Arrangement | undefined {
  const entries = [...scope.settings.populations];
  const kinds = entries.map(([, { cell }]) => cell.morphology?.kind);
  const laidOut = entries.map(([, { layout }]) => layout !== undefined);
  if (scope.settings.projections.size === 0 && !kinds.some(Boolean) && !laidOut.some(Boolean)) return undefined;

  const populations = entries.map(([name], i) => placePopulation(scope, name, laidOut[i], kinds[i] === 'cable'));
  const whole = populations
    .filter((_, i) => laidOut[i])
    .reduce((box, population) => box.union(population.box), new Box3());
  for (const population of populations.filter((_, i) => !laidOut[i])) {
    if (!whole.isEmpty()) setBeside(population, whole, kinds.includes('cable') ? 'y' : 'x');
    whole.union(population.box);
  }

  const upright = kinds.includes('swc');
  const middle = whole.getCenter(new Vector3());
  const sides = whole.getSize(new Vector3());
  const umPerUnit = Math.max(...sides) / 2;
  const turn = (position: Vector3): Vector3 => {
    const { x, y, z } = position;
    if (!upright) position.set(x, z, -y);
    else if (sides.y > 1.3 * sides.x) position.set(-y, x, z);
    return position.divideScalar(umPerUnit);
  };
  const place = (position: Vector3) => turn(position.sub(middle));
  for (const population of populations) {
    transform(population.positions, 3, place);
    transform(population.cones, 4, turn);
    for (let at = 3; at < population.cones.length; at += 4) population.cones[at] /= umPerUnit;
    population.box = new Box3().setFromPoints([place(population.box.min), place(population.box.max)]);
    population.diameter = Math.min(
      Math.max(
        population.diameter / umPerUnit,
        population.size < 1000 ? 0.015 * (population.box.max.x - population.box.min.x) : 0,
      ),
      0.3,
    );
    population.flat &&= !upright;
  }
  const thickened = populations.some(({ tree, cones }) => tree && cones[3] * umPerUnit > 1.01 * tree.cones[3]);
  return {
    populations,
    box: populations.reduce((box, population) => box.union(population.box), new Box3()),
    umPerUnit,
    upright,
    thickened,
  };
}

/** Gives undefined if no cell has a connection, a layout or a morphology. Such populations are drawn as discs. */
export const arrangementOf = memoisedByKeys(
  ({ settings }) => [
    'seed',
    ...[...settings.populations.keys()].flatMap((name) =>
      ['size', 'layout', 'cell.morphology'].map((key) => `populations.${name}.${key}`),
    ),
  ],
  arrange,
  ({ settings }) => settings.projections.size > 0,
);
