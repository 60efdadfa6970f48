/** What the schema cannot check: keys that must agree with each other. */
import { pick, zip, type Scope, type Values } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber } from '../format';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { readEach } from '../schema/reader';
import { checkCell } from '../mechanism/checks';
import { cellsOf } from './cells';
import { checkNamesFrom } from './network/names';
import { recordedCurrent } from './stimuli/recorded';
import type { NeuronSettings, Population, Probe, Projection, Stimulus } from './schema';
import { siteOf, type Place } from './morphology';
import { probeTables } from './tables';
import { sampledBy } from './probes';
import { clampOf, variablesOf } from './variables';

type NeuronScope = Scope<NeuronSettings>;

/** A step draws up to 16 events, and at this mean has more once in a million times. */
const MAX_POISSON_MEAN = 4;

function targetOf({ populations }: NeuronSettings, target: string, path: string): Population {
  return (
    populations.get(target) ??
    refuse(path, `There is no population "${target}". ${suggest(target, [...populations.keys()])}`)
  );
}

/** The least or greatest value in a population. A normal spread is taken at its mean. */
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

function checkPlace(scope: NeuronScope, population: string, place: Place): void {
  const given = place.node ?? place.at;
  if (given) for (const point of scope.distinct(given.path)) siteOf(scope, population, place, point);
}

function checkElectrode(scope: NeuronScope, stimulus: Stimulus, path: string, timing: Timing): void {
  const { target, cells = 'all', kind } = stimulus;
  const population = targetOf(scope.settings, target, `${path}.target`);
  cellsOf(population, scope.shared(population.size), cells, `${path}.cells`);
  checkPlace(scope, target, stimulus);
  if (kind === 'clamp' && clampOf(scope.settings, target) !== stimulus)
    refuse(path, `${target} already has a clamp, and a population takes only one.`);

  const recorded = kind === 'file' ? [{ path: `${path}.unit`, ...recordedCurrent(scope, stimulus, path, timing) }] : [];
  const density = [...scope.experiment.quantities.values()]
    .filter((quantity) => quantity.path.startsWith(`${path}.`) && scope.perPoint(quantity) !== 0)
    .map(({ path, unit }) => ({ path, unit }))
    .concat(recorded)
    .find(({ unit }) => unit === 'uA/cm2');
  if (density && (stimulus.at ?? stimulus.node))
    refuse(
      density.path,
      `With "${stimulus.at ? 'at' : 'node'}" this must be a current, such as "0.1 nA", not a density.`,
    );
}

function checkStimulus(scope: NeuronScope, stimulus: Stimulus, path: string, timing: Timing): void {
  const { dt } = timing;
  checkElectrode(scope, stimulus, path, timing);
  const least = (quantity: Quantity): Values => extreme(scope, quantity, Math.min);
  const greatest = (quantity: Quantity): Values => extreme(scope, quantity, Math.max);
  if (stimulus.stop) {
    requireOrder(
      scope,
      least(stimulus.start),
      least(stimulus.stop),
      `${path}.stop`,
      (start, stop) => `It stops at ${stop} ms, before it starts at ${start} ms. Make "stop" the later one.`,
    );
  }
  if (stimulus.kind === 'pulses') {
    requireOrder(
      scope,
      2 * dt,
      least(stimulus.period),
      `${path}.period`,
      (limit, period) => `${period} ms is less than two steps. Use at least ${limit} ms, or shorten dt.`,
    );
    requireOrder(
      scope,
      least(stimulus.width),
      least(stimulus.period),
      `${path}.width`,
      (width, period) =>
        `Pulses of ${width} ms do not fit a period of ${period} ms. Shorten them, or lengthen the period.`,
    );
  }
  if (stimulus.kind === 'poisson') {
    requireOrder(
      scope,
      greatest(stimulus.rate),
      (1000 * MAX_POISSON_MEAN) / dt,
      `${path}.rate`,
      (rate, limit) =>
        `${rate} Hz is more than ${MAX_POISSON_MEAN} events a step. Use at most ${limit} Hz, or shorten dt.`,
    );
  }
  if (stimulus.kind === 'sine') {
    requireOrder(
      scope,
      greatest(stimulus.frequency),
      250 / dt,
      `${path}.frequency`,
      (frequency, limit) =>
        `${frequency} Hz has fewer than four steps a cycle. Use at most ${limit} Hz, or shorten dt.`,
    );
  }
}

function checkProjection(scope: NeuronScope, projection: Projection, path: string): void {
  const { from, to, synapse, delay, speed } = projection;
  targetOf(scope.settings, from, `${path}.from`);
  targetOf(scope.settings, to, `${path}.to`);
  checkPlace(scope, to, projection);
  if (synapse.kind !== 'gap') return;
  checkPlace(scope, from, { at: synapse.fromAt });
  const wait = speed ?? (extreme(scope, delay, Math.max) === 0 ? undefined : delay);
  if (wait) refuse(wait.path, 'A gap junction conducts at once. Remove this key.');
}

function checkProbe(scope: NeuronScope, name: string, probe: Probe): void {
  const { target, variable } = probe;
  const path = `probes.${name}`;
  targetOf(scope.settings, target, `${path}.target`);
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
  sampledBy(scope, name, probe);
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
  readEach(stimuli, ([name, stimulus]) => checkStimulus(scope, stimulus, `stimuli.${name}`, timing));
  readEach(projections, ([name, projection]) => checkProjection(scope, projection, `projections.${name}`));
  readEach(probes, ([name, probe]) => checkProbe(scope, name, probe));
  checkColumnNames(scope.settings);
  if (record.window) {
    const [from, to] = record.window.map((edge) => scope.perPoint(edge));
    const end = zip((time) => Math.min(time, timing.steps * timing.dt), to);
    requireOrder(
      scope,
      zip((time) => time + timing.dt / 2, from),
      end,
      'record.window',
      (_, last) => `The window is empty. It must start before ${last} ms, where it or the run ends.`,
    );
  }
}
