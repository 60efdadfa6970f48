/** The size, time step and scheme that the points of one launch group share. */
import { VALUE_BYTES } from '../experiment/experiment';
import type { ResourceEstimate } from '../experiment/model';
import { snap } from '../experiment/scope';
import { samplesIn, type Timing } from '../experiment/timing';
import { LONGEST_NIFTI_AXIS } from '../files/array/nifti';
import { formatNumber, formatQuantity, formatScaled, roundDown } from '../format';
import { refuse, type Problem } from '../problem';
import { product } from '../product';
import { checkAudio, checkPhysics, checkPositionCount, checkScene, macrocellsAsked } from './checks';
import { probeCount } from './geometry/probe-places';
import { cellCount, describeShape, nodesInCell, type Grid } from './grid/grid';
import { isNonlinear } from './medium/harmonics';
import { SOLIDS } from './medium/strata';
import { audioSamples } from './outputs/audio';
import { DECAY_BINS } from './outputs/decay';
import { fieldBoxOf } from './outputs/field-box';
import { measureStride, spectrumSamples, spectrumStride } from './outputs/measures';
import { hasPhase, isWrittenAs, readingsOf } from './outputs/tables';
import { hasHighContrast } from './resolution/extremes';
import { resolutionOf, type WaveResolution } from './resolution/resolution';
import { toneSteps, type ToneSteps } from './resolution/tone';
import { galerkinOf, type WaveScope } from './schema/experiment';
import { fieldsOf } from './scheme/fields';
import { stencilRadiusOf, type Scheme } from './scheme/scheme';
import { sceneWarnings } from './warnings';

export interface WaveResources extends ResourceEstimate {
  grid: Grid;
  scheme: Scheme;
  /** The first and last step that measures and maps cover. */
  window: [number, number];
  /** Present if the run ends at its steady state. The window then lies after the tone's limit, until the run moves it. */
  tone?: ToneSteps;
  /** The steps between the samples that the summary's measures see. It divides `sampleEvery`. */
  measureEvery: number;
  /** Whether the run holds one frequency, at which the dispersion of the time step is then cancelled. */
  singleTone: boolean;
  /** The count of macrocells along each axis, if the experiment gives it. */
  macrocells?: number[];
}

/** This is more than any one device holds. A device's own limit is checked when it is chosen. */
const MAX_MEMORY_BYTES = 2 ** 38;
/** Past this many steps, a running mean in float32 drifts by more than about 0.1%. */
const RMS_STEPS = 1e6;

/** The bytes of the scheme's arrays, with the margins that the stencil reads. */
function memoryOf(grid: Grid, scheme: Scheme, word: number): number {
  const dimensions = grid.axes.length;
  const maps = Number(scheme.peak) + Number(scheme.rms);
  const { relaxations } = scheme;
  const padded = product(grid.axes.map(({ cells }) => cells + 2 * stencilRadiusOf(scheme)));
  const layers = grid.axes.reduce((sum, { before, after, cells }) => sum + (before + after) / cells, 0);
  // A GPU keeps a second copy of a 1D grid's state.
  const spare = dimensions === 1 ? fieldsOf(scheme, dimensions, 'state', 'map').length : 0;
  // The pressure is kept twice, for the step before and the step after.
  const arrays = 1 + fieldsOf(scheme, dimensions, 'field', 'state', 'map', 'medium', 'links').length;
  if (!scheme.dg) return word * ((arrays + spare) * padded + 3 * layers * cellCount(grid));
  const copies = Math.min(scheme.dg.stages, 3);
  const medium = 3 + 2 * relaxations + 2 * grid.axes.filter(({ before, after }) => before + after > 0).length;
  return word * padded * (medium + nodesInCell(grid) * (copies * (dimensions + 1 + relaxations + layers) + maps));
}

/** The work of one node's step, relative to that of finite differences at order 2 on a line or a plane. */
function weightOf({ axes }: Grid, { order, density, relaxations, dg }: Scheme): number {
  if (dg) return 1.5 * dg.stages * (axes.length + 1 + relaxations);
  return ((2 + order * axes.length) / (axes.length > 1 ? 6 : 4)) * (density ? 1.5 : 1) * (1 + relaxations / 4);
}

/** Suggests the grid of the same proportions that takes at most this share of the memory. */
export function smallerGrid(scope: WaveScope, share: number): Problem {
  const { grid, order: margin } = resolutionOf(scope);
  const { spacing, axes } = grid;
  const volume = (factor: number): number =>
    product(axes.map(({ nodes, before, after }) => Math.max(nodes * factor, 2) + before + after + margin));
  // The PMLs hold more for each node, and their share grows as the grid shrinks.
  const fits = (factor: number): boolean => volume(factor) <= 0.9 * share * volume(1);
  let factor = 1;
  while (!fits(factor) && factor > 1e-12) factor *= 0.99;
  const shape = describeShape(axes.map(({ nodes }) => Math.max(Math.floor(nodes * factor), 2)));
  const wider = formatQuantity(-roundDown(-spacing / factor, 3), 'm');
  return { path: 'grid', message: `${shape} points would fit, which is the same size at a spacing of ${wider}.` };
}

function schemeOf(scope: WaveScope, { order, demands }: WaveResolution): Scheme {
  const { density, relaxations, regions } = demands.extremes;
  const kinds = [...scope.settings.fields.values()].map((field) => (field.kind === 'peak' && field.sign) || field.kind);
  const solids = [...regions.values()].flatMap(({ solid }) => solid || []);
  const gated = solids.length > 0 || (density && [...regions.values()].some(hasHighContrast));
  const dg = galerkinOf(scope);
  return {
    order,
    density: density || gated,
    contrast: density,
    gated,
    relaxations,
    soft: solids.includes(SOLIDS.soft),
    walls: Object.values(scope.settings.boundaries).some((side) => typeof side === 'object'),
    nonlinear: isNonlinear(scope.settings),
    peak: kinds.includes('peak'),
    positive: kinds.includes('positive'),
    negative: kinds.includes('negative'),
    rms: kinds.includes('rms'),
    phasors: kinds.filter((kind) => kind === 'amplitude').length,
    ...(dg && { dg }),
  };
}

function windowOf(scope: WaveScope, { dt, steps }: Timing): [number, number] {
  const { window } = scope.settings.record;
  if (!window) return [0, steps];
  const [from, to] = window.map((edge) => snap(scope.shared(edge) / dt));
  const first = Math.ceil(from);
  const last = Math.min(Math.floor(to), steps);
  if (first >= last)
    refuse('record.window', `This covers no step of the run, which lasts from 0 to ${formatNumber(steps * dt, 9)} s.`);
  return [first, last];
}

function outputOf(
  scope: WaveScope,
  grid: Grid,
  timing: Timing,
  word: number,
): Pick<ResourceEstimate, 'sampleWidth' | 'sampleBytes'> {
  const digits = word === 8 ? 22 : 13;
  let sampleWidth = 0;
  let rowBytes = 0;
  for (const [name, probe] of scope.settings.probes) {
    const count = probeCount(scope, name, probe);
    const beginsRow = probe.kind !== 'point' || sampleWidth === 0;
    if (scope.settings.record.format === 'npy') rowBytes += count * word + (beginsRow ? 12 : 0);
    else rowBytes += count * (digits + (beginsRow ? 16 : 0));
    sampleWidth += count;
  }
  let sampleBytes = rowBytes * samplesIn(timing, 0, timing.steps).count;
  if (scope.settings.record.audio)
    sampleBytes += 3 * scope.settings.probes.size * audioSamples(timing.dt * timing.steps);
  for (const [name, field] of scope.settings.fields) {
    const values = 1 + Number(hasPhase(field));
    const each =
      (isWrittenAs(field, 'array') ? values * word : 0) +
      (isWrittenAs(field, 'csv') ? values * digits + 10 + 7 * grid.axes.length : 0);
    const counts = [readingsOf(scope, field, timing).count, ...fieldBoxOf(scope, field, grid).count];
    if (field.format === 'nifti' && Math.max(...counts) > LONGEST_NIFTI_AXIS)
      refuse(`fields.${name}.format`, 'NIfTI holds at most 32,767 values along an axis, or in time. Use npy.');
    sampleBytes += each * product(counts);
  }
  return { sampleWidth, sampleBytes };
}

export function waveResources(scope: WaveScope): WaveResources {
  const { precision, probes, order, dt, record, grid: given } = scope.settings;
  checkPhysics(scope.settings);
  checkPositionCount(scope);
  const resolution = resolutionOf(scope);
  const { grid, timing, demands, expected } = resolution;
  const word = VALUE_BYTES[precision];
  const scheme = schemeOf(scope, resolution);
  const memoryBytes = memoryOf(grid, scheme, word);
  if (memoryBytes > MAX_MEMORY_BYTES) {
    const [needed, limit] = [memoryBytes, MAX_MEMORY_BYTES].map((bytes) => formatScaled(bytes, 'B'));
    refuse(
      'grid',
      `This needs ${needed} of memory, and the limit on any device is ${limit}. ${smallerGrid(scope, MAX_MEMORY_BYTES / memoryBytes).message}`,
    );
  }

  const tone = demands.tone && toneSteps(scope, demands.tone, timing.dt);
  const window: [number, number] = tone ? [tone.limit + 1, tone.limit + tone.length] : windowOf(scope, timing);
  checkScene(scope, grid, timing, window);
  const warnings = [...resolution.warnings, ...sceneWarnings(scope, resolution)];
  const highest = Math.max(0, ...demands.excitations.map((excitation) => excitation.highest));
  if (record.audio) checkAudio(scope, timing, highest);
  const measureEvery = tone ? 1 : measureStride(timing, window, highest);
  const spectrumEvery = spectrumStride(scope, 0, grid, timing.dt * measureEvery);
  if ((scheme.rms || scheme.phasors > 0) && word === 4 && window[1] - window[0] > RMS_STEPS)
    warnings.push({
      path: 'fields',
      message:
        'An RMS or amplitude map over more than a million steps drifts in f32. Shorten record.window, or use f64.',
    });
  return {
    ...timing,
    ...outputOf(scope, grid, timing, word),
    nodes: cellCount(grid) * nodesInCell(grid),
    weight: weightOf(grid, scheme),
    memoryBytes:
      memoryBytes +
      probes.size *
        (4 * spectrumSamples(probes.size, timing.steps, measureEvery * spectrumEvery) +
          (record.reverberation ? 8 * DECAY_BINS : 0) +
          (record.audio ? 4 * audioSamples(timing.dt * timing.steps) : 0)),
    warnings,
    grid,
    scheme,
    window,
    tone,
    measureEvery,
    singleTone: demands.singleTone && scheme.order > 2 && !scheme.dg,
    expectedError: expected.error,
    chosen: {
      ...(!given.spacing && { 'grid.spacing': grid.spacing }),
      ...(!order && !scheme.dg && { order: scheme.order }),
      ...(!dt && { dt: timing.dt }),
    },
    macrocells: macrocellsAsked(scope, grid),
  };
}
