import { Scratch } from '../../system/scratch';
import type { GpuBackend } from './backend';

export interface Range {
  buffer: GPUBuffer;
  offset: number;
  bytes: number;
}

/** A copy is timed only from this size on, since timing a smaller one would take longer than the copy. */
const TIMED_BYTES = 2 ** 16;

/** A buffer through which results come back. Two of them alternate, so one is read while the GPU fills the other. */
export class Staging {
  private buffer: GPUBuffer | undefined;
  private size = 0;
  private readonly scratch = new Scratch();

  constructor(private readonly backend: GpuBackend) {}

  /** Makes room for this many bytes, and gives the buffer. */
  reserve(bytes: number): GPUBuffer {
    if (this.buffer && this.buffer.size >= bytes) return this.buffer;
    const { device } = this.backend;
    this.buffer?.destroy();
    const size = Math.min(4 * Math.ceil(bytes / 3), device.limits.maxBufferSize);
    return (this.buffer = device.createBuffer({ size, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST }));
  }

  /** Submits the encoder, with copies of the ranges at its end. */
  submit(encoder: GPUCommandEncoder, ranges: Range[]): void {
    this.size = ranges.reduce((sum, { bytes }) => sum + bytes, 0);
    const target = this.reserve(this.size);
    if (this.size >= TIMED_BYTES) this.backend.clock.copying(encoder);
    let at = 0;
    for (const { buffer, offset, bytes } of ranges) {
      if (bytes > 0) encoder.copyBufferToBuffer(buffer, offset, target, at, bytes);
      at += bytes;
    }
    this.backend.submit(encoder);
  }

  /** Waits for the last submission, and gives the bytes of its ranges one after another. */
  read(): Promise<ArrayBuffer> {
    return this.use((bytes) => bytes.slice(0));
  }

  /** The same, as floats in memory that the next such call writes over. */
  readFloats(): Promise<Float32Array> {
    return this.use((bytes) => {
      const floats = new Float32Array(this.scratch.take(bytes.byteLength), 0, bytes.byteLength / 4);
      floats.set(new Float32Array(bytes));
      return floats;
    });
  }

  /** The same, without a copy. The bytes are valid only within `take`. */
  async use<T>(take: (bytes: ArrayBuffer) => T): Promise<T> {
    const { buffer, size } = this;
    if (!buffer) return take(new ArrayBuffer(0));
    await buffer.mapAsync(GPUMapMode.READ, 0, size);
    const taken = this.backend.timeline.during('transfer', () => take(buffer.getMappedRange(0, size)));
    buffer.unmap();
    return taken;
  }

  destroy(): void {
    this.buffer?.destroy();
  }
}
