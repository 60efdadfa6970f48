/** Paints a plane of a sweep: cells for a grid, and dots for samples. */
import { interpolateRdBu, interpolateViridis } from 'd3-scale-chromatic';
import type { Axis } from '../../../../core/experiment/axes';
import { nearestIndex } from '../../../plots/readings';
import { shareOf, valueAt, type AxisRange, type Viewport } from '../../../plots/zoom';
import { clamp } from '../../../ui/numbers';
import { rgbOf } from '../../../ui/theme';
import { extentOf, isLogarithmic, type MapPlane } from './slices';
import { timeSliced } from './time-slicing';

const SHADES = 256;

export interface Shading {
  range: [number, number];
  colourOf: (share: number) => string;
}

const diverging = (share: number): string => interpolateRdBu(1 - share);

/** A measure of both signs gets a scale that diverges from zero. */
export function shadingOf(means: Float64Array): Shading | undefined {
  const [least, most] = extentOf(means);
  if (least > most) return undefined;
  const reach = Math.max(-least, most);
  if (Math.min(-least, most) > 0.05 * reach) return { range: [-reach, reach], colourOf: diverging };
  const range: Shading['range'] = least < most ? [least, most] : least < 0 ? [least, 0] : [0, most || 1];
  return { range, colourOf: interpolateViridis };
}

/** The range that an axis of a map covers, and the cells along it. */
export interface MapAxis {
  span: AxisRange;
  /** The index of the cell at a place. */
  cellAt(value: number): number;
}

/** A cell reaches halfway to its neighbours, and as far again at the ends. Dots get a margin. */
export function mapAxisOf(axis: Axis, dots: boolean): MapAxis {
  const [from, to] = extentOf(axis.values);
  const log = isLogarithmic(axis);
  const margin = Math.abs(from) / 2 || 1;
  const tight = from < to ? { from, to, log } : { from: from - margin, to: to + margin, log };
  const order = dots ? [] : [...axis.values.keys()].sort((a, b) => axis.values[a] - axis.values[b]);
  const shares = order.map((i) => shareOf(tight, axis.values[i]));
  const [before, after] = dots ? [0.03, 0.03] : [shares[1] / 2, (1 - shares[shares.length - 2]) / 2];
  return {
    span: { from: valueAt(tight, -before), to: valueAt(tight, 1 + after), log },
    cellAt: (value) => order[nearestIndex(shares, shareOf(tight, value))],
  };
}

export const hasDots = ({ x, y }: MapPlane): boolean => x.scattered || y.scattered;

/** The x and the y of each entry of a plane. */
export function placesOf({ x, y, count }: MapPlane): [Float64Array, Float64Array] {
  if (x.dimension === y.dimension) return [x.values, y.values];
  const entries = new Float64Array(count);
  const across = x.values.length;
  return [entries.map((_, i) => x.values[i % across]), entries.map((_, i) => y.values[Math.floor(i / across)])];
}

const palettes = new WeakMap<Shading['colourOf'], Uint32Array>();

function paletteOf(colourOf: Shading['colourOf']): Uint32Array {
  const known = palettes.get(colourOf);
  if (known) return known;
  const bytes = Array.from({ length: SHADES }, (_, i) => [...rgbOf(colourOf(i / (SHADES - 1))), 255]);
  const palette = new Uint32Array(Uint8Array.from(bytes.flat()).buffer);
  palettes.set(colourOf, palette);
  return palette;
}

export interface MapData {
  plane: MapPlane;
  sides: Record<keyof Viewport, MapAxis>;
  /** The positions of the entries, if they are drawn as dots. */
  places?: [Float64Array, Float64Array];
  means: Float64Array;
  shading?: Shading;
}

/** Paints the part of a map that is shown. An entry with no value stays transparent. */
export async function paint({ width, height, data }: ImageData, shown: Viewport, map: MapData): Promise<void> {
  const { plane, sides, places, means, shading } = map;
  if (!shading) return;
  const pixels = new Uint32Array(data.buffer);
  const palette = paletteOf(shading.colourOf);
  const [low, high] = shading.range;
  const scale = (SHADES - 1) / (high - low);
  const shade = (mean: number): number => (Number.isNaN(mean) ? 0 : palette[Math.round((mean - low) * scale)]);
  if (!places) {
    const columns = new Uint32Array(width).map((_, i) => sides.x.cellAt(valueAt(shown.x, (i + 0.5) / width)));
    for (let row = 0; row < height; row++) {
      const start = sides.y.cellAt(valueAt(shown.y, 1 - (row + 0.5) / height)) * plane.x.values.length;
      for (let i = 0; i < width; i++) pixels[row * width + i] = shade(means[start + columns[i]]);
    }
    return;
  }
  const radius = clamp(0.45 * Math.sqrt((width * height) / means.length), 0.75, 5.5 * devicePixelRatio);
  const paintDot = (entry: number): void => {
    const colour = shade(means[entry]);
    if (colour === 0) return;
    const across = shareOf(shown.x, places[0][entry]) * width - 0.5;
    const down = (1 - shareOf(shown.y, places[1][entry])) * height - 0.5;
    for (let row = Math.max(Math.ceil(down - radius), 0); row <= Math.min(down + radius, height - 1); row++) {
      const reach = Math.sqrt(Math.max(radius ** 2 - (row - down) ** 2, 0));
      const last = Math.min(across + reach, width - 1);
      for (let i = Math.max(Math.ceil(across - reach), 0); i <= last; i++) pixels[row * width + i] = colour;
    }
  };
  await timeSliced(means.length, (from, to) => {
    for (let entry = from; entry < to; entry++) paintDot(entry);
  });
}
