/**
 * Turns an experiment into plain numbers in solver units: ms, mV, uA/cm2, mS/cm2 and uF/cm2, and between cells nS and
 * pA.
 */
import type { Precision } from '../experiment/experiment';
import { timingOf, type Timing } from '../experiment/timing';
import { Lanes } from './lanes';
import { cellFeatures, Presence, type MembraneFeature } from './membrane/inventory';
import { zonesOf, type CellZone } from './membrane/zones';
import { isJoined, planClusters, type Cluster, type ClusterMember } from './clusters';
import { sharedIndices } from './network/memory';
import { epochOf, planProjection, type ProjectionEnds, type ProjectionPlan } from './network/projections';
import type { Wiring } from './network/wiring/types';
import { planProbe, planProbeSets, type ProbePlan, type Tap } from './probes';
import type { NeuronScope } from './schema';
import { stimulusFeatures } from './stimuli/plan';
import { ConnectionLanes } from './synapses/connection-lanes';
import { carriesSpikes, hasOwnLanes, isProjection, synapticInputs, type SynapticInput } from './synaptic-inputs';
import { connectionSites, sitePaths, sitesByPoint, sitesOf } from './synapses/sites';
import { tapsOf } from './taps';
import { largestStepOf } from './variables';
import { connectionZone, membraneZones, type ZonePlan, type ZoneSurroundings } from './zone-plan';

/** A population's compartments, which its zones share among them. */
export interface PopulationPlan {
  name: string;
  size: number;
  compartments: number;
  /** The zone of each compartment, and its place among that zone's members. */
  zoneOf: Int32Array;
  positionOf: Int32Array;
}

export interface NeuronPlan extends Timing {
  precision: Precision;
  points: number;
  populations: PopulationPlan[];
  /** The zones of one population stand together, in the order of the populations. */
  zones: ZonePlan[];
  /** The projections along which spikes travel. Gap junctions and graded synapses are in the clusters. */
  projections: ProjectionPlan[];
  clusters: Cluster[];
  /** The steps that cells can take before spikes must be exchanged. */
  epoch: number;
  /** The taps of each probe of the readout. */
  taps: Tap[][];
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

const SYNAPSE_COST = 20;

/** Lists all that a population's compartments may hold. */
export function featuresOf(
  scope: NeuronScope,
  name: string,
  timing: Timing,
  { probes, sampling }: Pick<Readout, 'probes' | 'sampling'>,
): MembraneFeature[] {
  const presence = new Presence(scope, name, sampling !== undefined);
  const probed = sampling ? [] : probes.filter(({ target }) => target === name);
  const synapses = synapticInputs(scope.settings, name)
    .filter((input) => !hasOwnLanes(input))
    .map((input) => {
      const isFixed = scope.under(...sitePaths(input)).every(presence.isFixed);
      return {
        key: input.path,
        cost: SYNAPSE_COST,
        present: isFixed ? presence.among(sitesOf(scope, input)) : presence.everywhere(),
      };
    });
  return [
    ...cellFeatures(presence, (prefix) =>
      probed.flatMap(({ variable, compartment }) => (variable.startsWith(prefix) ? compartment : [])),
    ),
    ...synapses,
    ...stimulusFeatures(presence, timing),
  ];
}

type ZonedPopulation = Omit<ClusterMember, 'zones'> & { zones: (CellZone & { index: number })[] };

function endsOf(
  scope: NeuronScope,
  input: SynapticInput,
  from: number,
  { whole, zones, connections }: ZonedPopulation,
): ProjectionEnds {
  const own = connections.find(({ lanes }) => lanes.input.path === input.path);
  if (own) {
    const { size, perSystem, lanesOfConnections } = own.lanes;
    return {
      from,
      to: own.index,
      ports: perSystem,
      words: size * perSystem,
      whole: true,
      wordsOf: (_, point) => lanesOfConnections[point],
    };
  }
  const sites = sitesByPoint(scope, input);
  const ports = whole.compartments > 1 ? sites[0].length : 1;
  const ends = { from, to: zones[0].index, ports, words: whole.size * ports, whole: false };
  if (ports === 1) return ends;
  // All the sites of one compartment share the word of the first.
  const known = new Map<Wiring, Uint32Array>();
  const wordsOf = (wiring: Wiring, point: number): Uint32Array => {
    const found = sites.length === 1 && known.get(wiring);
    if (found) return found;
    const places = sites[point % sites.length];
    const firstSites = new Map(Array.from(places, (compartment, site) => [compartment, site] as const).reverse());
    const words = sharedIndices(wiring.targets.length);
    connectionSites(scope, input, wiring.targets, places).forEach(
      (k, i) => (words[i] = wiring.targets[i] * ports + (firstSites.get(k) ?? 0)),
    );
    known.set(wiring, words);
    return words;
  };
  return { ...ends, wordsOf };
}

function populationPlanOf({ whole: { name, size, compartments }, zones }: ZonedPopulation): PopulationPlan {
  const [zoneOf, positionOf] = [0, 1].map(() => new Int32Array(compartments));
  for (const { index, members } of zones) {
    members.forEach((k, position) => {
      zoneOf[k] = index;
      positionOf[k] = position;
    });
  }
  return { name, size, compartments, zoneOf, positionOf };
}

export function planNeurons(scope: NeuronScope, readout = readoutOf(scope)): NeuronPlan {
  const { settings } = scope;
  const { dt, steps, sampleEvery } = timingOf(scope, largestStepOf(settings));
  const timing = { dt, steps, sampleEvery };
  const names = [...settings.populations.keys()];
  let count = 0;
  const all = names.map((name): ZonedPopulation => {
    const whole = new Lanes(scope, name, dt);
    const zones = zonesOf(whole.trees.at(0), featuresOf(scope, name, timing, readout)).map((zone) => ({
      ...zone,
      index: count++,
    }));
    const connections = synapticInputs(settings, name)
      .filter(hasOwnLanes)
      .map((input) => ({ index: count++, lanes: new ConnectionLanes(whole, input, isJoined(settings, name)) }));
    return { whole, zones, connections };
  });
  const projections = synapticInputs(settings).flatMap((input) => {
    if (!isProjection(input.keys) || !carriesSpikes(input)) return [];
    const ends = endsOf(scope, input, names.indexOf(input.keys.from), all[names.indexOf(input.target)]);
    return [planProjection(scope, input.name, ends, dt)];
  });
  const clusters = planClusters(scope, all, dt);
  const taps = readout.probes.map((probe) => tapsOf(probe, all[names.indexOf(probe.target)]));
  const tapsIn = (zone: number): Tap[] => taps.flat().filter((tap) => tap.zone === zone);
  const surroundings: ZoneSurroundings = {
    timing,
    projections,
    spikeStride: readout.spikeStride,
    isLive: readout.sampling !== undefined,
    wholeOf: (name) => all[names.indexOf(name)].whole,
    probedIn: (zone) => new Set(tapsIn(zone).map(({ variable }) => variable)),
    isCoupled: (zone) => clusters.some(({ parts }) => parts.some((part) => part.zone === zone)),
    hasAttachments: (zone) =>
      clusters.some(({ parts, attachments }) => attachments.length > 0 && parts.some((part) => part.zone === zone)),
  };
  let sampleWidth = 0;
  const zones = all
    .flatMap(({ whole, zones: own, connections }, population) => [
      ...membraneZones(whole, own, population, surroundings),
      ...connections.map(({ index, lanes }) => connectionZone(lanes, index, population, surroundings)),
    ])
    .map((zone, index): ZonePlan => {
      const probeSets = planProbeSets(tapsIn(index), { ...zone, points: scope.points.length }, sampleWidth);
      for (const set of probeSets) sampleWidth += set.variables.length * set.count;
      return { ...zone, probeSets };
    });
  return {
    ...timing,
    precision: settings.precision,
    sampleEvery: readout.sampling?.every ?? sampleEvery,
    sampleTail: readout.sampling?.tail ?? Infinity,
    sampleWidth,
    taps,
    points: scope.points.length,
    populations: all.map(populationPlanOf),
    zones,
    projections,
    clusters,
    epoch: epochOf(projections),
  };
}
