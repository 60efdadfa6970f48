/** Finite differences. */
import type { WavePlan } from '../../../core/wave/plan';
import type { Method } from '../method';
import { sharesMedium } from '../media';
import { FdCpuPart } from './cpu/part';
import { hasEvenRegions } from './gpu/even';
import { FdGpuPart } from './gpu/part';
import { layoutOf, rowAxisOf, VECTOR } from './layout';
import { fdTraffic } from './traffic';

/** The kernel of a short line is built with sources or without. */
const isDrivenLine = ({ grid, channels }: WavePlan): boolean => grid.axes.length === 1 && channels.length > 0;

export const fdMethod: Method = {
  // Along a row, absorbing layers end at whole vectors.
  alignment: (grid) =>
    grid.axes.map(({ before, after }, axis) => (axis === rowAxisOf(grid) && before + after > 0 ? VECTOR : 1)),
  largestBytes: ({ grid, scheme }, held) =>
    4 * Math.max(...Object.values(layoutOf(grid, scheme, { own: held, held }, true).lengths)),
  serves: (before, after) =>
    [sharesMedium, isDrivenLine, hasEvenRegions].every((trait) => trait(before) === trait(after)),
  traffic: fdTraffic,
  cpu: (backend, plan, block) => FdCpuPart.create(backend, plan, block),
  gpu: (backend, plan, block) => FdGpuPart.create(backend, plan, block),
};
