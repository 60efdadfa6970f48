/** One point of an experiment, made more exact in one way at a time. Each way samples it at the same times. */
import { axisValue } from '../../experiment/axes';
import type { Experiment } from '../../experiment/experiment';
import { launchGroupsOf } from '../../experiment/launch-groups';
import { amountText, readWith, withSetting } from '../../experiment/load';
import type { RefinementKind } from '../../experiment/model';
import { Scope } from '../../experiment/scope';
import { InputError } from '../../problem';
import { isObject, type Json, type JsonObject } from '../../schema/fields';

/** The text of a refined experiment, or why there can be none. */
export type Refinement = { kind: RefinementKind } & ({ text: string } | { problem: string });

const edited = ({ model, filled }: Experiment, edits: JsonObject): Json | undefined =>
  Object.entries(edits).reduce<Json | undefined>((json, edit) => withSetting(model, json, ...edit), filled);

const reread = ({ model, inputs }: Experiment, json: Json | undefined): Experiment =>
  readWith(() => model, json, inputs);

/** A sweep point as an experiment of its own, which records only what the check compares. */
export function pointToCheck(whole: Experiment, point: number): Experiment {
  const values = whole.axes.map((axis) => [axis.path, amountText(axisValue(axis, point), axis.unit)] as const);
  // What was chosen for the run stays as it was, or a finer step could bring another grid with it.
  const { chosen } = launchGroupsOf(whole).find(({ points }) => points.includes(point))?.resources ?? {};
  const edits = {
    sweep: undefined,
    ...Object.fromEntries(values),
    ...whole.model.refining.uncompared?.(whole.settings),
    ...chosen,
  };
  return reread(whole, edited(whole, edits));
}

function refined(single: Experiment, kind: RefinementKind, edits: JsonObject): Refinement {
  const replaced = new Scope(single).under(...Object.keys(edits));
  const sought = single.study?.sought.find(({ path }) => replaced.some((quantity) => quantity.path === path));
  if (sought) return { kind, problem: `The rerun would fix values that the search varies through ${sought.path}.` };
  const json = edited(single, edits);
  try {
    launchGroupsOf(reread(single, json));
    return { kind, text: JSON.stringify(json) };
  } catch (error) {
    if (error instanceof InputError) return { kind, problem: error.message.split('\n')[0] };
    throw error;
  }
}

/** `single` comes from `pointToCheck`. */
export function refinementsOf(single: Experiment): Refinement[] {
  const { model, settings } = single;
  const { changes } = single.filled;
  const { dt, steps, sampleEvery } = launchGroupsOf(single)[0].resources;
  const halfStep: JsonObject = {
    dt: dt / 2,
    ...(settings.steps && { steps: 2 * steps }),
    ...(settings.duration && { duration: steps * dt }),
    sampleInterval: sampleEvery * dt,
    changes: Array.isArray(changes)
      ? changes.filter(isObject).map((change) => ({ ...change, step: 2 * Number(change.step) }))
      : changes,
  };
  const halfSpacing = model.refining.halfSpacing(new Scope(single));
  return [
    refined(single, 'step', halfStep),
    ...(settings.precision === 'f32' ? [refined(single, 'precision', { precision: 'f64', dt })] : []),
    // The step is halved with the spacing, which keeps the scheme as stable as it was.
    ...(Object.keys(halfSpacing).length > 0 ? [refined(single, 'spacing', { ...halfStep, ...halfSpacing })] : []),
  ];
}
