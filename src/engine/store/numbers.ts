/**
 * Prints numbers into bytes, with the fewest digits that read back as the same value and in the notation of `String`.
 * Each function takes the place to write at and the code of the decimal mark, and gives the place after the number.
 */
const POWERS = Float64Array.from({ length: 56 }, (_, i) => Number(`1e${i}`));
/** Powers of ten up to this one are exact. */
const EXACT = 22;
/** More than the rounding of a product with any other. */
const DOUBT = 2 ** -50;
const [MINUS, PLUS, ZERO, POINT, E] = ['-', '+', '0', '.', 'e'].map((character) => character.charCodeAt(0));
const [SMALLEST, LARGEST] = [-46, 39];
const DECADES = Float64Array.from({ length: LARGEST - SMALLEST + 2 }, (_, i) => Number(`1e${i + SMALLEST}`));

const single = new Float32Array(1);
const bits = new Uint32Array(single.buffer);

/** The power of ten of the first digit, for a size that a float32 can have. */
function decadeOf(size: number): number {
  single[0] = size;
  let decade = Math.floor(((bits[0] >>> 23) - 127) * Math.LOG10E * Math.LN2) + 1;
  while (size < DECADES[decade - SMALLEST]) decade--;
  return decade;
}

const shifted = (value: number, places: number): number =>
  places >= 0 ? value * POWERS[places] : value / POWERS[-places];

/** `count` digits, with the mark before the last `places` of them if that is above 0. */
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
  for (let i = end - 1, rest = digits | 0; i >= at; i--) {
    if (i === marked) bytes[i--] = mark;
    const next = (rest / 10) | 0;
    bytes[i] = ZERO + rest - 10 * next;
    rest = next;
  }
  return end;
}

/** `digits` / 10^places, where the digits are above 0 and fit 31 bits. */
function printDecimal(bytes: Uint8Array, at: number, digits: number, places: number, mark: number): number {
  for (digits |= 0; digits % 10 === 0; places--) digits = (digits / 10) | 0;
  let count = 1;
  while (digits >= POWERS[count]) count++;
  const decade = count - 1 - places;
  if (decade < -6 || decade > 20) {
    at = printDigits(bytes, at, digits, count, count - 1, mark);
    bytes[at] = E;
    bytes[at + 1] = decade < 0 ? MINUS : PLUS;
    return printDigits(bytes, at + 2, Math.abs(decade), Math.abs(decade) < 10 ? 1 : 2, 0, mark);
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

function printSign(bytes: Uint8Array, at: number, value: number): number {
  bytes[at] = MINUS;
  return value < 0 ? at + 1 : at;
}

export function printFloat64(bytes: Uint8Array, at: number, value: number, mark: number): number {
  const size = Math.abs(value);
  if (size === (size | 0)) {
    let count = 1;
    while (size >= POWERS[count]) count++;
    return printDigits(bytes, printSign(bytes, at, value), size, count, 0, mark);
  }
  // Times and swept values are short decimals, which this finds faster than a general conversion.
  if (size >= 1e-14 && size < 1e9) {
    const places = 8 - decadeOf(size);
    const digits = Math.round(size * POWERS[places]);
    if (digits / POWERS[places] === size) return printDecimal(bytes, printSign(bytes, at, value), digits, places, mark);
  }
  return printAny(bytes, at, value, mark);
}

/** From six significant digits, which every float32 carries, up to the nine that always suffice. */
export function printFloat32(bytes: Uint8Array, at: number, value: number, mark: number): number {
  const size = Math.abs(value);
  if (!(size > 0 && size < Infinity && Math.fround(size) === size)) return printFloat64(bytes, at, value, mark);
  const first = 5 - decadeOf(size);
  for (let places = first; ; places++) {
    const digits = Math.round(shifted(size, places));
    const [read, doubt] = [shifted(digits, -places), Math.abs(places) > EXACT ? DOUBT : 0];
    if (places === first + 3 || (Math.fround(read * (1 + doubt)) === size && Math.fround(read * (1 - doubt)) === size))
      return printDecimal(bytes, printSign(bytes, at, value), digits, places, mark);
  }
}
