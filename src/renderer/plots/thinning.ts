import { formatCount } from '../../core/format';
import { useFeed } from '../state/live';

/** Says what a live plot leaves out, if it leaves out anything. */
export function thinnedBy(strides: Record<string, number>): string | undefined {
  const parts = Object.entries(strides).flatMap(([noun, stride]) =>
    stride > 1 ? `one ${noun} in ${formatCount(stride)}` : [],
  );
  return parts.length > 0 ? `Thinned to ${parts.join(' and ')}. “Export CSV…” gives full results.` : undefined;
}

/** The steps between the samples of the live traces. */
export function stepsApart(): number {
  const { frame } = useFeed.getState();
  if (!frame) return 1;
  const { time } = frame.view.model === 'neuron' ? frame.view.traces : frame.view;
  return time.length > 1 ? Math.round((time[1] - time[0]) / frame.dt) : 1;
}

export const thinnedInTime = (): string | undefined => thinnedBy({ step: stepsApart() });
