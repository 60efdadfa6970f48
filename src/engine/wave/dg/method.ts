/** The nodal discontinuous Galerkin method, with an upwind flux and Runge-Kutta steps. */
import { sharesMedium } from '../../../core/wave/plan';
import type { Method } from '../method/method';
import { DgCpuBlock } from './cpu/block-solver';
import { DgGpuBlock } from './gpu/block-solver';
import { layoutOf } from './layout';
import { dgRooflineCost } from './roofline';

export const dgMethod: Method = {
  alignment: ({ axes }) => axes.map(() => 1),
  largestBytes: (plan, held) => 4 * Math.max(...Object.values(layoutOf(plan, 'gpu', { own: held, held }).lengths)),
  canReuse: (before, after) => sharesMedium(before) === sharesMedium(after),
  rooflineCost: (plan, { kind }) => ({
    ...dgRooflineCost(plan),
    ...(kind === 'cpu' && { double: plan.precision === 'f64' }),
  }),
  cpu: (backend, plan, block) => DgCpuBlock.create(backend, plan, block),
  gpu: (backend, plan, block) => DgGpuBlock.create(backend, plan, block),
};
