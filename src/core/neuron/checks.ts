/** Checks what the schema cannot: keys that must agree with each other. */
import { pick, zip, type Values } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatNumber } from '../format';
import { checkMechanisms } from '../mechanism/checks';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { readEach } from '../schema/reader';
import { cellsOf } from './cells';
import { siteOf, type CellLocation } from './morphology';
import { checkNamesFrom } from './network/names';
import { planProbe } from './probes';
import type { NeuronProbe, NeuronScope, NeuronSettings, Population, Projection, Stimulus } from './schema';
import { recordedCurrent } from './stimuli/recorded';
import { probeTables } from './tables';
import { clampOf, variablesOf, voltageRangeOf } from './variables';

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

/** A range runs across the cells of a population. In one cell with a morphology it would be taken for a gradient. */
function refuseRanges(scope: NeuronScope, size: Quantity, path: string): void {
  if (!scope.isConstant(size) || scope.shared(size) > 1) return;
  const range = scope.under(path).find((quantity) => scope.sourceOf(quantity).kind === 'range');
  if (!range) return;
  refuse(
    range.path,
    'A {from, to} value runs across the cells of a population, not along a cell, and there is only one cell. Give one value. For a gradient, give several regions, each with its own "from" and "to" distance.',
  );
}

function checkCell(scope: NeuronScope, population: string, { cell, size }: Population): void {
  const path = `populations.${population}.cell`;
  const { channels, calcium, regions, morphology } = cell;
  if (calcium && scope.settings.parameters.has('ca'))
    refuse('parameters.ca', `Gates know the calcium pool of ${population} by this name. Choose another.`);
  checkMechanisms(cell, path, scope, voltageRangeOf(scope.settings));
  if (morphology) refuseRanges(scope, size, path);
  siteOf(scope, population, { at: cell.spikeAt });
  for (const [name, { gmax }] of regions) {
    if (!morphology)
      refuse(`${path}.regions.${name}`, 'A cell of one compartment has no regions. Give it a "morphology".');
    for (const [channel, { path: at }] of gmax) {
      if (!channels.has(channel))
        refuse(at, `The cell has no channel "${channel}". ${suggest(channel, [...channels.keys()])}`);
    }
  }
}

function checkLocation(scope: NeuronScope, population: string, location: CellLocation): void {
  const given = location.node ?? location.at;
  if (given) for (const point of scope.distinct(given.path)) siteOf(scope, population, location, point);
}

function checkElectrode(scope: NeuronScope, stimulus: Stimulus, path: string, timing: Timing): void {
  const { target, cells = 'all', kind } = stimulus;
  const population = targetOf(scope.settings, target, `${path}.target`);
  cellsOf(population, scope.shared(population.size), cells, `${path}.cells`);
  checkLocation(scope, target, stimulus);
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
  const ordered = (key: string, low: Values, high: Values, say: (low: string, high: string) => string): void =>
    requireOrder(scope, low, high, `${path}.${key}`, say);
  if (stimulus.stop) {
    ordered('stop', least(stimulus.start), least(stimulus.stop), (start, stop) => {
      return `It stops at ${stop} ms, before it starts at ${start} ms. Make "stop" the later one.`;
    });
  }
  if (stimulus.kind === 'pulses') {
    ordered('period', 2 * dt, least(stimulus.period), (limit, period) => {
      return `${period} ms is less than two steps. Use at least ${limit} ms, or shorten dt.`;
    });
    ordered('width', least(stimulus.width), least(stimulus.period), (width, period) => {
      return `Pulses of ${width} ms do not fit a period of ${period} ms. Shorten them, or lengthen the period.`;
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
  targetOf(scope.settings, from, `${path}.from`);
  targetOf(scope.settings, to, `${path}.to`);
  checkLocation(scope, to, projection);
  if (synapse.kind !== 'gap') return;
  checkLocation(scope, from, { at: synapse.fromAt });
  const wait = speed ?? (extreme(scope, delay, Math.max) === 0 ? undefined : delay);
  if (wait) refuse(wait.path, 'A gap junction conducts at once. Remove this key.');
}

function checkProbe(scope: NeuronScope, name: string, probe: NeuronProbe): void {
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
  planProbe(scope, name, probe);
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
    const start = zip((time) => time + timing.dt / 2, from);
    requireOrder(scope, start, end, 'record.window', (_, last) => {
      return `The window is empty. It must start before ${last} ms, where it or the run ends.`;
    });
  }
}
