/** What the panel's form holds. It follows the experiment's own sweep and search, and outlives the tab. */
import { create } from 'zustand';
import type { Experiment } from '../../../../core/experiment/experiment';
import { sweepEntries } from '../../../../core/experiment/sweep';
import { sameJson, type Json } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';
import { presentationOf } from '../../../presentation';
import { isAnotherDocument, useDocument, type OpenDocument } from '../../../state/document';
import { showTab } from '../../../state/layout';
import { draftOf, searchDraftOf, sweepOf, thresholdOf, usualPointSize, type Draft } from './draft';
import { endReplay } from '../replay';
import { axisFor, quantityAt, type AxisDraft } from './default-axes';
import { measureAmong } from '../../labels';
import { pickPoint } from '../../runs/view';

export const MAX_FORM_AXES = 12;
/** A second axis starts small, since it multiplies the points. */
const FURTHER_COUNT = 11;

export interface FormState {
  draft: Draft;
  /** Whether the draft is only a suggestion, which the first field that the user picks replaces. */
  suggested: boolean;
  task: 'Sweep' | 'Threshold';
  /** The level and the tolerance of a threshold search, as typed. */
  level: string;
  within: string;
  /** The measure to record and plot, if the user has chosen one. */
  measure?: string;
}

export const useForm = create<FormState>(() => ({
  draft: { axes: [], files: [], repeats: '', pointSize: '' },
  suggested: true,
  task: 'Sweep',
  level: '',
  within: '',
}));

export const measuresOffered = (experiment: Experiment): { measure: string; needs?: string }[] =>
  presentationOf(experiment).sweep.offers?.(experiment) ??
  experiment.model.measures(experiment.settings).map((measure) => ({ measure }));

/** The measure that the form records, if the experiment has any. A threshold is usually that of the first spike. */
export function measureToTake(experiment: Experiment, { measure: chosen, task }: FormState): string | undefined {
  const ready = measuresOffered(experiment).filter(({ measure, needs }) => !needs || measure === chosen);
  const usual = [...(task === 'Threshold' ? ['_count'] : []), ...presentationOf(experiment).sweep.measures];
  const names = ready.map(({ measure }) => measure);
  return names.length > 0 ? measureAmong(names, chosen, usual) : undefined;
}

/** What the form makes of the experiment's keys. A search runs along the first axis, for each point of the others. */
export function keysOf(form: FormState, experiment: Experiment): { sweep?: Json; threshold?: Json } {
  const { draft, task, level, within } = form;
  const axis = task === 'Threshold' ? draft.axes.at(0) : undefined;
  const measure = measureToTake(experiment, form);
  const sweep = sweepOf({ ...draft, axes: draft.axes.slice(axis ? 1 : 0) }, experiment, axis?.path);
  return {
    sweep: sweep.length > 0 ? sweep : undefined,
    threshold: axis && measure ? thresholdOf({ axis, measure, level, within }) : undefined,
  };
}

const keysIn = ({ json }: OpenDocument) => ({ sweep: childOf(json, 'sweep'), threshold: childOf(json, 'threshold') });

/** The form as the open experiment's own keys fill it. */
export function documentForm(): FormState {
  const { experiment } = useDocument.getState().single;
  const { sweep, threshold } = keysIn(useDocument.getState());
  const draft = draftOf(sweep, experiment);
  const search = searchDraftOf(threshold, experiment);
  if (!search) return { draft, suggested: sweep === undefined, task: 'Sweep', level: '', within: '' };
  const { axis, ...typed } = search;
  const others = sweepEntries(sweep).length > 0 ? draft : { ...draft, axes: [], pointSize: '' };
  return { ...typed, draft: { ...others, axes: [axis, ...others.axes] }, suggested: false, task: 'Threshold' };
}

const resetForm = (): void => useForm.setState(documentForm(), true);

export const changeDraft = (part: Partial<Draft>): void =>
  useForm.setState(({ draft }) => ({ draft: { ...draft, ...part }, suggested: false }));

/** A new axis to add to `others`. It joins their Latin hypercube, if they have one. */
export function axisBeside(others: AxisDraft[], path: string): AxisDraft | undefined {
  const { experiment } = useDocument.getState().single;
  const quantity = quantityAt(experiment, path);
  const axis = quantity && axisFor(experiment, quantity);
  if (!axis || others.length === 0 || axis.mode === 'list') return axis;
  const sampled = others.find(({ mode }) => mode === 'samples');
  if (sampled) return { ...axis, mode: 'samples', count: sampled.count, seed: sampled.seed };
  return { ...axis, count: String(Math.min(Number(axis.count), others.length > 1 ? 3 : FURTHER_COUNT)) };
}

/** Makes a key an axis, or takes that axis away, and shows the form. */
export function toggleAxis(path: string): void {
  endReplay();
  pickPoint(undefined);
  const { draft, suggested, task } = useForm.getState();
  const axes = suggested ? [] : draft.axes;
  const others = axes.filter((axis) => axis.path !== path);
  const added = others.length === axes.length && axisBeside(task === 'Threshold' ? [] : others, path);
  // A search runs along the first axis.
  changeDraft({ axes: !added ? others : task === 'Threshold' ? [added, ...others.slice(1)] : [...others, added] });
  showTab('Sweep');
}

function followDocument(now: OpenDocument, before: OpenDocument): void {
  if (now.json === before.json) return;
  const form = useForm.getState();
  const { draft } = form;
  const keys = keysIn(now);
  const isNew = !sameJson(keys, keysIn(before)) && !sameJson(keys, keysOf(form, now.single.experiment));
  if (isAnotherDocument(now, before)) {
    resetForm();
  } else if ((keys.sweep ?? keys.threshold) && isNew) {
    // An undo, or an edit of the text, has changed the keys.
    useForm.setState(documentForm());
  } else if (!before.readOnlyReason) {
    // A size that was only suggested follows the experiment, since an edit may leave it unsuitable.
    const [usual, pointSize] = [before, now].map(({ single }) => usualPointSize(single.experiment));
    if (usual !== pointSize && draft.pointSize === usual) useForm.setState({ draft: { ...draft, pointSize } });
  }
}

/** Fills the form from the open experiment, and keeps it in step. The models must be registered first. */
export function startSweepForm(): void {
  resetForm();
  useDocument.subscribe(followDocument);
}
