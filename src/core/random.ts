/** Counter-based random numbers: a draw depends on its key and counter alone, never on earlier draws. */

export const THREEFRY = { rounds: 13, rotations: [13, 15, 26, 6, 17, 29, 16, 24], parity: 0x1bd11bda } as const;

/** Threefry-2x32 (Salmon et al. 2011), giving two unsigned words. */
export function threefry(key0: number, key1: number, counter0: number, counter1: number): [number, number] {
  // Every fourth round injects two of the key schedule's three words, which then rotate.
  let first = key1 | 0;
  let second = key0 ^ key1 ^ THREEFRY.parity;
  let third = key0 | 0;
  let a = (counter0 + key0) | 0;
  let b = (counter1 + key1) | 0;
  for (let round = 0; round < THREEFRY.rounds; round++) {
    const bits = THREEFRY.rotations[round & 7];
    a = (a + b) | 0;
    b = ((b << bits) | (b >>> (32 - bits))) ^ a;
    if ((round & 3) === 3) {
      a = (a + first) | 0;
      b = (b + second + ((round + 1) >> 2)) | 0;
      const used = first;
      first = second;
      second = third;
      third = used;
    }
  }
  return [a >>> 0, b >>> 0];
}

/** Hashes a path with FNV-1a to name its stream, so that adding or reordering other keys leaves its draws alone. */
export function streamOf(path: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < path.length; i++) hash = Math.imul(hash ^ path.charCodeAt(i), 0x01000193);
  return hash;
}

const unitInterval = (word: number): number => ((word >>> 9) + 0.5) / 2 ** 23;

export function uniform(seed: number, stream: number, entity: number, step: number): number {
  return unitInterval(threefry(seed, stream, entity, step)[0]);
}

/** A standard normal draw, by Box and Muller's method. */
export function normal(seed: number, stream: number, entity: number, step: number): number {
  const [a, b] = threefry(seed, stream, entity, step);
  return Math.sqrt(-2 * Math.log(unitInterval(a))) * Math.sin(2 * Math.PI * unitInterval(b));
}
