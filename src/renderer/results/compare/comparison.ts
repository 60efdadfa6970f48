/** What the results tab shows of the selected run, and the run that lies over it. */
import { create } from 'zustand';
import { call } from '../../state/bridge';
import { notifyOnError } from '../../state/notices';
import { followRun, useRuns, type OpenRun } from '../runs/state';

interface Comparison {
  /** The id of the overlaid run, and a moment later the run itself. */
  overlaid?: string;
  other?: OpenRun;
  /** The user's choices, which hold where the run has them. */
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
