/** Discontinuous Galerkin. */
import { sharesMedium } from '../media';
import type { Method } from '../method';
import { DgCpuPart } from './cpu/part';
import { DgGpuPart } from './gpu/part';
import { layoutOf } from './layout';
import { dgTraffic } from './traffic';

export const dgMethod: Method = {
  alignment: ({ axes }) => axes.map(() => 1),
  largestBytes: (plan, held) => 4 * Math.max(...Object.values(layoutOf(plan, 'gpu', { own: held, held }).lengths)),
  serves: (before, after) => sharesMedium(before) === sharesMedium(after),
  traffic: (plan, { kind }) => ({ ...dgTraffic(plan), ...(kind === 'cpu' && { double: plan.precision === 'f64' }) }),
  cpu: (backend, plan, block) => DgCpuPart.create(backend, plan, block),
  gpu: (backend, plan, block) => DgGpuPart.create(backend, plan, block),
};
