/** What the window watches of a live neuron run, and what it is sent. */
import * as z from 'zod/mini';
import type { Experiment } from '../experiment/experiment';
import { Scope } from '../experiment/scope';
import { present } from '../assert';
import { refuse } from '../problem';
import type { JsonObject } from '../schema/fields';
import { readChoice } from '../schema/reader';
import type { NeuronSettings } from './schema';

const index = z.int().check(z.nonnegative());

/** The cell whose traces are shown, and how much of the past they cover. */
export const NEURON_WATCH = z.strictObject({
  model: z.literal('neuron'),
  population: z.string().check(z.maxLength(255)),
  cell: index,
  /** The compartment of a cell with a morphology. It is the soma if left out. */
  compartment: z.optional(index),
  span: z.number().check(z.positive(), z.maximum(1e6)),
});

export type NeuronWatch = z.infer<typeof NEURON_WATCH>;

/** The default is the first cell of the first population. */
export function completeWatch(experiment: Experiment<NeuronSettings>, given: JsonObject): JsonObject {
  const { populations } = experiment.settings;
  const names = [...populations.keys()];
  const { population: named = names[0], cell = 0 } = given;
  const population = readChoice(names, named, 'watch.population');
  const size = new Scope(experiment).shared(present(populations.get(population), population).size);
  if (Number(cell) >= size) refuse('watch.cell', `The cells of ${population} go from 0 to ${size - 1}.`);
  return { ...given, population, cell };
}

export interface PopulationView {
  name: string;
  size: number;
  /** The compartments in each cell. Compartment k of cell c is lane `c · compartments + k`. */
  compartments: number;
  /** Every `stride`-th lane is shown. */
  stride: number;
  /**
   * `v`, the gates and `ca` of the shown lanes. Under a clamp, `clamp:least`, `clamp:most` and `clamp:last` hold its
   * current in the voltage step so far.
   */
  values: Record<string, Float32Array>;
}

export interface NeuronView {
  model: 'neuron';
  populations: PopulationView[];
  time: Float64Array;
  traces: { values: Record<string, Float32Array> };
  /** Recent spikes of evenly spaced cells. A cell's row is its number across all populations. */
  raster: { time: Float64Array; row: Float64Array; cells: number };
  /** Each population's rate in Hz, in bins of `bin` ms from `start`, estimated from evenly spaced cells. */
  rates: { start: number; bin: number; values: Record<string, Float32Array> };
  /**
   * Where the watched population is clamped: the voltage and clamp current of some of its cells, at the traces' times.
   */
  family?: { cell: number; v: Float32Array; clamp: Float32Array }[];
}
