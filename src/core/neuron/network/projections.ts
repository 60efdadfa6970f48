/** How spikes travel along the projections with chemical synapses. */
import { pick, snap, type Scope, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { NeuronSettings, Projection } from '../schema';
import { wiringOf, type Wiring } from './wiring';

/** Cells run alone for the shortest delay, but no longer than this. */
export const MAX_EPOCH = 64;

/** A projection at one point. */
export interface Route {
  wiring: Wiring;
  /** What a strength of 1 counts in fixed point: a power of two, at which no target's sum can overflow. */
  unit: number;
  /** In steps: of all connections, or of each. */
  delays: number | Int32Array;
}

export interface Link {
  name: string;
  /** Indices of groups. */
  from: number;
  to: number;
  /** For each point. */
  routes: Route[];
  sites: Int32Array;
  shortest: number;
  longest: number;
}

/** A value that all of a projection's connections share, at each point; `otherwise` if it is in the wiring. */
export const commonValue = (scope: Scope, quantity: Quantity, otherwise: number): Values =>
  'parts' in scope.sourceOf(quantity) ? otherwise : scope.perPoint(quantity);

export const delaySteps = (delay: number, dt: number): number => Math.round(snap((2 * delay) / dt) / 2);

function unitOf({ targets, strengths }: Wiring, size: number): number {
  const sums = new Float64Array(size);
  for (let i = 0; i < targets.length; i++) sums[targets[i]] += strengths ? strengths[i] : 1;
  const greatest = sums.reduce((a, b) => Math.max(a, b), 1e-20);
  return 2 ** Math.floor(30 - Math.log2(greatest));
}

const known = new WeakMap<Wiring, { unit: number; key?: string; route?: Route }>();

/** The same object while the wiring and the delay stay the same. */
function routeOf(wiring: Wiring, size: number, delay: number, dt: number): Route {
  const last = known.get(wiring) ?? { unit: unitOf(wiring, size) };
  const key = `${delay} ${dt}`;
  if (last.route && last.key === key) return last.route;
  const own = wiring.delays;
  const delays = own?.length
    ? new Int32Array(own.length).map((_, i) => delaySteps(delay + own[i], dt))
    : delaySteps(delay, dt);
  const route = { wiring, unit: last.unit, delays };
  known.set(wiring, { unit: last.unit, key, route });
  return route;
}

export function planLink(
  scope: Scope<NeuronSettings>,
  name: string,
  projection: Projection,
  all: Lanes[],
  dt: number,
): Link {
  const [from, to] = [projection.from, projection.to].map((end) => all.findIndex((lanes) => lanes.name === end));
  const delay = commonValue(scope, projection.delay, 0);
  const routes = Array.from(scope.points, (_, i) =>
    routeOf(wiringOf(scope, name, i), all[to].size, pick(delay, i), dt),
  );
  let [shortest, longest] = [Infinity, 0];
  for (const { delays } of new Set(routes)) {
    for (const steps of typeof delays === 'number' ? [delays] : delays) {
      shortest = Math.min(shortest, steps);
      longest = Math.max(longest, steps);
    }
  }
  return { name, from, to, routes, sites: all[to].sites(projection), shortest, longest };
}

/** The steps that cells can take before they must hear of each other's spikes. */
export const epochOf = (links: Link[]): number =>
  links.length === 0 ? Infinity : Math.max(Math.min(MAX_EPOCH, ...links.map(({ shortest }) => shortest)), 1);
