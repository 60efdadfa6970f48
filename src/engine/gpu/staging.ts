export interface Range {
  buffer: GPUBuffer;
  offset: number;
  bytes: number;
}

/** A buffer through which results come back. Two of them alternate, so one is read while the GPU fills the other. */
export class Staging {
  private buffer: GPUBuffer | undefined;

  constructor(private readonly device: GPUDevice) {}

  /** Submits the encoder with copies of the ranges at its end, and gives their bytes one after another. */
  async submit(encoder: GPUCommandEncoder, ranges: Range[]): Promise<ArrayBuffer> {
    const size = ranges.reduce((sum, { bytes }) => sum + bytes, 0);
    if (!this.buffer || this.buffer.size < size) {
      this.buffer?.destroy();
      const room = Math.min(4 * Math.ceil(size / 3), this.device.limits.maxBufferSize);
      this.buffer = this.device.createBuffer({ size: room, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
    }
    const staging = this.buffer;
    let at = 0;
    for (const { buffer, offset, bytes } of ranges) {
      if (bytes > 0) encoder.copyBufferToBuffer(buffer, offset, staging, at, bytes);
      at += bytes;
    }
    this.device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ, 0, size);
    const bytes = staging.getMappedRange(0, size).slice(0);
    staging.unmap();
    return bytes;
  }

  destroy(): void {
    this.buffer?.destroy();
  }
}
