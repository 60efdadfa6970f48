/**
 * A digest is all that the measures need of a probe at one time. A GPU may make it, and must get the same bits as the
 * host. So a float32 line is cut into spans, whose values are rounded to 22 bits below the greatest of them. Their
 * squares then have an exact sum, in integers and in float64 alike.
 */
import type { Floats } from '../../../core/wave/math/floats';
import { DIGEST } from '../../../core/wave/outputs/measures';

/** The squares of this many 22-bit integers add up to at most 2^53. */
export const SPAN = 512;
/** The words that kernels/wave/samples.wgsl writes for a span. */
export const SPAN_WORDS = 5;

/** For each exponent of a span's greatest magnitude, the factor that takes its values to 22 bits. */
const SCALES = Float64Array.from({ length: 256 }, (_, exponent) => 2 ** (148 - Math.max(exponent, 1)));

const single = new Float32Array(1);
const bits = new Int32Array(single.buffer);

/** Writes the digest of the values from `from` up to `to` at the start of `into`. */
export function digest(values: Floats, from: number, to: number, into: Float64Array): void {
  const isRounded = values instanceof Float32Array && to - from > 1;
  let level = 0;
  let squares = 0;
  for (let first = from; first < to; first += SPAN) {
    const end = Math.min(first + SPAN, to);
    let greatest = 0;
    for (let i = first; i < end; i++) if (Math.abs(values[i]) > greatest) greatest = Math.abs(values[i]);
    if (greatest > level) level = greatest;
    if (!isRounded) {
      for (let i = first; i < end; i++) squares += values[i] * values[i];
      continue;
    }
    single[0] = greatest;
    const scale = SCALES[bits[0] >> 23];
    let sum = 0;
    for (let i = first; i < end; i++) {
      const rounded = Math.floor(Math.abs(values[i]) * scale + 0.5);
      sum += rounded * rounded;
    }
    squares += sum / (scale * scale);
  }
  into[DIGEST.level] = Number.isNaN(squares) ? NaN : level;
  into[DIGEST.squares] = squares;
  into[DIGEST.middle] = values[(from + to) >> 1];
}

/** Joins the spans that a GPU has digested. `widths` has the positions of each probe, and repeats to their end. */
export function joinSpans(spans: Float32Array, widths: number[], into: Float64Array): Float64Array {
  const words = new Uint32Array(spans.buffer, spans.byteOffset, spans.length);
  let to = 0;
  for (let at = 0, probe = 0; at < spans.length; to += DIGEST.length, probe = (probe + 1) % widths.length) {
    let level = 0;
    let squares = 0;
    into[to + DIGEST.middle] = spans[at + 1];
    for (let first = 0; first < widths[probe]; first += SPAN, at += SPAN_WORDS) {
      const scale = SCALES[words[at] >> 23];
      level = Math.max(level, spans[at]);
      squares += (words[at + 2] * 2 ** 22 + words[at + 3] * 2 ** 12 + words[at + 4]) / (scale * scale);
    }
    into[to + DIGEST.level] = level;
    into[to + DIGEST.squares] = widths[probe] > 1 ? squares : level * level;
  }
  return into.subarray(0, to);
}
