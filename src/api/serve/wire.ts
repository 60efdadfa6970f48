/**
 * What `spikewave serve` and its clients send each other; docs/serve.md describes it. A message is one frame of
 * MessagePack. Its typed arrays follow in frames of their own, so that they are not copied and may have any size.
 */
import type { Readable, Writable } from 'node:stream';
import { addExtension, Packr } from 'msgpackr/pack';
import { Unpackr } from 'msgpackr/unpack';
import { InputError, messageOf, refuse, type Problem } from '../../core/problem';
import type { RpcChannel } from '../../engine/host/channel';
import { readFrames, writeFrame } from '../../engine/host/frames';

/** The server's first bytes, followed by its version and a newline. No login banner holds a NUL. */
export const GREETING = '\0spikewave-serve ';

export const MAX_FRAME_BYTES = 2 ** 26;
/** Arrays go in frames of this size, which the reader copies while they are still in cache. */
const ARRAY_FRAME_BYTES = 2 ** 20;

const DTYPES = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
  float64: Float64Array,
};
type Dtype = keyof typeof DTYPES;

/** Stands in a message for a typed array whose bytes follow it. */
class ArrayHeader {
  constructor(
    readonly dtype: Dtype,
    readonly length: number,
  ) {}
}

/** The arrays of the message that is being unpacked, in order. msgpackr gives an extension no other context. */
const announced: ArrayBufferView[] = [];

addExtension({
  Class: ArrayHeader,
  type: 1,
  pack: ({ dtype, length }: ArrayHeader) => Buffer.from(`${dtype} ${length}`),
  unpack(bytes) {
    const [dtype, length] = Buffer.from(bytes).toString().split(' ');
    if (!Object.hasOwn(DTYPES, dtype)) throw new Error('An array has an unknown dtype.');
    const array = new DTYPES[dtype as Dtype](Number(length));
    announced.push(array);
    return array;
  },
});

/** A copy of `value` with a header in place of each typed array. The arrays are added to `arrays`. */
function withHeaders(value: unknown, arrays: ArrayBufferView[]): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => withHeaders(item, arrays));
  if (!ArrayBuffer.isView(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withHeaders(item, arrays)]));
  const dtype = (Object.keys(DTYPES) as Dtype[]).find((name) => value instanceof DTYPES[name]);
  if (!dtype) throw new Error(`A ${value.constructor.name} cannot be sent.`);
  arrays.push(value);
  return new ArrayHeader(dtype, (value as Uint8Array).length);
}

/** Carries plain objects, lists, scalars and typed arrays. An array must not change after it has been posted. */
export function wireChannel(input: Readable, output: Writable): RpcChannel {
  const packer = new Packr({ useRecords: false, variableMapSize: true });
  const unpacker = new Unpackr({ useRecords: false, int64AsType: 'number' });
  return {
    post(message) {
      const arrays: ArrayBufferView[] = [];
      const body = packer.pack(withHeaders(message, arrays));
      if (body.length > MAX_FRAME_BYTES)
        refuse('', `A message may hold ${MAX_FRAME_BYTES / 2 ** 20} MiB besides its arrays, and this one is larger.`);
      output.cork();
      writeFrame(output, body);
      for (const { buffer, byteOffset, byteLength } of arrays) {
        for (let at = 0; at < byteLength; at += ARRAY_FRAME_BYTES)
          writeFrame(output, new Uint8Array(buffer, byteOffset + at, Math.min(ARRAY_FRAME_BYTES, byteLength - at)));
      }
      output.uncork();
    },
    on(listener) {
      let message: unknown;
      /** The arrays whose bytes are still to come, with the next one last. */
      let awaited: ArrayBufferView[] = [];
      let filled = 0;
      const onFrame = (body: Buffer): void => {
        const array = awaited.at(-1);
        if (array) {
          new Uint8Array(array.buffer, filled, body.length).set(body);
          filled = (filled + body.length) % array.byteLength;
          if (filled === 0) awaited.pop();
        } else {
          announced.length = 0;
          message = unpacker.unpack(body);
          if (typeof message !== 'object' || message === null) throw new Error('A message is not a map.');
          awaited = announced.splice(0).filter(({ byteLength }) => byteLength > 0);
          awaited.reverse();
        }
        if (awaited.length > 0) return;
        listener(message);
        message = undefined;
      };
      readFrames(input, onFrame, MAX_FRAME_BYTES);
    },
  };
}

/** An error as it travels. `type` is the error's name, such as InputError, DeviceError or AbortError. */
export interface WireError {
  type: string;
  message: string;
  problems?: Problem[];
  /** The system's code, such as ENOSPC. */
  code?: string;
}

export function errorToWire(error: unknown): WireError {
  const { name, code } = error instanceof Error ? (error as NodeJS.ErrnoException) : { name: 'Error', code: undefined };
  return {
    type: name,
    message: messageOf(error),
    ...(error instanceof InputError && { problems: error.problems }),
    ...(typeof code === 'string' && { code }),
  };
}

export function errorFromWire({ type, message, problems, code }: WireError): Error {
  return Object.assign(problems ? new InputError(problems) : new Error(), { name: type, message }, code && { code });
}
