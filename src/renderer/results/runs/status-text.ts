import type { RunInfo } from '../../../core/bridge/runs';
import { formatCount, formatSeconds, plural } from '../../../core/format';

const DATE = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

export function dateOf({ startedAt }: RunInfo): string {
  const time = Date.parse(startedAt);
  return Number.isNaN(time) ? '' : DATE.format(time);
}

/** How far a run has come, in a few words. */
export function stateOf({ state, points, done, failed, progress, share, seconds }: RunInfo): string {
  const part = (of = 0): string =>
    points > 1 ? `${formatCount(done)} of ${plural(points, 'point')}` : `${Math.floor(100 * of)}%`;
  if (state === 'queued') return 'Waiting for its turn';
  if (state === 'running' && progress?.phase === 'searching') return `Searching: ${Math.floor(100 * progress.share)}%`;
  if (state === 'running') return progress?.phase === 'writing' ? 'Writing CSV' : `Running: ${part(progress?.share)}`;
  if (state === 'unfinished') return `Unfinished: ${part(share)}`;
  if (state === 'missing') return 'Cannot be read';
  if (points === 1) return failed > 0 ? 'Stopped early' : `took ${formatSeconds(seconds ?? 0)}`;
  return plural(points, 'point') + (failed > 0 ? `, ${formatCount(failed)} failed` : '');
}
