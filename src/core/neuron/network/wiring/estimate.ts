import type { Values } from '../../../experiment/scope';
import { formatCount, plural } from '../../../format';
import { refuse, type Problem } from '../../../problem';
import type { NeuronScope, Projection } from '../../schema';
import { greatestDistance, placementOf } from '../layout';
import { cutoffOf } from './distance';
import { GREATEST_NORMAL } from './draws';
import { isDrawn, projectionOf, recipeOf, type WiringRecipe } from './recipe';
import { expectedCount, withMargin } from './rules';

const MAX_CONNECTIONS = 1e9;

export const greatest = (values: Values): number =>
  typeof values === 'number' ? values : values.reduce((a, b) => Math.max(a, b));
const least = (values: Values): number =>
  typeof values === 'number' ? values : values.reduce((a, b) => Math.min(a, b));

/** Gives a recipe with no fewer connections than that of any point. */
function densest(scope: NeuronScope, name: string): WiringRecipe {
  const projection = projectionOf(scope, name);
  const { connect } = projection;
  const recipe = recipeOf(scope, name, 0);
  const { rule } = recipe;
  if ('probability' in connect && 'probability' in rule)
    rule.probability = greatest(scope.perPoint(connect.probability));
  if (connect.kind === 'distance' && rule.kind === 'distance' && recipe.placements) {
    rule.range = greatest(scope.perPoint(connect.range));
    const spacing = scope.settings.populations.get(projection.to)?.layout?.spacing;
    if (spacing) recipe.placements[1].spacing = least(scope.perPoint(spacing));
  }
  return recipe;
}

function longestDraw(scope: NeuronScope, { delay }: Projection): number {
  const source = scope.sourceOf(delay);
  if (!('parts' in source)) return 0;
  const [a, b] = source.parts.map((part) => greatest(scope.perPoint(part)));
  return source.kind === 'normal' ? Math.min(a + GREATEST_NORMAL * b, delay.field.max) : Math.max(a, b);
}

function longestTravel(scope: NeuronScope, projection: Projection, { rule }: WiringRecipe): number {
  const { from, to, speed } = projection;
  if (!speed) return 0;
  const across = scope
    .distinct(`populations.${from}.layout`, `populations.${to}.layout`)
    .reduce(
      (most, point) => Math.max(most, greatestDistance(placementOf(scope, from, point), placementOf(scope, to, point))),
      0,
    );
  const longest = rule.kind === 'distance' ? Math.min(across, cutoffOf(rule)) : across;
  return ((1 + 1e-9) * longest) / (1000 * least(scope.perPoint(speed)));
}

function checkOneToOne({ sources, targets, pairs }: WiringRecipe, { from, to }: Projection, path: string): void {
  if (pairs === 'later')
    refuse(path, 'A gap junction cannot join a cell to itself. Choose another kind, or another "to".');
  if (sources !== targets) {
    refuse(
      path,
      `"oneToOne" needs equal sizes, but "${from}" has ${plural(sources, 'cell')} and "${to}" has ${formatCount(targets)}. Change a size, or choose another kind.`,
    );
  }
}

const REMEDIES = {
  all: 'Use fewer cells, or connect them by "random" or "distance".',
  random: 'Lower "probability", or use fewer cells.',
  distance: 'Lower "range" or "probability", or use fewer cells.',
};

/** Checks a projection's `connect`, and bounds its size over the scope's points, without making its connections. */
export function estimateWiring(
  scope: NeuronScope,
  name: string,
): { count: number; bytes: number; longestDelay: number; warnings: Problem[] } {
  const projection = projectionOf(scope, name);
  const { kind } = projection.connect;
  const path = `projections.${name}.connect`;
  const recipe = densest(scope, name);
  const { rule, sources, targets } = recipe;
  if (kind === 'oneToOne') checkOneToOne(recipe, projection, path);
  const expected = expectedCount(recipe);
  if (expected > MAX_CONNECTIONS && kind !== 'edges' && kind !== 'oneToOne') {
    refuse(
      path,
      `This makes ${kind === 'distance' ? 'up to' : 'about'} ${formatCount(expected)} connections. The limit is ${formatCount(MAX_CONNECTIONS)}. ${REMEDIES[kind]}`,
    );
  }
  const varies = isDrawn(rule) || rule.kind === 'distance';
  const count = Math.min(
    varies ? withMargin(expected) : Math.ceil(expected),
    rule.kind === 'edges' ? Infinity : sources * targets,
  );

  const listed = rule.kind === 'edges' ? rule.listed : undefined;
  const warnings = listed?.warnings.map((message) => ({ path: `${path}.file`, message })) ?? [];
  if (expected === 0 && (kind === 'all' || (rule.kind === 'distance' && rule.probability > 0))) {
    const remedy =
      kind === 'all' ? 'The one cell has no other to join.' : 'No cell has another in range. Raise "range".';
    warnings.push({ path, message: `This makes no connections. ${remedy}` });
  }
  const timed = (recipe.delay ?? recipe.speed ?? listed?.wiring.delays) !== undefined;
  const weighted = (recipe.weight ?? listed?.wiring.strengths) !== undefined;
  return {
    count,
    bytes: 4 * (sources + 1) + count * (4 + (weighted ? 4 : 0) + (timed ? 8 : 0)),
    longestDelay: timed
      ? (listed?.longestDelay ?? 0) + longestDraw(scope, projection) + longestTravel(scope, projection, recipe)
      : 0,
    warnings,
  };
}
