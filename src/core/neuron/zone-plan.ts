/** Plans a zone: lanes that one kernel steps, with their mechanisms, their inputs and the slots of both. */
import { zip, type Values } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { insertMechanisms, type MechanismPlan } from '../mechanism/insert';
import { where, type Membrane } from '../mechanism/membrane';
import type { Slots } from '../mechanism/slots';
import { Lanes } from './lanes';
import { cellInsertions, planBounds } from './membrane/insertions';
import { ionValuesOf } from './membrane/ions';
import type { CellZone } from './membrane/zones';
import { peersOf } from './clusters';
import type { ProjectionPlan } from './network/projections';
import type { ProbeSet } from './probes';
import { capacitanceOf } from './regions';
import { isOutside, outsideEffect } from './stimuli/outside';
import { initialVoltage, planClamp, planClampEdges, planCurrent, waveformsOf, type CurrentPlan } from './stimuli/plan';
import type { ConnectionLanes } from './synapses/connection-lanes';
import { synapticInputs } from './synaptic-inputs';
import { connectionSynapse, membraneSynapse, type DrivenInsertion, type SynapseDrive } from './synapses/plan';
import { clampOf } from './variables';

/** A threshold that no voltage reaches. */
const UNREACHED = 1e30;

export interface ZoneMechanism extends MechanismPlan {
  drive?: SynapseDrive;
}

/** Lane `(point · size + cell) · compartments + k` is the k-th member of a cell. */
export interface ZonePlan {
  /** The index of the population. */
  population: number;
  name: string;
  size: number;
  compartments: number;
  lanes: number;
  /** The compartment of each of a cell's lanes. The list is empty in a zone of connections. */
  members: Int32Array;
  /**
   * The lanes are connections, which add their currents to the compartments that they end on. They have no voltage of
   * their own, and each "cell" is a linear system.
   */
  connections?: Pick<ConnectionLanes, 'sources' | 'targets'> & { path: string };
  mechanisms: ZoneMechanism[];
  currents: CurrentPlan[];
  /** The recorded currents and the spike trains, one after another. */
  recordedCurrents: Float64Array;
  clamped: boolean;
  /** The number of slots `bound:N`. */
  bounds: number;
  /** The voltage and the slow states are stepped by Kahan summation, as float32 needs. */
  compensated: boolean;
  /** The voltages come from the solve of a cluster. */
  coupled: boolean;
  /** The lanes have a periaxonal space, with a voltage of its own. */
  sheathed: boolean;
  /** Connections read the new voltages of these lanes. */
  hasAttachments: boolean;
  /** Some lane has a threshold within reach. */
  detectsSpikes: boolean;
  sendsSpikes: boolean;
  measuresTiming: boolean;
  measuresShape: boolean;
  probeSets: ProbeSet[];
  slots: Slots;
}

/** What a zone needs to know of the rest of the plan. */
export interface ZoneSurroundings {
  timing: Timing;
  projections: ProjectionPlan[];
  spikeStride: number;
  isLive: boolean;
  wholeOf: (population: string) => Lanes;
  probedIn: (zone: number) => Set<string>;
  isCoupled: (zone: number) => boolean;
  hasAttachments: (zone: number) => boolean;
}

type UnprobedZone = Omit<ZonePlan, 'probeSets'>;

function planSpikeDetection(lanes: Lanes, stride: number, measuresTiming: boolean): void {
  const { of, scope, population, slots } = lanes;
  const { window } = scope.settings.record;
  const origin = lanes.mask({ at: population.cell.spikeAt });
  // A velocity needs the spike's time all along the cell.
  const watched = measuresTiming ? 1 : origin;
  const threshold = where(watched, of(population.cell.threshold), UNREACHED);
  slots.float('threshold', where(slots.get('clamp:held')?.values ?? 0, UNREACHED, threshold));
  slots.float('origin', origin);
  const logged = stride <= 1 ? stride : zip((cell) => Number(cell % stride === 0), lanes.cells);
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

/** Gives the myelin's conductance and capacitance for each area of the axon's own membrane. */
function planSheath(lanes: Lanes): void {
  const [conductance, capacitance] = (['conductance', 'capacitance'] as const).map((key) =>
    lanes.perArea(
      lanes.along(({ sheath }, k) => sheath?.[key][k] ?? 0),
      100,
    ),
  );
  lanes.slots.float('sheath:conductance', conductance);
  lanes.slots.mapFloat('sheath:cmOverDt', (cm) => cm / lanes.dt, capacitance);
}

function planMechanisms(
  membrane: Membrane,
  { scope, name, population }: Lanes,
  insertions: DrivenInsertion[],
  probed: Set<string>,
): ZoneMechanism[] {
  const ions = ionValuesOf(membrane, scope.settings, name, population.cell, insertions);
  return insertMechanisms(membrane, insertions, ions, probed).map((plan, i) => ({
    ...plan,
    drive: insertions[i].drive,
  }));
}

export function membraneZones(
  whole: Lanes,
  zones: (CellZone & { index: number })[],
  population: number,
  around: ZoneSurroundings,
): UnprobedZone[] {
  const { scope, name, dt, size } = whole;
  const { settings } = scope;
  const { timing, projections, isLive } = around;
  const clamp = clampOf(settings, name);
  const waveforms = waveformsOf(scope, name).map(([key, stimulus]) => ({
    key,
    stimulus,
    outside: isOutside(stimulus) ? outsideEffect(whole, stimulus, `stimuli.${key}`) : undefined,
  }));
  const measuresTiming = settings.record.timing && !isLive;
  return zones.map(({ index, members, features }) => {
    const lanes = new Lanes(scope, name, dt, members);
    const { slots } = lanes;
    const coupled = around.isCoupled(index);
    const sheathed = lanes.trees.at(0)?.sheath !== undefined;
    const recorded: number[] = [];
    slots.float('dt', dt);
    slots.float('v0', initialVoltage(lanes, clamp));
    slots.mapFloat('cmOverDt', (cm) => cm / dt, capacitanceOf(lanes));
    // 1 mS/cm2 on 1 um2 is 0.01 nS.
    if (coupled) slots.mapFloat('scale', (area) => area / 100, lanes.area);
    if (sheathed) planSheath(lanes);
    if (clamp) planClamp(clamp, lanes);
    const currents = waveforms
      .filter(({ key }) => features.has(`stimuli.${key}`))
      .flatMap(({ key, stimulus, outside }) => planCurrent(key, stimulus, lanes, { timing, outside, recorded }));
    planSpikeDetection(lanes, around.spikeStride, measuresTiming);
    const synapses = synapticInputs(settings, name)
      .filter(({ path }) => features.has(path))
      .map((input) => membraneSynapse(lanes, input, projections, recorded));
    return {
      population,
      name,
      size,
      compartments: members.length,
      lanes: lanes.count,
      members,
      mechanisms: planMechanisms(
        lanes,
        whole,
        [...cellInsertions(lanes, features), ...synapses],
        around.probedIn(index),
      ),
      currents,
      recordedCurrents: Float64Array.from(recorded),
      clamped: clamp !== undefined,
      bounds: coupled ? planBounds(lanes, features) : 0,
      compensated: settings.precision === 'f32',
      coupled,
      sheathed,
      hasAttachments: around.hasAttachments(index),
      detectsSpikes: slots.get('threshold')?.values !== UNREACHED,
      sendsSpikes: projections.some(({ from }) => from === population),
      measuresTiming,
      measuresShape: settings.record.shape && !isLive,
      slots,
    };
  });
}

export function connectionZone(
  lanes: ConnectionLanes,
  index: number,
  population: number,
  around: ZoneSurroundings,
): UnprobedZone {
  const { whole, slots, dt, sources, targets, input } = lanes;
  const { settings } = whole.scope;
  const startOf = (cells: Lanes): Values => initialVoltage(cells, clampOf(settings, cells.name));
  const { peer, cells, compartmentOf } = peersOf(lanes, around.wholeOf);
  const clamp = clampOf(settings, whole.name);
  const recorded: number[] = [];
  slots.float('dt', dt);
  slots.float('v0', lanes.ofHost(startOf(whole)));
  slots.float('peer0', lanes.gathered(peer, startOf(peer), cells, compartmentOf));
  slots.float('threshold', lanes.of(whole.population.cell.threshold));
  if (clamp) planClampEdges(clamp, lanes);
  const mechanisms = planMechanisms(lanes, whole, [connectionSynapse(lanes, recorded)], around.probedIn(index));
  return {
    population,
    name: input.name,
    size: lanes.size,
    compartments: lanes.perSystem,
    lanes: lanes.count,
    members: new Int32Array(),
    connections: { sources, targets, path: input.path },
    mechanisms,
    currents: [],
    recordedCurrents: Float64Array.from(recorded),
    clamped: false,
    bounds: 0,
    compensated: settings.precision === 'f32',
    coupled: true,
    sheathed: false,
    hasAttachments: false,
    detectsSpikes: false,
    sendsSpikes: false,
    measuresTiming: false,
    measuresShape: false,
    slots,
  };
}
