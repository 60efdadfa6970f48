/** Checks what the schema cannot: keys that must agree with each other. */
import { pick, zip, type Values } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber } from '../format';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { readEach } from '../schema/reader';
import { cellsOf } from './cells';
import { checkCell } from './membrane/checks';
import { Presence } from './membrane/inventory';
import { checkLocation, compartmentsOf } from './morphology';
import { checkNamesFrom } from './network/names';
import { planProbe } from './probes';
import { isWaveform, type NeuronProbe, type NeuronScope, type NeuronSettings } from './schema';
import type { Population, Projection, Stimulus, WaveformStimulus } from './schema';
import { unitsOf } from './stimuli/plan';
import { checkSynapse } from './synapses/checks';
import { carriesSpikes, inputNamed, isGraded, synapticInputs } from './synaptic-inputs';
import { probeTables } from './tables';
import { clampOf, variablesOf } from './variables';

/**
 * The greatest mean count of Poisson events in a step. A step draws up to 16, and at this mean has more once in a
 * million times.
 */
const MAX_POISSON_MEAN = 4;

function targetOf({ populations }: NeuronSettings, target: string, path: string): Population {
  return (
    populations.get(target) ??
    refuse(path, `There is no population "${target}". ${suggest(target, [...populations.keys()])}`)
  );
}

/** Gives a quantity's least or greatest value across a population. A normal spread is taken at its mean. */
function extreme(scope: NeuronScope, quantity: Quantity, choose: (a: number, b: number) => number): Values {
  const source = scope.sourceOf(quantity);
  if (!('parts' in source) || source.kind === 'normal') return scope.perPoint(quantity);
  return zip((a, b) => choose(a, b), scope.perPoint(source.parts[0]), scope.perPoint(source.parts[1]));
}

/** Refuses the first point at which `low` exceeds `high`. */
function requireOrder(
  scope: NeuronScope,
  low: Values,
  high: Values,
  path: string,
  say: (low: string, high: string) => string,
): void {
  const count = typeof low === 'number' && typeof high === 'number' ? 1 : scope.points.length;
  for (let i = 0; i < count; i++) {
    if (pick(low, i) <= pick(high, i)) continue;
    const where = count > 1 ? ` (at sweep point ${scope.points[i]})` : '';
    refuse(path, say(formatNumber(pick(low, i), 9), formatNumber(pick(high, i), 9)) + where);
  }
}

const isFibre = ({ cell }: Population): boolean => cell.morphology?.kind === 'myelinated';

function checkWaveform(scope: NeuronScope, name: string, stimulus: WaveformStimulus, timing: Timing): void {
  const path = `stimuli.${name}`;
  const place = (['at', 'node', 'branch'] as const).find((key) => stimulus[key] !== undefined);
  const [outside, second] = (['electrode', 'field', 'potential'] as const).filter((key) => stimulus[key]) as (
    string | undefined
  )[];
  if (second) refuse(`${path}.${second}`, `Give "${outside ?? ''}" or "${second}", not both.`);
  if (outside && place)
    refuse(`${path}.${place}`, `With "${outside}" the stimulus acts on the whole cell. Remove this key.`);
  if (outside && (compartmentsOf(scope, stimulus.target)?.count ?? 1) === 1)
    refuse(
      `${path}.${outside}`,
      `A potential outside does nothing to a single compartment. Give ${stimulus.target} a "morphology".`,
    );
  for (const { path: at, unit } of unitsOf(scope, name, stimulus, timing)) {
    if (outside === 'field' && unit !== 'V/m')
      refuse(at, 'With "field" this must be an electric field, such as "10 V/m".');
    if (outside !== 'field' && unit === 'V/m')
      refuse(at, 'An electric field needs the key "field", such as {"direction": [1, 0, 0]}.');
    if (unit === 'uA/cm2' && (outside ?? place))
      refuse(
        at,
        `With "${outside ?? place ?? ''}" this must be a current, such as "0.1 ${outside ? 'mA' : 'nA'}", not a density.`,
      );
  }
}

function checkPlace(scope: NeuronScope, stimulus: Stimulus, path: string): void {
  const { target, cells = 'all', kind } = stimulus;
  const population = targetOf(scope.settings, target, `${path}.target`);
  cellsOf(population, scope.shared(population.size), cells, `${path}.cells`);
  checkLocation(scope, target, { ...stimulus, path });
  if (kind !== 'clamp') return;
  if (clampOf(scope.settings, target)?.path !== path)
    refuse(path, `${target} already has a clamp, and a population takes only one.`);
  if (isFibre(population))
    refuse(path, 'A myelinated fibre cannot be clamped. Clamp a cell with the channels of its node.');
}

function checkStimulus(scope: NeuronScope, name: string, stimulus: Stimulus, timing: Timing): void {
  const { dt } = timing;
  const path = `stimuli.${name}`;
  checkPlace(scope, stimulus, path);
  if (isWaveform(stimulus)) checkWaveform(scope, name, stimulus, timing);
  const least = (quantity: Quantity): Values => extreme(scope, quantity, Math.min);
  const greatest = (quantity: Quantity): Values => extreme(scope, quantity, Math.max);
  const ordered = (key: string, low: Values, high: Values, say: (low: string, high: string) => string): void =>
    requireOrder(scope, low, high, `${path}.${key}`, say);
  if (stimulus.stop) {
    ordered('stop', least(stimulus.start), least(stimulus.stop), (start, stop) => {
      return `It stops at ${stop} ms, before it starts at ${start} ms. Make "stop" the later one.`;
    });
  }
  if ('period' in stimulus && stimulus.period) {
    const { period, width } = stimulus;
    const length =
      stimulus.kind === 'biphasic'
        ? zip(
            (first, gap, ratio) => first * (1 + ratio) + gap,
            least(width),
            least(stimulus.gap),
            least(stimulus.ratio),
          )
        : least(width);
    ordered('period', 2 * dt, least(period), (limit, given) => {
      return `${given} ms is less than two steps. Use at least ${limit} ms, or shorten dt.`;
    });
    ordered('width', length, least(period), (pulse, given) => {
      return `Pulses of ${pulse} ms do not fit a period of ${given} ms. Shorten them, or lengthen the period.`;
    });
  }
  if (stimulus.kind === 'poisson') {
    ordered('rate', greatest(stimulus.rate), (1000 * MAX_POISSON_MEAN) / dt, (rate, limit) => {
      return `${rate} Hz is more than ${MAX_POISSON_MEAN} events a step. Use at most ${limit} Hz, or shorten dt.`;
    });
  }
  if (stimulus.kind === 'sine') {
    ordered('frequency', greatest(stimulus.frequency), 250 / dt, (frequency, limit) => {
      return `${frequency} Hz has fewer than four steps a cycle. Use at most ${limit} Hz, or shorten dt.`;
    });
  }
}

function checkProjection(scope: NeuronScope, projection: Projection, path: string): void {
  const { from, to, synapse, delay, speed } = projection;
  const ends = [targetOf(scope.settings, from, `${path}.from`), targetOf(scope.settings, to, `${path}.to`)];
  checkLocation(scope, to, { ...projection, path });
  if (synapse.kind === 'gap') checkLocation(scope, from, { at: synapse.fromAt });
  else if (!isGraded(inputNamed(scope.settings, path))) return;
  const noun = synapse.kind === 'gap' ? 'gap junction' : 'graded synapse';
  if (ends.some(isFibre)) refuse(path, `A ${noun} cannot join a myelinated fibre. Use a synapse that spikes drive.`);
  if (synapse.kind === 'gap' && projection.sites)
    refuse(`${path}.sites`, 'A gap junction lies at one place. Give "at" or "node".');
  const wait = speed ?? (extreme(scope, delay, Math.max) === 0 ? undefined : delay);
  const takesSpikes = synapse.kind !== 'gap' && carriesSpikes(inputNamed(scope.settings, path));
  if (wait && !takesSpikes)
    refuse(wait.path, `A ${noun} ${synapse.kind === 'gap' ? 'conducts' : 'acts'} at once. Remove this key.`);
}

function checkPotentialProbe(scope: NeuronScope, probe: NeuronProbe, path: string): void {
  const idle =
    (['at', 'node', 'branch'] as const).find((key) => probe[key] !== undefined) ??
    (probe.variable !== 'v' && 'variable');
  if (idle || probe.cell !== 0)
    refuse(
      `${path}.${idle || 'cell'}`,
      'An electrode records the potential outside all cells of its target. Remove this key.',
    );
  if ((compartmentsOf(scope, probe.target)?.count ?? 1) === 1)
    refuse(
      `${path}.electrode`,
      `A single compartment makes no potential outside. Give ${probe.target} a "morphology".`,
    );
}

function checkProbe(scope: NeuronScope, name: string, probe: NeuronProbe): void {
  const { target, variable } = probe;
  const path = `probes.${name}`;
  const { cell } = targetOf(scope.settings, target, `${path}.target`);
  if (probe.electrode) checkPotentialProbe(scope, probe, path);
  const names = variablesOf(scope.settings, target).map(({ name }) => name);
  if (!names.includes(variable)) {
    if (scope.settings.projections.get(variable.split('.')[0])?.synapse.kind === 'gap')
      refuse(`${path}.variable`, 'Gap junctions have no variables. Probe the voltages at their ends.');
    const gate = names.find((name) => name.endsWith(`.${variable}`));
    refuse(`${path}.variable`, `${target} has no variable "${variable}". ${suggest(gate ?? variable, names)}`);
  }
  if (names.indexOf(variable) !== names.lastIndexOf(variable))
    refuse(
      `${path}.variable`,
      `Two channels or synapses of ${target} are named ${variable.split('.')[0]}. Rename one.`,
    );
  const { compartment } = planProbe(scope, name, probe);
  const [owner] = variable.split('.');
  const { regions } =
    (variable === 'ca' ? cell.calcium : (cell.channels.get(owner) ?? cell.mechanisms.get(owner))) ?? {};
  if (regions && !new Presence(scope, target, false).inRegions(regions)[compartment])
    refuse(
      path,
      `${target} has ${owner} only in ${regions.join(', ')}. Give a place there, with "at", "node" or "branch".`,
    );
}

function checkColumnNames(settings: NeuronSettings): void {
  const files = new Set<string>();
  for (const { file, columns, probes } of probeTables(settings)) {
    if (files.has(file.toLowerCase()))
      refuse(
        `probes.${probes[0][0]}`,
        'Another probe has this name in other capitals, and would share its file. Rename one.',
      );
    files.add(file.toLowerCase());
    const names = columns.map(({ name }) => name);
    const repeat = names.findIndex((name, i) => names.indexOf(name) < i);
    if (repeat < 0) continue;
    const [probe] = probes[repeat - (columns.length - probes.length)];
    refuse(`probes.${probe}`, `This name would repeat the column ${names[repeat]} in ${file}. Rename the probe.`);
  }
}

export function checkNeurons(scope: NeuronScope, timing: Timing): void {
  const { populations, stimuli, projections, probes, record } = scope.settings;
  readEach(populations, ([name, population]) => checkCell(scope, name, population));
  readEach(populations, ([name, population]) => checkNamesFrom(scope.experiment, population, `populations.${name}`));
  readEach(stimuli, ([name, stimulus]) => checkStimulus(scope, name, stimulus, timing));
  readEach(projections, ([name, projection]) => checkProjection(scope, projection, `projections.${name}`));
  readEach(synapticInputs(scope.settings), (input) => checkSynapse(scope, input));
  readEach(probes, ([name, probe]) => checkProbe(scope, name, probe));
  checkColumnNames(scope.settings);
  if (record.window) {
    const [from, to] = record.window.map((edge) => scope.perPoint(edge));
    const end = zip((time) => Math.min(time, timing.steps * timing.dt), to);
    const start = zip((time) => time + timing.dt / 2, from);
    requireOrder(scope, start, end, 'record.window', (_, last) => {
      return `The window is empty. It must start before ${last} ms, where it or the run ends.`;
    });
  }
}
