/** A recipe holds the plain values that a wiring is made from. Equal recipes give equal wirings. */
import { present } from '../../../assert';
import { streamOf } from '../../../random';
import type { Quantity, SpreadKind } from '../../../schema/fields';
import { sizeOf } from '../../cells';
import type { Connect, NeuronScope, Projection } from '../../schema';
import { placementOf, type CellPlacement } from '../layout';
import { edgeWiringOf, type EdgeWiring } from './edge-list';

export interface ConnectionSpread {
  kind: SpreadKind;
  a: number;
  b: number;
  min: number;
  max: number;
}

export interface DistanceRule {
  kind: 'distance';
  probability: number;
  range: number;
  profile: Extract<Connect, { kind: 'distance' }>['profile'];
}

export type ConnectionRule =
  { kind: 'oneToOne' } | { kind: 'random'; probability: number } | DistanceRule | { kind: 'edges'; listed: EdgeWiring };

export interface WiringRecipe {
  sources: number;
  targets: number;
  /** The projection ends on the population that it starts from. */
  recurrent: boolean;
  /** The targets open to a source: any, all but itself, or those after it. */
  pairs: 'any' | 'others' | 'later';
  rule: ConnectionRule;
  /** The seed is 0 where nothing is drawn. */
  seed: number;
  stream: number;
  weight?: ConnectionSpread;
  delay?: ConnectionSpread;
  /** The conduction speed, in um/ms. */
  speed?: number;
  /** The placements of the sources and the targets, where distances matter. */
  placements?: [CellPlacement, CellPlacement];
}

export const projectionOf = (scope: NeuronScope, name: string): Projection =>
  present(scope.settings.projections.get(name), `projection ${name}`);

function spreadOf(scope: NeuronScope, quantity: Quantity, point: number): ConnectionSpread | undefined {
  const source = scope.sourceOf(quantity);
  if (!('parts' in source)) return undefined;
  const [a, b] = source.parts.map(scope.at(point));
  return { kind: source.kind, a, b, min: quantity.field.min, max: quantity.field.max };
}

function ruleOf(scope: NeuronScope, name: string, point: number): ConnectionRule {
  const { connect } = projectionOf(scope, name);
  const at = scope.at(point);
  switch (connect.kind) {
    case 'all':
      return { kind: 'random', probability: 1 };
    case 'oneToOne':
      return { kind: 'oneToOne' };
    case 'random':
      return { kind: 'random', probability: at(connect.probability) };
    case 'distance':
      return {
        kind: 'distance',
        probability: at(connect.probability),
        range: at(connect.range),
        profile: connect.profile,
      };
    case 'edges':
      return { kind: 'edges', listed: edgeWiringOf(scope, name, connect, point) };
  }
}

export function isDrawn(rule: ConnectionRule): boolean {
  if (!('probability' in rule) || rule.probability === 0) return false;
  return rule.probability < 1 || (rule.kind === 'distance' && rule.profile !== 'within');
}

function pairsOf({ from, to, connect, synapse }: Projection): WiringRecipe['pairs'] {
  if (from !== to) return 'any';
  if (synapse.kind === 'gap') return 'later';
  return 'self' in connect && !connect.self ? 'others' : 'any';
}

export function recipeOf(scope: NeuronScope, name: string, point: number): WiringRecipe {
  const projection = projectionOf(scope, name);
  const { from, to } = projection;
  const at = scope.at(point);
  const chemical = projection.synapse.kind !== 'gap';
  const rule = ruleOf(scope, name, point);
  const weight = spreadOf(scope, projection.weight, point);
  const delay = chemical ? spreadOf(scope, projection.delay, point) : undefined;
  const speed = chemical && projection.speed ? 1000 * at(projection.speed) : undefined;
  const drawn = isDrawn(rule) || [weight, delay].some((spread) => spread && spread.kind !== 'range');
  const placed = rule.kind === 'distance' || speed !== undefined;
  return {
    sources: sizeOf(scope, from, point),
    targets: sizeOf(scope, to, point),
    recurrent: from === to,
    pairs: pairsOf(projection),
    rule,
    seed: drawn ? at(scope.settings.seed) : 0,
    stream: streamOf(`projections.${name}`),
    weight,
    delay,
    speed,
    placements: placed ? [placementOf(scope, from, point), placementOf(scope, to, point)] : undefined,
  };
}

export function keyOf(recipe: WiringRecipe): string {
  return JSON.stringify(recipe.rule.kind === 'edges' ? { ...recipe, rule: recipe.rule.listed.id } : recipe);
}
