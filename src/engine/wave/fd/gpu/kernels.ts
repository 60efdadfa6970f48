/** Builds the pipelines of one block. */
import { product } from '../../../../core/product';
import type { WavePlan } from '../../../../core/wave/plan';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import { codeKeyOf, type FdLayout } from '../layout';
import { initialKernelOf, type InitialKernel } from './initial';
import { lineKernelOf, type LineKernel } from './line';
import { lineTilingOf } from './line-tiling';
import { mediumKernelsOf, type MediumKernels } from './medium';
import { BINDINGS, printSparse, SPARSE_ENTRIES } from './shaders';
import { isSorted, sortedKernelsOf, type SortedKernels } from './sorted';
import { invocationsOf, stencilOf, zonesOf } from './stencil';
import { isTiled, tiledKernelsOf, type TiledKernels } from './tiled';

export interface FdKernels {
  sparse: Program<(typeof SPARSE_ENTRIES)[number]>;
  medium: MediumKernels;
  initial?: InitialKernel;
  /** One dispatch for each zone takes the block through a step. */
  zones: { pipeline: GPUComputePipeline; invocations: number; groupSize: number }[];
  /** The kernel of a 1D grid, which replaces the zones. */
  line?: LineKernel;
  /** The kernels that tile a 2D grid in time, which replace the zones in most steps. */
  tiled?: TiledKernels;
  /** The kernels of a 3D grid whose tiles are sorted by their physics, which replace the zones. */
  sorted?: SortedKernels;
}

export async function kernelsOf(
  backend: GpuBackend,
  plan: WavePlan,
  layout: FdLayout,
  members: number,
): Promise<FdKernels> {
  const tiling = lineTilingOf(layout, members, backend.software);
  const sorting = isSorted(plan, layout, members);
  const [sparse, medium, initial, line, tiled, sorted, ...zones] = await Promise.all([
    backend.compile(codeKeyOf(layout, 'sparse'), () => printSparse(layout), BINDINGS, [...SPARSE_ENTRIES]),
    mediumKernelsOf(backend),
    initialKernelOf(backend, plan),
    tiling && lineKernelOf(backend, layout, tiling, plan.channels.length > 0),
    isTiled(layout, members, backend.software) ? tiledKernelsOf(backend, layout) : undefined,
    sorting ? sortedKernelsOf(backend, layout, members) : undefined,
    ...(tiling || sorting ? [] : zonesOf(layout, members)).map(async (zone) => {
      const { pipelines } = await stencilOf(backend, layout, zone, 'all');
      return { pipeline: pipelines.advance, invocations: invocationsOf(zone, members), groupSize: product(zone.tile) };
    }),
  ]);
  return { sparse, medium, initial, line, tiled, sorted, zones };
}
