/** Formulas with a 0/0 at `root`, and the same functions of the distance `d` from it, written to lose no digits. */
const over = (f) => (x) => (x === 0 ? 1 : x / f(x));
const [exprelr, overSinh] = [over(Math.expm1), over(Math.sinh)];
const taylor = (x, n = 2) => (n > 120 ? 0 : (1 + x * taylor(x, n + 1)) / n);
/** (exp(x) − 1 − x) / x² */
const second = (x) => (Math.abs(x) < 1 ? taylor(x) : (Math.expm1(x) - x) / x ** 2);

export const GAPS = [
  ['(v+40)/(exp(v/10)-exp(-4))', -40, (d) => 10 * Math.exp(4) * exprelr(d / 10)],
  ['v/sinh(v/8)', 0, (d) => 8 * overSinh(d / 8)],
  ['(exp((v+30)/9)-1)/((v+30)/9)', -30, (d) => 1 / exprelr(d / 9)],
  ['(v+20)/(exp((v+20)/12)-exp(-(v+20)/12))', -20, (d) => 6 * overSinh(d / 12)],
  ['(v+50)/tanh((v+50)/5)', -50, (d) => 5 * over(Math.tanh)(d / 5)],
  ['(v+40)^2/(1-exp(-(v+40)/10))^2', -40, (d) => 100 * exprelr(-d / 10) ** 2],
  ['(exp(v/20)-1-v/20)*(v/20)^-2', 0, (d) => second(d / 20)],
  ['20/v-1/(exp(v/20)-1)', 0, (d) => second(d / 20) * exprelr(d / 20)],
  ['(exp(v/20)-0.5)/(exp(v/10)-0.25)', -20 * Math.LN2, (d) => 2 / (Math.exp(d / 20) + 1)],
  ['(v+40)/(2^((v+40)/10)-1)', -40, (d) => (10 / Math.LN2) * exprelr((d * Math.LN2) / 10)],
];

/** The same, with the root at the parameter `h` and a scale of `k`. */
export const MOVING_GAPS = [
  ['(v-h)/(exp(v/k)-exp(h/k))', (d, h, k) => k * Math.exp(-h / k) * exprelr(d / k)],
  ['(v-h)/sinh((v-h)/k)', (d, h, k) => k * overSinh(d / k)],
  ['(exp(v/k)-exp(h/k))/(exp(2*v/k)-exp(2*h/k))', (d, h, k) => Math.exp(-h / k) / (Math.exp(d / k) + 1)],
];
