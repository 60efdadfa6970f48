/** Up to this many bytes are copied by a loop, since a view costs more. */
const FEW_BYTES = 64;

/** A growing list of bytes, in memory that other threads can read. */
export class SharedBytes {
  length = 0;
  private buffer = Buffer.from(new SharedArrayBuffer(0));

  view(from = 0, to = this.length): Uint8Array {
    return new Uint8Array(this.buffer.buffer, from, to - from);
  }

  append(source: Uint8Array, from = 0, to = source.length): void {
    const start = this.length;
    if (start + to - from > this.buffer.length) {
      const full = this.view();
      this.buffer = Buffer.from(new SharedArrayBuffer(2 * (start + to - from)));
      this.buffer.set(full);
    }
    const { buffer } = this;
    this.length += to - from;
    // Into shared memory, `set` may copy one byte at a time, and `fill` does not.
    if (to - from > FEW_BYTES) buffer.fill(source.subarray(from, to), start, this.length);
    else for (let i = from, at = start; i < to; i++) buffer[at++] = source[i];
  }
}
