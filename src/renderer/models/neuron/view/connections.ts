/** The connections that the view draws. */
import { siteOf, type CellLocation } from '../../../../core/neuron/morphology';
import { wiringOf } from '../../../../core/neuron/network/wiring';
import { estimateWiring } from '../../../../core/neuron/network/wiring/estimate';
import type { Wiring } from '../../../../core/neuron/network/wiring/types';
import type { NeuronScope, Projection } from '../../../../core/neuron/schema';
import { memoisedByKeys } from '../scope';
import type { Site } from '../watched';

/** Past this many connections in all, only those of evenly spaced sources are made. */
const MAX_MADE = 1_000_000;
const MAX_DRAWN = 1000;
/** A synapse that reverses below this many mV is drawn as inhibitory. */
const INHIBITS_BELOW = -50;

export const CONNECTION_COLOURS = { excitatory: '#e8833a', inhibitory: '#3d9df0', gap: '#22b88a' };
export type ConnectionKind = keyof typeof CONNECTION_COLOURS;

export interface DrawnConnection {
  kind: ConnectionKind;
  from: Site;
  to: Site;
}

export interface DrawnNetwork {
  projections: (DrawnConnection & { wiring: Wiring })[];
  /** The count is exact if `whole`, and otherwise estimated. */
  count: number;
  whole: boolean;
}

function kindOf(scope: NeuronScope, { synapse }: Projection): ConnectionKind {
  if (synapse.kind === 'gap') return 'gap';
  // NMODL files call a reversal `e` or `Erev` by custom.
  const reversal =
    synapse.kind === 'nmodl'
      ? [...synapse.parameters].find(([name]) => /^e(_?rev)?$/i.test(name))?.[1]
      : synapse.reversal;
  return reversal && scope.shared(reversal) < INHIBITS_BELOW ? 'inhibitory' : 'excitatory';
}

/**
 * Gives each population's series colour. The first inhibitory and the first excitatory population match their
 * connections.
 */
export function seriesOf(scope: NeuronScope): number[] {
  const { populations, projections } = scope.settings;
  const firsts = ['inhibitory', 'excitatory'].map(
    (kind) => [...projections.values()].find((projection) => kindOf(scope, projection) === kind)?.from,
  );
  let next = firsts.some(Boolean) ? firsts.length : 0;
  return [...populations.keys()].map((name) => (firsts.includes(name) ? firsts.indexOf(name) : next++ % 6));
}

function ends(scope: NeuronScope, projection: Projection): DrawnConnection {
  const { from, to, synapse, at, node } = projection;
  const isGap = synapse.kind === 'gap';
  const site = (population: string, location: CellLocation): Site => ({
    population,
    cell: 0,
    compartment: siteOf(scope, population, location),
  });
  return {
    kind: kindOf(scope, projection),
    from: site(from, { at: isGap ? synapse.fromAt : scope.settings.populations.get(from)?.cell.spikeAt }),
    to: site(to, { at, node }),
  };
}

function connect(scope: NeuronScope): DrawnNetwork {
  const named = [...scope.settings.projections];
  const stride = Math.ceil(named.reduce((sum, [name]) => sum + estimateWiring(scope, name).count, 1) / MAX_MADE);
  const projections = named.map(([name, projection]) => ({
    ...ends(scope, projection),
    wiring: wiringOf(scope, name, 0, stride),
  }));
  return {
    projections,
    count: stride * projections.reduce((sum, { wiring }) => sum + wiring.targets.length, 0),
    whole: stride === 1,
  };
}

export const networkOf = memoisedByKeys(
  ({ settings: { populations, projections } }) => [
    'seed',
    ...[...populations.keys()].flatMap((name) => ['size', 'layout'].map((key) => `populations.${name}.${key}`)),
    ...[...projections.keys()].map((name) => `projections.${name}.connect`),
  ],
  connect,
  (scope) => [...scope.settings.projections.values()].map((projection) => ends(scope, projection)),
);

/** Takes an even sample of all connections, or of those that touch one cell. `total` counts them before sampling. */
export function connectionsOf(
  { projections, count }: DrawnNetwork,
  only?: Site,
): { connections: DrawnConnection[]; total: number } {
  const walk = (visit: (projection: DrawnConnection, source: number, target: number) => void): void => {
    for (const projection of projections) {
      const { starts, targets } = projection.wiring;
      const [source, target] = [projection.from, projection.to].map(({ population }) =>
        population === only?.population ? only.cell : -1,
      );
      for (let cell = 0; cell + 1 < starts.length; cell++) {
        for (let at = starts[cell]; at < starts[cell + 1]; at++)
          if (!only || cell === source || targets[at] === target) visit(projection, cell, targets[at]);
      }
    }
  };
  let found = 0;
  walk(() => found++);
  const connections: DrawnConnection[] = [];
  let index = 0;
  walk(({ kind, from, to }, source, target) => {
    // A golden-ratio sequence, unlike a whole stride, never aliases with the size of a population.
    if ((index++ * 0.6180339887498949) % 1 < MAX_DRAWN / found)
      connections.push({ kind, from: { ...from, cell: source }, to: { ...to, cell: target } });
  });
  return { connections, total: only ? found : count };
}
