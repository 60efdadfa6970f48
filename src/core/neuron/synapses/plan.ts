/** Binds a synapse to lanes, and fills the slots of whatever drives it: a projection, a Poisson process or a train. */
import { pick, zip, type Values } from '../../experiment/scope';
import { bindSynapse } from '../../mechanism/builtin/synapses';
import { splitName, WEIGHT } from '../../mechanism/contract';
import type { BoundMechanism, Insertion } from '../../mechanism/insert';
import { where, type Membrane } from '../../mechanism/membrane';
import { bindNmodl, modelOfEntry } from '../../mechanism/nmodl/bind';
import { streamOf } from '../../random';
import type { Lanes } from '../lanes';
import { commonValue, type ProjectionPlan } from '../network/projections';
import type { NeuronScope } from '../schema';
import { weightFactor } from '../schema/from-files';
import type { ConnectionLanes } from './connection-lanes';
import { isLinear, isProjection, keyOf, type SynapticInput } from '../synaptic-inputs';
import { sitesByPoint } from './sites';
import { planTrain, type TrainLane } from './trains';

/** What brings spikes to a synapse. Its slots are named `KEY:…`. */
export interface SynapseDrive {
  source: 'projection' | 'poisson' | 'spikes';
  name: string;
  key: string;
}

export interface DrivenInsertion extends Insertion {
  drive?: SynapseDrive;
}

/** The lanes that a synapse is inserted into, as its drive sees them. */
interface DrivenLanes {
  membrane: Membrane & { scope: NeuronScope };
  count: number;
  /** The lanes after which `laneAt` gives the same sites again. */
  period: number;
  laneAt: (lane: number) => TrainLane;
  cells: () => Values;
  /** The number of sites in each lane, and the first of them. */
  sites: Values;
  firstSite: Values;
  weight: Values;
  /** Each lane's part of its cell's conductance at time 0. */
  share: Values;
  scale: Values;
}

export const weightFactorOf = ({ synapse }: SynapticInput): number =>
  synapse.kind === 'nmodl' ? weightFactor(modelOfEntry(synapse)) : 1;

function planDrive(input: SynapticInput, lanes: DrivenLanes, recorded: number[]): SynapseDrive {
  const { name, keys, path } = input;
  const key = keyOf(input);
  if (isProjection(keys)) return { source: 'projection', name, key };
  const { of, slots, scope, dt } = lanes.membrane;
  if (keys.kind === 'spikes') {
    planTrain({ path, key, train: keys, isLinear: isLinear(input) }, lanes.membrane, lanes, recorded);
    return { source: 'spikes', name, key };
  }
  slots.moment(`${key}:start`, of(keys.start));
  slots.moment(`${key}:stop`, keys.stop ? of(keys.stop) : Infinity);
  slots.int('seed', of(scope.settings.seed));
  slots.int('cell', lanes.cells());
  slots.mapInt(`${key}:stream`, (site) => streamOf(site > 0 ? `${path}.${site}` : path), lanes.firstSite);
  const expected = zip((rate, sites) => (rate * sites * dt) / 1000, of(keys.rate), lanes.sites);
  slots.float(`${key}:expected`, expected);
  slots.mapFloat(`${key}:chance`, (count) => -Math.expm1(-count), expected);
  return { source: 'poisson', name, key };
}

function insertionOf(input: SynapticInput, lanes: DrivenLanes, here: Values, recorded: number[]): DrivenInsertion {
  const { synapse, name } = input;
  const { membrane } = lanes;
  const key = keyOf(input);
  const path = `${input.path}.synapse`;
  const bound: BoundMechanism =
    synapse.kind === 'nmodl'
      ? bindNmodl(synapse, membrane.scope, membrane.of)
      : bindSynapse(synapse, path, where(here, lanes.share), membrane);
  const weight = zip((value) => value * weightFactorOf(input), lanes.weight);
  if (isLinear(input)) membrane.slots.float(`${key}:weight`, isProjection(input.keys) ? weight : where(here, weight));
  return {
    ...bound,
    valueOf: (parameter) => (parameter === splitName(WEIGHT.name)[1] ? weight : bound.valueOf(parameter)),
    path,
    prefixes: { outputs: `${name}.`, states: `${key}:`, slots: `${key}:@` },
    here,
    scale: lanes.scale,
    drive: bound.mechanism.event && planDrive(input, lanes, recorded),
  };
}

/** Lists the sites in each compartment. */
function sitesByCompartment(sites: Int32Array): Map<number, number[]> {
  const found = new Map<number, number[]>();
  sites.forEach((compartment, site) =>
    found
      .set(compartment, found.get(compartment) ?? [])
      .get(compartment)
      ?.push(site),
  );
  return found;
}

/** Inserts a synapse into the compartments that have its sites. A projection's slot `KEY:port` numbers them. */
export function membraneSynapse(
  lanes: Lanes,
  input: SynapticInput,
  projections: ProjectionPlan[],
  recorded: number[],
): DrivenInsertion {
  const { scope, slots, members, size, compartments, count } = lanes;
  const { keys, name } = input;
  const byPoint = sitesByPoint(scope, input).map(sitesByCompartment);
  const sites = lanes.byPoint(byPoint, (own, k) => own.get(k)?.length ?? 0);
  const firstSite = lanes.byPoint(byPoint, (own, k) => own.get(k)?.[0] ?? -1);
  const here = where(sites, lanes.mask(undefined, isProjection(keys) ? 'all' : keys.cells));
  const routes = projections.find((projection) => projection.name === name)?.routes ?? [];
  if (isProjection(keys)) slots.int(`${keyOf(input)}:port`, firstSite);
  const common = isProjection(keys) && commonValue(scope, keys.weight, 1);
  const driven: DrivenLanes = {
    membrane: lanes,
    count,
    period: byPoint.length > 1 ? count : compartments,
    laneAt(lane) {
      const point = Math.floor(lane / (size * compartments));
      const cell = Math.floor(lane / compartments) % size;
      return { point, cell, sites: byPoint[point % byPoint.length].get(members[lane % compartments]) ?? [] };
    },
    cells: () => lanes.cells,
    sites,
    firstSite,
    weight:
      common === false
        ? lanes.of(keys.weight)
        : lanes.fromPoints(Float64Array.from(routes, ({ fixedScale }, i) => pick(common, i) / fixedScale)),
    share: lanes.byPoint(byPoint, (own) => 1 / own.size),
    // 1 nS on 1 um2 is 100 mS/cm2. A linear synapse is silent wherever it gets no spikes.
    scale: lanes.perArea(isLinear(input) ? 1 : here, 100),
  };
  return insertionOf(input, driven, here, recorded);
}

export function connectionSynapse(lanes: ConnectionLanes, recorded: number[]): DrivenInsertion {
  const { input, count, targets, sources, perSystem } = lanes;
  const here = lanes.each((lane) => Number(targets[lane] >= 0));
  if (isProjection(input.keys))
    lanes.slots.int(
      `${keyOf(input)}:port`,
      new Float64Array(perSystem).map((_, port) => port),
    );
  const driven: DrivenLanes = {
    membrane: lanes,
    count,
    period: count,
    laneAt: (lane) => ({
      point: lanes.pointOf(lane),
      cell: targets[lane],
      sites: targets[lane] < 0 ? [] : [sources[lane]],
    }),
    cells: () => lanes.each((lane) => targets[lane]),
    sites: here,
    firstSite: lanes.each((lane) => sources[lane]),
    weight: lanes.each((lane) => lanes.weights[lane]),
    share: lanes.shares,
    // An empty lane is attached to no compartment, so its current is never read.
    scale: 1,
  };
  return insertionOf(input, driven, here, recorded);
}
