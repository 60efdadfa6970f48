/** "Check accuracy": reruns one point more exactly, in one way at a time. */
import { create } from 'zustand';
import type { Refinement } from '../../../core/bridge/runs';
import { messageOf } from '../../../core/problem';
import { call } from '../../state/bridge';
import { useRunView } from '../runs/view';
import { runEnded, startRun } from '../runs/starting';
import { useRuns, type OpenRun } from '../runs/state';
import { verdictOf, type Verdict } from './verdict';

export const RERUNS: Record<Refinement['kind'], string> = {
  step: 'At half the step',
  precision: 'In float64',
  spacing: 'At half the spacing',
};

/** It is under way, or waiting, until it has a verdict or a problem. */
export interface Check {
  kind: Refinement['kind'];
  /** The rerun is kept while the check is shown, so that it can be overlaid. */
  rerun?: string;
  verdict?: Verdict;
  problem?: string;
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

export async function checkAccuracy({ id, experiment, summary }: OpenRun, point: number): Promise<void> {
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
      const movement = await call('movement', { id, point, other: rerun, measures: summary.measures });
      const verdict = verdictOf(movement, experiment.model.timeUnit);
      note(verdict ? { verdict } : { problem: 'The run records nothing that could be compared. Add a probe.' });
    } catch (error) {
      note({ problem: messageOf(error) });
    }
  }
}

useRuns.subscribe((now, before) => now.selected !== before.selected && endCheck());
useRunView.subscribe((now, before) => (now.point ?? 0) !== (before.point ?? 0) && endCheck());
