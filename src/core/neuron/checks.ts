/** What the schema cannot check: keys that must agree with each other. */
import { pick, zip, type Scope, type Values } from '../experiment/scope';
import type { Timing } from '../experiment/timing';
import { formatCount, formatNumber } from '../format';
import { refuse, suggest } from '../problem';
import type { Quantity } from '../schema/fields';
import { each } from '../schema/reader';
import { checkKinetics } from './kinetics';
import type { NeuronSettings, Population, Probe, Stimulus } from './schema';
import { probeTables } from './tables';
import { variablesOf } from './variables';

type NeuronScope = Scope<NeuronSettings>;

function targetOf({ populations }: NeuronSettings, target: string, path: string): Population {
  return (
    populations.get(target) ??
    refuse(`${path}.target`, `There is no population "${target}". ${suggest(target, [...populations.keys()])}`)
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

function checkStimulus(scope: NeuronScope, stimulus: Stimulus, path: string, { dt }: Timing): void {
  targetOf(scope.settings, stimulus.target, path);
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

function checkProbe(scope: NeuronScope, { target, cell, variable }: Probe, path: string): void {
  const population = targetOf(scope.settings, target, path);
  const names = variablesOf(population).map(({ name }) => name);
  if (!names.includes(variable)) {
    const gate = names.find((name) => name.endsWith(`.${variable}`));
    refuse(`${path}.variable`, `${target} has no variable "${variable}". ${suggest(gate ?? variable, names)}`);
  }
  const size = scope.shared(population.size);
  const last = cell === 'all' ? 0 : typeof cell === 'number' ? cell : cell[cell.length - 1];
  if (last >= size)
    refuse(`${path}.cell`, `There is no cell ${last}: those of ${target} count from 0 to ${formatCount(size - 1)}.`);
}

function checkGates(scope: NeuronScope, { cell }: Population, path: string): void {
  for (const [channel, { gates }] of cell.channels) {
    for (const [name, gate] of gates) {
      const at = `${path}.cell.channels.${channel}.gates.${name}`;
      if (name === 'g' || name === 'i')
        refuse(
          at,
          `${channel}.${name} already names the channel's ${name === 'g' ? 'conductance' : 'current'}. Rename the gate.`,
        );
      checkKinetics(gate, at, scope);
    }
  }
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
  const { populations, stimuli, probes, record } = scope.settings;
  each(populations, ([name, population]) => checkGates(scope, population, `populations.${name}`));
  each(stimuli, ([name, stimulus]) => checkStimulus(scope, stimulus, `stimuli.${name}`, timing));
  each(probes, ([name, probe]) => checkProbe(scope, probe, `probes.${name}`));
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
