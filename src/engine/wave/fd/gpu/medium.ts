/** Uploads a block's media. What repeats is sent once, and kernels/wave/fd/setup.wgsl completes the arrays. */
import source from '../../../../../kernels/wave/fd/setup.wgsl?raw';
import type { WaveMember, WavePlan } from '../../../../core/wave/plan';
import { RECORD_BYTES, type GpuBackend, type Program } from '../../../backend/gpu/backend';
import { CommandList } from '../../method/commands';
import { LINE_VALUES, type FdLayout } from '../layout';
import { mediumPieces } from '../rasterise';

const RECORDS = 256;

export type MediumKernels = Program<'repeat' | 'findHomogeneous'>;

export const mediumKernelsOf = (backend: GpuBackend): Promise<MediumKernels> =>
  backend.compile('medium', () => source, ['record', 'storage'], ['repeat', 'findHomogeneous']);

/** Fills `medium` with the members' media, one after another, and yields the bytes of each upload. */
export function* uploadMedia(
  backend: GpuBackend,
  kernels: MediumKernels,
  medium: GPUBuffer,
  layout: FdLayout,
  plan: WavePlan,
  members: WaveMember[],
): Generator<number> {
  const { arrays, lengths } = layout;
  const commands = new CommandList(backend, RECORDS);
  const bindings = backend.bind(kernels.layout, [{ buffer: commands.records, size: RECORD_BYTES }, medium]);
  const run = (pipeline: GPUComputePipeline, origin: number, destination: number, count: number, period: number) => {
    const record = commands.record([origin, destination, count, period]);
    commands.pass.setBindGroup(0, bindings, [record]);
    backend.dispatch(commands.pass, pipeline, count);
  };
  const { repeat, findHomogeneous } = kernels.pipelines;
  try {
    for (const [i, member] of members.entries()) {
      const start = i * lengths.medium;
      for (const piece of mediumPieces(plan, layout, member)) {
        const at = start + piece.offset;
        if ('values' in piece) {
          backend.device.queue.writeBuffer(medium, 4 * at, piece.values as Float32Array<ArrayBuffer>);
          yield piece.values.byteLength;
        } else run(repeat, at - piece.period, at, piece.length, piece.period);
      }
      const lines = Math.floor(arrays.stiffness.length / LINE_VALUES);
      if ('homogeneous' in arrays) run(findHomogeneous, start, start + arrays.homogeneous.origin, lines, LINE_VALUES);
    }
    backend.submit(commands.end());
  } finally {
    commands.destroy();
  }
}
