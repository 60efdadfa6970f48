/** The axes of pictures, and where a frame's values lie along them. */
import type { Lattice } from '../../../../core/wave/live';
import { AXES } from '../../../../core/schema/fields';
import { clamp } from '../../../ui/numbers';
import type { ChartAxis } from './Chart';
import type { Samples } from './Raster';
import type { Scene } from '../scene/scene';

export const gridAxis = ({ size }: Scene, axis: number): ChartAxis => ({
  name: AXES[axis],
  unit: 'm',
  from: 0,
  to: size[axis],
});

export const gridSamples = (
  scene: Scene,
  { first, stride, count }: Lattice,
  axis: number,
  extent = gridAxis(scene, axis),
): Samples => ({
  extent,
  first: first[axis] * scene.grid.spacing,
  step: stride[axis] * scene.grid.spacing,
  count: count[axis],
});

export function timeAxis(now: number, span: number): ChartAxis {
  const to = Math.max(now, span);
  return { name: 'time', unit: 's', from: to - span, to };
}

/** Returns undefined until there are two samples. */
export const timeSamples = (extent: ChartAxis, time: Float64Array): Samples | undefined =>
  time.length > 1 ? { extent, first: time[0], step: time[1] - time[0], count: time.length } : undefined;

export const nearest = ({ first, step, count }: Samples, value: number): number =>
  clamp(Math.round((value - first) / step), 0, count - 1);
