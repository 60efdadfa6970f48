/**
 * Prints numbers into bytes, with the fewest digits that read back as the same value and in the notation of `String`.
 * Each function takes the place to write at and the code of the decimal mark, and gives the place after the number.
 * It may write over a few bytes past that place.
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

/** The four characters of each number below 10,000, with the first in the lowest byte. */
const QUADS = new Uint32Array(1e4).map(
  (_, i) => 0x30303030 + ((i / 1e3) | 0) + (((i / 100) % 10) << 8) + (((i / 10) % 10) << 16) + ((i % 10) << 24),
);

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

/** Prints exactly `count` digits, with zeros in front. `digits` fits in 31 bits. */
function printDigits(text: DataView, at: number, digits: number, count: number): number {
  const end = at + count;
  if (count <= 4) {
    text.setUint32(at, QUADS[digits] >>> (32 - 8 * count), true);
    return end;
  }
  const upper = (digits / 1e4) | 0;
  if (count <= 8) text.setUint32(at, QUADS[upper] >>> (64 - 8 * count), true);
  else printDigits(text, at, upper, count - 4);
  text.setUint32(end - 4, QUADS[digits - Math.imul(upper, 1e4)], true);
  return end;
}

/** Prints `digits` / 10^places with exactly `places` decimals, of which there is at least one. */
function printFixed(text: DataView, at: number, digits: number, places: number, mark: number): number {
  const whole = (digits / POWERS[places]) | 0;
  at = printDigits(text, at, whole, countOf(whole));
  text.setUint8(at, mark);
  return printDigits(text, at + 1, (digits - whole * POWERS[places]) | 0, places);
}

/** Drops the zeros at the end of a number that has a decimal mark, and the mark if nothing else follows it. */
function trimmed(text: DataView, end: number, mark: number): number {
  while (text.getUint8(end - 1) === ZERO) end--;
  return text.getUint8(end - 1) === mark ? end - 1 : end;
}

/** Prints `digits` / 10^places, where `digits` is above 0 and fits in 30 bits. */
function printDecimal(text: DataView, at: number, digits: number, places: number, mark: number): number {
  const count = countOf(digits);
  const decade = count - 1 - places;
  if (decade < -6 || decade > 20) {
    at =
      count > 1 ? trimmed(text, printFixed(text, at, digits, count - 1, mark), mark) : printDigits(text, at, digits, 1);
    text.setUint8(at, E);
    text.setUint8(at + 1, decade < 0 ? MINUS : PLUS);
    return printDigits(text, at + 2, Math.abs(decade), countOf(Math.abs(decade)));
  }
  if (places > 0) return trimmed(text, printFixed(text, at, digits, places, mark), mark);
  at = printDigits(text, at, digits, count);
  return places < 0 ? printDigits(text, at, 0, -places) : at;
}

/** NaN stands for a missing value, and is left out. */
function printAny(text: DataView, at: number, value: number, mark: number): number {
  const characters = Number.isNaN(value) ? '' : String(value);
  for (let i = 0; i < characters.length; i++) {
    const code = characters.charCodeAt(i);
    text.setUint8(at++, code === POINT ? mark : code);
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
function printLong(text: DataView, at: number, values: Float64Array, index: number, mark: number): number {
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
    return trimmed(text, printDigits(text, printFixed(text, at, high | 0, places, mark), low | 0, 8), mark);
  }
}

export function printFloat64(text: DataView, at: number, values: Float64Array, index: number, mark: number): number {
  const value = values[index];
  const size = Math.abs(value);
  const whole = size | 0;
  const start = value < 0 ? at + 1 : at;
  text.setUint8(at, MINUS);
  if (size === whole) return printDigits(text, start, whole, countOf(whole));
  // Times and swept values are short decimals, which this finds faster than a general conversion.
  if (size >= 1e-14 && size < 1e9) {
    const places = 8 - decadeOf(size);
    const digits = (size * POWERS[places] + 0.5) | 0;
    if (digits / POWERS[places] === size) return printDecimal(text, start, digits, places, mark);
    // Spike times are longer. No two decimals of 15 digits read back as the same float64.
    if (size >= 1e-6 && size < 1e8) {
      const long = Math.floor(size * POWERS[places + 6] + 0.5);
      if (long / POWERS[places + 6] === size) {
        const high = Math.floor(long / 1e6);
        const end = printDigits(text, printFixed(text, start, high | 0, places, mark), (long - high * 1e6) | 0, 6);
        return trimmed(text, end, mark);
      }
    }
  }
  const end = size >= 1e-6 && size < 1e8 ? printLong(text, start, values, index, mark) : -1;
  return end < 0 ? printAny(text, at, value, mark) : end;
}

/** Tries from six significant digits, which every float32 carries, up to the nine that always suffice. */
export function printFloat32(text: DataView, at: number, values: Float64Array, index: number, mark: number): number {
  const value = values[index];
  const size = Math.abs(value);
  if (!(size > 0 && size < Infinity && Math.fround(size) === size)) return printFloat64(text, at, values, index, mark);
  text.setUint8(at, MINUS);
  const first = 5 - decadeOf(size);
  for (let places = first; ; places++) {
    const power = POWERS[Math.abs(places)];
    const digits = ((places < 0 ? size / power : size * power) + 0.5) | 0;
    const read = places < 0 ? digits * power : digits / power;
    const doubt = Math.abs(places) > EXACT ? read * DOUBT : 0;
    if (places === first + 3 || (Math.fround(read + doubt) === size && Math.fround(read - doubt) === size))
      return printDecimal(text, at + Number(value < 0), digits, places, mark);
  }
}
