/** What the results tab shows of the selected run, and the run that lies over it. */
import type uPlot from 'uplot';
import { create } from 'zustand';
import { call } from '../../state/bridge';
import { notifyOnError } from '../../state/notices';
import { seriesColour } from '../../ui/theme';
import { followRun, useRuns, type OpenRun } from '../runs/state';

/** One point of one of the compared runs. The selected run is side 0, and the overlaid run is side 1. */
export interface ComparedPoint {
  id: string;
  name: string;
  point: number;
  /** Whether the point's traces have been written. */
  ready: boolean;
}

export const sideLine = (side: number, label: string): uPlot.Series => ({
  label,
  stroke: seriesColour(side),
  width: 1.5,
  dash: side > 0 ? [6, 4] : undefined,
  points: { show: false },
  pxAlign: false,
});

interface Comparison {
  /** The id of the overlaid run. `other` is the run itself, once it has been read. */
  overlaid?: string;
  other?: OpenRun;
  /** The user's choices of what to plot. Each applies only if the run has it. */
  trace?: string;
  measure?: string;
  axis?: string;
}

export const useComparison = create<Comparison>(() => ({}));

let following = new AbortController();

export function overlay(id: string | undefined): void {
  following.abort();
  const { signal } = (following = new AbortController());
  useComparison.setState({ overlaid: id, other: undefined });
  if (id === undefined) return;
  const follow = async (): Promise<void> => {
    await call('refreshRun', id);
    await followRun(id, signal, (other) => useComparison.setState({ other }));
  };
  notifyOnError(
    follow().catch((error: unknown) => {
      if (signal.aborted) return;
      overlay(undefined);
      throw error;
    }),
  );
}

useRuns.subscribe(({ selected, runs }) => {
  const { overlaid } = useComparison.getState();
  if (overlaid && (!selected || overlaid === selected || !runs.some(({ id }) => id === overlaid))) overlay(undefined);
});
