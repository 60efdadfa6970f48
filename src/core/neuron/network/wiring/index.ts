import { present } from '../../../assert';
import type { NeuronScope } from '../../schema';
import { distanceBetween, placeCells } from '../layout';
import { sharedDoubles, sharedSingles, WeakCache } from '../memory';
import { PURPOSES, SourceDraws } from './draws';
import { keyOf, recipeOf, type ConnectionSpread, type WiringRecipe } from './recipe';
import { connect } from './rules';
import type { Wiring } from './types';

/**
 * Draws one value of a spread. `share` is how far along its population the source stands. A normal draw outside the
 * key's range is made again.
 */
function draw({ kind, a, b, min, max }: ConnectionSpread, draws: SourceDraws, share: number): number {
  if (kind !== 'normal') return a + (b - a) * (kind === 'range' ? share : draws.uniform());
  for (;;) {
    const value = a + b * draws.normal();
    if (value >= min && value <= max) return value;
  }
}

/** Sets each connection's value to a draw. */
function fill(
  values: Float32Array | Float64Array,
  starts: Uint32Array,
  recipe: WiringRecipe,
  key: 'weight' | 'delay',
): void {
  const spread = recipe[key];
  if (!spread) return;
  const draws = new SourceDraws(recipe.seed, recipe.stream, PURPOSES[key]);
  for (let source = 0; source < recipe.sources; source++) {
    if (starts[source] === starts[source + 1]) continue;
    draws.start(source);
    const share = source / Math.max(recipe.sources - 1, 1);
    for (let i = starts[source]; i < starts[source + 1]; i++) values[i] = draw(spread, draws, share);
  }
}

function strengthsOf(recipe: WiringRecipe, { starts, targets, strengths: listed }: Wiring): Float32Array | undefined {
  if (!recipe.weight) return listed;
  const strengths = sharedSingles(targets.length);
  fill(strengths, starts, recipe, 'weight');
  listed?.forEach((weight, i) => (strengths[i] *= weight));
  return strengths;
}

function delaysOf(recipe: WiringRecipe, { starts, targets, delays: listed }: Wiring): Float64Array | undefined {
  const { delay, speed, placements } = recipe;
  if (!delay && !speed) return listed;
  const delays = sharedDoubles(targets.length);
  fill(delays, starts, recipe, 'delay');
  listed?.forEach((time, i) => (delays[i] += time));
  if (speed) {
    const [from, to] = present(placements, 'placements').map(placeCells);
    for (let source = 0; source < recipe.sources; source++) {
      for (let i = starts[source]; i < starts[source + 1]; i++)
        delays[i] += distanceBetween(from, source, to, targets[i]) / speed;
    }
  }
  return delays;
}

const cache = new WeakCache<Wiring>();

/**
 * Makes a projection's connections at one point. A `weight` or `delay` that is no spread is left out, so that points
 * which differ only there share one wiring. With `sourceStride`, only every n-th source has its connections, which are
 * the same as in the whole.
 */
export function wiringOf(scope: NeuronScope, name: string, point = 0, sourceStride = 1): Wiring {
  const recipe = recipeOf(scope, name, point);
  return cache.get(`${sourceStride} ${keyOf(recipe)}`, () => {
    const joined = connect(recipe, sourceStride);
    return { ...joined, strengths: strengthsOf(recipe, joined), delays: delaysOf(recipe, joined) };
  });
}
