/**
 * The plan that a solver needs for some sweep points. Media are not rasterised here, so that no whole grid is held
 * twice.
 */
import type { Precision } from '../experiment/experiment';
import type { ValueAt } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { earlierOf, hasHistory } from './dg/history';
import { emitStages } from './dg/runge-kutta';
import { elementPointWeights, elementProbeWeights, elementSurfaceWeights } from './dg/weights';
import { Coefficients } from './fd/coefficients';
import { surfaceWeights } from './fd/surface-weights';
import { pointWeights, probeWeights } from './fd/weights';
import { isSealed } from './grid/grid';
import { profileOf } from './grid/profile';
import { isZero, type SpatialProfile } from './grid/spatial-profile';
import type { CellWeights, SourceTarget } from './grid/weights';
import type { Lattice, WaveField } from './live';
import type { Floats } from './math/floats';
import type { Vector } from './math/vectors';
import { sharedFrequency } from './medium/absorption';
import { Medium } from './medium/medium';
import { pmlTuningOf, stretchTime, type PmlTuning } from './medium/pml';
import { analysedFrequencies } from './outputs/field-measures';
import { probeCount, probePlaces } from './geometry/probe-places';
import { fingerprintOf, type PlanCache } from './plan-cache';
import { mediumKeys } from './resolution/extremes';
import type { WaveResources } from './resources';
import type { WaveScope } from './schema/experiment';
import type { WaveSource } from './schema/sources';
import { timeCorrection } from './scheme/scheme';
import { emittedBy, type SourceChannel } from './sources/channel';
import { signalOf } from './sources/signals';
import { surfaceOf } from './sources/surfaces';

interface Emitter {
  cellWeights: Partial<Record<SourceTarget, CellWeights>>;
  delay: number;
}

/** One sweep point within a launch. */
export interface WaveMember {
  medium: Medium;
  pml: PmlTuning;
  /** The PML's real stretching, in seconds: see `stretchTime`. */
  stretch: number;
  /** The factor on the stiffness: see `timeCorrection`. */
  correction: number;
  /** The frequency of each amplitude field. */
  analysed: number[];
  initial: SpatialProfile;
  injections: (Omit<Emitter, 'delay'> & { channel: number })[];
  /** The weights of every position of every probe. */
  positions: CellWeights[];
}

export interface WavePlan extends Timing, Pick<WaveResources, 'grid' | 'scheme' | 'window' | 'tone' | 'macrocells'> {
  precision: Precision;
  /** Whether some part of the grid may be closed off from every absorbing or soft side. */
  sealed: boolean;
  /** The steps between written rows. `sampleEvery` may be shorter, since the summary's measures need more samples. */
  rowEvery: number;
  /** The number of positions of each probe. A live run samples places of its own, and has none. */
  probeWidths: number[];
  members: WaveMember[];
  channels: SourceChannel[];
  /** A key that is equal for plans with equal media. */
  mediaKey: string;
  /** Whether the media stay as they are to the run's end. */
  fixedMedium: boolean;
  /** The fields that a snapshot holds. */
  pictures: { field: WaveField; lattice: Lattice }[];
}

/** Whether one copy of the medium's arrays serves all of a plan's members. */
export const sharesMedium = ({ members }: WavePlan): boolean =>
  members.every(
    ({ medium, stretch, analysed }) =>
      medium === members[0].medium && stretch === members[0].stretch && analysed.join() === members[0].analysed.join(),
  );

function emittersOf(
  source: WaveSource,
  at: ValueAt,
  coefficients: Coefficients,
  { dt, scheme }: WaveResources,
): Emitter[] {
  const { medium, geometry } = coefficients;
  const { grid } = medium;
  const place = source.position.map((quantity) => at(quantity) / grid.spacing);
  if (source.kind === 'point') {
    if (scheme.dg) return [{ cellWeights: { pressure: elementPointWeights(medium, place, dt) }, delay: 0 }];
    const cellWeights = pointWeights(coefficients, place);
    return [{ cellWeights: { pressure: cellWeights, rate: cellWeights }, delay: 0 }];
  }
  const surface = surfaceOf(source, at, grid);
  const { speed } = geometry.materialAt(place);
  const spread = scheme.dg
    ? elementSurfaceWeights(medium, source, at, surface.elements, dt)
    : surfaceWeights(coefficients, source, at, surface);
  return spread.map((cellWeights, i) => ({
    cellWeights: { pressure: cellWeights },
    delay: (surface.elements[i].lag * grid.spacing) / speed,
  }));
}

type PointKey = (point: number) => string;

/** Calls `make` once for all the sweep points at which the given keys are equal. */
function memoised<T>(keys: PointKey[], make: (point: number) => T): (point: number) => T {
  const made = new Map<string, T>();
  return (point) => {
    const key = keys.map((keyOf) => keyOf(point)).join(' ');
    const thing = made.get(key) ?? make(point);
    made.set(key, thing);
    return thing;
  };
}

/** The highest frequency that a point holds. It is Infinity with an initial pressure, which may hold any. */
function highestOf(scope: WaveScope, point: number, initial: SpatialProfile): number {
  const tops = [...scope.settings.sources.values()].map(({ signal }) => signalOf(scope, point, signal).highest);
  return Math.max(...tops, isZero(initial) ? 0 : Infinity);
}

/** A live run samples places of its own, and plans its one point again at each edit. */
export interface LiveSampling {
  places: Vector[];
  cache: PlanCache;
}

export function planWaves(scope: WaveScope, resources: WaveResources, watched?: LiveSampling): WavePlan {
  const { settings } = scope;
  const { grid, scheme, window, tone, dt, steps } = resources;
  const media = scope.keyOf(...mediumKeys(settings, scheme.relaxations > 0 || resources.singleTone));
  const mediumAt = memoised([media], (point) => new Medium(scope, point, grid));
  const correctionAt = memoised([media], (point) =>
    timeCorrection((resources.singleTone && sharedFrequency(scope, point)) || 0, dt),
  );
  // Only the last medium's tiles are held, since a sweep may have thousands.
  let last: Coefficients | undefined;
  const coefficientsAt = (point: number): Coefficients =>
    (last =
      last?.medium === mediumAt(point) ? last : new Coefficients(mediumAt(point), scheme, dt, correctionAt(point)));
  const tuningAt = (point: number): unknown[] => [mediumAt(point).absorption.key, correctionAt(point)];
  const mediumState = fingerprintOf(scope, ['medium', 'boundaries']);
  watched?.cache.begin(JSON.stringify([mediumState, tuningAt(0), grid, scheme, dt]));
  const reusing = <T>(key: () => string, make: () => T): T => (watched ? watched.cache.get(key(), make) : make());
  const positionsAt = memoised([scope.keyOf('medium', 'boundaries', 'probes')], (point) => {
    const places =
      watched?.places ??
      [...settings.probes].flatMap(([name, probe]) => probePlaces(scope, point, name, probe, grid.spacing));
    return places.map((place) =>
      reusing(
        () => place.join(),
        () => (scheme.dg ? elementProbeWeights(mediumAt(point), place) : probeWeights(coefficientsAt(point), place)),
      ),
    );
  });

  const channels: SourceChannel[] = [];
  const injectors = [...settings.sources].map(([name, source]) => {
    const geometry = Object.keys(source).flatMap((key) => (key === 'signal' ? [] : [`sources.${name}.${key}`]));
    const emittersAt = memoised([media, scope.keyOf(...geometry)], (point) =>
      reusing(
        () => fingerprintOf(scope, geometry),
        () => emittersOf(source, scope.at(point), coefficientsAt(point), resources),
      ),
    );
    const summed = source.kind === 'point' && hasHistory(scope, grid);
    const signalAt = memoised(
      summed ? [media, scope.keyOf(`sources.${name}`)] : [scope.keyOf(`sources.${name}.signal`)],
      (point) => ({
        at: signalOf(scope, point, source.signal).at,
        earlier: summed ? earlierOf(scope, grid, source, point) : undefined,
        byDelay: new Map<number, number>(),
      }),
    );
    return (point: number): WaveMember['injections'] => {
      const { at, earlier, byDelay } = signalAt(point);
      return emittersAt(point).map(({ cellWeights, delay }) => {
        const channel =
          byDelay.get(delay) ?? channels.push({ at, delay, isPointSource: source.kind === 'point', earlier }) - 1;
        byDelay.set(delay, channel);
        return { cellWeights, channel };
      });
    };
  });

  const initialAt = memoised([scope.keyOf('initial')], (point) =>
    profileOf(scope, point, grid, settings.initial.pressure),
  );
  const highestAt = memoised([scope.keyOf('sources', 'initial')], (point) => highestOf(scope, point, initialAt(point)));
  const pmlAt = memoised([scope.keyOf('medium')], (point) => pmlTuningOf(mediumAt(point)));
  const analysedAt = memoised([scope.keyOf('sources', 'fields')], (point) =>
    scheme.phasors > 0 ? analysedFrequencies(scope, point) : [],
  );
  const members = Array.from(scope.points, (_, point) => ({
    medium: mediumAt(point),
    pml: pmlAt(point),
    stretch: stretchTime(pmlAt(point), grid.spacing, scheme, highestAt(point)),
    correction: correctionAt(point),
    analysed: analysedAt(point),
    initial: initialAt(point),
    injections: injectors.flatMap((injector) => injector(point)),
    positions: positionsAt(point),
  }));
  const mediaKey =
    mediumState + members.map(({ stretch, analysed }, point) => [tuningAt(point), stretch, analysed]).join();
  last = undefined;
  return {
    dt,
    // A live run does not end by itself, and lasts as long as the forecast.
    steps: tone && !watched ? window[1] : steps,
    sampleEvery: resources.measureEvery,
    rowEvery: resources.sampleEvery,
    probeWidths: watched ? [] : [...settings.probes].map(([name, probe]) => probeCount(scope, name, probe)),
    grid,
    scheme,
    sealed: !scheme.dg && (scheme.gated || isSealed(settings, grid)),
    window,
    tone,
    macrocells: resources.macrocells,
    precision: settings.precision,
    members,
    channels,
    mediaKey,
    fixedMedium: !watched && scope.experiment.changes.length === 0,
    pictures: [],
  };
}

/** Writes what each channel emits in the steps from `start` to `end`, substep after substep. */
export function emit({ channels, dt, scheme: { dg } }: WavePlan, start: number, end: number, into: Floats): void {
  channels.forEach((channel, i) => {
    if (dg) return void emitStages(channel, { dt, stages: dg.stages, start, end }, into, i, channels.length);
    for (let step = start; step < end; step++)
      into[(step - start) * channels.length + i] = emittedBy(channel, step, dt);
  });
}
