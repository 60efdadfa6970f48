import type { Precision } from '../../experiment/experiment';

export type Floats = Float32Array | Float64Array;

export const floats = ({ precision }: { precision: Precision }, length: number): Floats =>
  precision === 'f64' ? new Float64Array(length) : new Float32Array(length);
