/** Plans the projections with chemical synapses, along which spikes travel. */
import { pick, snap, type Scope, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
import type { Lanes } from '../lanes';
import type { NeuronScope } from '../schema';
import { wiringOf } from './wiring';
import { projectionOf } from './wiring/recipe';
import type { Wiring } from './wiring/types';

/** Cells run without an exchange of spikes for the shortest delay, but for no more than this many steps. */
export const MAX_EPOCH = 64;

/** A projection at one point. */
export interface SpikeRoute {
  wiring: Wiring;
  /** A strength of 1 is this many counts in fixed point. It is a power of two at which no target's sum can overflow. */
  fixedScale: number;
  /** The delay in steps, of all connections or of each. */
  delays: number | Int32Array;
}

export interface ProjectionPlan {
  name: string;
  /** The indices of the source and target populations. */
  from: number;
  to: number;
  /** The connections at each point, and the compartment that they end on. */
  routes: SpikeRoute[];
  sites: Int32Array;
  /** The least and the greatest delay, in steps. */
  minDelay: number;
  maxDelay: number;
}

/**
 * Gives the value that all of a projection's connections share at each point, or `otherwise` if the wiring holds one
 * for each.
 */
export const commonValue = (scope: Scope, quantity: Quantity, otherwise: number): Values =>
  'parts' in scope.sourceOf(quantity) ? otherwise : scope.perPoint(quantity);

export const delaySteps = (delay: number, dt: number): number => Math.round(snap((2 * delay) / dt) / 2);

function fixedScaleOf({ targets, strengths }: Wiring, size: number): number {
  const sums = new Float64Array(size);
  for (let i = 0; i < targets.length; i++) sums[targets[i]] += strengths ? strengths[i] : 1;
  const greatest = sums.reduce((a, b) => Math.max(a, b), 1e-20);
  return 2 ** Math.floor(30 - Math.log2(greatest));
}

const knownRoutes = new WeakMap<Wiring, { fixedScale: number; key?: string; route?: SpikeRoute }>();

/** Gives the same object while the wiring and the delay stay the same. */
function routeOf(wiring: Wiring, size: number, delay: number, dt: number): SpikeRoute {
  const last = knownRoutes.get(wiring) ?? { fixedScale: fixedScaleOf(wiring, size) };
  const key = `${delay} ${dt}`;
  if (last.route && last.key === key) return last.route;
  const extraDelays = wiring.delays;
  const delays = extraDelays?.length
    ? new Int32Array(extraDelays.length).map((_, i) => delaySteps(delay + extraDelays[i], dt))
    : delaySteps(delay, dt);
  const route = { wiring, fixedScale: last.fixedScale, delays };
  knownRoutes.set(wiring, { fixedScale: last.fixedScale, key, route });
  return route;
}

export function planProjection(scope: NeuronScope, name: string, all: Lanes[], dt: number): ProjectionPlan {
  const projection = projectionOf(scope, name);
  const [from, to] = [projection.from, projection.to].map((end) => all.findIndex((lanes) => lanes.name === end));
  const delay = commonValue(scope, projection.delay, 0);
  const routes = Array.from(scope.points, (_, i) =>
    routeOf(wiringOf(scope, name, i), all[to].size, pick(delay, i), dt),
  );
  let minDelay = Infinity;
  let maxDelay = 0;
  for (const { delays } of new Set(routes)) {
    for (const steps of typeof delays === 'number' ? [delays] : delays) {
      minDelay = Math.min(minDelay, steps);
      maxDelay = Math.max(maxDelay, steps);
    }
  }
  return { name, from, to, routes, sites: all[to].sites(projection), minDelay, maxDelay };
}

/** Gives the steps that cells can take before spikes must be exchanged. */
export const epochOf = (projections: ProjectionPlan[]): number =>
  projections.length === 0
    ? Infinity
    : Math.max(Math.min(MAX_EPOCH, ...projections.map(({ minDelay }) => minDelay)), 1);
