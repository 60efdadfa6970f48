/** From an experiment to plain numbers in solver units: ms, mV, uA/cm2, mS/cm2 and uF/cm2; between cells nS and pA. */
import type { Precision } from '../experiment/experiment';
import { pick, zip, type Scope, type Values } from '../experiment/scope';
import { timingOf, type Timing } from '../experiment/timing';
import { Lanes, where } from './lanes';
import { planBounds, planChannels, planPool, type ChannelPlan } from '../mechanism/channels';
import { planClusters, type Cluster } from './network/clusters';
import { commonValue, epochOf, planLink, type Link } from './network/projections';
import { planSynapse, type SynapsePlan } from '../mechanism/synapses';
import type { NeuronSettings } from './schema';
import { LARGEST_STEP } from './schema/parts';
import { byRegion } from './regions';
import { Slots } from '../mechanism/slots';
import { planStimuli, type StimuliPlan } from './stimuli/plan';
import { planTaps, sampledBy, type Sampled, type Tap } from './probes';

/** A threshold that no voltage reaches. */
const UNREACHED = 1e30;

/** One population at every point of a launch. Its lanes are those of `Lanes`. */
export interface Group extends StimuliPlan {
  name: string;
  size: number;
  compartments: number;
  lanes: number;
  channels: ChannelPlan[];
  pool: boolean;
  /** Its voltage, its pool and whatever is slow are stepped by Kahan summation, as float32 needs. */
  compensated: boolean;
  /** Its voltages come from the solve of a cluster. */
  coupled: boolean;
  /** Its spikes travel along a link. */
  sends: boolean;
  /** Which measures of its spikes it keeps. */
  timing: boolean;
  shape: boolean;
  taps: Tap[];
  slots: Slots;
}

export interface NeuronPlan extends Timing {
  precision: Precision;
  points: number;
  groups: Group[];
  links: Link[];
  clusters: Cluster[];
  /** The steps that cells can take before they must hear of each other's spikes. */
  epoch: number;
  /** Values in a row of samples. */
  sampleWidth: number;
  /** Only this many of a batch's last samples are wanted. */
  sampleTail: number;
}

/** What is read back from a run. */
export interface Recording {
  probes: Sampled[];
  /** Spike times are kept for every n-th cell; for none, if this is 0. */
  spikeStride: number;
  /** For a live view, which has its own rate, shows only the latest samples, and measures no spikes. */
  sampling?: { every: number; tail: number };
}

function recordingOf(scope: Scope<NeuronSettings>): Recording {
  const { probes, record } = scope.settings;
  return { probes: [...probes].map((probe) => sampledBy(scope, ...probe)), spikeStride: Number(record.spikes) };
}

function planSpikes(lanes: Lanes, slots: Slots, stride: number, timing: boolean): void {
  const { of, scope, population } = lanes;
  const { window } = scope.settings.record;
  const origin = lanes.mask({ at: population.cell.spikeAt });
  // A velocity needs the spike's time all along the cell.
  const watched = timing ? 1 : origin;
  const threshold = where(watched, of(population.cell.threshold), UNREACHED);
  slots.float('threshold', where(slots.get('clamp:held')?.values ?? 0, UNREACHED, threshold));
  slots.float('origin', origin);
  const logged = stride <= 1 ? stride : lanes.each((_, __, cell) => Number(cell % stride === 0));
  slots.float('logged', stride === 0 ? 0 : where(origin, logged));
  const from = window ? of(window[0]) : 0;
  slots.moment('countFrom', from);
  slots.moment('countTo', window ? of(window[1]) : Infinity);
  if (!timing) return;
  const starts = [...scope.settings.stimuli.values()].flatMap(({ target, start }) =>
    target === lanes.name ? [of(start)] : [],
  );
  const first = starts.reduce<Values>((a, b) => zip((x, y) => Math.min(x, y), a, b), starts.at(0) ?? 0);
  slots.moment(
    'onset',
    zip((a, b) => Math.max(a, b), first, from),
  );
}

function planArrivals(lanes: Lanes, links: Link[], slots: Slots, dt: number): SynapsePlan[] {
  return [...lanes.scope.settings.projections].flatMap(([name, projection]) => {
    const { synapse } = projection;
    const link = links.find((candidate) => candidate.name === name);
    if (!link || projection.to !== lanes.name || synapse.kind === 'gap') return [];
    const key = `projection:${name}`;
    const weight = commonValue(lanes.scope, projection.weight, 1);
    const planned = planSynapse(key, synapse, lanes.mask(projection), lanes, slots, dt);
    slots.float(
      `${key}:weight`,
      lanes.fromPoints(Float64Array.from(link.routes, ({ unit }, i) => pick(weight, i) / unit)),
    );
    return [{ ...planned, name, source: 'projection' }];
  });
}

export function planNeurons(scope: Scope<NeuronSettings>, recording = recordingOf(scope)): NeuronPlan {
  const { precision, populations, projections, record } = scope.settings;
  const { dt, steps, sampleEvery } = timingOf(scope, LARGEST_STEP);
  const all = [...populations.keys()].map((name) => new Lanes(scope, name));
  const links = [...projections].flatMap(([name, projection]) =>
    projection.synapse.kind === 'gap' ? [] : [planLink(scope, name, projection, all, dt)],
  );
  const clusters = planClusters(scope, all, dt);
  const [timing, shape] = [record.timing, record.shape].map((wanted) => wanted && !recording.sampling);
  let sampleWidth = 0;
  const groups = all.map((lanes, index): Group => {
    const { name, size, compartments, population } = lanes;
    const { cell } = population;
    const slots = new Slots(dt);
    const coupled = clusters.some(({ members }) => members.some(({ group }) => group === index));
    slots.float('dt', dt);
    slots.float('v0', lanes.of(cell.v0));
    const capacitance = byRegion(lanes, cell.capacitance, (region) => region.capacitance);
    slots.float(
      'inertia',
      zip((value) => value / dt, capacitance),
    );
    // 1 mS/cm2 on 1 um2 is 0.01 nS.
    if (coupled)
      slots.float(
        'scale',
        zip((area) => area / 100, lanes.area),
      );
    const inputs = planStimuli(lanes, slots, { dt, steps, sampleEvery });
    planSpikes(lanes, slots, recording.spikeStride, timing);
    planPool(lanes, slots);
    const taps = planTaps(
      recording.probes.filter(({ target }) => target === name),
      lanes,
      slots,
      sampleWidth,
    );
    for (const { variables, count } of taps) sampleWidth += variables.length * count;
    const channels = planChannels(lanes, slots, dt);
    if (coupled) planBounds(channels, slots);
    return {
      ...inputs,
      name,
      size,
      compartments,
      lanes: lanes.count,
      channels,
      synapses: [...planArrivals(lanes, links, slots, dt), ...inputs.synapses],
      pool: cell.calcium !== undefined,
      compensated: precision === 'f32',
      coupled,
      sends: links.some(({ from }) => from === index),
      timing,
      shape,
      taps,
      slots,
    };
  });
  const { every, tail } = recording.sampling ?? { every: sampleEvery, tail: Infinity };
  const circuit = { points: scope.points.length, groups, links, clusters, epoch: epochOf(links) };
  return { precision, dt, steps, sampleEvery: every, sampleTail: tail, sampleWidth, ...circuit };
}
