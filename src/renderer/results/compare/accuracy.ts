/** "Check accuracy" in the window. Its reruns go through the queue of runs, so that they can be overlaid. */
import { create } from 'zustand';
import type { RefinementKind } from '../../../core/experiment/model';
import { messageOf } from '../../../core/problem';
import { RERUNS, unchecked, type AccuracyVerdict } from '../../../core/study/accuracy/verdict';
import { call } from '../../state/bridge';
import { useRunView } from '../runs/view';
import { runEnded, startRun } from '../runs/starting';
import { useRuns } from '../runs/state';

/** It is under way, or waiting, until it has a verdict. */
export interface Check {
  kind: RefinementKind;
  /** The rerun is kept while the check is shown, so that it can be overlaid. */
  rerun?: string;
  verdict?: AccuracyVerdict;
}

export const useAccuracy = create<{ checks?: Check[] }>(() => ({}));

let checking = new AbortController();

const discard = (id: string): void => void call('removeRun', id).catch(() => undefined);

/** Stops the check, and drops its reruns. */
export function endCheck(): void {
  checking.abort();
  for (const { rerun } of useAccuracy.getState().checks ?? []) if (rerun) discard(rerun);
  useAccuracy.setState({ checks: undefined });
}

export async function checkAccuracy(id: string, point: number): Promise<void> {
  endCheck();
  const { signal } = (checking = new AbortController());
  const stopped = (): boolean => signal.aborted;
  const refinements = await call('refinements', { id, point });
  if (stopped()) return;
  useAccuracy.setState({ checks: refinements.map(({ kind }) => ({ kind })) });
  for (const refinement of refinements) {
    const note = (change: Partial<Check>): void => {
      if (stopped()) return;
      useAccuracy.setState(({ checks }) => ({
        checks: checks?.map((check) => (check.kind === refinement.kind ? { ...check, ...change } : check)),
      }));
    };
    if (stopped()) return;
    try {
      if ('problem' in refinement) throw new Error(refinement.problem);
      const rerun = await startRun({
        text: refinement.text,
        name: RERUNS[refinement.kind],
        throwaway: true,
        inputsOf: id,
      });
      if (stopped()) discard(rerun);
      note({ rerun });
      const ended = await runEnded(rerun);
      if (ended?.state !== 'finished') throw new Error(ended?.trouble ?? 'It was stopped.');
      note({ verdict: await call('accuracyVerdict', { id, point, rerun, kind: refinement.kind }) });
    } catch (error) {
      note({ verdict: unchecked(refinement.kind, messageOf(error)) });
    }
  }
}

useRuns.subscribe((now, before) => now.selected !== before.selected && endCheck());
useRunView.subscribe((now, before) => (now.point ?? 0) !== (before.point ?? 0) && endCheck());
