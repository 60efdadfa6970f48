/** The frequencies that a run holds, as a few spectral lines for each source and for the initial pressure. */
import { range } from '../../range';
import { eachLine, latticeOf, type Grid } from '../grid/grid';
import { checkedAlong } from '../grid/profile';
import { scratch, type SpatialProfile } from '../grid/spatial-profile';

export interface SpectralLine {
  /** The frequency in Hz. For a profile in space, it is in waves a metre. */
  frequency: number;
  /** The line's share of the peak that all the lines of one signal make together. */
  share: number;
}

/** Lines at these frequencies, whose shares follow an amplitude spectrum and add up to 1. */
export function linesOf(frequencies: number[], amplitude: (frequency: number) => number): SpectralLine[] {
  const total = frequencies.reduce((sum, frequency) => sum + amplitude(frequency), 0);
  return frequencies.map((frequency) => ({ frequency, share: amplitude(frequency) / total }));
}

/** The lines of a Gaussian spectrum, with its negative frequencies folded back. */
export function bellLines(centre: number, width: number): SpectralLine[] {
  const lowest = Math.max(centre - 3.3 * width, 0);
  const step = (centre + 3.3 * width - lowest) / 11;
  const bell = (offset: number): number => Math.exp(-((offset / width) ** 2) / 2);
  return linesOf(range(11, lowest + step / 2, step), (at) => bell(at - centre) + bell(at + centre));
}

/** Keeps the strongest line in each eighth of an octave, so that many sources cost no more than a few. */
export function mergeLines(lines: SpectralLine[]): SpectralLine[] {
  const lowest = lines.reduce((least, { frequency }) => Math.min(least, frequency), Infinity);
  const bins = new Map<number, SpectralLine>();
  for (const line of lines.toSorted((a, b) => a.share - b.share || a.frequency - b.frequency))
    bins.set(Math.round(8 * Math.log2(line.frequency / lowest)), line);
  return [...bins.values()];
}

/** A profile's peak is sought at up to this many nodes along an axis, for one, two and three axes. */
const SEARCHED = [2 ** 14, 256, 48];
/** The count of samples on each side of a place from which a profile's sharpness is judged. */
const SIDE = 256;

function peakOf(profile: SpatialProfile, grid: Grid): number[] {
  const { count, stride } = latticeOf(grid, SEARCHED[grid.axes.length - 1]);
  const workspace = scratch();
  let top = { size: 0, at: count.map(() => 0) };
  eachLine(
    count.map((nodes, axis) => (profile.axes.includes(axis) ? range(nodes, 0, stride[axis]) : [0])),
    (line) =>
      checkedAlong(profile, grid, line, workspace(line.nodes.length)).forEach((value, i) => {
        if (Math.abs(value) > top.size) top = { size: Math.abs(value), at: line.at.with(line.axis, line.nodes[i]) };
      }),
  );
  return top.at;
}

const bends = (values: number[]): number[] => values.slice(2).map((value, i) => value - 2 * values[i + 1] + values[i]);
const largestAt = (values: number[]): number =>
  values.reduce((best, value, i) => (Math.abs(value) > Math.abs(values[best]) ? i : best), 0);
const largest = (values: number[]): number => Math.abs(values.at(largestAt(values)) ?? 0);

/**
 * The wavenumbers, in radians a spacing, of the sines whose second and fourth derivatives are as great as a profile's
 * along one axis. It zooms in on the sharpest place until that is resolved, and moves `place` to the peak.
 */
function sharpness(
  profile: SpatialProfile,
  grid: Grid,
  place: number[],
  axis: number,
  finest: number,
): [number, number] {
  const last = grid.axes[axis].nodes - 1;
  let middle = place[axis];
  let size = 0;
  for (
    let step = Math.max(Math.floor(last / SIDE / finest), 1) * finest;
    ;
    step = finest * Math.ceil(step / finest / 4)
  ) {
    const nodes = range(2 * SIDE + 1, middle - SIDE * step, step).filter((x) => x >= 0 && x <= last);
    const values = [...checkedAlong(profile, grid, { at: place, axis, nodes }, new Float64Array(nodes.length))];
    if (largest(values) > size) {
      size = largest(values);
      place[axis] = nodes[largestAt(values)];
    }
    const fourths = bends(bends(values));
    const [second, fourth] = [largest(bends(values)) / size, Math.sqrt(largest(fourths) / size)].map(
      (square) => (2 * Math.asin(Math.min(Math.sqrt(square || 0) / 2, 1))) / step,
    );
    if (step <= finest || fourth * step < 0.5) return [second, Math.max(fourth, second)];
    middle = nodes[largestAt(fourths) + 2];
  }
}

/** The spectrum in space of an initial pressure. It is looked at no closer than `finest` spacings. */
export function spatialLines(profile: SpatialProfile, grid: Grid, finest: number): SpectralLine[] {
  const place = peakOf(profile, grid);
  const axes = profile.axes.map((axis) => sharpness(profile, grid, place, axis, profile.bounds ? 1 : finest));
  const [second, fourth] = axes.reduce((best, one) => (one[1] > best[1] ? one : best), [0, 0]);
  if (second === 0) return [];
  const scale = Math.hypot(...axes.map(([own]) => own)) / second / (2 * Math.PI * grid.spacing);
  // The spectrum is a Gaussian with these two moments. If no Gaussian has them, a small sharp part lies on a smooth
  // one.
  const centre = Math.max((3 * second ** 4 - fourth ** 4) / 2, 0) ** 0.25;
  const share = Math.min((3 * second ** 4) / fourth ** 4, 1);
  const width = Math.sqrt(Math.max(second ** 2 / share - centre ** 2, (0.01 * centre) ** 2));
  return bellLines(scale * centre, scale * width).map((line) => ({ ...line, share: share * line.share }));
}
