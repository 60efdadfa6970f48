import type { ThresholdPlan } from '../../../core/experiment/study-plan';
import { amountText } from '../../../core/experiment/load';
import { formatCount, plural } from '../../../core/format';
import { editText } from '../../../core/models';
import type { Thresholds } from '../../../core/study/threshold';
import { notifyOnError } from '../../state/notices';
import { clamp } from '../../ui/numbers';
import { describeValue, measureOf, shortName } from '../labels';
import { nameOfRun, startRun } from '../runs/starting';
import type { OpenRun } from '../runs/state';
import { useRunView } from '../runs/view';
import { adoptPoint, pointAlone } from './replay';

/** With the digits that tell the two apart. */
function describeEnds(a: number, b: number, unit: string): string[] {
  const digits = Math.ceil(Math.log10(Math.max(Math.abs(a), Math.abs(b)) / Math.abs(b - a))) + 2;
  return [a, b].map((value) => describeValue(value, unit, clamp(digits, 4, 15)));
}

interface BracketProps {
  run: OpenRun;
  plan: ThresholdPlan;
  thresholds: Thresholds;
  point: number;
}

function Bracket({ run, plan, thresholds, point }: BracketProps) {
  const [{ path, unit }] = plan.sought;
  const reached = thresholds.reached[point];
  const below = thresholds.below[point];
  const crossings = thresholds.crossings[point];
  const [reachedText, belowText] = describeEnds(reached, below, unit);
  const measure = measureOf(plan.measure);
  const use = (): Promise<void> => Promise.resolve().then(() => adoptPoint(run, point));
  const runBothSides = async (): Promise<string> => {
    const sweep = { [path]: [below, reached].map((value) => amountText(value, unit)) };
    const text = editText(pointAlone(run, point).text, 'sweep', sweep);
    return startRun({ text, name: nameOfRun('both sides'), inputsOf: run.id });
  };
  return (
    <>
      <b>
        Threshold: {shortName(path)} {reachedText}.
      </b>{' '}
      {measure.name} reaches {describeValue(thresholds.levels[point], measure.unit, 5)} there, and not at {belowText}.
      {(below - reached) * (plan.to - plan.from) > 0 && ' It is reached already where the span begins.'}
      {crossings > 1 && ` This is the first of ${crossings} crossings in the span.`}{' '}
      <button type="button" className="link" onClick={() => notifyOnError(use())}>
        Use this value
      </button>
      {' · '}
      <button
        type="button"
        className="link"
        title="Keeps a run of the two values, with their traces"
        onClick={() => notifyOnError(runBothSides())}
      >
        Run both sides
      </button>
    </>
  );
}

/** What a finished search found: for its only point or the one that is picked, and else for all. */
export function ThresholdAnswer({ run }: { run: OpenRun }) {
  const picked = useRunView((view) => view.point);
  const { study: plan, points } = run.experiment;
  const { thresholds } = run.summary;
  if (!plan || !thresholds) return null;
  const [{ path, unit }] = plan.sought;
  const point = points === 1 ? 0 : picked;
  const cause = point === undefined ? '' : thresholds.causes[point];
  const found = thresholds.causes.reduce((count, each) => count + Number(!each), 0);
  const isMissing = point === undefined ? found < points : cause !== '';
  return (
    <section className={isMissing ? 'threshold none' : 'threshold'} aria-label="Search">
      <p role="status">
        {point === undefined && (
          <>
            <b>
              Found the threshold of {formatCount(found)} of {plural(points, 'point')}.
            </b>{' '}
            {isMissing ? 'Pick one without it in the table to see why.' : 'Pick one for its bracket and its trace.'}
          </>
        )}
        {point !== undefined && cause && (
          <>
            <b>No threshold:</b> {cause}. The trace is of {shortName(path)}{' '}
            {describeValue(thresholds.solvedAt[point], unit, 5)}.
          </>
        )}
        {point !== undefined && !cause && <Bracket run={run} plan={plan} thresholds={thresholds} point={point} />}
      </p>
    </section>
  );
}
