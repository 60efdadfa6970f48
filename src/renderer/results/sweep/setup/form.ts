/** What the panel's form holds. It follows the experiment's own sweep, and outlives the tab. */
import { create } from 'zustand';
import type { Json } from '../../../../core/schema/fields';
import { childOf } from '../../../../core/schema/tree';
import { isAnotherDocument, useDocument, type OpenDocument } from '../../../state/document';
import { showTab } from '../../../state/layout';
import { draftOf, sweepOf, usualPointSize, type Draft } from './draft';
import { endReplay } from '../replay';
import { axisFor, quantityAt, type AxisDraft } from './default-axes';
import { pickPoint } from '../../runs/view';

export const MAX_FORM_AXES = 12;
/** A second axis starts small, since it multiplies the points. */
const FURTHER_COUNT = 11;

export interface FormState {
  draft: Draft;
  /** The draft is only a suggestion, which the first field that is picked replaces. */
  suggested: boolean;
  task: 'Sweep' | 'Threshold';
  /** Of a threshold search, as typed. */
  level: string;
  within: string;
  /** The one to take and plot, if the user has chosen. */
  measure?: string;
}

const sweepInDocument = () => childOf(useDocument.getState().json, 'sweep');

export const documentDraft = (): Draft => draftOf(sweepInDocument(), useDocument.getState().single.experiment);

const BLANK: FormState = {
  draft: { axes: [], files: [], repeats: '', pointSize: '' },
  suggested: true,
  task: 'Sweep',
  level: '',
  within: '',
  measure: undefined,
};

export const useForm = create<FormState>(() => BLANK);

const resetForm = (): void =>
  useForm.setState({ ...BLANK, draft: documentDraft(), suggested: sweepInDocument() === undefined });

export const changeDraft = (part: Partial<Draft>): void =>
  useForm.setState(({ draft }) => ({ draft: { ...draft, ...part }, suggested: false }));

/** An axis to stand beside others. It joins their samples, if they have any. */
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
  const { draft } = useForm.getState();
  const [was, is] = [before, now].map(({ json }) => childOf(json, 'sweep'));
  const differs = (sweep: Json | undefined): boolean => JSON.stringify(sweep) !== JSON.stringify(is);
  if (isAnotherDocument(now, before)) {
    resetForm();
  } else if (is && differs(was) && differs(sweepOf(draft, now.single.experiment))) {
    // An undo, or an edit of the text, has changed the sweep.
    useForm.setState({ draft: documentDraft(), suggested: false });
  } else if (!before.readOnlyReason) {
    // A size that was only suggested follows the experiment: cells that become a network must keep their number.
    const [usual, pointSize] = [before, now].map(({ single }) => usualPointSize(single.experiment));
    if (usual !== pointSize && draft.pointSize === usual) useForm.setState({ draft: { ...draft, pointSize } });
  }
}

/** Fills the form from the open experiment, and keeps it in step. The models must be registered first. */
export function startSweepForm(): void {
  resetForm();
  useDocument.subscribe(followDocument);
}
