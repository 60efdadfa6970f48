/** Checks that the schema cannot make: where sources and probes lie, and how many files the fields make. */
import { endsWhenSteady } from '../experiment/common-keys';
import type { Timing } from '../experiment/timing';
import { formatCount, formatNumber, formatQuantity } from '../format';
import { refuse } from '../problem';
import { product } from '../product';
import { AXES, type Quantity } from '../schema/fields';
import { readEach } from '../schema/reader';
import { EPSILON, type Grid } from './grid/grid';
import { minus, norm } from './math/vectors';
import { HIGHEST_AUDIBLE, LONGEST_AUDIO } from './outputs/audio';
import { analysedFrequencies } from './outputs/field-measures';
import { probeCount, probeOutlines } from './geometry/probe-places';
import { readingsOf, waveArrays } from './outputs/tables';
import type { WaveScope, WaveSettings } from './schema/experiment';
import type { WaveProbe } from './schema/outputs';
import type { WaveSource } from './schema/sources';
import { surfaceOf, type Surface } from './sources/surfaces';

const MAX_ARRAY_FILES = 100_000;
const MAX_POSITIONS = 100_000;
const MAX_MACROCELLS = 512;

const everyValue = (scope: WaveScope, quantity: Quantity): Iterable<number> => {
  const values = scope.perPoint(quantity);
  return typeof values === 'number' ? [values] : values;
};

function checkInside(scope: WaveScope, { spacing, axes }: Grid, position: readonly Quantity[]): void {
  position.forEach((quantity, axis) => {
    const last = axes[axis].nodes - 1;
    for (const value of everyValue(scope, quantity)) {
      if (value / spacing >= -EPSILON && value / spacing <= last + EPSILON) continue;
      const [given, end] = [value, last * spacing].map((length) => formatNumber(length, 9));
      refuse(quantity.path, `${given} m is outside the grid, which spans 0 to ${end} m along ${AXES[axis]}.`);
    }
  });
}

/** A surface may pass an absorbing side by this many spacings, since the layer's damping begins beyond that. */
const OVERHANG = 0.5;

function checkSurface(source: WaveSource, surface: Surface, { spacing, axes }: Grid, path: string): void {
  axes.forEach(({ low, high, nodes }, axis) => {
    if (surface.endless) {
      const part = Math.abs(surface.normal([])[axis]);
      if (low === 'periodic' && part > 1e-9 && part < 1 - 1e-12)
        refuse(
          `${path}.${axis === 2 ? 'elevation' : 'angle'}`,
          `A slanted plane does not meet itself across the periodic sides of ${AXES[axis]}. Face it along an axis, or make those sides absorbing.`,
        );
      return;
    }
    const beyond = [
      low === 'absorbing' ? -surface.least[axis] : 0,
      high === 'absorbing' ? surface.most[axis] - nodes + 1 : 0,
    ];
    const end = beyond.findIndex((length) => length > OVERHANG + EPSILON);
    if (end < 0) return;
    refuse(
      `${path}.${source.kind === 'array' ? 'elements' : 'diameter'}`,
      `This reaches ${formatQuantity(beyond[end] * spacing, 'm')} beyond the absorbing side ${AXES[axis]}${'-+'[end]}, which would cut it off. Enlarge the grid, or move or narrow the source.`,
    );
  });
}

function checkSources(scope: WaveScope, grid: Grid): void {
  readEach(scope.settings.sources, ([name, source]) => {
    checkInside(scope, grid, source.position);
    for (const at of scope.distinct(`sources.${name}`).map((point) => scope.at(point))) {
      if (source.kind === 'array' && source.width && at(source.width) > at(source.pitch) * (1 + 1e-9))
        refuse(source.width.path, 'Elements wider than the pitch would overlap. Narrow them.');
      if (source.kind === 'bowl') {
        const radius = norm(minus(source.focus.map(at), source.position.map(at)));
        if (at(source.diameter) > 2 * radius * (1 + 1e-9))
          refuse(
            source.diameter.path,
            `A bowl is at most a hemisphere, ${formatNumber(2 * radius, 6)} m wide. Narrow it, or move the focus away.`,
          );
      }
      if (source.kind !== 'point') checkSurface(source, surfaceOf(source, at, grid), grid, `sources.${name}`);
    }
  });
}

export function checkPositionCount(scope: WaveScope): void {
  let count = 0;
  for (const [name, probe] of scope.settings.probes)
    if ((count += probeCount(scope, name, probe)) > MAX_POSITIONS)
      refuse(
        `probes.${name}`,
        `This brings the positions to ${formatCount(count)}. The limit is ${formatCount(MAX_POSITIONS)}.`,
      );
}

function checkProbe(scope: WaveScope, grid: Grid, name: string, probe: WaveProbe): void {
  if (probe.kind !== 'ring' && probe.kind !== 'table') {
    for (const place of probe.kind === 'point' ? [probe.position] : [probe.from, probe.to])
      checkInside(scope, grid, place);
    return;
  }
  const isOutside = (x: number, axis: number): boolean =>
    x / grid.spacing < -EPSILON || x / grid.spacing > grid.axes[axis].nodes - 1 + EPSILON;
  for (const places of probeOutlines(scope, name, probe)) {
    const index = places.findIndex((place) => place.some(isOutside));
    if (index < 0) continue;
    const place = places[index].map((x) => formatNumber(x, 6)).join(', ');
    if (probe.kind === 'ring')
      refuse(probe.radius.path, `The ring leaves the grid at (${place}) m. Narrow it, or move it.`);
    refuse(
      `probes.${name}.file`,
      `Position ${index} lies outside the grid, at (${place}) m. If the file is not in metres, give its unit in "columns", as in {"x (mm)": 1}.`,
    );
  }
}

function checkFields(scope: WaveScope, timing: Timing): void {
  const { experiment, settings } = scope;
  for (const [name, field] of settings.fields) {
    if (readingsOf(scope, field, timing).first > timing.steps)
      refuse(
        `fields.${name}.time`,
        `This is after the end of the run, at ${formatNumber(timing.steps * timing.dt, 9)} s.`,
      );
  }
  const files = experiment.points * waveArrays(experiment, 0).length;
  if (files > MAX_ARRAY_FILES)
    refuse(
      'fields',
      `This makes ${formatCount(files)} files of fields and sounds. The limit is ${formatCount(MAX_ARRAY_FILES)}: use CSV, or fewer points.`,
    );
  for (const key of ['probes', 'fields'] as const) {
    const names = [...settings[key].keys()];
    const clash = names.find((name, i) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < i);
    if (clash)
      refuse(
        `${key}.${clash}`,
        'Another name differs from this only in case, and their files would collide on Windows and macOS.',
      );
  }
}

function checkAmplitudes(scope: WaveScope, { dt }: Timing, [from, to]: [number, number]): void {
  const { fields, sources, record } = scope.settings;
  const names = [...fields].flatMap(([name, { kind }]) => (kind === 'amplitude' ? name : []));
  if (names.length === 0) return;
  if (
    !record.window &&
    !endsWhenSteady(scope.settings) &&
    [...sources.values()].some(({ signal }) => signal.kind === 'sine')
  )
    refuse(
      'record.window',
      `The amplitude of fields.${names[0]} would take in the time before the tone arrives. Give the span in which it is steady, or leave out "duration".`,
    );
  for (const point of scope.distinct('sources', 'fields'))
    analysedFrequencies(scope, point).forEach((frequency, i) => {
      const path = `fields.${names[i]}.frequency`;
      const named = formatQuantity(frequency, 'Hz');
      if (frequency * dt > 1 / 3)
        refuse(path, `Steps of ${formatQuantity(dt, 's')} are too long for ${named}. Give a shorter dt.`);
      if (frequency * dt * (to - from + 1) < 0.5)
        refuse(path, `The window holds less than half a period of ${named}. Lengthen record.window.`);
    });
}

/** `highest` is the highest frequency of the scene's sound. */
export function checkAudio(scope: WaveScope, { dt, steps }: Timing, highest: number): void {
  const fail = (message: string): never => refuse('record.audio', message);
  if (endsWhenSteady(scope.settings)) fail('A sound needs a run of known length. Give "duration".');
  if (dt * steps > LONGEST_AUDIO) fail(`A sound may last ${LONGEST_AUDIO} s at most.`);
  if (highest > HIGHEST_AUDIBLE)
    fail(
      `The sources reach ${formatQuantity(highest, 'Hz')}, and a sound file holds ${formatQuantity(HIGHEST_AUDIBLE, 'Hz')} at most.`,
    );
}

/** Checks each wall, and refuses what discontinuous Galerkin lacks. */
export function checkPhysics(settings: WaveSettings): void {
  const { method, boundaries, medium, fields } = settings;
  const walls = Object.entries(boundaries).flatMap(([name, side]) =>
    typeof side === 'object' ? { name, ...side } : [],
  );
  for (const { name, impedance, absorption } of walls)
    if (!impedance === !absorption) refuse(`boundaries.${name}`, 'Give either "absorption" or "impedance".');
  if (method !== 'dg') return;
  const lack = (path: string, what: string): never => refuse(path, `Method dg has no ${what}. Use "method": "fd".`);
  for (const { name } of walls) lack(`boundaries.${name}`, 'walls that absorb');
  for (const { nonlinearity } of [medium, ...medium.regions.values()])
    if (nonlinearity) lack(nonlinearity.path, 'nonlinearity');
  for (const [name, field] of fields) {
    if (field.kind === 'amplitude') lack(`fields.${name}.kind`, 'amplitude fields');
    if (field.kind === 'peak' && field.sign) lack(`fields.${name}.sign`, 'peaks of one sign');
  }
}

export function checkScene(scope: WaveScope, grid: Grid, timing: Timing, window: [number, number]): void {
  checkSources(scope, grid);
  readEach(scope.settings.probes, ([name, probe]) => checkProbe(scope, grid, name, probe));
  checkFields(scope, timing);
  checkAmplitudes(scope, timing, window);
}

/** The macrocells that the experiment asks for along each axis, or undefined if it leaves that open. */
export function macrocellsAsked(scope: WaveScope, { axes }: Grid): number[] | undefined {
  const asked = scope.settings.macrocells?.map((count) => scope.shared(count));
  asked?.forEach((count, axis) => {
    const { cells } = axes[axis];
    if (count > cells)
      refuse(
        `macrocells.${axis}`,
        `The grid can be cut into at most ${formatCount(cells)} pieces along ${AXES[axis]}.`,
      );
  });
  if (asked && product(asked) > MAX_MACROCELLS)
    refuse('macrocells', `This makes ${formatCount(product(asked))} macrocells. The limit is ${MAX_MACROCELLS}.`);
  return asked;
}
