/**
 * Code that the time tiling of 1D and 2D grids shares. A tile reads its neighbours' cells as they were, so a pass
 * cannot work in place. Passes come in pairs, out to a spare copy of the state and back.
 */
import type { BindingKind, GpuBackend } from '../../../backend/gpu/backend';
import { BINDINGS } from './shaders';

/** A block's buffers. The first pressure is read, and the second written. */
export interface BoundBuffers extends Record<'state' | 'medium' | 'tables' | 'signals' | 'samples', GPUBuffer> {
  record: GPUBufferBinding;
  pressures: GPUBuffer[];
}

/** The last binding takes the new state. */
export const PASS_BINDINGS: BindingKind[] = [...BINDINGS, 'storage'];

/** Tiles change the speed and not the results, so the environment may overrule the choice. */
export function wantsPasses(faster: boolean): boolean {
  const { SPIKEWAVE_TILES: given } = process.env;
  return given === 'on' || (given !== 'off' && faster);
}

export function bindPass(
  backend: GpuBackend,
  layout: GPUBindGroupLayout,
  bound: BoundBuffers,
  spare?: GPUBuffer,
): GPUBindGroup {
  const { record, pressures, state, medium, tables, signals, samples } = bound;
  const buffers = [...pressures, state, medium, tables, signals, samples];
  return backend.bind(layout, [record, ...buffers, ...(spare ? [spare] : [])]);
}

export const pairsOf = (
  backend: GpuBackend,
  layout: GPUBindGroupLayout,
  bound: BoundBuffers,
  spare: GPUBuffer,
): GPUBindGroup[] => [
  bindPass(backend, layout, bound, spare),
  bindPass(backend, layout, { ...bound, pressures: bound.pressures.toReversed(), state: spare }, bound.state),
];
