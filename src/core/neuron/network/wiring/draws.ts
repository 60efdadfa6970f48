import { threefry } from '../../../random';

/** Each purpose has draws of its own, so that a spread of weights leaves the connections and delays as they are. */
export const PURPOSES = { connect: 0, weight: 1, delay: 2 } as const;

/** No result of `normal` is larger. */
export const GREATEST_NORMAL = Math.sqrt(2 * 33 * Math.LN2);

/** The draws of one source cell: xoshiro128** (Blackman and Vigna 2021), started from the cell's Threefry counter. */
export class SourceDraws {
  private readonly state = new Int32Array(4);

  constructor(
    private readonly seed: number,
    private readonly stream: number,
    private readonly purpose: number,
  ) {}

  start(source: number): void {
    for (let half = 0; half < 2; half++) {
      const words = threefry(this.seed, this.stream, source, 2 * this.purpose + half);
      this.state[2 * half] = words[0];
      this.state[2 * half + 1] = words[1];
    }
  }

  /** Draws a uniform number that is never 0 or 1. */
  uniform(): number {
    const { state } = this;
    const fivefold = Math.imul(state[1], 5);
    const word = Math.imul((fivefold << 7) | (fivefold >>> 25), 9);
    const shifted = state[1] << 9;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = (state[3] << 11) | (state[3] >>> 21);
    return ((word >>> 0) + 0.5) / 2 ** 32;
  }

  /** Draws a standard normal number by the Box-Muller transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(this.uniform())) * Math.sin(2 * Math.PI * this.uniform());
  }

  /** Draws how many Bernoulli trials fail before one succeeds (geometric skipping). `scale` is from `skipScale`. */
  skip(scale: number): number {
    return scale === 0 ? 0 : Math.floor(Math.log(this.uniform()) * scale);
  }
}

export const skipScale = (chance: number): number => (chance >= 1 ? 0 : -1 / Math.abs(Math.log1p(-chance)));
