/** How the selected run is plotted, and which of its points is picked. */
import { create } from 'zustand';
import type { Experiment } from '../../../core/experiment/experiment';
import { selectRun, useRuns } from './state';
import { isAnotherDocument, useDocument } from '../../state/document';

export type ChartKind = 'Curves' | 'Map' | 'Table';

/** A choice that is left out takes the default for the sweep. */
interface RunView {
  view?: ChartKind;
  /** The paths of the axes that run across and up. */
  x?: string;
  y?: string;
  /** The index at which a map holds each of the other dimensions. */
  held: Record<number, number | undefined>;
  point?: number;
  /** The measure that is plotted, in a run with a search. */
  measure?: string;
}

export const useRunView = create<RunView>(() => ({ held: {} }));

export const pickPoint = (point: number | undefined): void => useRunView.setState({ point });

const settingsOf = ({ filled }: Experiment): string =>
  JSON.stringify({ ...filled, sweep: undefined, threshold: undefined });

/** Whether two experiments differ in their sweeps and searches at most. */
export const sameButForSweep = (a: Experiment, b: Experiment): boolean => settingsOf(a) === settingsOf(b);

useRuns.subscribe((now, before) => {
  if (now.selected !== before.selected) useRunView.setState({ held: {} }, true);
});
useDocument.subscribe((now, before) => {
  if (isAnotherDocument(now, before)) selectRun(undefined);
});
