/**
 * Prints numbers into bytes, with the fewest digits that read back as the same value and in the notation of `String`.
 * Each function takes the place to write at and the code of the decimal mark, and gives the place after the number.
 * A value is named by its index, since passing a float to a function would allocate it.
 */
const POWERS = Float64Array.from({ length: 56 }, (_, i) => Number(`1e${i}`));
/** Powers of ten up to this one are exact. */
const EXACT = 22;
/** This exceeds the relative rounding error of a product with an inexact power of ten. */
const DOUBT = 2 ** -50;
const [MINUS, PLUS, ZERO, POINT, E] = ['-', '+', '0', '.', 'e'].map((character) => character.charCodeAt(0));
const SMALLEST = -46;
const LARGEST = 39;
const DECADES = Float64Array.from({ length: LARGEST - SMALLEST + 1 }, (_, i) => Number(`1e${i + SMALLEST}`));
/** For each exponent of a float32, the last of `DECADES` that its values may reach. */
const REACH = Uint8Array.from({ length: 255 }, (_, i) => Math.floor((i - 126) * Math.log10(2)) - SMALLEST);

const single = new Float32Array(1);
const bits = new Int32Array(single.buffer);

/** Returns the decimal exponent of the first digit, for a magnitude that a float32 can have. */
function decadeOf(size: number): number {
  single[0] = size;
  let reach = REACH[bits[0] >> 23];
  while (size < DECADES[reach]) reach--;
  return reach + SMALLEST;
}

function countOf(digits: number): number {
  if (digits < 1e4) return digits < 100 ? (digits < 10 ? 1 : 2) : digits < 1e3 ? 3 : 4;
  if (digits < 1e7) return digits < 1e5 ? 5 : digits < 1e6 ? 6 : 7;
  return digits < 1e8 ? 8 : digits < 1e9 ? 9 : 10;
}

/** Prints `count` digits, with the decimal mark before the last `places` of them if that is above 0. */
function printDigits(
  bytes: Uint8Array,
  at: number,
  digits: number,
  count: number,
  places: number,
  mark: number,
): number {
  const end = at + count + (places > 0 ? 1 : 0);
  const marked = places > 0 ? end - 1 - places : -1;
  const zero = ZERO | 0;
  for (let i = end - 1, rest = digits | 0; i >= at; i--) {
    if (i === marked) bytes[i--] = mark;
    const next = (rest / 10) | 0;
    bytes[i] = (zero + rest - Math.imul(10, next)) | 0;
    rest = next;
  }
  return end;
}

/** Prints `digits` / 10^places, where `digits` is above 0 and fits in 30 bits. */
function printDecimal(bytes: Uint8Array, at: number, digits: number, places: number, mark: number): number {
  for (; digits % 10 === 0; places--) digits = (digits / 10) | 0;
  const count = countOf(digits);
  const decade = count - 1 - places;
  if (decade < -6 || decade > 20) {
    at = printDigits(bytes, at, digits, count, count - 1, mark);
    bytes[at] = E;
    bytes[at + 1] = decade < 0 ? MINUS : PLUS;
    return printDigits(bytes, at + 2, Math.abs(decade), countOf(Math.abs(decade)), 0, mark);
  }
  at = printDigits(bytes, at, digits, Math.max(count, places + 1), places, mark);
  for (; places < 0; places++) bytes[at++] = ZERO;
  return at;
}

/** NaN stands for a missing value, and is left out. */
function printAny(bytes: Uint8Array, at: number, value: number, mark: number): number {
  const text = Number.isNaN(value) ? '' : String(value);
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    bytes[at++] = code === POINT ? mark : code;
  }
  return at;
}

/** Veltkamp's split: returns the upper half of a float64's bits. Products of halves are exact. */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/**
 * Prints a float64 from 1e-6 up to 1e8 that needs more than nine digits. It is scaled to 17 digits by Dekker's exact
 * product. Returns -1 in the rare case that is too close to call.
 */
function printLong(bytes: Uint8Array, at: number, values: Float64Array, index: number, mark: number): number {
  const size = Math.abs(values[index]);
  const places = 8 - decadeOf(size);
  const power = POWERS[places + 8];
  const product = size * power;
  const a = upperHalf(size);
  const b = upperHalf(power);
  const lost = a * b - product + a * (power - b) + (size - a) * b + (size - a) * (power - b);
  const high = Math.floor(product / 1e8);
  const rest = product - high * 1e8 + lost;

  single[0] = size;
  bits[0] &= 0x7f800000;
  // Next to a power of two, the gaps between float64s change.
  if (size <= single[0]) return -1;
  const reach = single[0] * power * 2 ** -53;
  for (let unit = 100; ; unit /= 10) {
    const low = Math.floor(rest / unit + 0.5) * unit;
    const off = Math.abs(low - rest);
    if (Math.abs(off - reach) < 1e-6 || unit / 2 - off < 1e-6 || low <= 0 || low >= 1e8) return -1;
    if (off > reach) continue;
    at = printDigits(bytes, at, high | 0, Math.max(9, places + 1), places, mark);
    at = printDigits(bytes, at, low | 0, 8, 0, mark);
    while (bytes[at - 1] === ZERO) at--;
    return at;
  }
}

export function printFloat64(bytes: Uint8Array, at: number, values: Float64Array, index: number, mark: number): number {
  const value = values[index];
  const size = Math.abs(value);
  const whole = size | 0;
  const start = value < 0 ? at + 1 : at;
  bytes[at] = MINUS;
  if (size === whole) return printDigits(bytes, start, whole, countOf(whole), 0, mark);
  // Times and swept values are short decimals, which this finds faster than a general conversion.
  if (size >= 1e-14 && size < 1e9) {
    const places = 8 - decadeOf(size);
    const digits = (size * POWERS[places] + 0.5) | 0;
    if (digits / POWERS[places] === size) return printDecimal(bytes, start, digits, places, mark);
  }
  const end = size >= 1e-6 && size < 1e8 ? printLong(bytes, start, values, index, mark) : -1;
  return end < 0 ? printAny(bytes, at, value, mark) : end;
}

/** Tries from six significant digits, which every float32 carries, up to the nine that always suffice. */
export function printFloat32(bytes: Uint8Array, at: number, values: Float64Array, index: number, mark: number): number {
  const value = values[index];
  const size = Math.abs(value);
  if (!(size > 0 && size < Infinity && Math.fround(size) === size)) return printFloat64(bytes, at, values, index, mark);
  bytes[at] = MINUS;
  const first = 5 - decadeOf(size);
  for (let places = first; ; places++) {
    const power = POWERS[Math.abs(places)];
    const digits = ((places < 0 ? size / power : size * power) + 0.5) | 0;
    const read = places < 0 ? digits * power : digits / power;
    const doubt = Math.abs(places) > EXACT ? read * DOUBT : 0;
    if (places === first + 3 || (Math.fround(read + doubt) === size && Math.fround(read - doubt) === size))
      return printDecimal(bytes, value < 0 ? at + 1 : at, digits, places, mark);
  }
}
