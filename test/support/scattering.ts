/** Exact steady fields in float64, for a plane wave exp(ikx) of unit amplitude. A complex number is [re, im]. */
import { range } from './numbers';
import { sum } from './wave-reference';

export const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
const over = (z, [c, d]) => times(z, [c, -d]).map((part) => part / (c * c + d * d));
const plus = ([a, b], [c, d]) => [a + c, b + d];
export const turn = (angle) => [Math.cos(angle), Math.sin(angle)];
export const apart = ([a, b], [c, d]) => Math.hypot(a - c, b - d);

const integral = (f, to, count = 4000) => (to / count) * sum(range(count).map((i) => f(((i + 0.5) * to) / count)));

/** Hankel's function of the first kind, from the integrals of Bessel and Schläfli. */
function hankel(n, x) {
  const tail = integral(
    (t) => (Math.exp(n * t) + (-1) ** n * Math.exp(-n * t)) * Math.exp(-x * Math.sinh(t)),
    6,
    20000,
  );
  const [j, y] = [Math.cos, Math.sin].map((part) => integral((t) => part(x * Math.sin(t) - n * t), Math.PI));
  return [j / Math.PI, (y - tail) / Math.PI];
}

/** Its value and its slope. */
function withSlope(n, x) {
  const value = hankel(n, x);
  return [value, plus(times(value, [n / x, 0]), times(hankel(n + 1, x), [-1, 0]))];
}

/** At some angles on a ring around a cylinder, which is a solid, or a fluid with a speed and a density relative to the outside. */
export function aroundCylinder({ k, radius, filling }, distance, angles) {
  const modes = range(Math.ceil(k * radius) + 8).map((n) => {
    const [value, slope] = withSlope(n, k * radius);
    const inner = filling.solid ? undefined : withSlope(n, (k * radius) / filling.speed).map(([real]) => real);
    // The field meets a·slope = b·value at the surface.
    const [a, b] = inner
      ? [inner[0], inner[1] / (filling.speed * filling.density)]
      : filling.solid === 'rigid'
        ? [1, 0]
        : [0, 1];
    const strength = over([b * value[0] - a * slope[0], 0], plus(times(slope, [a, 0]), times(value, [-b, 0])));
    return times(times(strength, hankel(n, k * distance)), times(turn((n * Math.PI) / 2), [n ? 2 : 1, 0]));
  });
  return angles.map((angle) =>
    modes.reduce(
      (all, mode, n) => plus(all, times(mode, [Math.cos(n * angle), 0])),
      turn(k * distance * Math.cos(angle)),
    ),
  );
}

/** What passes a slab with a speed and a density relative to the outside, over the wave that would be there without it. */
export function throughSlab(k, thickness, { speed, density }, angle = 0) {
  const [outer, inner] = [k * Math.cos(angle), k * Math.sqrt(1 / speed ** 2 - Math.sin(angle) ** 2)];
  const ratio = (density * outer) / inner;
  return over(turn(-outer * thickness), [
    Math.cos(inner * thickness),
    (-(ratio + 1 / ratio) / 2) * Math.sin(inner * thickness),
  ]);
}

/** The complex amplitude of a steady trace of period 1, against a source of sin(2πt), from its last two periods. */
export function phasorOf(moments, values) {
  const last = range(moments.length).filter((i) => moments[i] > moments.at(-1) - 2 + 1e-9);
  const part = (wave) => (2 * sum(last.map((i) => values[i] * wave(2 * Math.PI * moments[i])))) / last.length;
  return [part(Math.sin), -part(Math.cos)];
}
