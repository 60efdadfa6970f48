/** What will run, but not give what was meant. */
import type { Scope } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber, formatQuantity, roundDown } from '../format';
import type { Problem } from '../problem';
import { elementProbeTaps } from './dg/taps';
import { eachLine, isSealed, latticeOf, NEARLY, range, type Grid, type Line } from './grid';
import { Medium } from './medium';
import { checkedAlong, isZero, profileOf, type Profile } from './profile';
import { METHOD_KEYS, chosenScheme, type WaveSettings } from './schema/experiment';
import { resolutionOf, strideAt } from './scheme';
import { signalOf } from './signals';
import type { Survey } from './survey';
import { REACH, within } from './taps';

type WaveScope = Scope<WaveSettings>;

/** A signal is followed for at most this many steps. */
const FOLLOWED_STEPS = 2 ** 16;
/** The initial pressure is searched at up to this many points along an axis, for one, two and three axes. */
const SEARCHED = [2 ** 14, 256, 48];

/** How the method samples a wave, and the words for it. */
function samplingOf(scope: WaveScope) {
  const { order, dg } = chosenScheme(scope);
  const [key, level, top] = dg ? ['degree', dg.degree, 4] : ['order', order, 8];
  const higher = level < top ? `, or a higher ${key}` : '';
  return { ...resolutionOf({ order, dg }), places: dg ? 'nodes' : 'points', name: `${key} ${level}`, higher };
}

function idleWarnings({ settings }: WaveScope): Problem[] {
  const { method } = settings;
  const [other, own] = [method === 'dg' ? 'fd' : 'dg', Object.keys(METHOD_KEYS[method]).join(' and ')] as const;
  const message = `This belongs to method ${other}, and has no effect on method ${method}, which takes ${own}. Remove it, or change method.`;
  const given = (['order', 'degree', 'integrator'] as const).filter((key) => settings[key] !== undefined);
  return given.filter((key) => key in METHOD_KEYS[other]).map((path) => ({ path, message }));
}

function resolutionWarnings(scope: WaveScope, { spacing }: Grid, timing: Timing, { slowest }: Survey): Problem[] {
  const { sources, probes } = scope.settings;
  const { perSpacing, needed: wanted, places, name, higher } = samplingOf(scope);
  let [highest, source] = [0, ''];
  for (const [name, { signal }] of sources) {
    for (const point of scope.distinct(`sources.${name}.signal`)) {
      const top = signalOf(scope, point, signal).highest;
      if (top > highest) [highest, source] = [top, name];
    }
  }
  const warnings: Problem[] = [];
  const count = (perSpacing * slowest) / highest / spacing;
  const reaches = `Source ${source} reaches ${formatQuantity(highest, 'Hz')}`;
  if (count < wanted * (1 - 1e-9)) {
    warnings.push({
      path: 'grid.spacing',
      message:
        `${reaches}, which has only ${formatNumber(roundDown(count, 2))} ${places} a wavelength at ${formatNumber(slowest, 4)} m/s. ` +
        `${name.charAt(0).toUpperCase()}${name.slice(1)} needs ${wanted}: use a spacing of at most ${formatQuantity(roundDown((perSpacing * slowest) / highest / wanted, 3), 'm')}${higher}.`,
    });
  }
  if (probes.size > 0 && timing.sampleEvery > 1 && timing.sampleEvery * timing.dt * highest > 0.5) {
    const interval = formatQuantity(roundDown(0.1 / highest, 2), 's');
    warnings.push({
      path: 'sampleInterval',
      message: `${reaches}, which these samples cannot follow. Use about ${interval}.`,
    });
  }
  return warnings;
}

const isSilent = (medium: Medium, place: number[]): boolean => elementProbeTaps(medium, place).cells.length === 0;

/** Sources and probes that lie where the pressure is always 0. Only the first point is looked at. */
function silenceWarnings(scope: WaveScope, medium: Medium): Problem[] {
  const { sources, probes } = scope.settings;
  const { grid } = medium;
  const things = [
    ...[...sources].map(([name, { kind, position }]) => ({
      path: `sources.${name}`,
      position,
      small: kind === 'point',
    })),
    ...[...probes].flatMap(([name, probe]) =>
      probe.kind === 'point' ? [{ path: `probes.${name}`, position: probe.position, small: true }] : [],
    ),
  ];
  return things.flatMap(({ path, position, small }) => {
    const place = position.map((quantity) => scope.shared(quantity) / grid.spacing);
    const onSoftSide = grid.axes.some(
      ({ low, high, points }, axis) =>
        (low === 'soft' && place[axis] < NEARLY) || (high === 'soft' && place[axis] > points - 1 - NEARLY),
    );
    const at = place.map(Math.round);
    const buried =
      small && (grid.degree ? isSilent(medium, place) : medium.along({ at, axis: 0, points: [at[0]] }).solid[0] > 0);
    const message = `This lies ${onSoftSide ? 'on a soft side' : 'in a solid'}, where the pressure is always 0.`;
    return onSoftSide || buried ? [{ path: `${path}.position`, message }] : [];
  });
}

/** Surfaces whose middle is spread into a solid. Only the first point is looked at. */
function surfaceWarnings(scope: WaveScope, medium: Medium): Problem[] {
  const { grid } = medium;
  return [...scope.settings.sources].flatMap(([name, { kind, position }]) => {
    if (kind === 'point') return [];
    const place = position.map((quantity) => scope.shared(quantity) / grid.spacing);
    if (grid.degree)
      return isSilent(medium, place)
        ? [
            {
              path: `sources.${name}.position`,
              message: 'The part of this surface that lies in a solid, or on a soft wall, is lost.',
            },
          ]
        : [];
    const at = place.map(Math.round);
    const clipped = place.some((x, axis) => {
      const points = Math.abs(x - at[axis]) < NEARLY ? [at[axis]] : range(2 * REACH - 2, Math.floor(x) - REACH + 2);
      return medium.along(within(grid, { at, axis, points })).solid.some((solid) => solid > 0);
    });
    const message =
      'Part of this surface falls in a solid, and is lost. Put it on an open grid point, or three spacings away.';
    return clipped ? [{ path: `sources.${name}.position`, message }] : [];
  });
}

/** Sources that stay silent, or that pump a sealed scene up. Only the first point is looked at. */
function signalWarnings(scope: WaveScope, grid: Grid, { dt, steps }: Timing): Problem[] {
  const followed = Math.min(steps, FOLLOWED_STEPS);
  return [...scope.settings.sources].flatMap(([name, { kind, signal }]) => {
    const { at, frequency } = signalOf(scope, 0, signal);
    const amplitude = Math.abs(scope.shared(signal.amplitude));
    const warn = (message: string): Problem[] => [{ path: `sources.${name}.signal`, message }];
    const pumps = kind === 'point' && isSealed(scope.settings, grid);
    let [peak, flow, volume] = [0, 0, 0];
    for (let step = 0; step < followed && (pumps || peak <= 1e-3 * amplitude); step++) {
      const value = at(step * dt);
      peak = Math.max(peak, Math.abs(value));
      volume += dt * (flow += dt * value * strideAt(step));
    }
    if (signal.kind !== 'file' && followed === steps && peak < 1e-3 * amplitude)
      return warn(
        `This has hardly begun when the run ends, at ${formatQuantity(steps * dt, 's')}. Check its delay and its frequency.`,
      );
    return pumps && Math.abs(volume) > (10 * peak) / (2 * Math.PI * frequency) ** 2
      ? warn(
          'This does not sum to zero, so the mean pressure of the sealed scene will drift. Let it start from 0, over two or more whole periods.',
        )
      : [];
  });
}

/** The points a wavelength of the sine that bends as sharply as the profile does through its highest point. */
function sharpness(profile: Profile, grid: Grid, perSpacing: number): number {
  const fine = { ...grid, axes: grid.axes.map((axis) => ({ ...axis, points: (axis.points - 1) * perSpacing + 1 })) };
  const coarse = (places: ArrayLike<number>): number[] => Array.from(places, (place) => place / perSpacing);
  const valuesOn = ({ at, axis, points }: Line): Float64Array =>
    checkedAlong(
      profile,
      grid,
      { at: coarse(at), axis, points: perSpacing > 1 ? coarse(points) : points },
      new Float64Array(points.length),
    );
  const { count, stride } = latticeOf(fine, SEARCHED[grid.axes.length - 1]);
  let top = { size: 0, at: count.map(() => 0) };
  eachLine(
    count.map((points, axis) => range(points, 0, stride[axis])),
    (line) =>
      valuesOn(line).forEach((value, i) => {
        if (Math.abs(value) > top.size) top = { size: Math.abs(value), at: line.at.with(line.axis, line.points[i]) };
      }),
  );
  const bends = fine.axes.map(({ points }, axis) => {
    const first = Math.max(top.at[axis] - SEARCHED[1], 0);
    const values = valuesOn({ at: top.at, axis, points: range(Math.min(points - first, 2 * SEARCHED[1]), first) });
    const size = values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
    return (
      values
        .subarray(2)
        .reduce((most, value, i) => Math.max(most, Math.abs(value - 2 * values[i + 1] + values[i])), 0) / size
    );
  });
  return Math.PI / Math.asin(Math.sqrt(Math.max(...bends)) / 2);
}

function initialWarnings(scope: WaveScope, grid: Grid): Problem[] {
  const { initial, sources } = scope.settings;
  const profile = profileOf(scope, 0, grid, initial.pressure);
  if (isZero(profile) && sources.size === 0 && scope.isConstant(initial.pressure))
    return [{ path: 'sources', message: 'There is no source and no initial pressure, so nothing will happen.' }];
  const { perSpacing, needed: wanted, places, name } = samplingOf(scope);
  const points = profile.axes.length > 0 ? sharpness(profile, grid, perSpacing) : Infinity;
  if (!(points < wanted * (1 - 1e-9))) return [];
  const spacing = formatQuantity(roundDown((grid.spacing * points) / wanted, 2), 'm');
  const message = `This bends like a wave of ${formatNumber(roundDown(points, 2))} ${places} a wavelength, and ${name} needs ${wanted}, so it will ring. Smooth it, or use a spacing below ${spacing}.`;
  return [{ path: 'initial.pressure', message }];
}

export function sceneWarnings(scope: WaveScope, grid: Grid, timing: Timing, survey: Survey): Problem[] {
  const medium = new Medium(scope, 0, grid);
  return [
    ...idleWarnings(scope),
    ...survey.warnings,
    ...resolutionWarnings(scope, grid, timing, survey),
    ...silenceWarnings(scope, medium),
    ...surfaceWarnings(scope, medium),
    ...signalWarnings(scope, grid, timing),
    ...initialWarnings(scope, grid),
  ];
}
