import { present } from '../../../core/assert';
import type { Failure } from '../../../core/messages';
import { product } from '../../../core/product';
import { range } from '../../../core/range';
import { pictureLattice, type Grid } from '../../../core/wave/grid/grid';
import type { Lattice, WaveTraces, WaveView, WaveWatch } from '../../../core/wave/live';
import type { Vector } from '../../../core/wave/math/vectors';
import { probePlaces } from '../../../core/wave/geometry/probe-places';
import { planWaves, type WavePlan } from '../../../core/wave/plan';
import { PlanCache } from '../../../core/wave/plan-cache';
import type { WaveResources } from '../../../core/wave/resources';
import type { WaveScope } from '../../../core/wave/schema/experiment';
import type { Viewer } from '../../solver';
import type { WaveBatch } from '../solver/solver';
import { overflowAt, overflows } from './overflow';

const TRACE_SAMPLES = 1000;
/** These limits on nodes, positions and probes keep a frame near 1 MiB. */
const MOST = { line: 4096, plane: 512, slice: 256, volume: 64, history: 256, linePositions: 128, probes: 32 };

/** The latest samples of a probe, or of a 1D grid, in a ring buffer. */
interface Track {
  stride: number;
  count: number;
  ring: Float32Array;
}

/** The name of the 1D grid's track, which no probe can have. */
const HISTORY = '';

function latticesOf(grid: Grid, { slices, volume }: WaveWatch): Lattice[] {
  const dimensions = grid.axes.length;
  if (dimensions < 3) return [pictureLattice(grid, dimensions === 1 ? MOST.line : MOST.plane)];
  const { first, stride, count } = pictureLattice(grid, MOST.slice);
  const cuts = grid.axes.map(({ nodes }, axis) => ({
    first: first.with(axis, Math.round(Math.min(Math.max(slices.at(axis) ?? 0.5, 0), 1) * (nodes - 1))),
    stride: stride.with(axis, 1),
    count: count.with(axis, 1),
  }));
  return volume ? [...cuts, pictureLattice(grid, MOST.volume)] : cuts;
}

function watchedPlaces(scope: WaveScope, grid: Grid): Map<string, { stride: number; places: Vector[] }> {
  const probes = [...scope.settings.probes].slice(0, MOST.probes);
  const lines = probes.filter(([, { kind }]) => kind !== 'point').length;
  const watched = new Map(
    probes.map(([name, probe]) => {
      const places = probePlaces(scope, 0, name, probe, grid.spacing);
      const stride = Math.ceil((places.length * Math.max(lines, 1)) / MOST.linePositions);
      return [name, { stride, places: places.filter((_, i) => i % stride === 0) }];
    }),
  );
  if (grid.axes.length > 1) return watched;
  const { stride, count } = pictureLattice(grid, MOST.history);
  return watched.set(HISTORY, { stride: stride[0], places: range(count[0], 0, stride[0]).map((node) => [node]) });
}

/** Makes the views of a live run, and keeps the recent past of its probes. */
export class WaveViewer implements Viewer<WavePlan, WaveBatch> {
  failure: Failure | undefined;
  private current: WavePlan | undefined;
  /** The samples from `first` up to `end` are held, and lie `every` steps apart. */
  private past = { every: 0, first: 0, end: 0, tracks: new Map<string, Track>() };
  private step = 0;
  /** The step at which the watched field was chosen. */
  private readonly since: number;
  private readonly cache: PlanCache;

  constructor(
    private readonly watch: WaveWatch,
    previous?: WaveViewer,
  ) {
    if (previous) {
      this.past = previous.past;
      this.step = previous.step;
    }
    this.cache = previous?.cache ?? new PlanCache();
    this.since = previous?.watch.field === watch.field ? previous.since : this.step;
  }

  plan(scope: WaveScope, resources: WaveResources): WavePlan {
    const { field, span } = this.watch;
    const { grid, dt } = resources;
    const every = Math.max(Math.ceil(span / dt / TRACE_SAMPLES - 1e-9), 1);
    const watched = watchedPlaces(scope, grid);
    const before =
      this.past.every === every ? this.past : { every, first: 0, end: -1, tracks: new Map<string, Track>() };
    const tracks = [...watched].map(([name, { stride, places }]): [string, Track] => {
      const earlier = before.tracks.get(name);
      const ring =
        earlier?.count === places.length ? earlier.ring : new Float32Array((TRACE_SAMPLES + 1) * places.length);
      return [name, { stride, count: places.length, ring }];
    });
    this.past = { ...before, tracks: new Map(tracks) };

    const scheme = {
      ...resources.scheme,
      peak: field === 'peak',
      rms: field === 'rms',
      positive: false,
      negative: false,
      phasors: 0,
    };
    const live: WaveResources = {
      ...resources,
      scheme,
      sampleEvery: every,
      measureEvery: every,
      window: [this.since, resources.steps],
    };
    const sampled = [...watched.values()].flatMap(({ places }) => places);
    const plan = planWaves(scope, live, { places: sampled, cache: this.cache });
    return (this.current = { ...plan, pictures: latticesOf(grid, this.watch).map((lattice) => ({ field, lattice })) });
  }

  take({ end, firstSample, sampleCount, samples, snapshot }: WaveBatch): (() => WaveView) | undefined {
    const plan = present(this.current, 'the plan');
    const { past } = this;
    this.step = end;
    // The run's last sample may fall between two regular ones.
    for (let i = 0, at = 0; i < sampleCount && (firstSample + i) * past.every <= end; i++) {
      const sample = firstSample + i;
      if (sample > past.end) past.first = sample;
      past.end = sample + 1;
      for (const { count, ring } of past.tracks.values())
        ring.set(samples.subarray(at, (at += count)), (sample % (TRACE_SAMPLES + 1)) * count);
    }
    if (!snapshot) return undefined;
    if (overflows(snapshot, 0, snapshot.length)) this.failure ??= overflowAt(0, end * plan.dt);
    return () => this.view(plan, new Float32Array(this.watch.field === 'rms' ? snapshot.map(Math.sqrt) : snapshot));
  }

  private view({ dt, pictures }: WavePlan, snapshot: Float32Array): WaveView {
    const { every, first, end, tracks } = this.past;
    const from = Math.max(first, end - 1 - Math.min(Math.ceil(this.watch.span / dt / every - 1e-9), TRACE_SAMPLES));
    const samples = range(Math.max(end - from, 0), from);
    const tracesOf = ({ stride, count, ring }: Track): WaveTraces => {
      const values = new Float32Array(samples.length * count);
      const start = (from % (TRACE_SAMPLES + 1)) * count;
      const older = ring.subarray(start, start + values.length);
      values.set(older);
      values.set(ring.subarray(0, values.length - older.length), older.length);
      return { stride, count, values };
    };
    const history = tracks.get(HISTORY);
    let at = 0;
    return {
      model: 'wave',
      field: this.watch.field,
      pictures: pictures.map(({ lattice }) => ({
        ...lattice,
        values: snapshot.slice(at, (at += product(lattice.count))),
      })),
      time: Float64Array.from(samples, (sample) => sample * every * dt),
      probes: Object.fromEntries(
        [...tracks].flatMap(([name, track]) => (name === HISTORY ? [] : [[name, tracesOf(track)]])),
      ),
      history: history && tracesOf(history),
    };
  }
}
