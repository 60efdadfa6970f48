/** Plans the projections with chemical synapses, along which spikes travel. */
import { pick, snap, type Scope, type Values } from '../../experiment/scope';
import type { Quantity } from '../../schema/fields';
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
  /** The index of the source population, and that of a zone that the projection ends on. */
  from: number;
  to: number;
  /** The words that each of that zone's cells has in a row of the delay buffer. A route's targets number those words. */
  ports: number;
  /** The connections at each point. */
  routes: SpikeRoute[];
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

/** A connection with a lane of its own counts each spike as this much, so that splitting it rounds to the nearest step. */
export const WHOLE_SPIKE = 2;

const knownRoutes = new WeakMap<Wiring, { fixedScale: number; key?: string; route?: SpikeRoute }>();

/** Gives the same object while the wiring and the delay stay the same. */
function routeOf(wiring: Wiring, scaleOf: () => number, delay: number, dt: number): SpikeRoute {
  const last = knownRoutes.get(wiring) ?? { fixedScale: scaleOf() };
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

/** Says where a projection's spikes go. */
export interface ProjectionEnds extends Pick<ProjectionPlan, 'from' | 'to' | 'ports'> {
  /** The number of words in a row of the delay buffer, for one point. */
  words: number;
  /** Gives the word of each of a point's connections, if that is not its target cell. Equal arrays are shared. */
  wordsOf?(wiring: Wiring, point: number): Uint32Array;
  /** Each connection has a lane of its own, which knows its weight. */
  whole: boolean;
}

export function planProjection(scope: NeuronScope, name: string, ends: ProjectionEnds, dt: number): ProjectionPlan {
  const { from, to, ports, words, whole } = ends;
  const delay = commonValue(scope, projectionOf(scope, name).delay, 0);
  const redirected = new Map<Uint32Array, Wiring>();
  const routes = Array.from(scope.points, (_, i) => {
    let wiring = wiringOf(scope, name, i);
    const targets = ends.wordsOf?.(wiring, i);
    if (targets) {
      wiring = redirected.get(targets) ?? { ...wiring, targets, strengths: whole ? undefined : wiring.strengths };
      redirected.set(targets, wiring);
    }
    return routeOf(wiring, () => (whole ? WHOLE_SPIKE : fixedScaleOf(wiring, words)), pick(delay, i), dt);
  });
  let minDelay = Infinity;
  let maxDelay = 0;
  for (const { delays } of new Set(routes)) {
    for (const steps of typeof delays === 'number' ? [delays] : delays) {
      minDelay = Math.min(minDelay, steps);
      maxDelay = Math.max(maxDelay, steps);
    }
  }
  return { name, from, to, ports, routes, minDelay, maxDelay };
}

/** Gives the steps that cells can take before spikes must be exchanged. */
export const epochOf = (projections: ProjectionPlan[]): number =>
  projections.length === 0
    ? Infinity
    : Math.max(Math.min(MAX_EPOCH, ...projections.map(({ minDelay }) => minDelay)), 1);
