import { formatCount } from '../../core/format';

/** Says what a live plot leaves out, if it leaves out anything. */
export function thinnedBy(strides: Record<string, number>): string | undefined {
  const parts = Object.entries(strides).flatMap(([noun, stride]) =>
    stride > 1 ? `one ${noun} in ${formatCount(stride)}` : [],
  );
  return parts.length > 0 ? `Thinned to ${parts.join(' and ')}. “Export CSV…” gives full results.` : undefined;
}
