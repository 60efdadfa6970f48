/** Builds the pipelines of one block. */
import { product } from '../../../../core/product';
import type { WavePlan } from '../../../../core/wave/plan';
import type { GpuBackend, Program } from '../../../gpu/backend';
import { codeKeyOf, type Layout } from '../layout';
import { printResident, residenceOf } from './resident';
import { BINDINGS, printSparse, SPARSE_ENTRIES } from './shaders';
import { invocationsOf, printStencil, zonesOf } from './stencil';
import { haloWords, sidesOf } from './tables';
import { isTiled, tiledKernelsOf, type TiledKernels } from './tiled';

export interface Kernels {
  sparse: Program<(typeof SPARSE_ENTRIES)[number]>['pipelines'];
  layout: GPUBindGroupLayout;
  /** Together they take the block through a step. */
  main: { pipeline: GPUComputePipeline; invocations: number; groupSize: number }[];
  /** The main kernel takes a whole leg, and leaves the pressure in the buffer where it found it. */
  resident: boolean;
  /** Takes most steps in place of `main`, if the block suits it. */
  tiled?: TiledKernels;
  edges: number[];
  sideCells: number;
}

export async function kernelsOf(backend: GpuBackend, plan: WavePlan, layout: Layout, lanes: number): Promise<Kernels> {
  const [residence, driven] = [residenceOf(layout), plan.channels.length > 0];
  const sides = residence ? { words: haloWords(residence), cells: 0 } : sidesOf(layout);
  const compiled = async (variant: unknown, print: () => string, invocations: number, groupSize: number) => {
    const { pipelines } = await backend.compile(codeKeyOf(layout, variant), print, BINDINGS, ['advance']);
    return { pipeline: pipelines.advance, invocations, groupSize };
  };
  const [tiled, sparse, ...main] = await Promise.all([
    isTiled(layout) ? tiledKernelsOf(backend, layout) : undefined,
    backend.compile(codeKeyOf(layout, sides.cells), () => printSparse(layout, sides.cells), BINDINGS, [
      ...SPARSE_ENTRIES,
    ]),
    ...(residence
      ? [
          compiled(
            [driven, residence.passed, residence.overhang],
            () => printResident(layout, residence, driven),
            lanes * residence.groupSize,
            residence.groupSize,
          ),
        ]
      : zonesOf(layout, lanes).map((zone) =>
          compiled(zone, () => printStencil(layout, zone), invocationsOf(zone, lanes), product(zone.tile)),
        )),
  ]);
  return {
    sparse: sparse.pipelines,
    layout: sparse.layout,
    main,
    tiled,
    resident: residence !== undefined,
    edges: sides.words,
    sideCells: sides.cells,
  };
}
