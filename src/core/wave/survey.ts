/** The extremes of the media of some sweep points, from which the time step and the scheme follow. */
import { Scope } from '../experiment/scope';
import { formatNumber } from '../format';
import { refuse, type Problem } from '../problem';
import { product } from '../product';
import { eachLine, mediumPlaces, range, type Grid } from './grid';
import { Medium, SOLIDS } from './medium';
import { checkedAlong, profileOf, scratch, type Profile } from './profile';
import type { Cover } from './regions';
import type { WaveSettings } from './schema/experiment';
import { MAX_LOSS, relaxation, stiffening } from './scheme';

export interface Survey {
  /** The highest speed at any frequency. */
  fastest: number;
  slowest: number;
  /** The lowest speed of the background, which drawing a region leaves as it is. */
  slowestBackground: number;
  density: boolean;
  loss: boolean;
  /** The largest share of its stiffness that any medium loses. */
  relaxation: number;
  warnings: Problem[];
}

/** A formula is tried at about this many points, so that loading stays quick. The solver checks the rest. */
const SAMPLES = { one: 2 ** 20, all: 2 ** 23, least: 2 ** 8 };

type Bounds = [least: number, most: number];

/** Visits about `budget` points, spread over a region's bounds. An axis that is not in `axes` gets one point. */
function samplePoints(grid: Grid, cover: Cover | undefined, axes: number[], budget: number): number[][] {
  const places = mediumPlaces(grid);
  const spans = places.count.map((all, axis) => ({
    axis,
    first: cover?.first[axis] ?? places.offset,
    count: !axes.includes(axis) ? 1 : cover ? Math.max(cover.last[axis] - cover.first[axis] + 1, 0) : all,
  }));
  const lists: number[][] = [];
  let left = budget;
  for (const [i, { axis, first, count }] of spans.toSorted((a, b) => a.count - b.count).entries()) {
    const taken = Math.min(count, Math.max(Math.round(left ** (1 / (spans.length - i))), 2));
    lists[axis] = range(taken).map((k) => first + Math.round((k * (count - 1)) / Math.max(taken - 1, 1)));
    left /= Math.max(taken, 1);
  }
  return lists;
}

function boundsOf(profile: Profile, grid: Grid, cover: Cover | undefined, budget: number): Bounds {
  if (profile.bounds) return profile.bounds;
  let [least, most] = [Infinity, -Infinity];
  const room = scratch();
  eachLine(samplePoints(grid, cover, cover ? range(grid.axes.length) : profile.axes, budget), (line) => {
    const covered = cover?.along(line);
    if (covered?.length === 0) return;
    const values = checkedAlong(profile, grid, line, room(line.points.length), covered);
    for (const value of covered?.map((i) => values[i]) ?? values) {
      if (value < least) least = value;
      if (value > most) most = value;
    }
  });
  return [least, most];
}

/** A small shape is searched, as it may slip between the points within its bounds. */
function coversNothing(cover: Cover): boolean {
  const counts = cover.first.map((first, axis) => Math.max(cover.last[axis] - first + 1, 0));
  if (counts.includes(0)) return true;
  if (product(counts) > SAMPLES.least) return false;
  let found = false;
  eachLine(
    counts.map((count, axis) => range(count, cover.first[axis])),
    (line) => (found ||= cover.along(line).length > 0),
  );
  return !found;
}

function surveyMedium(medium: Medium, budget: number, survey: Survey): void {
  const beneath = { speed: 0, attenuation: 0, density: NaN };
  for (const stratum of medium.strata) {
    const { cover, path } = stratum;
    if (cover && coversNothing(cover)) {
      if (!survey.warnings.some((warning) => warning.path === path))
        survey.warnings.push({
          path,
          message: `This covers no ${medium.grid.degree ? "element's centre" : 'grid point'}: it lies outside the grid, or is thinner than the spacing.`,
        });
      continue;
    }
    const bounds = (profile: Profile | undefined): Bounds | undefined =>
      profile && boundsOf(profile, medium.grid, cover, budget);
    const [speeds, densities, attenuations] = [stratum.speed, stratum.density, stratum.attenuation].map(bounds);
    const speed = Math.max(speeds?.[1] ?? beneath.speed, 0);
    const attenuation = attenuations ? Math.max(attenuations[1], 0) * stratum.toWorking : beneath.attenuation;
    const loss = medium.lossOf(speed, attenuation);
    if (loss > MAX_LOSS) {
      const [given, limit] = [attenuation, (attenuation * MAX_LOSS) / loss].map((value) => formatNumber(value));
      refuse(
        stratum.attenuation?.quantity.path ?? path,
        `This is ${given} dB/cm at the working frequency, ${formatNumber(medium.frequency)} Hz. The limit there is ${limit} dB/cm, or 13.6 dB a wavelength.`,
      );
    }
    if (!cover && speeds) survey.slowestBackground = Math.min(survey.slowestBackground, speeds[0]);
    if (!cover && densities) beneath.density = densities[0];
    beneath.speed = Math.max(beneath.speed, speed);
    beneath.attenuation = Math.max(beneath.attenuation, attenuation);
    survey.fastest = Math.max(survey.fastest, speed * Math.sqrt(stiffening(loss)));
    survey.relaxation = Math.max(survey.relaxation, relaxation(loss));
    survey.slowest = Math.min(survey.slowest, speeds?.[0] ?? Infinity);
    // A formula may differ between the points at which it was tried.
    survey.loss ||= loss > 0 || (stratum.attenuation !== undefined && !stratum.attenuation.bounds);
    survey.density ||= stratum.solid === SOLIDS.rigid || (stratum.density !== undefined && !stratum.density.bounds);
    survey.density ||= densities?.some((density) => density !== beneath.density) ?? false;
  }
}

/** The keys on which a point's medium depends: a source's frequency sets its attenuation. */
export const mediumKeys = ({ sources }: WaveSettings, loss: boolean): string[] => [
  'medium',
  ...[...sources.keys()].slice(0, Number(loss)).map((name) => `sources.${name}.signal`),
];

const surveys = new WeakMap<Uint32Array, Survey>();

/** It covers the scope's points before and after every change, so that one time step serves them all. */
export function surveyOf({ experiment, points }: Scope<WaveSettings>, grid: Grid): Survey {
  const known = surveys.get(points);
  if (known) return known;
  const survey: Survey = {
    fastest: 0,
    slowest: Infinity,
    slowestBackground: Infinity,
    density: false,
    loss: false,
    relaxation: 0,
    warnings: [],
  };
  const steps = [-1, ...experiment.changes.map(({ step }) => step)];
  for (const scope of steps.map((step) => new Scope(experiment, points, step))) {
    const eachDistinct = (keys: string[], visit: (point: number, budget: number) => void): void => {
      const distinct = scope.distinct(...keys);
      const share = SAMPLES.all / (distinct.length * steps.length);
      for (const point of distinct) visit(point, Math.max(Math.min(share, SAMPLES.one), SAMPLES.least));
    };
    const visit = (point: number, budget: number): void => surveyMedium(new Medium(scope, point, grid), budget, survey);
    eachDistinct(mediumKeys(scope.settings, false), visit);
    if (survey.loss && scope.points.length > 1) eachDistinct(mediumKeys(scope.settings, true), visit);
    eachDistinct(['initial'], (point, budget) =>
      boundsOf(profileOf(scope, point, grid, scope.settings.initial.pressure), grid, undefined, budget / 16),
    );
  }
  surveys.set(points, survey);
  return survey;
}
