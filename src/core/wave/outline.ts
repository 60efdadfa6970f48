/** The size, time step and scheme that the points of one shape share. */
import { VALUE_BYTES } from '../experiment/experiment';
import { snap, type Scope } from '../experiment/scope';
import { samplesIn, timingOf, type Timing } from '../experiment/timing';
import { formatCount, formatNumber, formatQuantity, formatScaled, roundDown } from '../format';
import type { Outline } from '../model';
import { refuse, type Problem } from '../problem';
import { product } from '../product';
import { checkScene } from './checks';
import { galerkinTiming } from './dg/timing';
import { cellCount, describeShape, gridOf, nodesInCell, pointsOf, type Grid } from './grid';
import { macrocellsAsked } from './macrocells';
import { spectrumSamples } from './measures';
import { chosenScheme, type WaveSettings } from './schema/experiment';
import { ACCURATE_COURANT, courantLimit, reachOf, type Scheme } from './scheme';
import { surveyOf, type Survey } from './survey';
import { readingsOf } from './tables';
import { sceneWarnings } from './warnings';

export interface WaveOutline extends Outline {
  grid: Grid;
  scheme: Scheme;
  /** The first and last step that measures and maps cover. */
  window: [number, number];
  /** Along each axis, if the experiment says how many. */
  macrocells?: number[];
}

/** More than any one device holds. A device's own limit is checked when it is chosen. */
const MAX_MEMORY_BYTES = 2 ** 38;
const MAX_POSITIONS = 100_000;
/** Past this many steps, a running mean in float32 drifts by more than about 0.1%. */
const RMS_STEPS = 1e6;

/** The arrays of the scheme, with the margins that the stencil reads. */
function memoryOf(grid: Grid, scheme: Scheme, word: number): number {
  const [rank, loss, maps] = [grid.axes.length, Number(scheme.loss), Number(scheme.peak) + Number(scheme.rms)];
  const padded = product(grid.axes.map(({ cells }) => cells + 2 * reachOf(scheme)));
  const layers = grid.axes.reduce((sum, { before, after, cells }) => sum + (before + after) / cells, 0);
  // A GPU keeps a second copy of a line's state.
  const spare = rank === 1 ? 1 + loss + maps : 0;
  if (!scheme.dg)
    return word * ((4 + spare + Number(scheme.density) + 2 * loss + maps) * padded + 3 * layers * cellCount(grid));
  const copies = Math.min(scheme.dg.stages, 3);
  const medium = 3 + 2 * loss + 2 * grid.axes.filter(({ before, after }) => before + after > 0).length;
  return word * padded * (medium + nodesInCell(grid) * (copies * (rank + 1 + loss + layers) + maps));
}

/** The work of a point's step, or of a node's, over that of a point at order 2 in 2D. */
function weightOf({ axes }: Grid, { order, density, loss, dg }: Scheme): number {
  if (dg) return 1.5 * dg.stages * (axes.length + 1 + Number(loss));
  return ((2 + order * axes.length) / 6) ** 0.5 * (density ? 1.5 : 1);
}

/** The grid of the same proportions that takes at most this share of the memory. */
export function smallerGrid(scope: Scope<WaveSettings>, share: number): Problem {
  const { spacing, axes } = gridOf(scope);
  const { order: margin } = chosenScheme(scope);
  const volume = (factor: number): number =>
    product(axes.map(({ points, before, after }) => Math.max(points * factor, 2) + before + after + margin));
  // The absorbing layers hold more for each point, and their share grows as the grid shrinks.
  const fits = (factor: number): boolean => volume(factor) <= 0.9 * share * volume(1);
  let factor = 1;
  while (!fits(factor) && factor > 1e-12) factor *= 0.99;
  const shape = describeShape(axes.map(({ points }) => Math.max(Math.floor(points * factor), 2)));
  const wider = formatQuantity(-roundDown(-spacing / factor, 3), 'm');
  return { path: 'grid', message: `${shape} points would fit, which is the same size at a spacing of ${wider}.` };
}

function stableTiming(
  scope: Scope<WaveSettings>,
  grid: Grid,
  scheme: Scheme,
  { fastest, slowestBackground }: Survey,
): ReturnType<typeof timingOf> {
  const [rank, crossing] = [grid.axes.length, grid.spacing / fastest];
  const limit = courantLimit(scheme, rank) * crossing * (1 + 1e-12);
  const { dt } = scope.settings;
  if (dt && scope.shared(dt) > limit) {
    refuse(
      'dt',
      `${formatNumber(scope.shared(dt), 9)} s is unstable at ${formatNumber(fastest, 6)} m/s with this spacing and order. ` +
        `The largest step that works is ${roundDown(limit, 4)} s. Without dt, an accurate one is chosen.`,
    );
  }
  return timingOf(scope, Math.min(0.9 * limit, (ACCURATE_COURANT[scheme.order] * grid.spacing) / slowestBackground));
}

function windowOf(scope: Scope<WaveSettings>, { dt, steps }: Timing): [number, number] {
  const { window } = scope.settings.record;
  if (!window) return [0, steps];
  const [from, to] = window.map((edge) => snap(scope.shared(edge) / dt));
  const [first, last] = [Math.ceil(from), Math.min(Math.floor(to), steps)];
  if (first >= last)
    refuse('record.window', `This covers no step of the run, which lasts from 0 to ${formatNumber(steps * dt, 9)} s.`);
  return [first, last];
}

function outputOf(
  scope: Scope<WaveSettings>,
  grid: Grid,
  timing: Timing,
  word: number,
): Pick<Outline, 'sampleWidth' | 'sampleBytes'> {
  const digits = word === 8 ? 22 : 13;
  let [sampleWidth, rowBytes] = [0, 0];
  for (const [name, probe] of scope.settings.probes) {
    const count = probe.kind === 'line' ? scope.shared(probe.count) : 1;
    rowBytes += count * (digits + (probe.kind === 'line' || sampleWidth === 0 ? 16 : 0));
    if ((sampleWidth += count) > MAX_POSITIONS)
      refuse(
        `probes.${name}`,
        `This brings the positions to ${formatCount(sampleWidth)}. The limit is ${formatCount(MAX_POSITIONS)}.`,
      );
  }
  let sampleBytes = rowBytes * samplesIn(timing, 0, timing.steps).count;
  for (const field of scope.settings.fields.values()) {
    const each =
      (field.format === 'csv' ? 0 : word) + (field.format === 'npy' ? 0 : digits + 10 + 7 * grid.axes.length);
    sampleBytes += each * product(pointsOf(grid)) * readingsOf(scope, field, timing).count;
  }
  return { sampleWidth, sampleBytes };
}

export function waveOutline(scope: Scope<WaveSettings>): WaveOutline {
  const { precision, fields, probes } = scope.settings;
  const warnings: Problem[] = [];
  const grid = gridOf(scope, warnings);
  const word = VALUE_BYTES[precision];
  const kinds = [...fields.values()].map(({ kind }) => kind);
  const survey = surveyOf(scope, grid);
  const { density, loss } = survey;
  const scheme = { ...chosenScheme(scope), density, loss, peak: kinds.includes('peak'), rms: kinds.includes('rms') };
  const memoryBytes = memoryOf(grid, scheme, word);
  if (memoryBytes > MAX_MEMORY_BYTES) {
    const [needed, limit] = [memoryBytes, MAX_MEMORY_BYTES].map((bytes) => formatScaled(bytes, 'B'));
    refuse(
      'grid',
      `This needs ${needed} of memory, and the limit on any device is ${limit}. ${smallerGrid(scope, MAX_MEMORY_BYTES / memoryBytes).message}`,
    );
  }

  const timing = scheme.dg ? galerkinTiming(scope, grid, scheme.dg, survey) : stableTiming(scope, grid, scheme, survey);
  const window = windowOf(scope, timing);
  checkScene(scope, grid, timing);
  warnings.push(...timing.warnings, ...sceneWarnings(scope, grid, timing, survey));
  if (scheme.rms && word === 4 && window[1] - window[0] > RMS_STEPS)
    warnings.push({
      path: 'fields',
      message: 'An RMS map over more than a million steps drifts in f32. Shorten record.window, or use f64.',
    });
  return {
    ...timing,
    ...outputOf(scope, grid, timing, word),
    lanes: cellCount(grid) * nodesInCell(grid),
    weight: weightOf(grid, scheme),
    memoryBytes: memoryBytes + 4 * probes.size * spectrumSamples(probes.size, timing),
    warnings,
    grid,
    scheme,
    window,
    macrocells: macrocellsAsked(scope, grid),
  };
}
