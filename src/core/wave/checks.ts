/** What the schema cannot check: where things lie, and whether the grid and the samples can resolve the sources. */
import type { Scope } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatCount, formatNumber, formatQuantity, roundDown } from '../format';
import { refuse, type Problem } from '../problem';
import { AXES, type Quantity } from '../schema/fields';
import { each } from '../schema/reader';
import { NEARLY, type Grid } from './grid';
import { Medium } from './medium';
import type { WaveSettings } from './schema/experiment';
import { POINTS_PER_WAVELENGTH } from './scheme';
import { signalOf } from './signals';
import type { Survey } from './survey';
import { readingsOf, waveArrays } from './tables';
import { minus, norm } from './vectors';

type WaveScope = Scope<WaveSettings>;

const MAX_ARRAY_FILES = 100_000;

const everyValue = (scope: WaveScope, quantity: Quantity): Iterable<number> => {
  const values = scope.perPoint(quantity);
  return typeof values === 'number' ? [values] : values;
};

function checkInside(scope: WaveScope, { spacing, axes }: Grid, position: readonly Quantity[]): void {
  position.forEach((quantity, axis) => {
    const last = axes[axis].points - 1;
    for (const value of everyValue(scope, quantity)) {
      if (value / spacing >= -NEARLY && value / spacing <= last + NEARLY) continue;
      const [given, end] = [value, last * spacing].map((length) => formatNumber(length, 9));
      refuse(quantity.path, `${given} m is outside the grid, which spans 0 to ${end} m along ${AXES[axis]}.`);
    }
  });
}

function checkSources(scope: WaveScope, grid: Grid): void {
  each(scope.settings.sources, ([name, source]) => {
    checkInside(scope, grid, source.position);
    for (const at of scope.distinct(`sources.${name}`).map((point) => scope.at(point))) {
      if (source.kind === 'array' && source.width && at(source.width) > at(source.pitch) * (1 + 1e-9))
        refuse(source.width.path, 'Elements wider than the pitch would overlap. Narrow them.');
      if (source.kind !== 'bowl') continue;
      const radius = norm(minus(source.focus.map(at), source.position.map(at)));
      if (at(source.diameter) > 2 * radius * (1 + 1e-9))
        refuse(
          source.diameter.path,
          `A bowl is at most a hemisphere, ${formatNumber(2 * radius, 6)} m wide. Narrow it, or move the focus away.`,
        );
    }
  });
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
      `This makes ${formatCount(files)} .npy files. The limit is ${formatCount(MAX_ARRAY_FILES)}: use CSV, or fewer points.`,
    );
  for (const key of ['probes', 'fields'] as const) {
    const names = [...settings[key].keys()];
    const twin = names.find((name, i) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < i);
    if (twin)
      refuse(
        `${key}.${twin}`,
        'Another name differs from this only in case, and their files would collide on Windows and macOS.',
      );
  }
}

export function checkScene(scope: WaveScope, grid: Grid, timing: Timing): void {
  checkSources(scope, grid);
  each(scope.settings.probes.values(), (probe) => {
    for (const position of probe.kind === 'line' ? [probe.from, probe.to] : [probe.position])
      checkInside(scope, grid, position);
  });
  checkFields(scope, timing);
}

function resolutionWarnings(scope: WaveScope, { spacing }: Grid, timing: Timing, { slowest }: Survey): Problem[] {
  const { sources, order, probes } = scope.settings;
  let [highest, source] = [0, ''];
  for (const [name, { signal }] of sources) {
    for (const point of scope.distinct(`sources.${name}.signal`)) {
      const top = signalOf(scope, point, signal).highest;
      if (top > highest) [highest, source] = [top, name];
    }
  }
  const warnings: Problem[] = [];
  const [wavelength, wanted] = [slowest / highest, POINTS_PER_WAVELENGTH[order]];
  const reaches = `Source ${source} reaches ${formatQuantity(highest, 'Hz')}`;
  if (wavelength / spacing < wanted * (1 - 1e-9)) {
    warnings.push({
      path: 'grid.spacing',
      message:
        `${reaches}, which has only ${formatNumber(roundDown(wavelength / spacing, 2))} points a wavelength at ${formatNumber(slowest, 4)} m/s. ` +
        `Order ${order} needs ${wanted}: use a spacing of at most ${formatQuantity(roundDown(wavelength / wanted, 3), 'm')}${order < 8 ? ', or a higher order' : ''}.`,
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

/** Sources and probes that lie where the pressure is always 0. Only the first point is looked at. */
function silenceWarnings(scope: WaveScope, grid: Grid): Problem[] {
  const { sources, probes } = scope.settings;
  const medium = new Medium(scope, 0, grid);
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
    const buried = small && medium.along({ at, axis: 0, points: [at[0]] }).solid[0] > 0;
    const message = `This lies ${onSoftSide ? 'on a soft side' : 'in a solid'}, where the pressure is always 0.`;
    return onSoftSide || buried ? [{ path: `${path}.position`, message }] : [];
  });
}

export function sceneWarnings(scope: WaveScope, grid: Grid, timing: Timing, survey: Survey): Problem[] {
  return [...survey.warnings, ...resolutionWarnings(scope, grid, timing, survey), ...silenceWarnings(scope, grid)];
}
