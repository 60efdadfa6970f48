/** The method of images: which cells of a block fill its margins at a soft, rigid or periodic side. */
import { range } from '../../../core/range';
import { fold } from '../../../core/wave/grid/grid';
import type { FdLayout } from './layout';

export interface Mirror {
  dim: number;
  high: boolean;
  /** Each ghost cell `to` takes `sign` times the cell `from`. Both count along the dimension, within the block. */
  images: { to: number; from: number; sign: number }[];
}

export function mirrorsOf({ dims }: FdLayout): Mirror[] {
  return dims.flatMap(({ axis, first, count, cutEnds, margin }, dim) =>
    [false, true].flatMap((high) => {
      if (!axis || cutEnds[Number(high)]) return [];
      const side = high ? axis.high : axis.low;
      // Beyond a layer the margin stays 0. At order 2, only a soft side's own fixed node would read its margin.
      if (side === 'absorbing' || (side === 'soft' && margin === 1)) return [];
      const images = range(margin, high ? count : -margin).map((to) => {
        const { cell, sign } = fold(axis, first + to);
        return { to, from: cell - first, sign };
      });
      return [{ dim, high, images }];
    }),
  );
}
