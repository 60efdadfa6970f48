/** The demands that a scene makes of a grid: its frequencies, and how far they travel before they are recorded. */
import { endsWhenSteady } from '../../experiment/common-keys';
import { product } from '../../product';
import { range } from '../../range';
import type { Quantity } from '../../schema/fields';
import { NEGLIGIBLE_DENSITY } from '../fd/homogenise/lumps';
import { lengthsOf, type Grid } from '../grid/grid';
import { profileOf } from '../grid/profile';
import { isZero } from '../grid/spatial-profile';
import { norm, type Vector } from '../math/vectors';
import { sharedFrequency } from '../medium/absorption';
import { Geometry, type MaterialSpan } from '../medium/geometry';
import { isNonlinear } from '../medium/harmonics';
import { Medium } from '../medium/medium';
import { SOLIDS } from '../medium/strata';
import { probeOutlines } from '../geometry/probe-places';
import { scopesByChange, type WaveScope } from '../schema/experiment';
import type { WaveSource } from '../schema/sources';
import { spatialLines, type SpectralLine } from '../sources/band';
import { signalOf } from '../sources/signals';
import { hasHighContrast, type MediumExtremes, type RegionExtremes } from './extremes';
import { focalGainOf } from './focusing';
import { steepened } from './steepening';
import { toneOf, type Tone } from './tone';

/** A source's signal or the initial pressure, at the sweep point where it reaches the highest frequency. */
export interface Excitation {
  path: string;
  lines: SpectralLine[];
  /** Little of the excitation's energy lies above this frequency. */
  highest: number;
  /** Whether it is a surface of finite extent, whose edge diffracts. */
  hasEdge: boolean;
  /** The recorded pressure at its focus, over that on its surface, if that is known. */
  focalGain?: number;
}

export interface RegionDemand extends RegionExtremes {
  path: string;
  /** Whether the region's faces lie along the axes. */
  aligned: boolean;
  /** Whether the region has an edge or a corner within the grid. */
  cornered: boolean;
  /**
   * In metres: the radius of a round region, the least thickness, and the distance from its edge to a source or a
   * probe.
   */
  radius?: number;
  thickness: number;
  clearance: number;
  /** In metres, the narrowest gap between walls on the lines through its middle. */
  gap: number;
  /** Whether sound starts or is recorded in a fluid that is far lighter than another there, as air is than water. */
  airborne: boolean;
}

/** Whether a region is a flat layer of a fluid that differs from its neighbours by less than steel does from water. */
export const isLayer = (region: RegionDemand): boolean =>
  region.aligned && !region.cornered && !region.solid && !hasHighContrast(region);

export interface Demands {
  extremes: MediumExtremes;
  dimensions: number;
  excitations: Excitation[];
  /** Whether every point of the sweep holds one steady frequency and nothing else. */
  singleTone: boolean;
  /** Whether there is a single tone, and the window of time opens only after its front has passed. */
  steady: boolean;
  /** Present if the run has no duration, and ends at its steady state. */
  tone?: Tone;
  /** In seconds: how long the direct wave travels before it is recorded, and how long echoes do. */
  travel: { direct: number; echoes: number };
  /** The strength of the echoes, relative to the direct wave. */
  reflection: number;
  /** The distance in metres from a point source to the nearest probe that is not on it. */
  nearest: number;
  /** The distance in metres from a wall that absorbs to the nearest source or probe. */
  wallClearance: number;
  regions: RegionDemand[];
  /** The spectrum in space of a background that is given by formulas, relative to its own size. */
  texture: SpectralLine[];
}

/** A sweep of the initial pressure is examined at this many of its points. */
const LOOKED_AT = 8;
/** Echoes are followed for this many crossings of an open grid, and of a grid with two facing walls. */
const CROSSINGS = { echoing: 1.5, walled: 4 };
/**
 * An interface reflects almost fully, as steel does in water, if the logarithm of its impedance ratio is above this.
 */
const MIRROR = 3;
/** A wave that has lost this many nepers no longer counts. */
const FADED = 3;

function rangeOf(scopes: WaveScope[], quantity: Quantity): [number, number] {
  let least = Infinity;
  let most = -Infinity;
  for (const scope of scopes) {
    const values = scope.perPoint(quantity);
    for (const value of typeof values === 'number' ? [values] : values) {
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
  }
  return [least, most];
}

/** Gives the span along each axis of every position that bounds a probe, over all points and changes. */
function probeBoxes(scopes: WaveScope[]): [number, number][][] {
  return [...scopes[0].settings.probes].flatMap(([name, probe]) => {
    const outlines = scopes.flatMap((scope) => probeOutlines(scope, name, probe));
    return outlines[0].map((first, index) =>
      first.map((x, axis) =>
        outlines.reduce<[number, number]>(
          ([least, most], places) => [Math.min(least, places[index][axis]), Math.max(most, places[index][axis])],
          [x, x],
        ),
      ),
    );
  });
}

/**
 * The longest straight distance from a source to anything recorded, and the shortest from a point source to a probe.
 */
function distancesOf(scopes: WaveScope[], size: number[], everywhere: boolean): { farthest: number; nearest: number } {
  const { sources, probes, fields } = scopes[0].settings;
  const boxOf = (position: readonly Quantity[]): [number, number][] =>
    position.map((quantity) => rangeOf(scopes, quantity));
  const heard = probeBoxes(scopes);
  let farthest = 0;
  let nearest = Infinity;
  for (const { kind, position } of sources.values()) {
    const from = boxOf(position);
    for (const to of heard) {
      const far = from.map(([least, most], axis) => Math.max(to[axis][1] - least, most - to[axis][0]));
      // A surface may reach right across the grid.
      farthest = Math.max(
        farthest,
        Math.hypot(norm(far), kind === 'point' ? 0 : norm(size.toSorted((a, b) => b - a).slice(1)) / 2),
      );
      if (kind === 'point' && size.length > 1 && norm(far) > 0) nearest = Math.min(nearest, norm(far));
    }
  }
  return { farthest: everywhere || fields.size > 0 || probes.size === 0 ? norm(size) : farthest, nearest };
}

function initialExcitation(scope: WaveScope, grid: Grid, finest: number, speed: number): Excitation[] {
  const distinct = scope.distinct('initial');
  const stride = (distinct.length - 1) / (LOOKED_AT - 1);
  const some = distinct.length > LOOKED_AT ? range(LOOKED_AT).map((i) => distinct[Math.round(i * stride)]) : distinct;
  return some.flatMap((point) => {
    const spatial = spatialLines(profileOf(scope, point, grid, scope.settings.initial.pressure), grid, finest);
    const lines = spatial.map(({ frequency, share }) => ({ frequency: speed * frequency, share }));
    const highest = Math.max(...lines.map(({ frequency }) => frequency));
    return lines.length > 0 ? [{ path: 'initial.pressure', lines, highest, hasEdge: false }] : [];
  });
}

function sourceExcitations(
  scopes: WaveScope[],
  settled: (frequency: number) => boolean,
  gainOf: (name: string) => number,
): Excitation[] {
  return [...scopes[0].settings.sources].map(([name, { kind, signal }]) => {
    const signals = scopes.flatMap((scope) =>
      scope.distinct(`sources.${name}.signal`).map((point) => signalOf(scope, point, signal)),
    );
    const { lines, edges, frequency, highest } = signals.reduce((best, one) =>
      one.highest > best.highest ? one : best,
    );
    return {
      path: `sources.${name}`,
      lines: signal.kind === 'sine' && settled(frequency) ? lines : [...lines, ...edges],
      highest,
      hasEdge: kind !== 'point' && kind !== 'plane',
      focalGain: gainOf(name),
    };
  });
}

/** The positions of the sources and the point probes at the first sweep point, in spacings. */
function placesOf(scope: WaveScope, { spacing }: Grid): Vector[] {
  const { sources, probes } = scope.settings;
  const things = [...sources.values(), ...[...probes.values()].filter((probe) => probe.kind === 'point')];
  return things.map(({ position }) => position.map((quantity) => scope.shared(quantity) / spacing));
}

/** By the path of each region, roughly how near a source or a point probe comes to its edge. */
function clearancesOf(scope: WaveScope, whole: Geometry): Map<string, number> {
  const clearances = new Map<string, number>();
  const { grid } = whole.medium;
  for (const place of placesOf(scope, grid)) {
    for (let near = whole, reach = 16; near.isCut && reach > 2 ** -12; reach /= 2) {
      near = near.around(place, reach);
      for (const { path } of near.cutting)
        clearances.set(path, Math.min((reach * grid.spacing) / 2, clearances.get(path) ?? Infinity));
    }
  }
  return clearances;
}

function gapAt(geometry: Geometry, path: string): number {
  const { grid, strata } = geometry.medium;
  const cover = strata.find((stratum) => stratum.path === path)?.cover;
  if (!cover || !geometry.has(SOLIDS.rigid)) return Infinity;
  const lasts = grid.axes.map(({ nodes }) => nodes - 1);
  const middle = lasts.map((last, axis) => (Math.max(cover.least[axis], 0) + Math.min(cover.most[axis], last)) / 2);
  const gaps = lasts.flatMap((last, axis) => {
    const { low, high } = grid.axes[axis];
    const walls = [
      ...(low === 'rigid' ? [{ from: 0, to: 0 }] : []),
      ...geometry.spans(middle.with(axis, 0), middle.with(axis, last)).filter(({ material }) => material.solid),
      ...(high === 'rigid' ? [{ from: 1, to: 1 }] : []),
    ];
    return walls.slice(1).map(({ from }, i) => (from - walls[i].to) * last * grid.spacing || Infinity);
  });
  return gaps.reduce((least, gap) => Math.min(least, gap), Infinity);
}

function regionDemands(
  scopes: WaveScope[],
  geometry: Geometry,
  { regions }: MediumExtremes,
  size: number[],
): RegionDemand[] {
  const clearances = clearancesOf(scopes[0], geometry);
  const { sources } = scopes[0].settings;
  const lightest = Math.min(
    ...placesOf(scopes[0], geometry.medium.grid).map((place) => geometry.materialAt(place).density),
  );
  return [...scopes[0].settings.medium.regions].flatMap(([name, region]) => {
    const path = `medium.regions.${name}`;
    const regionExtremes = regions.get(path);
    if (!regionExtremes) return [];
    const bounded = regionExtremes.extents.filter((extent, axis) => extent < size[axis] * (1 - 1e-6)).length;
    const round = size.length > 1 && (region.kind === 'sphere' || (region.kind === 'cylinder' && size.length > 2));
    const radius = round ? rangeOf(scopes, region.radius)[0] : undefined;
    const aligned = size.length === 1 || region.kind === 'box';
    const cornered = bounded > 1 && region.kind !== 'sphere' && region.kind !== 'formula';
    const thickness =
      region.kind === 'cylinder' ? 2 * rangeOf(scopes, region.radius)[0] : Math.min(...regionExtremes.extents);
    const airborne =
      regionExtremes.contrast.density > -Math.log(NEGLIGIBLE_DENSITY) &&
      (sources.size === 0 || lightest < NEGLIGIBLE_DENSITY * regionExtremes.heaviest);
    return [
      {
        ...regionExtremes,
        path,
        aligned,
        cornered,
        radius,
        thickness,
        airborne,
        gap: gapAt(geometry, path),
        clearance: clearances.get(path) ?? Infinity,
      },
    ];
  });
}

/** For each axis, in how many of its two directions sound can go straight out from the first source, or from the middle. */
function exitsOf(scope: WaveScope, geometry: Geometry): number[] {
  const { spacing, axes } = geometry.medium.grid;
  const [source] = [...scope.settings.sources.values()] as (WaveSource | undefined)[];
  const place = axes.map(({ nodes }, axis) =>
    source ? scope.shared(source.position[axis]) / spacing : (nodes - 1) / 2,
  );
  const impedanceOf = ({ material }: MaterialSpan): number => material.density * material.speed;
  return axes.map(({ before, after, nodes }, axis) => {
    const isOpen = (end: number): boolean => {
      const spans = geometry.isCut ? geometry.spans(place, place.with(axis, end)) : [];
      return spans.every(
        (span) => !span.material.solid && Math.abs(Math.log(impedanceOf(span) / impedanceOf(spans[0]))) < MIRROR,
      );
    };
    return Number(before > 0 && isOpen(0)) + Number(after > 0 && isOpen(nodes - 1));
  });
}

function wallClearanceOf(scopes: WaveScope[], size: number[], { admittances }: MediumExtremes): number {
  if (!admittances.some(Boolean)) return Infinity;
  const sources = [...scopes[0].settings.sources.values()].map(({ position }) =>
    position.map((x) => rangeOf(scopes, x)),
  );
  const gapOf = (box: [number, number][], side: number): number =>
    side % 2 === 0 ? box[side >> 1][0] : size[side >> 1] - box[side >> 1][1];
  return [...sources, ...probeBoxes(scopes)].reduce(
    (least, box) => Math.min(least, ...admittances.flatMap((own, side) => (own > 0 ? gapOf(box, side) : []))),
    Infinity,
  );
}

/** How long the walls of an empty room take to fade its slowest mode, which runs to and fro along one axis. */
function ringingOf({ medium, isCut }: Geometry, { slowest, leastAdmittances }: MediumExtremes): number {
  const times = lengthsOf(medium.grid).map((length, axis) => {
    const echo = product(leastAdmittances.slice(2 * axis, 2 * axis + 2).map((own) => Math.abs(1 - own) / (1 + own)));
    return ((2 * length) / slowest) * (1 + FADED / Math.abs(Math.log(echo)));
  });
  // A wave that meets a wall at a slant loses less than one that meets it head on.
  return isCut ? Infinity : 2 * Math.max(...times);
}

function isSingleTone(scopes: WaveScope[], grid: Grid): boolean {
  const { sources, initial } = scopes[0].settings;
  const paths = [...sources.keys()].map((name) => `sources.${name}.signal.frequency`);
  return (
    [...sources.values()].every(({ signal }) => signal.kind === 'sine') &&
    scopes[0].distinct('initial').every((point) => isZero(profileOf(scopes[0], point, grid, initial.pressure))) &&
    scopes.every((scope) => scope.distinct(...paths).every((point) => sharedFrequency(scope, point) !== undefined))
  );
}

/** Formulas are sampled no closer than `finest` spacings. */
export function demandsOf(scope: WaveScope, grid: Grid, extremes: MediumExtremes, finest: number): Demands {
  const { medium, record } = scope.settings;
  const scopes = scopesByChange(scope);
  const size = lengthsOf(grid);
  const initial = initialExcitation(scopes[0], grid, finest, extremes.slowestBackground);
  const { farthest, nearest } = distancesOf(scopes, size, initial.length > 0);
  const geometry = Geometry.of(new Medium(scopes[0], 0, grid));
  const regions = regionDemands(scopes, geometry, extremes, size);
  const background = [medium.speed, medium.density].map((quantity) => profileOf(scopes[0], 0, grid, quantity));

  const exits = exitsOf(scopes[0], geometry);
  const closed = exits.every((count) => count === 0);
  const crossings = closed ? Infinity : exits.includes(0) ? CROSSINGS.walled : CROSSINGS.echoing;
  const strongest = Math.max(
    Number(exits.some((count) => count < 2)),
    background.some(({ axes }) => axes.length > 0) ? 0.3 : 0,
    ...regions.map(({ solid, contrast }) => (solid ? 1 : Math.tanh((contrast.compliance + contrast.density) / 4))),
  );
  const timeOver = (length: number): number =>
    Math.min(length / extremes.slowestBackground, FADED / extremes.damping[0]);
  const tone = endsWhenSteady(scope.settings) ? toneOf(scope, grid, extremes, exits) : undefined;
  const opening = tone ? Infinity : record.window ? scope.shared(record.window[0]) : 0;
  const settled = (frequency: number): boolean => opening >= farthest / extremes.slowestBackground + 2 / frequency;
  // Anything but flat layers of fluid may blur a focus.
  const isClear = geometry.medium.isPiecewiseConstant && regions.every(isLayer);
  const gainOf = (name: string): number => (isClear ? focalGainOf(scopes[0], name, geometry, extremes) : 0);
  const travel = {
    direct: timeOver(farthest),
    echoes: Math.min(timeOver(crossings * norm(size)), ringingOf(geometry, extremes)),
  };
  const { duration } = scope.settings;
  const length = duration ? scope.shared(duration) : travel.direct;
  const time = Math.min(closed ? travel.echoes : travel.direct, length);
  const excitations = [...sourceExcitations(scopes, settled, gainOf), ...initial].map((own) =>
    extremes.nonlinearity > 0 ? steepened(scopes, grid, extremes, [time, length], own) : own,
  );
  const singleTone = !isNonlinear(scope.settings) && isSingleTone(scopes, grid);
  return {
    extremes,
    dimensions: size.length,
    excitations,
    singleTone,
    steady: singleTone && excitations.length > 0 && excitations.every(({ highest }) => settled(highest)),
    tone,
    travel,
    // In an open grid an echo has also spread further than the direct wave.
    reflection: closed || size.length === 1 ? strongest : strongest / 2,
    nearest,
    wallClearance: wallClearanceOf(scopes, size, extremes),
    regions,
    texture: background.flatMap((profile) => (profile.bounds ? [] : spatialLines(profile, grid, 1 / 64))),
  };
}
