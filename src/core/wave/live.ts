/** The request that the window makes of a live wave run, and the view that it is sent. */
import * as z from 'zod/mini';

const WAVE_FIELDS = ['pressure', 'peak', 'rms'] as const;
export type WaveField = (typeof WAVE_FIELDS)[number];

export const WAVE_WATCH = z.strictObject({
  model: z.literal('wave'),
  /** Peak and RMS count from the moment at which they were chosen. */
  field: z.enum(WAVE_FIELDS),
  /** In 3D, where each slice cuts its axis, from 0 to 1. */
  slices: z.array(z.number().check(z.minimum(0), z.maximum(1))).check(z.maxLength(3)),
  /** In 3D, whether the whole volume is sent besides the slices. */
  volume: z.boolean(),
  /** How many seconds of the past the traces cover. */
  span: z.number().check(z.positive()),
});

export type WaveWatch = z.infer<typeof WAVE_WATCH>;

/** A box of grid nodes: along each axis, `count` of them from `first`, `stride` apart. */
export interface Lattice {
  first: number[];
  stride: number[];
  count: number[];
}

/** Values in Pa, with the last axis fastest. */
export interface Picture extends Lattice {
  values: Float32Array;
}

/** For each time, the pressure at `count` positions: every `stride`-th of a line or of the grid. */
export interface WaveTraces {
  count: number;
  stride: number;
  values: Float32Array;
}

export interface WaveView {
  model: 'wave';
  field: WaveField;
  /** The whole grid in 1D and 2D. In 3D the slices across x, y and z, then the volume if it was asked for. */
  pictures: Picture[];
  /** The times of the samples, evenly spaced and oldest first. */
  time: Float64Array;
  probes: Record<string, WaveTraces>;
  /** In 1D, the past of the whole grid. */
  history?: WaveTraces;
}
