/** Builds the pipelines of one block. */
import { product } from '../../../../core/product';
import type { WavePlan } from '../../../../core/wave/plan';
import type { GpuBackend, Program } from '../../../backend/gpu/backend';
import { codeKeyOf, type FdLayout } from '../layout';
import { mirrorsOf } from '../mirrors';
import { lineKernelOf, type LineKernel } from './line';
import { lineTilingOf } from './line-tiling';
import { BINDINGS, printSparse, SPARSE_ENTRIES } from './shaders';
import { invocationsOf, printStencil, zonesOf } from './stencil';
import { isTiled, tiledKernelsOf, type TiledKernels } from './tiled';

export interface FdKernels {
  sparse: Program<(typeof SPARSE_ENTRIES)[number]>;
  /** One dispatch for each zone takes the block through a step. */
  zones: { pipeline: GPUComputePipeline; invocations: number; groupSize: number }[];
  /** The kernel of a 1D grid, which replaces the zones. */
  line?: LineKernel;
  /** The kernels that tile a 2D grid in time, which replace the zones in most steps. */
  tiled?: TiledKernels;
}

export async function kernelsOf(
  backend: GpuBackend,
  plan: WavePlan,
  layout: FdLayout,
  members: number,
): Promise<FdKernels> {
  const tiling = lineTilingOf(layout, members, backend.software);
  const [sparse, line, tiled, ...zones] = await Promise.all([
    backend.compile(codeKeyOf(layout, 'sparse'), () => printSparse(layout), BINDINGS, [...SPARSE_ENTRIES]),
    tiling && lineKernelOf(backend, layout, tiling, plan.channels.length > 0),
    isTiled(layout, members, backend.software) ? tiledKernelsOf(backend, layout) : undefined,
    ...(tiling ? [] : zonesOf(layout, members)).map(async (zone) => {
      const key = codeKeyOf(layout, [zone, mirrorsOf(layout), layout.dims.map(({ axis }) => axis?.low)]);
      const { pipelines } = await backend.compile(key, () => printStencil(layout, zone), BINDINGS, ['advance']);
      return { pipeline: pipelines.advance, invocations: invocationsOf(zone, members), groupSize: product(zone.tile) };
    }),
  ]);
  return { sparse, line, tiled, zones };
}
