/** Warnings about experiments that will run, but probably not give what the user meant. */
import type { Timing } from '../experiment/timing';
import { formatQuantity, roundDown } from '../format';
import type { Problem } from '../problem';
import { elementProbeWeights } from './dg/weights';
import { offSolids } from './fd/interpolation';
import { isSealed, EPSILON, type Grid } from './grid/grid';
import { profileOf } from './grid/profile';
import { isZero } from './grid/spatial-profile';
import { unitVectors } from './math/vectors';
import { Geometry } from './medium/geometry';
import { Medium } from './medium/medium';
import { SOLIDS } from './medium/strata';
import type { WaveResolution } from './resolution/resolution';
import { METHOD_KEYS, type WaveScope } from './schema/experiment';
import { stepFractionAt } from './scheme/scheme';
import { signalOf } from './sources/signals';

/** A signal is followed for at most this many steps. */
const FOLLOWED_STEPS = 2 ** 16;

function idleWarnings({ settings }: WaveScope): Problem[] {
  const { method } = settings;
  const [other, own] = [method === 'dg' ? 'fd' : 'dg', Object.keys(METHOD_KEYS[method]).join(' and ')] as const;
  const message = `This belongs to method ${other}, and has no effect on method ${method}, which takes ${own}. Remove it, or change method.`;
  const given = (['order', 'degree', 'integrator'] as const).filter((key) => settings[key] !== undefined);
  return given.filter((key) => key in METHOD_KEYS[other]).map((path) => ({ path, message }));
}

function samplingWarnings({ settings }: WaveScope, { timing, demands }: WaveResolution): Problem[] {
  const emitted = demands.excitations.filter(({ path }) => path.startsWith('sources.'));
  const top = emitted.sort((a, b) => b.highest - a.highest).at(0);
  if (
    !top ||
    settings.probes.size === 0 ||
    timing.sampleEvery === 1 ||
    timing.sampleEvery * timing.dt * top.highest <= 0.5
  )
    return [];
  const interval = formatQuantity(roundDown(0.1 / top.highest, 2), 's');
  const message = `${top.path} reaches ${formatQuantity(top.highest, 'Hz')}, which the rows of these samples cannot follow. Use about ${interval}.`;
  return [{ path: 'sampleInterval', message }];
}

/** Sources and probes that lie where the pressure is always 0. Only the first sweep point is checked. */
function silenceWarnings(scope: WaveScope, medium: Medium): Problem[] {
  const { sources, probes } = scope.settings;
  const { grid } = medium;
  const geometry = Geometry.of(medium);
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
    const warn = (message: string): Problem[] => [{ path: `${path}.position`, message }];
    const onSoftSide = grid.axes.some(
      ({ low, high, nodes }, axis) =>
        (low === 'soft' && place[axis] < EPSILON) || (high === 'soft' && place[axis] > nodes - 1 - EPSILON),
    );
    if (onSoftSide) return warn('This lies on a soft side, where the pressure is always 0.');
    const buried = grid.degree
      ? elementProbeWeights(medium, place).cells.length === 0
      : geometry.solidAt(place) === SOLIDS.soft || !offSolids(geometry, place, unitVectors(place.length));
    if (!buried) return [];
    return warn(
      small
        ? 'This lies in a solid, where the pressure is always 0.'
        : 'The part of this surface that lies in a solid is silent.',
    );
  });
}

/**
 * Sources that stay silent, or that raise the mean pressure of a sealed scene. Only the first sweep point is checked.
 */
function signalWarnings(scope: WaveScope, grid: Grid, { dt, steps }: Timing): Problem[] {
  const followed = Math.min(steps, FOLLOWED_STEPS);
  return [...scope.settings.sources].flatMap(([name, { kind, signal }]) => {
    const { at, frequency } = signalOf(scope, 0, signal);
    const amplitude = Math.abs(scope.shared(signal.amplitude));
    const warn = (message: string): Problem[] => [{ path: `sources.${name}.signal`, message }];
    const pumps = kind === 'point' && isSealed(scope.settings, grid);
    let peak = 0;
    let flow = 0;
    let volume = 0;
    for (let step = 0; step < followed && (pumps || peak <= 1e-3 * amplitude); step++) {
      const value = at(step * dt);
      peak = Math.max(peak, Math.abs(value));
      volume += dt * (flow += dt * value * stepFractionAt(step));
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

function stillWarnings(scope: WaveScope, grid: Grid): Problem[] {
  const { initial, sources } = scope.settings;
  const still =
    sources.size === 0 && scope.isConstant(initial.pressure) && isZero(profileOf(scope, 0, grid, initial.pressure));
  return still
    ? [{ path: 'sources', message: 'There is no source and no initial pressure, so nothing will happen.' }]
    : [];
}

export function sceneWarnings(scope: WaveScope, resolution: WaveResolution): Problem[] {
  const { grid, timing } = resolution;
  return [
    ...idleWarnings(scope),
    ...samplingWarnings(scope, resolution),
    ...silenceWarnings(scope, new Medium(scope, 0, grid)),
    ...signalWarnings(scope, grid, timing),
    ...stillWarnings(scope, grid),
  ];
}
