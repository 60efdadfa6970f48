/** Frames on a byte stream: each is a length, as a little-endian uint32, and that many bytes. */
import type { Readable, Writable } from 'node:stream';

const HEADER_BYTES = 4;

export function writeFrame(output: Writable, body: Uint8Array): void {
  output.write(new Uint8Array(Uint32Array.of(body.length).buffer));
  output.write(body);
}

/** A frame that is longer than `limit`, or that makes the listener throw, destroys the stream with that error. */
export function readFrames(input: Readable, listener: (body: Buffer) => void, limit = Infinity): void {
  let length: number | undefined;
  const drain = (): void => {
    for (let bytes; (bytes = input.read(length ?? HEADER_BYTES) as Buffer | null);) {
      // A stream that has ended gives whatever it has left.
      if (bytes.length < (length ?? HEADER_BYTES)) return;
      if (length === undefined) {
        length = bytes.readUInt32LE();
        if (length === 0 || length > limit) throw new Error(`A frame of ${length} bytes is not allowed.`);
      } else {
        length = undefined;
        listener(bytes);
      }
    }
  };
  input.on('readable', () => {
    try {
      drain();
    } catch (error) {
      input.destroy(error as Error);
    }
  });
}
