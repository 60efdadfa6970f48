/** The extremes of the media of some sweep points, from which the time step, the scheme and the expected error follow. */
import { formatNumber, formatQuantity } from '../../format';
import { refuse, type Problem } from '../../problem';
import { range } from '../../range';
import type { RegionCover } from '../geometry/regions';
import { eachLine, type Grid } from '../grid/grid';
import { profileOf } from '../grid/profile';
import type { SpatialProfile } from '../grid/spatial-profile';
import { frontSpeed, NEPERS, relaxedShare } from '../medium/absorption';
import { boundsOf, isEmpty, type Bounds } from '../medium/bounds';
import { Medium } from '../medium/medium';
import { MAX_LOSS } from '../medium/relaxation';
import { SOLIDS, type Stratum } from '../medium/strata';
import { scopesByChange, type WaveScope, type WaveSettings } from '../schema/experiment';

/** The extremes of one region over all the points. */
export interface RegionExtremes {
  solid: number;
  /** The logarithms of the greatest ratios of compressibility, and of density, in and around it. */
  contrast: { compliance: number; density: number };
  /** The lowest speed there, and the highest density. */
  slowest: number;
  heaviest: number;
  /** The region's extent along each axis within the grid, in metres. */
  extents: number[];
}

/**
 * Whether a region's compressibility differs from its neighbours' by over twenty times, as air's and steel's do from
 * water's.
 */
export const hasHighContrast = ({ contrast }: RegionExtremes): boolean => contrast.compliance > 3;

export interface MediumExtremes {
  /** The highest speed at any frequency. */
  fastest: number;
  slowest: number;
  /** The lowest speed of the background. Drawing a region does not change it. */
  slowestBackground: number;
  /** Whether the density varies, or there is a rigid solid. */
  density: boolean;
  /**
   * Over all media: the most relaxations, the largest share of stiffness that they relax, and the shortest relaxation
   * time.
   */
  relaxations: number;
  relaxedShare: number;
  relaxationTime: number;
  /** The least and the greatest attenuation in nepers a second, and its relative error against the power law. */
  damping: Bounds;
  misfit: number;
  /** The least power of frequency with which attenuation grows. */
  leastPower: number;
  /** The greatest coefficient of nonlinearity over the modulus, in 1/Pa. */
  nonlinearity: number;
  /** The least and the greatest admittance of each side, as shares of the medium's own. They are 0 but for walls. */
  leastAdmittances: number[];
  admittances: number[];
  /** The extremes of each region, by its path. */
  regions: Map<string, RegionExtremes>;
  warnings: Problem[];
}

/** A formula is sampled at about this many nodes, so that loading stays quick. The solver checks the rest. */
const SAMPLES = { one: 2 ** 20, all: 2 ** 23, least: 2 ** 8 };

/** The surroundings of a region are sampled at this many nodes along each axis. */
const AROUND = 5;

/** Adds a region's extremes. `own` has its bounds of speed and density, since the samples may miss them. */
function addRegion(
  extremes: MediumExtremes,
  medium: Medium,
  { path, solid }: Stratum,
  cover: RegionCover,
  own: (Bounds | undefined)[],
  background: Bounds[],
): void {
  const { spacing, axes } = medium.grid;
  const ends = axes.map(({ nodes }, axis) => [Math.max(cover.least[axis], 0), Math.min(cover.most[axis], nodes - 1)]);
  const places = ends.map(([least, most], axis) => {
    const first = Math.max(Math.ceil(least - 1), 0);
    const last = Math.min(Math.floor(most + 1), axes[axis].nodes - 1);
    return range(AROUND).map((i) => Math.round(first + (i * (last - first)) / (AROUND - 1)));
  });
  const fluids: number[][] = [];
  eachLine(places, (line) => {
    const { speed, density, solid: solids } = medium.along(line);
    for (let i = 0; i < AROUND; i++) if (!solids[i]) fluids.push([speed[i], density[i]]);
  });
  // The fluid beside the region may be a duct that no sample falls in.
  const first = fluids.at(0) ?? background.map(([least]) => least);
  for (const end of [0, 1]) fluids.push(own.map((bounds, i) => bounds?.[end] ?? first[i]));
  const spread = (values: number[]): number => Math.log(Math.max(...values) / Math.min(...values)) || 0;
  const known = extremes.regions.get(path);
  extremes.regions.set(path, {
    solid,
    contrast: {
      compliance: Math.max(
        spread(fluids.map(([speed, density]) => density * speed ** 2)),
        known?.contrast.compliance ?? 0,
      ),
      density: Math.max(spread(fluids.map(([, density]) => density)), known?.contrast.density ?? 0),
    },
    slowest: Math.min(...fluids.map(([speed]) => speed), known?.slowest ?? Infinity),
    heaviest: Math.max(...fluids.map(([, density]) => density), known?.heaviest ?? 0),
    extents: ends.map(([least, most], axis) => Math.max(spacing * (most - least), known?.extents[axis] ?? 0)),
  });
}

function addMedium(medium: Medium, budget: number, extremes: MediumExtremes): void {
  const { grid, absorption } = medium;
  const beneath = { speed: 0, losses: new Map<number, number>() };
  let background: Bounds[] = [];
  // A B/A of −2 is a linear medium.
  let ratio = -2;
  for (const stratum of medium.strata) {
    const { cover, path } = stratum;
    if (cover && isEmpty(cover, grid)) {
      if (!extremes.warnings.some((warning) => warning.path === path))
        extremes.warnings.push({ path, message: 'This lies outside the grid.' });
      continue;
    }
    const bounds = (profile: SpatialProfile | undefined): Bounds | undefined => {
      const found = profile && boundsOf(profile, grid, cover, budget);
      return found && found[0] <= found[1] ? found : undefined;
    };
    const [speeds, densities, attenuations] = [stratum.speed, stratum.density, stratum.attenuation].map(bounds);
    if (!cover && speeds && densities) background = [speeds, densities];
    const speed = speeds?.[1] ?? beneath.speed;
    const toCentre = absorption.toCentre(stratum);
    // For the power of each law, this is the greatest attenuation that may combine with this speed.
    const losses = attenuations ? new Map([[stratum.power, attenuations[1] * toCentre]]) : beneath.losses;
    for (const [power, attenuation] of losses.size > 0 ? losses : [[0, 0]]) {
      const loss = absorption.lossOf(speed, attenuation);
      const fluid = absorption.fluidOf(speed, 1, attenuation, power);
      const at = stratum.attenuation?.quantity.path ?? path;
      if (loss > MAX_LOSS) {
        const [given, limit] = [attenuation, (attenuation * MAX_LOSS) / loss].map((value) => formatNumber(value));
        refuse(
          at,
          `This is ${given} dB/cm at ${formatQuantity(absorption.frequency, 'Hz')}. The limit there is ${limit} dB/cm, or 13.6 dB a wavelength.`,
        );
      }
      if (!(fluid.speed > 0 && frontSpeed(fluid) > 0))
        refuse(
          at,
          `This attenuation leaves no real speed at ${formatQuantity(absorption.frequency, 'Hz')}. Give a workingFrequency near that, at which "speed" holds.`,
        );
      extremes.fastest = Math.max(extremes.fastest, attenuation > 0 ? frontSpeed(fluid) : speed);
      extremes.relaxedShare = Math.max(extremes.relaxedShare, relaxedShare(fluid));
      extremes.relaxationTime = Math.min(
        extremes.relaxationTime,
        (fluid.speed / frontSpeed(fluid)) ** 2 / Math.max(0, ...absorption.rates),
      );
      extremes.damping[1] = Math.max(extremes.damping[1], NEPERS * attenuation * speed);
      beneath.losses.set(power, Math.max(attenuation, beneath.losses.get(power) ?? 0));
    }
    const slowest = (speeds ?? background[0])[0];
    if (attenuations) extremes.leastPower = Math.min(extremes.leastPower, stratum.power);
    ratio = bounds(stratum.nonlinearity)?.[1] ?? ratio;
    const modulus = (densities ?? background[1])[0] * slowest ** 2;
    extremes.nonlinearity = Math.max(extremes.nonlinearity, (1 + ratio / 2) / modulus);
    if (attenuations || !cover)
      extremes.damping[0] = Math.min(extremes.damping[0], NEPERS * (attenuations?.[0] ?? 0) * toCentre * slowest);
    if (cover) addRegion(extremes, medium, stratum, cover, [speeds, densities], background);
    else extremes.slowestBackground = Math.min(extremes.slowestBackground, slowest);
    beneath.speed = Math.max(beneath.speed, speed);
    extremes.slowest = Math.min(extremes.slowest, slowest);
    // A formula may vary between the nodes at which it was sampled.
    extremes.density ||= stratum.solid === SOLIDS.rigid || (stratum.density !== undefined && !stratum.density.bounds);
    extremes.density ||= densities?.some((density) => density !== background[1][0]) ?? false;
  }
  extremes.relaxations = Math.max(extremes.relaxations, absorption.rates.length);
  extremes.misfit = Math.max(extremes.misfit, absorption.misfit);
}

/** These keys of a signal do not change its band. */
const BESIDE_BAND = ['amplitude', 'delay', 'phase'];

/**
 * The keys on which a point's medium depends. A `tuned` medium also depends on the band of its sources and initial
 * pressure.
 */
export function mediumKeys({ sources }: WaveSettings, tuned: boolean): string[] {
  const band = [...sources].flatMap(([name, { signal }]) =>
    Object.keys(signal).flatMap((key) => (BESIDE_BAND.includes(key) ? [] : [`sources.${name}.signal.${key}`])),
  );
  return ['medium', 'boundaries', ...(tuned ? ['initial', ...band] : [])];
}

/** Finds the extremes over the scope's points, before and after every change, so that one time step serves them all. */
export function extremesOf(whole: WaveScope, grid: Grid, check?: (medium: Medium) => void): MediumExtremes {
  const extremes: MediumExtremes = {
    fastest: 0,
    slowest: Infinity,
    slowestBackground: Infinity,
    density: false,
    relaxations: 0,
    relaxedShare: 0,
    relaxationTime: Infinity,
    damping: [Infinity, 0],
    misfit: 0,
    leastPower: 2,
    nonlinearity: 0,
    leastAdmittances: [],
    admittances: [],
    regions: new Map(),
    warnings: [],
  };
  const scopes = scopesByChange(whole);
  for (const scope of scopes) {
    const eachDistinct = (keys: string[], visit: (point: number, budget: number) => void): void => {
      const distinct = scope.distinct(...keys);
      const share = SAMPLES.all / (distinct.length * scopes.length);
      for (const point of distinct) visit(point, Math.max(Math.min(share, SAMPLES.one), SAMPLES.least));
    };
    eachDistinct(['initial'], (point, budget) =>
      boundsOf(profileOf(scope, point, grid, scope.settings.initial.pressure), grid, undefined, budget / 16),
    );
    eachDistinct(mediumKeys(scope.settings, false), (point, budget) => {
      const medium = new Medium(scope, point, grid);
      check?.(medium);
      addMedium(medium, budget, extremes);
      medium.admittances.flat().forEach((own, side) => {
        extremes.leastAdmittances[side] = Math.min(own, extremes.leastAdmittances.at(side) ?? own);
        extremes.admittances[side] = Math.max(own, extremes.admittances.at(side) ?? own);
      });
    });
    if (extremes.relaxations > 0 && scope.points.length > 1)
      eachDistinct(mediumKeys(scope.settings, true), (point, budget) =>
        addMedium(new Medium(scope, point, grid), budget, extremes),
      );
  }
  return extremes;
}
