import type { Precision } from '../../experiment/experiment';

export type Floats = Float32Array | Float64Array;

export const floats = ({ precision }: { precision: Precision }, length: number): Floats =>
  precision === 'f64' ? new Float64Array(length) : new Float32Array(length);

/** The values in one SIMD vector, on both back ends. */
export const VECTOR = 4;

/** Adding and subtracting this rounds the far tails of a pulse to 0. They would be subnormal, and slow. */
export const NEGLIGIBLE = 2 ** -40;
