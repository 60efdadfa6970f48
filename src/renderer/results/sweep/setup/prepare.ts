/** From the form to an experiment that can run, or to what is wrong with it. */
import type { Experiment } from '../../../../core/experiment/experiment';
import { inputsFrom } from '../../../../core/experiment/inputs';
import { amountText, type Loaded } from '../../../../core/experiment/load';
import { editText, loadExperiment } from '../../../../core/models';
import { InputError, messageOf, quote } from '../../../../core/problem';
import type { Json } from '../../../../core/schema/fields';
import { parseUnit, sameDimension, shiftDecimal, unitOf } from '../../../../core/units';
import { literalOf } from '../../../inspector/amounts';
import { presentationOf } from '../../../presentation';
import { useDocument } from '../../../state/document';
import { firstRound, type Search } from './bisection';
import { sizeEntries, spanOf, sweepOf, type Draft } from './draft';
import { useForm, type FormState } from './form';
import { measureAmong, measureOf, shortName } from '../../labels';

/** Each round of a search narrows the bracket by one less than this. */
const ROUND_POINTS = 17;
const USUAL_SHARE = 1e-4;

export const measuresOffered = (experiment: Experiment): { measure: string; needs?: string }[] =>
  presentationOf(experiment).sweep.offers?.(experiment) ??
  experiment.model.measures(experiment.settings).map((measure) => ({ measure }));

/** Nothing, if the experiment has no measure. A threshold is usually that of the first spike. */
export function measureToTake(experiment: Experiment, { measure: chosen, task }: FormState): string | undefined {
  const ready = measuresOffered(experiment).filter(({ measure, needs }) => !needs || measure === chosen);
  const usual = [...(task === 'Threshold' ? ['_count'] : []), ...presentationOf(experiment).sweep.measures];
  const names = ready.map(({ measure }) => measure);
  return names.length > 0 ? measureAmong(names, chosen, usual) : undefined;
}

/** The flag that the chosen measure needs turned on. */
export const flagNeeded = (experiment: Experiment): string | undefined =>
  measuresOffered(experiment).find(({ measure }) => measure === useForm.getState().measure)?.needs;

export interface PreparedSweep {
  text: string;
  loaded: Loaded;
}

function withSweep(sweep: Json, text = useDocument.getState().single.text): PreparedSweep {
  const { single, inputs } = useDocument.getState();
  const flag = flagNeeded(single.experiment);
  const swept = editText(flag ? editText(text, flag, true) : text, 'sweep', sweep);
  return { text: swept, loaded: loadExperiment(swept, [], inputsFrom(inputs)) };
}

export function prepareSweep(draft: Draft): PreparedSweep {
  const prepared = withSweep(sweepOf(draft, useDocument.getState().single.experiment));
  if (draft.axes.length + draft.files.length === 0 && prepared.loaded.experiment.points === 1)
    throw new Error('Add an axis here, or with the button beside any number in the inspector.');
  return prepared;
}

export interface PreparedSearch extends PreparedSweep {
  search: Search;
  path: string;
  unit: string;
  measure: string;
  /** The most that it takes. `loaded` is the first. */
  rounds: number;
  textFor(values: number[]): string;
}

/** What was typed, in `unit`. A bare number is in `shown`. */
function typedNumber(text: string, what: string, unit: string, shown = unit): number | undefined {
  if (text.trim() === '') return undefined;
  const literal = literalOf(text);
  const written = literal && parseUnit(literal.unit || shown);
  if (!literal || !written || !sameDimension(written, unitOf(unit)))
    throw new Error(`${what}: ${quote(text)} is not a number${unit && ` in ${unit}`}.`);
  return shiftDecimal(literal.number, written.power - unitOf(unit).power);
}

export function prepareSearch(form: FormState): PreparedSearch {
  const { experiment } = useDocument.getState().single;
  const [given, measure] = [form.draft.axes.at(0), measureToTake(experiment, form)];
  if (!given) throw new Error('Add an axis to search along.');
  if (!measure) throw new Error('There is nothing to measure. Add a probe.');
  const { path, log } = given;
  const sizes = sizeEntries(form.draft.pointSize, [path], experiment);
  const ends = withSweep([...sizes, { [path]: { ...spanOf(given), count: 2 } }]);
  const { axes, quantities } = ends.loaded.experiment;
  const { unit, values } = axes[axes.length - 1];
  const [from, to] = values;
  const { integer = false, among } = quantities.get(path)?.field ?? {};
  if (among) throw new Error(`${shortName(path)} takes only a few values. Sweep them.`);
  if (from === to) throw new Error('Give the span two different ends.');
  const width = Math.abs(to - from);
  const usual = USUAL_SHARE * (log ? Math.min(Math.abs(from), Math.abs(to), width) : width);
  const within = typedNumber(form.within, 'Within', unit, given.unit) ?? usual;
  if (!(within > 0)) throw new Error('Within: Give a width above 0.');
  const level = typedNumber(form.level, 'Reaches', measureOf(measure).unit);
  const count = Math.min(ROUND_POINTS, presentationOf(experiment).sweep.count);
  const search = {
    from,
    to,
    log,
    within,
    count,
    whole: integer,
    level: level ?? (measure.endsWith('_count') ? 1 : undefined),
  };
  const textFor = (tried: number[]): string =>
    editText(ends.text, 'sweep', [...sizes, { [path]: tried.map((value) => amountText(value, unit)) }]);
  const reach = log ? Math.max(Math.abs(from), Math.abs(to)) * Math.abs(Math.log(to / from)) : width;
  const narrowest = Math.max(within, integer ? 1 : reach * 1e-13);
  const rounds = Math.max(Math.ceil(Math.log(reach / narrowest) / Math.log(count - 1) - 1e-9), 1);
  const text = textFor(firstRound(search));
  return { text, loaded: loadExperiment(text, [], experiment.inputs), search, path, unit, measure, rounds, textFor };
}

/** A mistake in the form, without the parts of its path that the form does not show. */
export function problemText(error: unknown): string {
  const problem = error instanceof InputError && error.problems[0];
  if (!problem) return messageOf(error);
  const place = shortName(problem.path.replace(/^sweep\.\d+\.(samples\.spans\.|points\.(file|columns)$)?/, ''));
  return place ? `${place}: ${problem.message}` : problem.message;
}
