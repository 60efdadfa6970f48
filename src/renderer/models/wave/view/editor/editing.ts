/** Turns drags and strokes in the view into edits of the experiment. */
import { present } from '../../../../../core/assert';
import type { Json, JsonObject } from '../../../../../core/schema/fields';
import { valueAt } from '../../../../../core/schema/tree';
import { minus, norm, type Vector } from '../../../../../core/wave/math/vectors';
import { inUnit, literalOf, toJson } from '../../../../inspector/amounts';
import { edit, useDocument } from '../../../../state/document';
import { notify } from '../../../../state/notices';
import { select, useSelection } from '../../../../state/selection';
import { clamp, rounded } from '../../../../ui/numbers';
import type { FigureEdit, SceneFigure } from '../../scene/figures';
import { currentScene, type Scene } from '../../scene/scene';
import type { Tool } from '../../display/state';
import {
  boxBetween,
  probeTemplate,
  regionLength,
  roundLength,
  slowerAt,
  sourceTemplate,
  wallRadius,
} from '../../scene/templates';

const SECTIONS = {
  wall: 'medium.regions',
  box: 'medium.regions',
  disc: 'medium.regions',
  source: 'sources',
  probe: 'probes',
};

export type DrawingTool = Exclude<Tool, 'move'>;

/** The inspector's row for a refused edit may be folded away, so the refusal is shown as a notice too. */
function tryEdit(path: string, value: Json | undefined, also?: JsonObject): boolean {
  const taken = edit(path, value, also);
  if (!taken) notify(useDocument.getState().refusal?.message ?? '');
  return taken;
}

/** Each number keeps the unit that it was written in, and one that does not change keeps its formula. */
export function editFigure({ path, role }: SceneFigure, changes: FigureEdit): void {
  const scene = currentScene();
  const { scope, grid } = scene;
  const tidy = (number: number): number =>
    role === 'region' && grid.degree ? regionLength(scene, number) : rounded(number);
  const { quantities, filled } = scope.experiment;
  const edits = Object.entries(changes)
    .flatMap(([key, value]) =>
      typeof value === 'number'
        ? [{ at: `${path}.${key}`, number: value }]
        : value.map((number, axis) => ({ at: `${path}.${key}.${axis}`, number })),
    )
    .flatMap(({ at, number }) => {
      const quantity = present(quantities.get(at), at);
      if (rounded(scope.shared(quantity)) === rounded(tidy(number))) return [];
      const unit = literalOf(valueAt(filled, at))?.unit ?? '';
      return [[at, toJson(inUnit(quantity.field, { number: tidy(number), unit: '' }, unit))] as const];
    });
  if (edits.length > 0) tryEdit(...edits[0], Object.fromEntries(edits.slice(1)));
}

/** The edit that moves a whole figure by a round distance, as far as the grid allows. */
export function shifted(scene: Scene, { places, role }: SceneFigure, by: Vector): FigureEdit {
  const allowed = by.map((distance, axis) => {
    const coordinates = Object.values(places).flatMap((place) => place.at(axis) ?? []);
    const back = -Math.min(...coordinates);
    const on = scene.size[axis] - Math.max(...coordinates);
    return clamp((role === 'region' ? regionLength : roundLength)(scene, distance), Math.min(back, 0), Math.max(on, 0));
  });
  // A coordinate that comes to zero would otherwise keep a rounding error.
  const moved = (value: number, axis: number): number =>
    Math.abs(value + allowed[axis]) < 1e-9 * scene.longest ? 0 : value + allowed[axis];
  return Object.fromEntries(Object.entries(places).map(([key, place]) => [key, place.map(moved)]));
}

/** On DG elements, a wall is a box along the axis that the stroke follows best. */
function squareWall(scene: Scene, from: number[], to: number[]): JsonObject {
  const lengths = minus(to, from).map(Math.abs);
  const along = scene.dimensions > 1 ? lengths.indexOf(Math.max(...lengths)) : -1;
  const corner = (pick: typeof Math.min, sign: number): number[] =>
    from.map((value, axis) => (axis === along ? pick(value, to[axis]) : value + sign * wallRadius(scene)));
  return { ...boxBetween(scene, corner(Math.min, -1), corner(Math.max, 1)), solid: 'rigid' };
}

/** The entry that a stroke from one position to another makes, or undefined if the stroke is too short. */
function entryFor(scene: Scene, tool: DrawingTool, from: number[], to: number[]): JsonObject | undefined {
  const length = norm(minus(to, from));
  const thickness = wallRadius(scene);
  const short = length < 2 * thickness;
  if (tool === 'source') return sourceTemplate(scene, 'point', to);
  if (tool === 'probe')
    return short || scene.dimensions === 1 ? probeTemplate(scene, 'point', to) : { kind: 'line', from, to, count: 64 };
  if (tool === 'wall' && scene.grid.degree)
    return short && scene.dimensions > 1 ? undefined : squareWall(scene, from, to);
  if (tool === 'wall' && scene.dimensions === 1)
    return { shape: 'sphere', center: to, radius: thickness, solid: 'rigid' };
  if (short) return undefined;
  if (tool === 'wall') return { shape: 'cylinder', from, to, radius: thickness, solid: 'rigid' };
  if (tool === 'disc')
    return { shape: 'sphere', center: from, radius: roundLength(scene, length), ...slowerAt(scene, from) };
  // A box that is drawn on a slice reaches out to both sides of it.
  const depth = scene.dimensions === 3 ? Math.max(roundLength(scene, length / 4), thickness) : thickness;
  const corner = (pick: typeof Math.min, sign: number): number[] =>
    from.map((value, axis) => (value === to[axis] ? rounded(value + sign * depth) : pick(value, to[axis])));
  return { ...boxBetween(scene, corner(Math.min, -1), corner(Math.max, 1)), ...slowerAt(scene, from) };
}

/** Starts a new entry at a position. The function that it returns moves the stroke's other end. */
export function startStroke(tool: DrawingTool, from: number[]): (to: number[]) => void {
  const scene = currentScene();
  let number = 1;
  const pathOf = (): string => `${SECTIONS[tool]}.${tool}${number}`;
  while (valueAt(scene.scope.experiment.filled, pathOf()) !== undefined) number++;
  const reach = (to: number[]): void => {
    const entry = entryFor(scene, tool, from, to);
    if (entry && tryEdit(pathOf(), entry)) select(pathOf());
  };
  reach(from);
  return reach;
}

export function removeSelected(): void {
  const { path } = useSelection.getState();
  if (path && tryEdit(path, undefined)) select(undefined);
}
