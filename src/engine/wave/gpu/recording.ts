/** The commands of one submission. Each dispatch reads its step's numbers from a record in one uniform buffer. */
import { RECORD_BYTES } from '../../gpu/backend';
import { lengthOf, SHEET_OF_FIELD, walksOf, type Excerpt } from '../batch';
import type { GpuBlock } from './block';
import type { Exchange } from './split';

const WORDS = RECORD_BYTES / 4;

/** The start of `Step` in kernels/wave/sparse.wgsl. */
export interface StepRecord {
  stride: number;
  weight: number;
  signalsAt: number;
  samplesAt: number;
}

export class Recording {
  private readonly encoder: GPUCommandEncoder;
  private readonly words: Int32Array<ArrayBuffer>;
  private readonly floats: Float32Array;
  private count = 0;
  private open: GPUComputePassEncoder | undefined;

  constructor(
    private readonly device: GPUDevice,
    private readonly records: GPUBuffer,
    private readonly blocks: GpuBlock[],
    most: number,
  ) {
    this.encoder = device.createCommandEncoder();
    this.words = new Int32Array(most * WORDS);
    this.floats = new Float32Array(this.words.buffer);
  }

  stepRecord({ stride, weight, signalsAt, samplesAt }: StepRecord): number {
    const record = this.record([0, 0, signalsAt, samplesAt]);
    this.floats.set([stride, weight], record * WORDS);
    return record;
  }

  record(words: number[]): number {
    this.words.set(words, this.count * WORDS);
    return this.count++;
  }

  /** Has each block dispatch with a record, writing the pressure buffer of this parity. */
  each(
    parity: number,
    record: number,
    work: (block: GpuBlock, pass: GPUComputePassEncoder) => void,
    blocks = this.blocks,
  ): void {
    const pass = (this.open ??= this.encoder.beginComputePass());
    for (const block of blocks) {
      block.select(pass, parity, record);
      work(block, pass);
    }
  }

  exchange(parity: number, exchanges: Exchange[]): void {
    for (const { from, fromOffset, to, toOffset, length } of exchanges) {
      const [source, target] = [from, to].map((block) => this.blocks[block].pressures[parity]);
      this.close().copyBufferToBuffer(source, 4 * fromOffset, target, 4 * toOffset, 4 * length);
    }
  }

  /** Copies excerpts into the samples from `at` on, and returns where they end. */
  excerpts(parity: number, excerpts: Excerpt[], at: number): number {
    return excerpts.reduce((samplesAt, excerpt) => {
      for (const part of this.blocks) {
        const { buffer, origin } = part.block.layout.sheets[SHEET_OF_FIELD[excerpt.field]];
        const walks = walksOf(excerpt, part.block).flatMap((walk) => [
          walk.count,
          walk.first,
          walk.stride,
          walk.period,
          walk.offset,
          walk.limit,
          walk.step,
          0,
        ]);
        const record = this.record([0, 0, 0, samplesAt, origin, Number(buffer === 'state'), 0, 0, ...walks]);
        this.each(parity, record, (block, pass) => block.excerpt(pass, lengthOf(excerpt)), [part]);
      }
      return samplesAt + lengthOf(excerpt);
    }, at);
  }

  /** Uploads the records, and gives the encoder to be submitted next. */
  end(): GPUCommandEncoder {
    this.device.queue.writeBuffer(this.records, 0, this.words, 0, this.count * WORDS);
    return this.close();
  }

  private close(): GPUCommandEncoder {
    this.open?.end();
    this.open = undefined;
    return this.encoder;
  }
}
