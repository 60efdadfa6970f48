/** What the commands that make results say at their end. */
import { formatCount, plural } from '../core/format';
import type { Failure } from '../core/messages';
import { PROFILE_FILES } from '../core/profile/report';
import { EXIT } from './context';

const FAILURES_SHOWN = 3;
const FILES_SHOWN = 10;

export function reportFiles(files: string[], folder: string): void {
  const results = files.filter((name) => /^(?!inputs\/).*\.(csv|npy)$/.test(name) || PROFILE_FILES.includes(name));
  const more = results.length > FILES_SHOWN ? ` and ${formatCount(results.length - FILES_SHOWN)} more` : '';
  console.error(`Wrote ${results.slice(0, FILES_SHOWN).join(', ')}${more} to ${folder}`);
}

/** `failures` may be only the first of those that failed. */
export function reportFailures(
  failures: Failure[],
  { total, failed }: { total: number; failed: number },
  timeUnit: string,
): void {
  if (failed === 0) return;
  for (const { point, status, time, cause } of failures.slice(0, FAILURES_SHOWN)) {
    console.error(
      `error: ${total > 1 || point > 0 ? `point ${point}` : 'the run'} ${status}${time === undefined ? '' : ` at ${time} ${timeUnit}`}: ${cause}.`,
    );
  }
  if (total > 1)
    console.error(
      `${formatCount(failed)} of ${plural(total, 'point')} did not finish; summary.csv has the status of each.`,
    );
  process.exitCode = EXIT.failed;
}

/** Aborts when the user or a scheduler asks the process to end. */
export function interruption(): AbortSignal {
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => interrupt.abort());
  return interrupt.signal;
}
