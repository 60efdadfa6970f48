/** Cuts each slice of a block into boxes, whose cells lie in the same PMLs and the same zone, and so share a kernel. */
import { VECTOR } from '../../../../core/wave/math/floats';
import { sharedIntegers } from '../../../system/shared-arrays';
import type { FdLayout } from '../layout';
import type { Tiling } from './tiling';
import { zonesOf, type CpuZone, type ZoneReader } from './zones';

/** A box is its kernel's number, and its half-open range of cells along each of the three dimensions. */
export const BOX_WIDTH = 7;
/** A part of a row with fewer cells than this is not worth a kernel of its own. */
const LEAST_RUN = 4 * VECTOR;

export interface BoxTable {
  /** For each kernel's number, the end of its exported names: see `printCpuKernel`. */
  kernels: string[];
  boxes: Int32Array;
  /** For each medium and then each slice, where its boxes begin, and where the last end. */
  starts: Int32Array;
}

interface LayerBox {
  /** A bit for each dimension in whose PML the box lies. */
  layers: number;
  bounds: number[];
}

interface ZoneBox {
  zone: CpuZone;
  bounds: number[];
}

export const kernelName = (zone: CpuZone, layers: number, planes: number): string => `${zone}${layers}x${planes}`;

/** Whether the layout has kernels that step two planes together, for cells in no PML. */
export const pairsPlanes = ({ scheme, outer }: FdLayout): boolean => scheme.order === 2 && outer === 0;

/** Each slice's half-open range of cells along each dimension. */
export function sliceBounds({ dims, outer }: FdLayout, { slices }: Tiling): number[][][] {
  const last = slices.length - 2;
  return slices
    .slice(0, -1)
    .map((from, slice) =>
      dims.map(({ extent }, dim) => (dim !== outer ? [0, extent] : [from, slice < last ? slices[slice + 1] : extent])),
    );
}

function layerBoxes({ dims }: FdLayout, bounds: number[][]): LayerBox[] {
  let boxes: LayerBox[] = [{ layers: 0, bounds: [] }];
  dims.forEach(({ open, extent }, dim) => {
    const edges = [0, ...open, extent].map((edge) => Math.min(Math.max(edge, bounds[dim][0]), bounds[dim][1]));
    const cellRanges = [0, 1, 2].filter((i) => edges[i] < edges[i + 1]);
    boxes = boxes.flatMap((box) =>
      cellRanges.map((i) => ({
        layers: box.layers | (Number(i !== 1) << dim),
        bounds: [...box.bounds, edges[i], edges[i + 1]],
      })),
    );
  });
  return boxes;
}

/** Cuts a part of a row, which begins at the offset `row`, into runs of one zone. */
function runsOf(zoneAt: ZoneReader, row: number, from: number, to: number): ZoneBox[] {
  const runs: ZoneBox[] = [];
  let start = from;
  let zone = zoneAt(row + from);
  for (let cell = from + VECTOR; cell <= to; cell += VECTOR) {
    const next = cell < to ? zoneAt(row + cell) : undefined;
    if (next === zone) continue;
    const isShort = cell - start < Math.min(LEAST_RUN, to - from);
    const last = runs.at(-1);
    if (last?.zone === 'general' && (isShort || zone === 'general')) last.bounds[1] = cell;
    else runs.push({ zone: isShort ? 'general' : zone, bounds: [start, cell] });
    start = cell;
    zone = next ?? zone;
  }
  return runs;
}

const areAlike = (some: ZoneBox[], others: ZoneBox[]): boolean =>
  some.length === others.length &&
  some.every(({ zone, bounds }, i) => zone === others[i].zone && bounds.every((x, k) => x === others[i].bounds[k]));

/**
 * Stacks the boxes of successive cells of a slower dimension, and joins those that are cut alike. Neighbours in an even
 * zone share a link, so a joined box still has one density.
 */
function stacked(from: number, to: number, boxesAt: (cell: number) => ZoneBox[]): ZoneBox[] {
  const all: ZoneBox[] = [];
  let start = from;
  let boxes = boxesAt(from);
  for (let cell = from + 1; cell <= to; cell++) {
    const next = cell < to ? boxesAt(cell) : [];
    if (areAlike(boxes, next)) continue;
    for (const { zone, bounds } of boxes) all.push({ zone, bounds: [start, cell, ...bounds] });
    start = cell;
    boxes = next;
  }
  return all;
}

function sharedCopyOf(values: number[]): Int32Array {
  const array = sharedIntegers(values.length);
  array.set(values);
  return array;
}

/** `media` has a reader for each distinct medium. A layout with one zone gets the boxes of one medium, which serve all. */
export function boxTableOf(layout: FdLayout, tiling: Tiling, media: ZoneReader[]): BoxTable {
  const [planeStep, rowStep] = layout.arrays.pressure.steps;
  const isZoned = zonesOf(layout).length > 1;
  const slices = sliceBounds(layout, tiling).map((bounds) => layerBoxes(layout, bounds));
  const kernels: string[] = [];
  const boxes: number[] = [];
  const starts = [0];
  for (const zoneAt of isZoned ? media : media.slice(0, 1)) {
    for (const slice of slices) {
      for (const { layers, bounds: whole } of slice) {
        const [i0, i1, j0, j1, k0, k1] = whole;
        const parts: ZoneBox[] = isZoned
          ? stacked(i0, i1, (i) => stacked(j0, j1, (j) => runsOf(zoneAt, i * planeStep + j * rowStep, k0, k1)))
          : [{ zone: 'general', bounds: whole }];
        const planes = pairsPlanes(layout) && layers === 0 && (i1 - i0) % 2 === 0 ? 2 : 1;
        for (const { zone, bounds } of parts) {
          const name = kernelName(zone, layers, planes);
          if (!kernels.includes(name)) kernels.push(name);
          boxes.push(kernels.indexOf(name), ...bounds);
        }
      }
      starts.push(boxes.length);
    }
  }
  return { kernels, boxes: sharedCopyOf(boxes), starts: sharedCopyOf(starts) };
}
