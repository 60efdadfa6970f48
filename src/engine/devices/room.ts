import type { Loaded } from '../../core/experiment/load';
import { Scope } from '../../core/experiment/scope';
import type { Shape } from '../../core/experiment/shapes';
import { formatScaled } from '../../core/format';
import type { DeviceInfo } from '../../core/messages';
import { refuse } from '../../core/problem';
import type { Connection } from './connection';

export type Work = Pick<Loaded, 'experiment' | 'shapes'>;

/** A shard's shapes hold only some of its experiment's points. */
export const pointCount = ({ shapes }: Work): number => shapes.reduce((sum, { points }) => sum + points.length, 0);

/** Any device has this much. */
const SURELY_FITS = 2 ** 27;

export const largestShape = ({ shapes }: Work): Shape =>
  shapes.reduce((most, shape) => (shape.outline.memoryBytes > most.outline.memoryBytes ? shape : most));

/** Refuses work of which one point is too large for a device, with the size that would fit. */
export async function checkRoom({ api }: Connection, device: DeviceInfo, work: Work): Promise<void> {
  const { points, outline } = largestShape(work);
  const room = outline.memoryBytes > SURELY_FITS ? await api.room(outline.memoryBytes) : Infinity;
  if (room >= outline.memoryBytes) return;
  const { experiment } = work;
  const { path, message } = experiment.model.smaller(new Scope(experiment, points), room / outline.memoryBytes);
  const [needed, given] = [outline.memoryBytes, room].map((bytes) => formatScaled(bytes, 'B'));
  refuse(
    path,
    `This needs ${needed} of memory, and ${device.kind === 'cpu' ? 'the CPU' : device.name} can give ${given}. ${message}`,
  );
}
