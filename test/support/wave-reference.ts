/** Closed forms and a plain solver for waves, in float64. Nothing here comes from src. */
import { range } from './numbers';

const { PI, exp, hypot, cosh } = Math;
export const sum = (values) => values.reduce((all, value) => all + value, 0);
export const distance = (a, b) => hypot(...a.map((value, i) => value - b[i]));

/** A Ricker wavelet that peaks after 1.5 periods, with its integral and its slope. */
export function wavelet(frequency) {
  const a = (PI * frequency) ** 2;
  const shaped = (factor) => (time) => {
    const t = time - 1.5 / frequency;
    return a * t * t > 60 ? 0 : factor(t) * exp(-a * t * t);
  };
  return {
    integral: shaped((t) => t),
    at: shaped((t) => 1 - 2 * a * t * t),
    slope: shaped((t) => 2 * a * t * (2 * a * t * t - 3)),
  };
}

/** The pressure at distance r from a point source in open space, at a speed of 1. */
export function green(dimensions, signal, r, t) {
  if (dimensions === 1) return signal.integral(t - r) / 2;
  if (dimensions === 3) return signal.at(t - r) / (4 * PI * r);
  const du = 0.02;
  let total = signal.at(t - r) / 2;
  for (let u = du; r * cosh(u) < t; u += du) total += signal.at(t - r * cosh(u));
  return (total * du) / (2 * PI);
}

/** Rayleigh's integral, over patches `{place, area, delay}` of a surface that launches the signal from both faces. */
export function rayleigh(patches, signal, place, t) {
  const strength = { at: signal.slope };
  return sum(
    patches.map(
      ({ place: from, area, delay = 0 }) => 2 * area * green(place.length, strength, distance(from, place), t - delay),
    ),
  );
}

/** A source and its images, each `{place, sign}`, within `reach` of a box whose sides are listed x-, x+, y-, … */
export function images(source, points, sides, reach) {
  const alongAxis = (x, axis) => {
    const [length, low, high] = [points[axis] - 1, sides[2 * axis], sides[2 * axis + 1]];
    const found = [{ x, sign: 1 }];
    for (const first of [0, 1]) {
      let image = found[0];
      for (let side = first; image.x > -reach && image.x < length + reach; side = 1 - side) {
        const kind = side ? high : low;
        if (kind === 'absorbing') break;
        image =
          kind === 'periodic'
            ? { x: image.x + (first ? length : -length), sign: 1 }
            : { x: 2 * side * length - image.x, sign: kind === 'soft' ? -image.sign : image.sign };
        found.push(image);
      }
    }
    return found;
  };
  return source
    .map(alongAxis)
    .reduce(
      (all, found) =>
        all.flatMap(({ place, sign }) => found.map((one) => ({ place: [...place, one.x], sign: sign * one.sign }))),
      [{ place: [], sign: 1 }],
    );
}

/** The mean of some function of the wavenumber, over the amplitude spectrum of a Ricker wavelet. */
export function overSpectrum(frequency, of) {
  const shares = range(80).map((i) => (i + 0.5) / 20);
  const weights = shares.map((x) => x * x * exp(-x * x));
  return sum(shares.map((x, i) => weights[i] * of(2 * PI * frequency * x))) / sum(weights);
}

/** The leading term of the error in wave speed, for each order, in powers of kh. */
const SPEED_ERROR = { 2: 1 / 24, 4: 1 / 180, 8: 1 / 6300 };

/**
 * What the scheme may get wrong of a Ricker wavelet, as a share of its peak. The errors of speed in space and in time
 * shift the phase with distance, and change the amplitude by order + 1 times themselves. Eighth-order interpolation
 * adds 35/32768 (kh)^8 at the source, and again at the probe.
 */
export const schemeError = ({ frequency, distance, order, dt, spacing = 1 }) =>
  overSpectrum(frequency, (k) => {
    const speed = SPEED_ERROR[order] * (k * spacing) ** order + (k * dt) ** 2 / 24;
    return (k * distance + order + 1) * speed + (70 / 32768) * (k * spacing) ** 8;
  });

/** The Fourier transform of a trace at one frequency. */
export function transform(times, values, frequency) {
  const [re, im] = [Math.cos, Math.sin].map((part) =>
    sum(values.map((p, i) => p * part(2 * PI * frequency * times[i]))),
  );
  return { size: hypot(re, im), lag: Math.atan2(im, re) };
}

const factorial = (n) => (n < 2 ? 1 : n * factorial(n - 1));

/**
 * Leapfrog from rest in a closed box of unit spacing. Each link of the central second difference is divided by the
 * mean density along it. The arrays hold every point, with the last axis fastest.
 */
export function leapfrog({ points, sides, order, dt, steps, speed, density, pressure }) {
  const m = order / 2;
  const weight = (k) => (2 * (-1) ** (k + 1) * factorial(m) ** 2) / (k * k * factorial(m - k) * factorial(m + k));
  const strides = points.map((_, axis) => points.slice(axis + 1).reduce((a, b) => a * b, 1));
  const reflect = (x, axis) => {
    const last = points[axis] - 1;
    if (sides[2 * axis] === 'periodic') return [((x % last) + last) % last, 1];
    const soft = sides[2 * axis + Number(x > 0)] === 'soft';
    if (x >= 0 && x <= last) return [x, soft && x % last === 0 ? 0 : 1];
    const [inside, sign] = reflect(x < 0 ? -x : 2 * last - x, axis);
    return [inside, soft ? -sign : sign];
  };
  const neighbour = (index, along, offset) => {
    let [to, sign] = [0, 1];
    points.forEach((count, axis) => {
      const [x, flip] = reflect((Math.floor(index / strides[axis]) % count) + (axis === along ? offset : 0), axis);
      [to, sign] = [to + x * strides[axis], sign * flip];
    });
    return { to, sign };
  };
  const selves = pressure.map((_, i) => neighbour(i, 0, 0));
  const links = selves.map(({ to: self, sign: free }) =>
    points.flatMap((_, axis) =>
      [-1, 1].flatMap((way) => {
        let [mass, before] = [0, self];
        return range(m).map((j) => {
          const { to, sign } = neighbour(self, axis, way * (j + 1));
          [mass, before] = [mass + (density[before] + density[to]) / 2, to];
          return { to, sign, gain: (free * density[self] * (speed[self] * dt) ** 2 * weight(j + 1) * (j + 1)) / mass };
        });
      }),
    ),
  );
  const push = (p, i) => links[i].reduce((all, { to, sign, gain }) => all + gain * (sign * p[to] - p[i]), 0);
  let now = selves.map(({ to, sign }) => sign * pressure[to]);
  let earlier = now.map((p, i) => p + push(now, i) / 2);
  for (let step = 0; step < steps; step++) [now, earlier] = [now.map((p, i) => 2 * p - earlier[i] + push(now, i)), now];
  return now;
}
