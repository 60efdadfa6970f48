/** Widens a scene's excitations by the harmonics that they gain on their way through a nonlinear medium. */
import { range } from '../../range';
import type { Grid } from '../grid/grid';
import { profileOf } from '../grid/profile';
import { boundsOf } from '../medium/bounds';
import { harmonicShares, withHarmonics } from '../medium/harmonics';
import type { WaveScope } from '../schema/experiment';
import { mergeLines, type SpectralLine } from '../sources/band';
import { signalOf } from '../sources/signals';
import type { MediumExtremes } from './extremes';

/** A signal is searched for its peak at so many times, and a profile at so many nodes. */
const SEARCHED = 4096;
/** `highest` counts the harmonics that have at least this share. */
const AUDIBLE = 0.01;

interface Widened {
  path: string;
  lines: SpectralLine[];
  highest: number;
  focalGain?: number;
}

/** Gives the greatest size of a source's signal within a time, or that of the initial pressure, over all points. */
function strengthOf(scope: WaveScope, grid: Grid, path: string, time: number): number {
  const source = scope.settings.sources.get(path.slice('sources.'.length));
  const sizesAt = (point: number): number[] => {
    if (!source || !path.startsWith('sources.'))
      return boundsOf(profileOf(scope, point, grid, scope.settings.initial.pressure), grid, undefined, SEARCHED);
    const { signal } = source;
    if (signal.kind !== 'file') return [scope.at(point)(signal.amplitude)];
    const { at } = signalOf(scope, point, signal);
    return range(SEARCHED).map((i) => at((time * i) / SEARCHED));
  };
  return scope
    .distinct(source ? `${path}.signal` : 'initial')
    .reduce((most, point) => Math.max(most, ...sizesAt(point).map(Math.abs)), 0);
}

/**
 * Sums a wave's pressure along its way, in metres for each unit of its source. A plane wave keeps its strength, a
 * focused one gains it near the focus, and one from a point spreads.
 */
function pressurePath(isPoint: boolean, dimensions: number, length: number, wavenumber: number, gain = 0): number {
  if (!isPoint) return length * Math.max(Math.log(2 * gain), 1);
  return [
    length / (2 * wavenumber),
    Math.sqrt(length / (2 * Math.PI * wavenumber)),
    Math.log1p(wavenumber * length) / (4 * Math.PI),
  ][dimensions - 1];
}

/** `time` is how long a wave travels before it is recorded, and `duration` how long the run lasts. */
export function steepened<Excitation extends Widened>(
  scopes: WaveScope[],
  grid: Grid,
  { nonlinearity, slowestBackground: speed, damping, leastPower }: MediumExtremes,
  [time, duration]: [number, number],
  excitation: Excitation,
): Excitation {
  const { path, focalGain } = excitation;
  const strength = Math.max(...scopes.map((scope) => strengthOf(scope, grid, path, duration)));
  const isPoint = [...scopes[0].settings.sources].some(
    ([name, { kind }]) => path === `sources.${name}` && kind === 'point',
  );
  const sharesAt = (frequency: number): number[] => {
    const wavenumber = (2 * Math.PI * frequency) / speed;
    const summed = strength * pressurePath(isPoint, grid.axes.length, speed * time, wavenumber, focalGain);
    return harmonicShares(nonlinearity * wavenumber * summed, damping[0] * time, leastPower);
  };
  // The weak lines of a signal's edges do not steepen by themselves.
  const strongest = Math.max(...excitation.lines.map(({ share }) => share));
  const [strong, weak] = [true, false].map((wanted) =>
    excitation.lines.filter(({ share }) => share >= strongest / 10 === wanted),
  );
  const lines = withHarmonics(strong, sharesAt);
  const heard = mergeLines(lines).flatMap(({ frequency, share }) => (share >= AUDIBLE * strongest ? frequency : []));
  return { ...excitation, lines: [...lines, ...weak], highest: Math.max(excitation.highest, ...heard) };
}
