/** The `Reach` of kernels/wave/fd/listed.wgsl: the box outside which a block is still at rest. */
import { VECTOR } from '../../../../core/wave/math/floats';
import type { FdLayout } from '../layout';

const FAR = 2 ** 30;

export const EVERYWHERE = Int32Array.of(-FAR, -FAR, -FAR, 0, FAR, FAR, FAR, 0);

/** The box of the vectors that read any of these addresses. A wave may come round a periodic axis at any time. */
export function reachAround({ dims, arrays }: FdLayout, addresses: Int32Array): typeof EVERYWHERE {
  const { steps, length } = arrays.pressure;
  const reach = EVERYWHERE.slice();
  dims.forEach(({ axis, margin }, dim) => {
    if (axis?.low === 'periodic') return;
    const period = dim === 0 ? length : steps[dim - 1];
    let least = FAR;
    let most = -FAR;
    for (const address of addresses) {
      const cell = Math.floor((address % period) / steps[dim]);
      least = Math.min(least, cell);
      most = Math.max(most, cell);
    }
    const unit = dim === 2 ? VECTOR : 1;
    reach[dim] = Math.floor((least - margin) / unit);
    reach[4 + dim] = Math.floor((most + margin) / unit);
  });
  return reach;
}
