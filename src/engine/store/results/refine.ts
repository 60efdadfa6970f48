/** One point of an experiment, made more exact in one way at a time. Each way samples it at the same times. */
import type { Refinement } from '../../../core/bridge/runs';
import { axisValue } from '../../../core/experiment/axes';
import type { Experiment } from '../../../core/experiment/experiment';
import { amountText, withSetting } from '../../../core/experiment/load';
import { readExperiment } from '../../../core/models';
import { Scope } from '../../../core/experiment/scope';
import { launchGroupsOf } from '../../../core/experiment/launch-groups';
import type { NeuronSettings } from '../../../core/neuron/schema';
import { InputError } from '../../../core/problem';
import { isObject, type Json } from '../../../core/schema/fields';
import { resolutionOf } from '../../../core/wave/resolution/resolution';
import type { WaveSettings } from '../../../core/wave/schema/experiment';

type Edits = Record<string, Json | undefined>;

const MOST_ABSORBING = 200;

const edited = ({ model, filled }: Experiment, edits: Edits): Json | undefined =>
  Object.entries(edits).reduce<Json | undefined>((json, edit) => withSetting(model, json, ...edit), filled);

function finerGrid(scope: Scope<WaveSettings>): Edits {
  const { spacing, axes } = resolutionOf(scope).grid;
  const absorbingPoints = Math.min(2 * scope.shared(scope.settings.grid.absorbingPoints), MOST_ABSORBING);
  return { grid: { spacing: spacing / 2, points: axes.map(({ nodes }) => 2 * nodes - 1), absorbingPoints } };
}

function finerCells(scope: Scope<NeuronSettings>): Edits {
  const edits: Edits = {};
  for (const [name, { cell }] of scope.settings.populations) {
    const [at, shape] = [`populations.${name}.cell.morphology`, cell.morphology];
    if (shape?.kind === 'cable') edits[`${at}.compartments`] = 2 * scope.shared(shape.compartments);
    else if (shape) edits[`${at}.maxLength`] = scope.shared(shape.maxLength) / 2;
  }
  return edits;
}

export function refinements(whole: Experiment, point: number): Refinement[] {
  const values = whole.axes.map((axis) => [axis.path, amountText(axisValue(axis, point), axis.unit)] as const);
  const isWave = whole.model.name === 'wave';
  // Maps of the whole grid are large, and are not compared.
  const alone = { sweep: undefined, ...Object.fromEntries(values), ...(isWave && { fields: {} }) };
  // What was chosen for the run stays as it was, or a finer step could bring another grid with it.
  const { chosen } = launchGroupsOf(whole).find(({ points }) => points.includes(point))?.resources ?? {};
  const single = readExperiment(edited(whole, { ...alone, ...chosen }), whole.inputs);
  const [{ dt, steps, sampleEvery }, { changes }] = [launchGroupsOf(single)[0].resources, single.filled];
  const halfStep: Edits = {
    dt: dt / 2,
    ...(single.settings.steps ? { steps: 2 * steps } : { duration: steps * dt }),
    sampleInterval: sampleEvery * dt,
    changes: Array.isArray(changes)
      ? changes.filter(isObject).map((change) => ({ ...change, step: 2 * Number(change.step) }))
      : changes,
  };
  const scope = new Scope(single);
  const finer = isWave ? finerGrid(scope as Scope<WaveSettings>) : finerCells(scope as Scope<NeuronSettings>);

  const refined = (kind: Refinement['kind'], edits: Edits): Refinement => {
    const json = edited(single, edits);
    try {
      launchGroupsOf(readExperiment(json, whole.inputs));
      return { kind, text: JSON.stringify(json) };
    } catch (error) {
      if (error instanceof InputError) return { kind, problem: error.message.split('\n')[0] };
      throw error;
    }
  };
  return [
    refined('step', halfStep),
    ...(single.settings.precision === 'f32' ? [refined('precision', { precision: 'f64', dt })] : []),
    // The step is halved with it, which keeps the scheme as stable as it was.
    ...(Object.keys(finer).length > 0 ? [refined('spacing', { ...halfStep, ...finer })] : []),
  ];
}
