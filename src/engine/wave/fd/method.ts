/** The finite-difference method: leapfrog in time, and central differences of order 2, 4 or 8 in space. */
import { VECTOR } from '../../../core/wave/math/floats';
import { sharesMedium, type WavePlan } from '../../../core/wave/plan';
import type { Method } from '../method/method';
import { FdCpuBlock } from './cpu/block-solver';
import { FdGpuBlock } from './gpu/block-solver';
import { hasHomogeneousRegions } from './gpu/homogeneous';
import { layoutOf, rowAxisOf } from './layout';
import { fdRooflineCost } from './roofline';

/** The kernel of a 1D grid is compiled either with sources or without them. */
const isDrivenLine = ({ grid, channels }: WavePlan): boolean => grid.axes.length === 1 && channels.length > 0;

export const fdMethod: Method = {
  // Along a row, PMLs end at whole vectors.
  alignment: (grid) =>
    grid.axes.map(({ before, after }, axis) => (axis === rowAxisOf(grid) && before + after > 0 ? VECTOR : 1)),
  largestBytes: ({ grid, scheme }, held) =>
    4 * Math.max(...Object.values(layoutOf(grid, scheme, { own: held, held }, true).lengths)),
  canReuse: (before, after) =>
    (!before.fixedMedium || (after.fixedMedium && before.mediaKey === after.mediaKey)) &&
    [sharesMedium, isDrivenLine, hasHomogeneousRegions].every((trait) => trait(before) === trait(after)),
  rooflineCost: fdRooflineCost,
  cpu: (backend, plan, block) => FdCpuBlock.create(backend, plan, block),
  gpu: (backend, plan, block) => FdGpuBlock.create(backend, plan, block),
};
