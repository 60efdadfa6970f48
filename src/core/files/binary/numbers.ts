/** Numbers from bytes. Like the kernels, this takes the machine to be little-endian. */

export type NumberArray =
  Float32Array | Float64Array | Int8Array | Int16Array | Int32Array | Uint8Array | Uint16Array | Uint32Array;

export interface NumberType {
  size: number;
  view(buffer: ArrayBufferLike, offset: number, count: number): NumberArray;
}

function native(Type: {
  BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBufferLike, offset: number, count: number): NumberArray;
}): NumberType {
  return { size: Type.BYTES_PER_ELEMENT, view: (buffer, offset, count) => new Type(buffer, offset, count) };
}

function wide(High: typeof Int32Array | typeof Uint32Array): NumberType {
  return {
    size: 8,
    view(buffer, offset, count) {
      const [low, high] = [Uint32Array, High].map((Type) => native(Type).view(buffer, offset, 2 * count));
      return new Float64Array(count).map((_, i) => high[2 * i + 1] * 2 ** 32 + low[2 * i]);
    },
  };
}

function fromHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

export const NUMBER_TYPES = {
  float16: {
    size: 2,
    view: (buffer, offset, count) => new Float32Array(new Uint16Array(buffer, offset, count)).map(fromHalf),
  },
  float32: native(Float32Array),
  float64: native(Float64Array),
  int8: native(Int8Array),
  int16: native(Int16Array),
  int32: native(Int32Array),
  int64: wide(Int32Array),
  uint8: native(Uint8Array),
  uint16: native(Uint16Array),
  uint32: native(Uint32Array),
  uint64: wide(Uint32Array),
} satisfies Record<string, NumberType>;

function swapped(bytes: Uint8Array, size: number): Uint8Array {
  const result = new Uint8Array(bytes.length);
  for (let i = 0; i < bytes.length; i++) result[i] = bytes[i ^ (size - 1)];
  return result;
}

/** Shares the memory of `bytes` where byte order and alignment allow, and never writes to it. */
export function numbersFromBytes(bytes: Uint8Array, type: NumberType, bigEndian = false): NumberArray {
  let source = bytes;
  if (bigEndian) source = swapped(bytes, type.size);
  else if (bytes.byteOffset % type.size !== 0) source = new Uint8Array(bytes);
  return type.view(source.buffer, source.byteOffset, source.length / type.size);
}

/** Decodes one character from each byte. The bytes are spread as arguments, so this suits only short headers. */
export function latin1(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes);
}

/** The first bytes of a file as text, to compare with a format's magic number. */
export const leadingText = (bytes: Uint8Array): string => latin1(bytes.subarray(0, 8));
