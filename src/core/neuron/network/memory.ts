/** Gives the same object for a key as long as anything else holds it. */
export class WeakCache<T extends object> {
  private readonly known = new Map<string, WeakRef<T>>();
  private readonly registry = new FinalizationRegistry<string>((key) => {
    if (!this.known.get(key)?.deref()) this.known.delete(key);
  });

  get(key: string, make: () => T): T {
    let value = this.known.get(key)?.deref();
    if (!value) {
      value = make();
      this.known.set(key, new WeakRef(value));
      this.registry.register(value, key);
    }
    return value;
  }
}

interface ArrayType<T> {
  new (buffer: ArrayBufferLike): T;
  BYTES_PER_ELEMENT: number;
}

/** Makes an array of zeros that threads can share, where the platform allows it. */
function sharedArray<T>(Type: ArrayType<T>, length: number): T {
  const bytes = length * Type.BYTES_PER_ELEMENT;
  return new Type(typeof SharedArrayBuffer === 'undefined' ? new ArrayBuffer(bytes) : new SharedArrayBuffer(bytes));
}

export const sharedIndices = (length: number): Uint32Array => sharedArray<Uint32Array>(Uint32Array, length);
export const sharedSingles = (length: number): Float32Array => sharedArray<Float32Array>(Float32Array, length);
export const sharedDoubles = (length: number): Float64Array => sharedArray<Float64Array>(Float64Array, length);
