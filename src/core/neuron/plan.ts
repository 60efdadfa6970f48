/**
 * Turns an experiment into plain numbers in solver units: ms, mV, uA/cm2, mS/cm2 and uF/cm2, and between cells nS and
 * pA.
 */
import type { Precision } from '../experiment/experiment';
import { pick, zip, type Values } from '../experiment/scope';
import { timingOf, type Timing } from '../experiment/timing';
import { planChannel, planReversalBounds, type ChannelPlan } from '../mechanism/channels';
import { planPool } from '../mechanism/ions';
import { LARGEST_STEP } from '../mechanism/keys';
import { where } from '../mechanism/membrane';
import type { Slots } from '../mechanism/slots';
import { Lanes } from './lanes';
import { planClusters, type Cluster } from './network/clusters';
import { commonValue, epochOf, planProjection, type ProjectionPlan } from './network/projections';
import { projectionOf } from './network/wiring/recipe';
import { planProbe, planProbeSets, type ProbePlan, type ProbeSet } from './probes';
import { byRegion, capacitanceOf } from './regions';
import type { NeuronScope } from './schema';
import { planStimuli, type StimuliPlan, type SynapticInput } from './stimuli/plan';

/** A threshold that no voltage reaches. */
const UNREACHED = 1e30;

/** One population at every point of a launch. Its lanes are numbered as in `Lanes`. */
export interface PopulationPlan extends StimuliPlan {
  name: string;
  size: number;
  compartments: number;
  lanes: number;
  channels: ChannelPlan[];
  hasPool: boolean;
  /** The voltage, the pool and the slow gates and synapses are stepped by Kahan summation, as float32 needs. */
  compensated: boolean;
  /** The voltages come from the solve of a cluster. */
  coupled: boolean;
  sendsSpikes: boolean;
  measuresTiming: boolean;
  measuresShape: boolean;
  probeSets: ProbeSet[];
  slots: Slots;
}

export interface NeuronPlan extends Timing {
  precision: Precision;
  points: number;
  populations: PopulationPlan[];
  /** The projections with chemical synapses. Gap junctions are in the clusters. */
  projections: ProjectionPlan[];
  clusters: Cluster[];
  /** The steps that cells can take before spikes must be exchanged. */
  epoch: number;
  /** The number of values in a row of samples. */
  sampleWidth: number;
  /** Only this many of a batch's last samples are wanted. */
  sampleTail: number;
}

/** What is read back from a run. */
export interface Readout {
  probes: ProbePlan[];
  /** Spike times are kept for every n-th cell, or for none if this is 0. */
  spikeStride: number;
  /** A live view sets this. It samples at its own rate, shows only the latest samples, and measures no spikes. */
  sampling?: { every: number; tail: number };
}

function readoutOf(scope: NeuronScope): Readout {
  const { probes, record } = scope.settings;
  return { probes: [...probes].map((probe) => planProbe(scope, ...probe)), spikeStride: Number(record.spikes) };
}

function planSpikeDetection(lanes: Lanes, stride: number, measuresTiming: boolean): void {
  const { of, scope, population, slots } = lanes;
  const { window } = scope.settings.record;
  const origin = lanes.mask({ at: population.cell.spikeAt });
  // A velocity needs the spike's time all along the cell.
  const watched = measuresTiming ? 1 : origin;
  const threshold = where(watched, of(population.cell.threshold), UNREACHED);
  slots.float('threshold', where(slots.get('clamp:held')?.values ?? 0, UNREACHED, threshold));
  slots.float('origin', origin);
  const logged = stride <= 1 ? stride : lanes.each((_, __, cell) => Number(cell % stride === 0));
  slots.float('logged', stride === 0 ? 0 : where(origin, logged));
  const from = window ? of(window[0]) : 0;
  slots.moment('countFrom', from);
  slots.moment('countTo', window ? of(window[1]) : Infinity);
  if (!measuresTiming) return;
  const starts = [...scope.settings.stimuli.values()].flatMap(({ target, start }) =>
    target === lanes.name ? [of(start)] : [],
  );
  const first = starts.reduce<Values>((a, b) => zip((x, y) => Math.min(x, y), a, b), starts.at(0) ?? 0);
  const onset = zip((a, b) => Math.max(a, b), first, from);
  slots.moment('onset', onset);
}

/** Plans the synapse of each projection that ends on a population. */
function planIncoming(lanes: Lanes, projections: ProjectionPlan[]): SynapticInput[] {
  return projections.flatMap(({ name, routes }) => {
    const projection = projectionOf(lanes.scope, name);
    if (projection.to !== lanes.name || projection.synapse.kind === 'gap') return [];
    const key = `projection:${name}`;
    const weight = commonValue(lanes.scope, projection.weight, 1);
    const synapse = lanes.insertSynapse(key, projection.synapse, lanes.mask(projection));
    const weights = Float64Array.from(routes, ({ fixedScale }, i) => pick(weight, i) / fixedScale);
    lanes.slots.float(`${key}:weight`, lanes.fromPoints(weights));
    return [{ ...synapse, name, source: 'projection' }];
  });
}

export function planNeurons(scope: NeuronScope, readout = readoutOf(scope)): NeuronPlan {
  const { settings } = scope;
  const { precision, record } = settings;
  const { dt, steps, sampleEvery } = timingOf(scope, LARGEST_STEP);
  const all = [...settings.populations.keys()].map((name) => new Lanes(scope, name, dt));
  const projections = [...settings.projections].flatMap(([name, { synapse }]) =>
    synapse.kind === 'gap' ? [] : [planProjection(scope, name, all, dt)],
  );
  const clusters = planClusters(scope, all, dt);
  const measuresTiming = record.timing && !readout.sampling;
  let sampleWidth = 0;
  const populations = all.map((lanes, index): PopulationPlan => {
    const { name, size, compartments, slots } = lanes;
    const { cell } = lanes.population;
    const coupled = clusters.some(({ parts }) => parts.some(({ population }) => population === index));
    slots.float('dt', dt);
    slots.float('v0', lanes.of(cell.v0));
    slots.mapFloat('cmOverDt', (cm) => cm / dt, capacitanceOf(lanes));
    // 1 mS/cm2 on 1 um2 is 0.01 nS.
    if (coupled) slots.mapFloat('scale', (area) => area / 100, lanes.area);
    const stimuli = planStimuli(lanes, { dt, steps, sampleEvery });
    planSpikeDetection(lanes, readout.spikeStride, measuresTiming);
    if (cell.calcium) planPool(cell.calcium, lanes);
    const probes = readout.probes.filter(({ target }) => target === name);
    const probeSets = planProbeSets(probes, lanes, sampleWidth);
    for (const { variables, count } of probeSets) sampleWidth += variables.length * count;
    const channels = [...cell.channels].map(([key, channel]) => {
      const gmax = byRegion(lanes, channel.gmax, (region) => region.gmax.get(key));
      return planChannel(key, channel, gmax, `populations.${name}.cell.channels.${key}`, lanes);
    });
    if (coupled) planReversalBounds(channels, slots);
    return {
      ...stimuli,
      name,
      size,
      compartments,
      lanes: lanes.count,
      channels,
      synapses: [...planIncoming(lanes, projections), ...stimuli.synapses],
      hasPool: cell.calcium !== undefined,
      compensated: precision === 'f32',
      coupled,
      sendsSpikes: projections.some(({ from }) => from === index),
      measuresTiming,
      measuresShape: record.shape && !readout.sampling,
      probeSets,
      slots,
    };
  });
  return {
    precision,
    dt,
    steps,
    sampleEvery: readout.sampling?.every ?? sampleEvery,
    sampleTail: readout.sampling?.tail ?? Infinity,
    sampleWidth,
    points: scope.points.length,
    populations,
    projections,
    clusters,
    epoch: epochOf(projections),
  };
}
