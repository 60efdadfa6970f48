/** The threshold search as a study: a bisection for each sweep point, and the table of what each found. */
import type { Experiment } from '../experiment/experiment';
import type { ThresholdPlan } from '../experiment/study-plan';
import { splitUnit, withUnit } from '../experiment/model';
import { formatCount, formatNumber, plural } from '../format';
import type { PointResults } from '../messages';
import { Bisection, DIVERGED, STAGE } from './bisection';
import type { Conclusion, TrialRound, RoundLimits, Study } from './study';

/** The most steps of bisection that one round takes, for which it tries 2^depth − 1 values. */
const MAX_DEPTH = 8;
/** A search that outlasts its estimate stays at this share of its progress. */
const NEARLY_DONE = 0.98;

/** The column `status` of threshold.csv. */
const STATUSES = {
  [STAGE.found]: 'found',
  [STAGE.notReached]: 'not reached',
  [STAGE.alreadyReached]: 'already reached',
  [STAGE.diverged]: 'diverged',
};

/** threshold.csv by point, with the value of the path at which each point was then solved. */
export interface Thresholds extends Record<'reached' | 'below' | 'levels' | 'crossings' | 'solvedAt', Float64Array> {
  /** Why a point has no threshold. */
  causes: string[];
}

/** The names of the columns of threshold.csv that carry a unit. */
export function thresholdColumns({ sought: [{ path, unit }], measure }: ThresholdPlan) {
  return {
    threshold: withUnit(path, unit),
    otherEnd: withUnit('other_end', unit),
    level: withUnit('reaches', splitUnit(measure).unit),
  };
}

export class ThresholdSearch implements Study {
  private readonly bisection: Bisection;
  /** The index of each trial's search, in the round that was last asked for. */
  private asked: number[] = [];

  /** `points` are the sweep points to search for. */
  constructor(
    private readonly experiment: Experiment,
    private readonly plan: ThresholdPlan,
    private readonly points: Uint32Array,
  ) {
    this.bisection = new Bisection(plan, points.length);
  }

  progress(): number {
    let sum = 0;
    for (let search = 0; search < this.points.length; search++) sum += this.shareOf(search, 0);
    return sum / (this.points.length || 1);
  }

  ask({ filling, most }: RoundLimits): TrialRound | undefined {
    const { bisection, points } = this;
    let unfinished = 0;
    for (let search = 0; search < points.length; search++) unfinished += Number(!bisection.hasEnded(search));
    if (unfinished === 0) return undefined;
    const depth = Math.min(Math.max(Math.floor(Math.log2(1 + filling / unfinished)), 1), MAX_DEPTH);
    const searches: number[] = [];
    const values: number[] = [];
    let gain = 0;
    for (let search = 0; search < points.length && values.length < most; search++) {
      if (bisection.hasEnded(search)) continue;
      const wanted = bisection.ask(search, depth);
      for (const value of wanted) {
        searches.push(search);
        values.push(value);
      }
      const steps = bisection.searches.stage[search] === STAGE.bisection ? depth : wanted.length;
      gain += this.shareOf(search, steps) - this.shareOf(search, 0);
    }
    this.asked = searches;
    return {
      points: new Uint32Array(searches).map((search) => points[search]),
      values: [new Float64Array(values)],
      share: gain / points.length,
    };
  }

  scoresOf({ points: trials, measures, failures }: PointResults): Float64Array {
    const { model, settings } = this.experiment;
    const names = model.measures(settings);
    const column = names.indexOf(this.plan.measure);
    const diverged = new Set(failures.map(({ point }) => point));
    return new Float64Array(trials).map((trial, i) =>
      diverged.has(trial) ? DIVERGED : measures[i * names.length + column],
    );
  }

  tell({ values: [values] }: TrialRound, scores: Float64Array): void {
    const { asked } = this;
    for (let start = 0, end = 1; end <= asked.length; end++) {
      if (end < asked.length && asked[end] === asked[start]) continue;
      this.bisection.tell(asked[start], values.subarray(start, end), scores.subarray(start, end));
      start = end;
    }
  }

  conclude(): Conclusion {
    const { bisection, plan } = this;
    const { stage, level, crossings } = bisection.searches;
    const isFound = (search: number): boolean => stage[search] === STAGE.found;
    const thresholds = stage.map((_, search) => (isFound(search) ? bisection.bracketOf(search).reached : NaN));
    const causes = Array.from(stage, (_, search) => (isFound(search) ? '' : this.causeOf(search)));
    const names = thresholdColumns(plan);
    const columns = {
      [names.threshold]: thresholds,
      status: Array.from(stage, (ended) => STATUSES[ended]),
      [names.otherEnd]: stage.map((_, search) => (isFound(search) ? bisection.bracketOf(search).below : NaN)),
      [names.level]: level,
      crossings,
      cause: causes,
    };
    const values = [thresholds.map((value, search) => (isFound(search) ? value : bisection.nearestOf(search)))];
    const found = thresholds.filter((value) => !Number.isNaN(value)).length;
    if (this.experiment.points > 1) {
      // The warning has no count, so that those of shards merge into one.
      const warning = `Some points have no threshold in the span. ${plan.file} has the cause for each.`;
      const answer = `Found the threshold of ${formatCount(found)} of ${plural(stage.length, 'point')}.`;
      return { values, columns, answer, warnings: found < stage.length ? [warning] : [] };
    }
    if (found === 0) return { values, columns, warnings: causes.map((cause) => `There is no threshold: ${cause}.`) };
    const [{ path, unit }] = plan.sought;
    const { reached, below } = bisection.bracketOf(0);
    const amount = (value: number): string => `${value} ${unit}`.trim();
    const sentences = [
      `The threshold of ${path} is ${amount(reached)}:`,
      `${plan.measure} reaches ${formatNumber(level[0], 6)} there, and not at ${amount(below)}.`,
      ...(bisection.startsReached(0) ? [`It does so already at ${amount(plan.from)}, where the span begins.`] : []),
      ...(crossings[0] > 1 ? [`This is the first of ${crossings[0]} crossings in the span.`] : []),
    ];
    return { values, columns, answer: sentences.join(' '), warnings: [] };
  }

  /** How far a search is, once it has made `more` trials. */
  private shareOf(search: number, more: number): number {
    if (this.bisection.hasEnded(search)) return 1;
    return Math.min((this.bisection.searches.trials[search] + more) / this.plan.trialsPerPoint, NEARLY_DONE);
  }

  /** The cause has no commas, so that even a naive reader of CSV finds the same columns in every row. */
  private causeOf(search: number): string {
    const { measure, sought, from } = this.plan;
    const { stage, level, least, greatest, divergesAt } = this.bisection.searches;
    const show = (column: Float64Array): string => formatNumber(column[search], 6);
    const amount = (value: number): string => `${formatNumber(value, 6)} ${sought[0].unit}`.trim();
    if (stage[search] === STAGE.alreadyReached)
      return `${measure} reaches ${show(level)} already at the start of the span (${amount(from)}) and was never found below it`;
    if (stage[search] === STAGE.diverged)
      return `the run diverges at ${amount(divergesAt[search])} and ${measure} crosses its level at none of the values that ran`;
    if (Number.isNaN(greatest[search])) return `${measure} has no value anywhere in the span`;
    if (least[search] === greatest[search]) return `${measure} is ${show(least)} across the whole span`;
    return `${measure} stays below ${show(level)} across the whole span with ${show(greatest)} at most`;
  }
}
