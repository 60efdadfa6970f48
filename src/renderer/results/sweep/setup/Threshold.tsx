import { Square, X } from 'lucide-react';
import { amountText } from '../../../../core/experiment/load';
import { plural } from '../../../../core/format';
import { nameOfRun, startRun } from '../../runs/starting';
import { notifyOnError } from '../../../state/notices';
import { Button } from '../../../ui/controls';
import type { Finding } from './bisection';
import { dropHunt, useHunt } from './launch';
import { describeValue, measureOf, shortName } from '../../labels';
import type { PreparedSearch } from './prepare';
import { adopt } from '../replay';

/** With the digits that tell the two apart. */
function describeEnds(a: number, b: number, unit: string): string[] {
  const digits = Math.ceil(Math.log10(Math.max(Math.abs(a), Math.abs(b)) / Math.abs(b - a))) + 2;
  return [a, b].map((value) => describeValue(value, unit, Math.min(Math.max(digits, 4), 15)));
}

function wordsFor({ search, path, unit, measure }: PreparedSearch, finding: Finding): [string, string] {
  const { name, unit: of } = measureOf(measure);
  const show = (value: number): string => describeValue(value, of, 5);
  if (finding.kind === 'unsteady')
    return ['No threshold.', `${name} changed when a value ran again. Choose one device, and search again.`];
  if (finding.kind === 'diverged') {
    const at = `${shortName(path)} ${describeValue(finding.at, unit, 5)}`;
    return [
      'No threshold.',
      `The run diverges at ${at}, and no crossing was found short of that. Change the span or the level.`,
    ];
  }
  if (finding.kind === 'found') {
    const [below, reached] = describeEnds(finding.below, finding.reached, unit);
    const more = finding.crossings > 1 ? ` This is the first of ${finding.crossings} crossings in the span.` : '';
    return [
      `Threshold: ${shortName(path)} ${reached}.`,
      `${name} reaches ${show(finding.level)} there, and not at ${below}.${more}`,
    ];
  }
  const [from, to] = describeEnds(search.from, search.to, unit);
  const where = `all ${plural(finding.tried, 'value')} from ${from} to ${to}`;
  const { least, most, level, kind } = finding;
  const fact = Number.isNaN(least)
    ? `is missing at ${where}`
    : least === most
      ? `is ${show(least)} at ${where}`
      : kind === 'never'
        ? `stays below ${show(level)} at ${where}, with ${show(most)} at most`
        : `reaches ${show(level)} at ${where}, with ${show(least)} at least`;
  return ['The span does not bracket a threshold.', `${name} ${fact}. Widen the span, or change the level.`];
}

/** How a search stands, or what it found. */
export function Threshold() {
  const hunt = useHunt((state) => state.hunt);
  if (!hunt) return null;
  const { search, finding, round, between } = hunt;
  const [head, rest] = finding
    ? wordsFor(search, finding)
    : [`Round ${round} of about ${search.rounds}:`, describeEnds(...between, search.unit).join(' to ')];
  const use = async (value: number): Promise<void> =>
    Promise.resolve().then(() => adopt({ [search.path]: amountText(value, search.unit) }));
  return (
    <section className={finding && finding.kind !== 'found' ? 'threshold none' : 'threshold'} aria-label="Search">
      <p role="status">
        <b>{head}</b> {rest}{' '}
        {finding?.kind === 'found' && (
          <>
            <button type="button" className="link" onClick={() => notifyOnError(use(finding.reached))}>
              Use this value
            </button>
            {' · '}
            <button
              type="button"
              className="link"
              title="Keeps a run of the two values, with their traces"
              onClick={() =>
                notifyOnError(
                  startRun({ text: search.textFor([finding.below, finding.reached]), name: nameOfRun('threshold') }),
                )
              }
            >
              Run both sides
            </button>
          </>
        )}
      </p>
      <Button
        icon={finding ? X : Square}
        className="quiet"
        label={finding ? 'Close the answer' : 'Stop the search'}
        onClick={dropHunt}
      />
    </section>
  );
}
