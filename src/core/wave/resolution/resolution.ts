/** Chooses the spacing, the order and the time step that an experiment leaves out, for an error within the target. */
import { timingOf } from '../../experiment/timing';
import { formatNumber, formatQuantity, roundDown } from '../../format';
import { refuse, type Problem } from '../../problem';
import { range } from '../../range';
import { refuseCutElements } from '../dg/faces';
import { gridOf, lengthsOf, type Grid } from '../grid/grid';
import { galerkinOf, type WaveScope } from '../schema/experiment';
import { ACCURATE_COURANT, courantLimit, type SpatialOrder } from '../scheme/scheme';
import { ATTENUATION_POWER, expectedError, TARGET, type Discretisation, type ErrorEstimate } from './accuracy';
import { demandsOf, type Demands, type RegionDemand } from './demands';
import { galerkinLimits } from './dg-step';
import { extremesOf, hasHighContrast, type MediumExtremes } from './extremes';
import { fittedSpacing, trialSpacing } from './spacing';
import { toneTiming } from './tone';

export interface WaveResolution {
  grid: Grid;
  order: SpatialOrder;
  timing: ReturnType<typeof timingOf>;
  demands: Demands;
  expected: ErrorEstimate;
  warnings: Problem[];
}

/** Beside regions, a step within this share of the stable one leaves cut cells as good as unchanged. */
const CUT_CELL_SHARE = 0.6;
/**
 * The count of time steps that are tried, each 1/√2 of the last. Coarse rungs keep the choice the same through small
 * edits.
 */
const RUNGS = 16;
/** The ratio of the spacings that are tried. */
const SPACING_RUNG = 2 ** (1 / 8);
/** A cheaper choice is taken if it errs by no more than this many times the best. */
const NEARLY_BEST = 1.25;
/**
 * The share of the target that the spacing may take, the same for a steady tone, whose step adds little, and the share
 * within which order 4 is good enough.
 */
const SHARES = { spacing: 0.7, steadySpacing: 0.85, order: 0.25 };
/** A steady tone's longer step may multiply the error by this much, and leaves at least so many steps in a period. */
const LONGER_STEP = { growth: 1.2, stepsInPeriod: 12 };
/** Errors past this are too great to be compared. */
const UNRESOLVED = 0.2;
/** No spacing is chosen that takes more node-steps than this, which is a day on a fast card. */
const MOST_WORK = 1e16;

const stableStep = (
  { fastest, density }: MediumExtremes,
  dimensions: number,
  spacing: number,
  order: SpatialOrder,
): number => (courantLimit({ order, contrast: density }, dimensions) * spacing * (1 + 1e-12)) / fastest;

/** Whether a steady tone gets a longer step and a wider spacing. Solids and high contrasts leave no margin for them. */
const hasMargin = ({ steady, regions }: Demands, { order, dg }: Discretisation): boolean =>
  steady && order > 2 && !dg && !regions.some((region) => region.solid || hasHighContrast(region));

/**
 * The share of the stable step up to which a fluid region's cut cells stay as they are. Between fluids that differ no
 * more than bone and water do, that holds for any step that is chosen.
 */
const harmlessShare = ({ contrast }: RegionDemand): number =>
  contrast.compliance < 2 && contrast.density < 0.7 ? 0.9 : 0.75;

/**
 * Lengthens the step of a steady tone toward the stable one, as far as the error stays about the same. At the tone's
 * frequency `timeCorrection` cancels the step's dispersion, so only the sampling of peaks gets worse.
 */
function lengthened(demands: Demands, usual: Discretisation): Discretisation {
  const { extremes, dimensions, regions, excitations } = demands;
  const share = Math.min(0.9, ...regions.map(harmlessShare));
  const longest = Math.min(
    share * stableStep(extremes, dimensions, usual.spacing, usual.order),
    ...excitations.map(({ highest }) => 1 / (LONGER_STEP.stepsInPeriod * highest)),
  );
  const { error } = expectedError(demands, usual);
  const allowed = Math.min(LONGER_STEP.growth * error, error <= TARGET ? TARGET : Infinity);
  for (let dt = longest; dt > usual.dt; dt *= 2 ** (-1 / 4))
    if (expectedError(demands, { ...usual, dt }).error <= allowed) return { ...usual, dt };
  return usual;
}

/** The scheme for a spacing, with what the file gives and the rest chosen. A step that is given may be unstable. */
function schemeAt(scope: WaveScope, demands: Demands, spacing: number): Discretisation {
  const { settings, experiment } = scope;
  const { extremes, dimensions } = demands;
  const dg = galerkinOf(scope);
  const given = settings.order && !dg ? (scope.shared(settings.order) as SpatialOrder) : undefined;
  const usualStep = (order: SpatialOrder, share: number): number =>
    dg
      ? galerkinLimits(scope, spacing, dimensions, dg, extremes).chosen
      : Math.min(
          share * stableStep(extremes, dimensions, spacing, order),
          (ACCURATE_COURANT[order] * spacing) / extremes.slowestBackground,
        );
  // If the file counts in steps, the step sets its times. The step then follows from the grid and the medium alone.
  const counted =
    settings.steps !== undefined || (experiment.changes.length > 0 && settings.grid.spacing !== undefined);
  const fixed = settings.dt ? scope.shared(settings.dt) : counted ? usualStep(given ?? 4, 0.9) : undefined;
  const errorOf = (scheme: Discretisation): number => expectedError(demands, scheme).error;
  const withOrder = (order: SpatialOrder): Discretisation => {
    const longest = usualStep(order, extremes.regions.size > 0 ? CUT_CELL_SHARE : 0.9);
    const options = (fixed ? [fixed] : range(RUNGS).map((rung) => longest * 2 ** (-rung / 2))).map((dt) => {
      const duration = settings.duration
        ? scope.shared(settings.duration)
        : (demands.tone?.expected ?? dt * (settings.steps ? scope.shared(settings.steps) : 0));
      return { spacing, order, dg, dt, duration };
    });
    const errors = options.map(errorOf);
    const best = Math.min(...errors);
    const allowed = best <= 0.9 * TARGET ? TARGET : best + Math.max((NEARLY_BEST - 1) * best, TARGET / 2);
    const usual = options.find((_, i) => errors[i] <= allowed) ?? options[0];
    return !fixed && hasMargin(demands, usual) ? lengthened(demands, usual) : usual;
  };
  if (dg || given) return withOrder(given ?? 2);
  const isStable = (order: SpatialOrder): boolean =>
    !fixed || fixed <= stableStep(extremes, dimensions, spacing, order);
  if (!isStable(8)) return withOrder(isStable(4) ? 4 : 2);
  const [fourth, eighth] = ([4, 8] as const).map(withOrder);
  const [low, high] = [fourth, eighth].map((scheme) => errorOf({ ...scheme, dt: 0 }));
  // Where the edges of regions limit the error, the higher order would only cost time.
  const noWorse = low <= NEARLY_BEST * high && (low <= SHARES.spacing * TARGET || (high > TARGET && high < UNRESOLVED));
  const suffices = low <= SHARES.order * TARGET || noWorse;
  return suffices ? fourth : eighth;
}

/** Whether a scheme's spacing leaves no more than its share of the target, or little more than any spacing would. */
function isFineEnough(scope: WaveScope, demands: Demands, scheme: Discretisation): boolean {
  const floor = expectedError(demands, { ...scheme, spacing: scheme.spacing * 1e-9, dt: 0 }).error;
  const share = !scope.settings.dt && hasMargin(demands, scheme) ? SHARES.steadySpacing : SHARES.spacing;
  return expectedError(demands, { ...scheme, dt: 0 }).error <= Math.max(share * TARGET, floor + TARGET / 4);
}

/** The widest spacing below `from` that gives the target, or else the last one that a given step allows. */
function accurateSpacing(scope: WaveScope, demands: Demands, size: number[], from: number): number | undefined {
  const { extremes, dimensions } = demands;
  const dg = galerkinOf(scope);
  const { dt, order } = scope.settings;
  for (let spacing = from; ; spacing /= SPACING_RUNG) {
    const scheme = schemeAt(scope, demands, spacing);
    const stable = dg
      ? galerkinLimits(scope, spacing, dimensions, dg, extremes).stable
      : stableStep(extremes, dimensions, spacing, order ? scheme.order : 8);
    if (dt && scheme.dt > 0.8 * stable) return spacing;
    if (isFineEnough(scope, demands, scheme)) return spacing;
    if (
      size.reduce((work, length) => (work * length) / spacing, Math.max(scheme.duration / scheme.dt, 1e4)) > MOST_WORK
    )
      return undefined;
  }
}

function chosenSpacing(scope: WaveScope): number {
  const trial = gridOf(scope, trialSpacing(scope));
  const demands = demandsOf(scope, trial, extremesOf(scope, trial), 2 ** -12);
  const size = lengthsOf(trial);
  const coarsest = Math.min(Math.max(...size) / (trial.degree ? 4 : 32), ...size);
  const spacing = accurateSpacing(scope, demands, size, coarsest);
  if (spacing !== undefined) {
    // Fitting makes a spacing finer, which may bring the rung above within the target too.
    const wider = schemeAt(scope, demands, fittedSpacing(scope, Math.min(spacing * SPACING_RUNG, coarsest)));
    const suffices = !scope.settings.dt && hasMargin(demands, wider) && isFineEnough(scope, demands, wider);
    return suffices ? wider.spacing : fittedSpacing(scope, spacing);
  }
  const { cause } = expectedError(demands, schemeAt(scope, demands, trial.spacing));
  refuse(
    'grid.spacing',
    `No grid of a practical size gives an error of 1%, because of ${cause}. Smooth a sharp edge there, or give a spacing and see the error that it leaves.`,
  );
}

function checkStable(
  scope: WaveScope,
  { spacing, order, dg, dt }: Discretisation,
  { extremes, dimensions }: Demands,
): void {
  const limits = dg && galerkinLimits(scope, spacing, dimensions, dg, extremes);
  const limit = limits?.allowed ?? stableStep(extremes, dimensions, spacing, order);
  if (!scope.settings.dt || dt <= limit) return;
  const cause =
    limits && limit < limits.stable ? 'rk2 lets short waves grow, the more the longer the run, and rk4 does not. ' : '';
  refuse(
    'dt',
    `${formatNumber(dt, 9)} s is unstable at ${formatNumber(extremes.fastest, 6)} m/s with this ${dg ? 'spacing, degree and integrator' : 'spacing and order'}. ` +
      `${cause}The largest step that works is ${roundDown(limit, 4)} s. Without dt, an accurate one is chosen.`,
  );
}

/** States an error that is above the target, and what would mend it. */
function shortfall(
  scope: WaveScope,
  grid: Grid,
  scheme: Discretisation,
  demands: Demands,
  expected: ErrorEstimate,
): Problem[] {
  const { error, cause, excitation } = expected;
  if (!excitation || error <= TARGET) return [];
  const { settings } = scope;
  const stated = error < 0.5 ? `up to ${formatNumber(100 * error, error < 0.1 ? 2 : 1)}%` : '50% or more';
  const opening = `Expect an error of ${stated} of the peak pressure`;
  if (cause === ATTENUATION_POWER) {
    const remedy = settings.dt ? 'Leave out dt, or use' : 'Use';
    const message = `${opening}. Relaxations cannot follow so strong an attenuation with so high a power over the whole band. ${remedy} a narrower band or a lower power.`;
    return [{ path: cause, message }];
  }
  if (cause === 'dt') {
    const remedy = settings.dt ? 'Shorten dt, or leave it out' : 'Give a shorter dt';
    return [{ path: 'dt', message: `${opening}, mostly from the time step. ${remedy} for 1%.` }];
  }
  const size = lengthsOf(grid);
  const { slowest } = demands.extremes;
  const count = (((grid.degree ?? 0) + 1) * slowest) / excitation.highest / grid.spacing;
  const sampling = `${formatNumber(roundDown(count, 2))} ${grid.degree ? 'nodes' : 'points'} a wavelength`;
  const where = cause === excitation.path ? '' : `, mostly from ${cause}`;
  const finer = settings.dt ? undefined : accurateSpacing(scope, demands, size, scheme.spacing);
  const higher = scheme.order < 8 && settings.order ? ', or leave out order too for a wider one' : '';
  const remedy =
    finer !== undefined && finer < grid.spacing
      ? `For 1%, use a spacing of at most ${formatQuantity(roundDown(finer, 2), 'm')}${higher}.`
      : settings.dt
        ? 'For 1%, leave out spacing, order and dt.'
        : '';
  const reason = `${excitation.path} reaches ${formatQuantity(excitation.highest, 'Hz')}, which has ${sampling} at ${formatNumber(slowest, 4)} m/s.`;
  return [{ path: 'grid.spacing', message: `${opening}${where}: ${reason} ${remedy}`.trim() }];
}

const known = new WeakMap<Uint32Array, WaveResolution>();

/** Chooses the resolution of a launch group. It is the same for all its points, before and after every change. */
export function resolutionOf(scope: WaveScope): WaveResolution {
  const kept = known.get(scope.points);
  if (kept) return kept;
  const given = scope.settings.grid.spacing;
  const warnings: Problem[] = [];
  const grid = gridOf(scope, given ? scope.shared(given) : chosenSpacing(scope), warnings);
  const extremes = extremesOf(scope, grid, grid.degree ? refuseCutElements : undefined);
  const demands = demandsOf(scope, grid, extremes, 1 / (4 * ((grid.degree ?? 0) + 1)));
  const planned = schemeAt(scope, demands, grid.spacing);
  checkStable(scope, planned, demands);
  const timing = demands.tone ? toneTiming(scope, planned.dt, demands.tone) : timingOf(scope, planned.dt);
  const scheme = { ...planned, dt: timing.dt, duration: timing.steps * timing.dt };
  const expected = expectedError(demands, scheme);
  warnings.push(...timing.warnings, ...extremes.warnings, ...shortfall(scope, grid, scheme, demands, expected));
  const resolution = { grid, order: scheme.order, timing, demands, expected, warnings };
  known.set(scope.points, resolution);
  return resolution;
}
