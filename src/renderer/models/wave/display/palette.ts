/** Colour maps, and the painting of values over the medium. */
import { interpolateInferno, interpolateRdBu, interpolateRdPu } from 'd3-scale-chromatic';
import { between } from '../../../../core/wave/math/vectors';
import { clamp } from '../../../ui/numbers';
import { rgbOf, useDark } from '../../../ui/theme';
import { SHADES } from '../scene/medium-shading';

export interface Palette {
  signed: boolean;
  /** The colour at a fraction of the range. The range starts at minus the limit for signed values, and else at 0. */
  colourOf: (share: number) => string;
  /** The RGBA of each level over the first shade of the medium, then over the next shade, and so on. */
  table: Uint32Array;
}

export const LEVELS = 255;

/** Lightness rises evenly on both sides of the dark theme's background, so that an undisturbed field is not drawn. */
const ICE_AND_FIRE = [
  [205, 242, 255],
  [84, 178, 248],
  [32, 112, 208],
  [24, 58, 122],
  [14, 16, 21],
  [112, 32, 30],
  [200, 66, 34],
  [250, 148, 52],
  [255, 234, 172],
];

function iceAndFire(share: number): string {
  const at = share * (ICE_AND_FIRE.length - 1);
  const stop = Math.min(Math.floor(at), ICE_AND_FIRE.length - 2);
  return `rgb(${between(ICE_AND_FIRE[stop], ICE_AND_FIRE[stop + 1], at - stop)
    .map(Math.round)
    .join()})`;
}

function build(dark: boolean, signed: boolean): Palette {
  const maps = dark
    ? [interpolateInferno, iceAndFire]
    : [interpolateRdPu, (share: number) => interpolateRdBu(1 - share)];
  const colourOf = maps[Number(signed)];
  const solids = [dark ? [140, 146, 158] : [58, 65, 78], [96, 150, 132]];
  const bytes = new Uint8ClampedArray(4 * LEVELS * (SHADES + solids.length)).fill(255);
  for (let level = 0; level < LEVELS; level++) {
    const share = level / (LEVELS - 1);
    const colour = rgbOf(colourOf(share));
    // The medium shows where the field is weak.
    const clear = 1 - (signed ? Math.abs(2 * share - 1) : share);
    for (let shade = 0; shade < SHADES + solids.length; shade++) {
      const tinted = between(colour, [132, 140, 146], (0.42 * clear * shade) / (SHADES - 1));
      bytes.set(shade < SHADES ? tinted : solids[shade - SHADES], 4 * (shade * LEVELS + level));
    }
  }
  return { signed, colourOf, table: new Uint32Array(bytes.buffer) };
}

const PALETTES = [false, true].map((dark) => [false, true].map((signed) => build(dark, signed)));

export const usePalette = (signed: boolean): Palette => PALETTES[Number(useDark())][Number(signed)];

export interface Colouring {
  palette: Palette;
  /** The value at the top of the colour map. */
  limit: number;
}

/** Gives a value's level in the colour map. */
export function colourIndexer({ palette, limit }: Colouring): (value: number) => number {
  const zero = palette.signed ? (LEVELS - 1) / 2 : 0;
  const scale = (LEVELS - 1 - zero) / limit;
  return (value) => clamp(zero + 0.5 + value * scale, 0, LEVELS - 1) | 0;
}

/** Writes one pixel for each value, in the same order. If there are fewer shades than values, the shades repeat. */
export function colourPixels(
  values: Float32Array,
  shades: Uint8Array,
  colouring: Colouring,
  into: ArrayBufferLike,
): void {
  const pixels = new Uint32Array(into);
  const { table } = colouring.palette;
  const levelOf = colourIndexer(colouring);
  for (let start = 0; start < values.length; start += shades.length) {
    for (let i = 0; i < shades.length; i++) pixels[start + i] = table[LEVELS * shades[i] + levelOf(values[start + i])];
  }
}
