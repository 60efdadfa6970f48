/** Bytes that are used again and again, since fresh memory costs more than filling it does. */
export class Scratch {
  private buffer = new ArrayBuffer(0);

  /** Gives a buffer of at least this size. It may hold anything. */
  take(bytes: number): ArrayBuffer {
    if (this.buffer.byteLength < bytes) this.buffer = new ArrayBuffer(Math.ceil(1.5 * bytes));
    return this.buffer;
  }
}
