/** What a solver needs of some sweep points. Media stay as recipes, so that no whole grid is held twice. */
import type { Precision } from '../experiment/experiment';
import type { Scope, ValueAt } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import type { Lattice, WaveField } from './live';
import { sidesOf, stretchTime, type Sides } from './absorber';
import { sharedFrequency } from './absorption';
import { Coefficients } from './coefficients';
import { earlierOf, hasHistory } from './dg/history';
import { emitStages } from './dg/stages';
import { elementPointTaps, elementProbeTaps, elementSurfaceTaps } from './dg/taps';
import { isSealed, range, type Grid } from './grid';
import { stateOf, type Kept } from './kept';
import { Medium } from './medium';
import type { WaveResources } from './resources';
import { isZero, profileOf, type Profile } from './profile';
import type { WaveSettings } from './schema/experiment';
import type { Probe } from './schema/outputs';
import type { Source } from './schema/sources';
import { strideAt, timeCorrection } from './scheme';
import { signalOf, type Signal } from './signals';
import { surfaceTaps } from './surface-taps';
import { surfaceOf } from './surfaces';
import { mediumKeys } from './survey';
import { pointTaps, probeTaps, type Driven, type Taps } from './taps';
import { between, type Vector } from './vectors';

/** A signal with its delay. A point source's `pushes` the rate of pressure; a surface's shifts the pressure itself. */
export interface Channel {
  at: Signal['at'];
  delay: number;
  pushes: boolean;
  /** For elements, which need a point source's sum: the signal that held up to each change so far. */
  earlier?: { until: number; at: Signal['at'] }[];
}

interface Emitter {
  taps: Partial<Record<Driven, Taps>>;
  delay: number;
}

/** One sweep point. */
export interface Lane {
  medium: Medium;
  sides: Sides;
  /** In seconds: see `stretchTime`. */
  stretch: number;
  /** See `timeCorrection`. */
  correction: number;
  initial: Profile;
  drives: (Omit<Emitter, 'delay'> & { channel: number })[];
  /** Every position of every probe. */
  positions: Taps[];
}

export interface WavePlan extends Timing, Pick<WaveResources, 'grid' | 'scheme' | 'window' | 'macrocells'> {
  precision: Precision;
  /** Some part of it may be closed off from every way out. */
  sealed: boolean;
  /** `sampleEvery` is as often as the summary's measures need, and this as often as rows are written. */
  rowEvery: number;
  lanes: Lane[];
  channels: Channel[];
  /** Equal for plans whose media are. */
  mediaKey: string;
  /** What a snapshot holds. */
  pictures: { field: WaveField; lattice: Lattice }[];
}

/** The positions of a probe, in spacings. */
export function placesOf(probe: Probe, at: ValueAt, { spacing }: Grid): Vector[] {
  const ends = probe.kind === 'line' ? [probe.from, probe.to] : [probe.position];
  const [from, to] = ends.map((end) => end.map((quantity) => at(quantity) / spacing));
  if (probe.kind === 'point') return [from];
  return range(at(probe.count)).map((i, _, { length }) => between(from, to, i / (length - 1)));
}

function emittersOf(source: Source, at: ValueAt, coefficients: Coefficients, { dt, scheme }: WaveResources): Emitter[] {
  const { medium, geometry } = coefficients;
  const { grid } = medium;
  const place = source.position.map((quantity) => at(quantity) / grid.spacing);
  if (source.kind === 'point') {
    if (scheme.dg) return [{ taps: { pressure: elementPointTaps(medium, place, dt) }, delay: 0 }];
    const taps = pointTaps(coefficients, place);
    return [{ taps: { pressure: taps, rate: taps }, delay: 0 }];
  }
  const surface = surfaceOf(source, at, grid);
  const { speed } = geometry.matterAt(place);
  const spread = scheme.dg
    ? elementSurfaceTaps(medium, source, at, surface.elements, dt)
    : surfaceTaps(coefficients, source, at, surface);
  return spread.map((taps, i) => ({
    taps: { pressure: taps },
    delay: (surface.elements[i].lag * grid.spacing) / speed,
  }));
}

type KeyOf = (point: number) => string;

/** Makes a thing once for all the points at which the keys that it depends on are equal. */
function sharing<T>(keys: KeyOf[], make: (point: number) => T): (point: number) => T {
  const made = new Map<string, T>();
  return (point) => {
    const key = keys.map((keyOf) => keyOf(point)).join(' ');
    const thing = made.get(key) ?? make(point);
    made.set(key, thing);
    return thing;
  };
}

/** An initial pressure may hold any frequency. */
function highestOf(scope: Scope<WaveSettings>, point: number, initial: Profile): number {
  const tops = [...scope.settings.sources.values()].map(({ signal }) => signalOf(scope, point, signal).highest);
  return Math.max(...tops, isZero(initial) ? 0 : Infinity);
}

/** A live run samples places of its own, and plans its one point again at each edit. */
export interface Watched {
  places: Vector[];
  kept: Kept;
}

export function planWaves(scope: Scope<WaveSettings>, resources: WaveResources, watched?: Watched): WavePlan {
  const { settings } = scope;
  const { grid, scheme, window, dt, steps } = resources;
  const media = scope.keyOf(...mediumKeys(settings, scheme.relaxations > 0 || resources.toned));
  const mediumAt = sharing([media], (point) => new Medium(scope, point, grid));
  const correctionAt = sharing([media], (point) =>
    timeCorrection((resources.toned && sharedFrequency(scope, point)) || 0, dt),
  );
  // Only the last medium's tiles are held, since a sweep may have thousands.
  let last: Coefficients | undefined;
  const coefficientsAt = (point: number): Coefficients =>
    (last =
      last?.medium === mediumAt(point) ? last : new Coefficients(mediumAt(point), scheme, dt, correctionAt(point)));
  const tuningAt = (point: number): unknown[] => [mediumAt(point).absorption.key, correctionAt(point)];
  const mediumState = stateOf(scope, ['medium']);
  watched?.kept.begin(JSON.stringify([mediumState, tuningAt(0), grid, scheme, dt]));
  const reusing = <T>(key: () => string, make: () => T): T => (watched ? watched.kept.get(key(), make) : make());
  const positionsAt = sharing([scope.keyOf('medium', 'probes')], (point) => {
    const places =
      watched?.places ?? [...settings.probes.values()].flatMap((probe) => placesOf(probe, scope.at(point), grid));
    return places.map((place) =>
      reusing(
        () => place.join(),
        () => (scheme.dg ? elementProbeTaps(mediumAt(point), place) : probeTaps(coefficientsAt(point), place)),
      ),
    );
  });

  const channels: Channel[] = [];
  const drivers = [...settings.sources].map(([name, source]) => {
    const geometry = Object.keys(source).flatMap((key) => (key === 'signal' ? [] : [`sources.${name}.${key}`]));
    const emittersAt = sharing([media, scope.keyOf(...geometry)], (point) =>
      reusing(
        () => stateOf(scope, geometry),
        () => emittersOf(source, scope.at(point), coefficientsAt(point), resources),
      ),
    );
    const summed = source.kind === 'point' && hasHistory(scope, grid);
    const signalAt = sharing(
      summed ? [media, scope.keyOf(`sources.${name}`)] : [scope.keyOf(`sources.${name}.signal`)],
      (point) => ({
        at: signalOf(scope, point, source.signal).at,
        earlier: summed ? earlierOf(scope, grid, source, point) : undefined,
        byDelay: new Map<number, number>(),
      }),
    );
    return (point: number): Lane['drives'] => {
      const { at, earlier, byDelay } = signalAt(point);
      return emittersAt(point).map(({ taps, delay }) => {
        const channel =
          byDelay.get(delay) ?? channels.push({ at, delay, pushes: source.kind === 'point', earlier }) - 1;
        byDelay.set(delay, channel);
        return { taps, channel };
      });
    };
  });

  const initialAt = sharing([scope.keyOf('initial')], (point) =>
    profileOf(scope, point, grid, settings.initial.pressure),
  );
  const highestAt = sharing([scope.keyOf('sources', 'initial')], (point) => highestOf(scope, point, initialAt(point)));
  const sidesAt = sharing([scope.keyOf('medium')], (point) => sidesOf(mediumAt(point)));
  const lanes = Array.from(scope.points, (_, point) => ({
    medium: mediumAt(point),
    sides: sidesAt(point),
    stretch: stretchTime(sidesAt(point), grid.spacing, scheme, highestAt(point)),
    correction: correctionAt(point),
    initial: initialAt(point),
    drives: drivers.flatMap((driver) => driver(point)),
    positions: positionsAt(point),
  }));
  const mediaKey = mediumState + lanes.map(({ stretch }, point) => [tuningAt(point), stretch]).join();
  last = undefined;
  return {
    dt,
    steps,
    sampleEvery: resources.measureEvery,
    rowEvery: resources.sampleEvery,
    grid,
    scheme,
    sealed: !scheme.dg && (scheme.gated || isSealed(settings, grid)),
    window,
    macrocells: resources.macrocells,
    precision: settings.precision,
    lanes,
    channels,
    mediaKey,
    pictures: [],
  };
}

/** What a channel emits in a step. */
export const emittedBy = ({ at, delay, pushes }: Channel, step: number, dt: number): number =>
  pushes ? at(step * dt - delay) * strideAt(step) : at((step + 0.5) * dt - delay);

/** Writes what each channel emits in the steps from `start` to `end`, tick after tick. */
export function emit(
  { channels, dt, scheme: { dg } }: WavePlan,
  start: number,
  end: number,
  into: Float32Array | Float64Array,
): void {
  channels.forEach((channel, i) => {
    if (dg) return void emitStages(channel, { dt, stages: dg.stages, start, end }, into, i, channels.length);
    for (let step = start; step < end; step++)
      into[(step - start) * channels.length + i] = emittedBy(channel, step, dt);
  });
}
