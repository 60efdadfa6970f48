/**
 * Finds where a measure crosses a level, for many searches in lockstep. A scan of the whole span picks the first pair
 * of neighbours that differ, and bisection narrows that bracket. A crossing may hide between a value that ran and one
 * that diverged, so such a pair is scanned again, and the search goes on to the next pair if it holds none.
 */
import type { ThresholdPlan } from '../experiment/study-plan';
import { SCAN_VALUES, scanOf, USUAL_SHARE } from '../experiment/threshold';

export type BisectionPlan = Pick<ThresholdPlan, 'from' | 'to' | 'log' | 'whole' | 'level' | 'within'>;

/** A trial's measure is NaN where it has none, which counts as below any level, and this where it diverged. */
export const DIVERGED = -Infinity;

const SIDE = { below: 0, reached: 1, diverged: 2 };
const SIDES = 3;

/** A search has ended from `found` on. */
export const STAGE = { firstScan: 0, scan: 1, bisection: 2, found: 3, notReached: 4, alreadyReached: 5, diverged: 6 };

/** Without `within`, a threshold at zero ends at a bracket of this share of the span. */
const LEAST_SHARE = 1e-9;
/** Values are rounded to 13 digits, so no bracket is narrower than this share of its ends. */
const RESOLUTION = 1e-12;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** What is kept for each search. */
const COLUMNS = [
  'stage',
  // The bracket: its end toward `from`, its end toward `to`, and the side of the level on which the first lies.
  'near',
  'far',
  'nearSide',
  // The sides of the first scan as digits in base 3, and the index there of the far end of the pair being followed.
  'firstSides',
  'pair',
  'level',
  // The crossings of the first scan that had any.
  'crossings',
  // The extremes of the measure in all scans.
  'least',
  'greatest',
  // The values at which those lie.
  'leastAt',
  'greatestAt',
  // The last value found to diverge beside one that ran.
  'divergesAt',
  // The trials that plain bisection would have needed so far.
  'trials',
] as const;

type Searches = Record<(typeof COLUMNS)[number], Float64Array>;

const isCrossing = (a: number, b: number): boolean => a !== b && a !== SIDE.diverged && b !== SIDE.diverged;

function sideOf(measure: number, level: number): number {
  if (measure === DIVERGED) return SIDE.diverged;
  return measure >= level ? SIDE.reached : SIDE.below;
}

/** Rounds to one or two digits of `scale`, which keeps thresholds short to read and to type. */
function roundedTo(value: number, scale: number): number {
  const places = 1 - Math.floor(Math.log10(scale));
  const power = POWERS_OF_TEN.at(Math.abs(places));
  if (power === undefined) return value;
  return places >= 0 ? Math.round(value * power) / power : Math.round(value / power) * power;
}

export class Bisection {
  /** Each column has an entry for each search. */
  readonly searches: Searches;
  private readonly firstScan: number[];

  constructor(
    private readonly plan: BisectionPlan,
    count: number,
  ) {
    this.firstScan = scanOf(plan, plan.whole);
    this.searches = Object.fromEntries(COLUMNS.map((name) => [name, new Float64Array(count)])) as Searches;
    const { level, least, greatest, greatestAt, divergesAt } = this.searches;
    greatestAt.fill(plan.from);
    level.fill(plan.level ?? NaN);
    for (const unknown of [least, greatest, divergesAt]) unknown.fill(NaN);
  }

  hasEnded(search: number): boolean {
    return this.searches.stage[search] >= STAGE.found;
  }

  /** The values that a search needs next. Bisection gives every value that its next `depth` steps could need. */
  ask(search: number, depth: number): number[] {
    const { stage, near, far } = this.searches;
    if (stage[search] === STAGE.firstScan) return this.firstScan;
    if (stage[search] === STAGE.scan)
      return scanOf({ from: near[search], to: far[search], log: this.plan.log }, this.plan.whole);
    const values: number[] = [];
    const addMidpoints = (a: number, b: number, steps: number): void => {
      const middle = steps > 0 ? this.midpoint(a, b) : undefined;
      if (middle === undefined) return;
      values.push(middle);
      addMidpoints(a, middle, steps - 1);
      addMidpoints(middle, b, steps - 1);
    };
    addMidpoints(near[search], far[search], depth);
    return values;
  }

  /** Takes the measures at the values that `ask` gave. */
  tell(search: number, values: Float64Array, measures: Float64Array): void {
    const { stage, near, far, nearSide, level, trials } = this.searches;
    if (stage[search] !== STAGE.bisection) {
      this.takeScan(search, values, measures);
      return;
    }
    // Only the values that plain bisection would have tried are looked at, so `depth` cannot change the answer.
    while (stage[search] === STAGE.bisection) {
      const index = values.indexOf(this.midpoint(near[search], far[search]) ?? NaN);
      if (index < 0) return;
      trials[search]++;
      const side = sideOf(measures[index], level[search]);
      if (side === nearSide[search]) this.follow(search, values[index], far[search], side, 1 - side);
      else this.follow(search, near[search], values[index], nearSide[search], side);
    }
  }

  /** Gives nothing for a bracket that is narrow enough. */
  private midpoint(a: number, b: number): number | undefined {
    const { from, to, log, whole, within } = this.plan;
    const width = Math.abs(b - a);
    const size = Math.min(Math.abs(a), Math.abs(b));
    const enough = within ?? Math.max(USUAL_SHARE * size, log ? 0 : LEAST_SHARE * Math.abs(to - from));
    if (width <= Math.max(enough, whole ? 1 : RESOLUTION * size)) return undefined;
    const exact = log ? a * Math.sqrt(b / a) : a + (b - a) / 2;
    const middle = whole ? Math.round(exact) : roundedTo(exact, log ? Math.min(width, Math.abs(exact)) : width);
    return middle > Math.min(a, b) && middle < Math.max(a, b) ? middle + 0 : undefined;
  }

  private takeScan(search: number, values: Float64Array, measures: Float64Array): void {
    const { stage, firstSides, level, crossings, least, greatest, leastAt, greatestAt, trials } = this.searches;
    trials[search] += values.length;
    measures.forEach((measure, i) => {
      if (measure === DIVERGED) return;
      // Of equal measures, the greatest lies nearest to `to` and the least nearest to `from`.
      if (Number.isNaN(greatest[search]) || measure >= greatest[search]) {
        greatest[search] = measure;
        greatestAt[search] = values[i];
      }
      if (Number.isNaN(least[search]) || measure < least[search]) {
        least[search] = measure;
        leastAt[search] = values[i];
      }
    });
    const varies = least[search] < greatest[search] || measures.some(Number.isNaN);
    if (Number.isNaN(level[search]) && varies) level[search] = (least[search] + greatest[search]) / 2;

    const sides = measures.map((measure) => sideOf(measure, level[search]));
    const crosses = (side: number, i: number): boolean => i > 0 && isCrossing(sides[i - 1], side);
    crossings[search] ||= sides.filter(crosses).length;
    if (stage[search] === STAGE.firstScan) {
      firstSides[search] = sides.reduceRight((digits, side) => digits * SIDES + side, 0);
      this.followNextPair(search);
      return;
    }
    // A later scan follows one pair only, or a ragged edge of divergence would multiply them.
    const crossing = sides.findIndex(crosses);
    const end = crossing > 0 ? crossing : sides.findIndex((side) => side !== sides[0]);
    if (end > 0 && values.length > 2) this.follow(search, values[end - 1], values[end], sides[end - 1], sides[end]);
    else this.followNextPair(search);
  }

  private follow(search: number, a: number, b: number, sideOfA: number, sideOfB: number): void {
    const { stage, near, far, nearSide, divergesAt } = this.searches;
    near[search] = a;
    far[search] = b;
    nearSide[search] = sideOfA;
    const narrow = this.midpoint(a, b) === undefined;
    if (isCrossing(sideOfA, sideOfB)) {
      stage[search] = narrow ? STAGE.found : STAGE.bisection;
      return;
    }
    divergesAt[search] = sideOfA === SIDE.diverged ? a : b;
    if (narrow) this.followNextPair(search);
    else stage[search] = STAGE.scan;
  }

  /** Takes the first scan's next pair of neighbours that differ, or ends a search that has none left. */
  private followNextPair(search: number): void {
    const { stage, firstSides, pair, divergesAt } = this.searches;
    const values = this.firstScan;
    const sides: number[] = [];
    for (let digits = firstSides[search]; sides.length < SCAN_VALUES; digits = Math.floor(digits / SIDES))
      sides.push(digits % SIDES);
    while (++pair[search] < values.length) {
      const end = pair[search];
      if (sides[end] === sides[end - 1]) continue;
      this.follow(search, values[end - 1], values[end], sides[end - 1], sides[end]);
      return;
    }
    if (Number.isNaN(divergesAt[search]) && sides[0] === SIDE.diverged) divergesAt[search] = values[0];
    if (sides[0] === SIDE.reached) stage[search] = STAGE.alreadyReached;
    else stage[search] = Number.isNaN(divergesAt[search]) ? STAGE.notReached : STAGE.diverged;
  }

  /** Whether the measure reaches its level at `from`, so that a crossing is where it ceases to. */
  startsReached(search: number): boolean {
    return this.searches.firstSides[search] % SIDES === SIDE.reached;
  }

  /** The ends of the bracket of a search that has found its crossing. */
  bracketOf(search: number): { reached: number; below: number } {
    const { near, far, nearSide } = this.searches;
    return nearSide[search] === SIDE.reached
      ? { reached: near[search], below: far[search] }
      : { reached: far[search], below: near[search] };
  }

  /** The value that came nearest to the level, in a search that found no crossing. It is `from` if all diverged. */
  nearestOf(search: number): number {
    const { least, level, leastAt, greatestAt } = this.searches;
    return least[search] >= level[search] ? leastAt[search] : greatestAt[search];
  }
}
