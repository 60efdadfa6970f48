/** The commands of a batch. Each dispatch reads its numbers from a record in one uniform buffer. */
import { RECORD_BYTES, type GpuBackend } from '../../backend/gpu/backend';

const WORDS = RECORD_BYTES / 4;

export class CommandList {
  readonly records: GPUBuffer;
  private readonly words: Int32Array<ArrayBuffer>;
  private readonly floats: Float32Array;
  private count = 0;
  private current: GPUCommandEncoder | undefined;
  private open: GPUComputePassEncoder | undefined;

  /** When `most` records are in use, the commands so far are submitted and the buffer is reused. */
  constructor(
    private readonly backend: GpuBackend,
    most: number,
  ) {
    this.records = backend.uniform(RECORD_BYTES * most);
    this.words = new Int32Array(most * WORDS);
    this.floats = new Float32Array(this.words.buffer);
  }

  get pass(): GPUComputePassEncoder {
    return (this.open ??= this.backend.beginPass(this.encoder, 'compute'));
  }

  /** The encoder for commands outside a pass. Asking for it ends the open pass. */
  get encoder(): GPUCommandEncoder {
    this.open?.end();
    this.open = undefined;
    return (this.current ??= this.backend.device.createCommandEncoder());
  }

  /** Adds a record of integers, of which the first are replaced by `floats`, and gives its offset in bytes. It may end the pass. */
  record(words: ArrayLike<number>, floats: ArrayLike<number> = []): number {
    if (this.count * WORDS === this.words.length) this.backend.submit(this.end());
    this.words.set(words, this.count * WORDS);
    this.floats.set(floats, this.count * WORDS);
    return RECORD_BYTES * this.count++;
  }

  /** Gives some dispatches a pass of their own, which the timeline shows as a transfer. */
  transfer(work: (pass: GPUComputePassEncoder) => void): void {
    this.open = this.backend.beginPass(this.encoder, 'transfer');
    work(this.open);
    this.open.end();
    this.open = undefined;
  }

  /** Uploads the records, and gives the encoder to be submitted next. What follows is recorded afresh. */
  end(): GPUCommandEncoder {
    const { encoder } = this;
    this.backend.device.queue.writeBuffer(this.records, 0, this.words, 0, this.count * WORDS);
    this.count = 0;
    this.current = undefined;
    return encoder;
  }

  destroy(): void {
    this.records.destroy();
  }
}
