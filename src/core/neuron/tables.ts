/** The result files of a neuron experiment. */
import { present } from '../assert';
import { POINT, recordedFile, withUnit, type ResultColumn, type ResultTable } from '../experiment/model';
import { isOneCell } from './cells';
import type { NeuronSettings, NeuronProbe } from './schema';
import { plasticInputs } from './synaptic-inputs';
import { clampUnit, variablesOf } from './variables';

const NAMES_FILE = 'cells.csv';
const CONNECTIONS_FILE = 'connections.csv';
const WEIGHTS_FILE = 'weights.csv';
const TIME: ResultColumn = { name: 'time_ms', type: 'f64' };
const CELL: ResultColumn = { name: 'cell', type: 'integer' };

export interface NeuronProbeTable extends ResultTable {
  probes: [name: string, probe: NeuronProbe][];
  /** The table has a row for each cell, in place of a column for each probe. */
  byCell: boolean;
}

/** The probes of one cell share traces.csv, and each probe of many cells has a file of its own. */
export function probeTables(settings: NeuronSettings): NeuronProbeTable[] {
  const column = ([name, { target, variable, electrode }]: [string, NeuronProbe]): ResultColumn => {
    const probed = variablesOf(settings, target).find((known) => known.name === variable);
    return { name: withUnit(name, electrode ? 'uV' : present(probed, variable).unit), type: settings.precision };
  };
  const single = [...settings.probes].filter(([, { cell }]) => isOneCell(cell));
  const many = [...settings.probes].filter(([, { cell }]) => !isOneCell(cell));
  const traces = {
    file: recordedFile('traces', settings),
    columns: [POINT, TIME, ...single.map(column)],
    probes: single,
    byCell: false,
  };
  return [
    ...(single.length > 0 ? [traces] : []),
    ...many.map((probe) => ({
      file: recordedFile(`probes/${probe[0]}`, settings),
      columns: [POINT, TIME, CELL, column(probe)],
      probes: [probe],
      byCell: true,
    })),
  ];
}

/** The names of all named cells, one population after another. */
const cellNames = ({ populations }: NeuronSettings): string[] =>
  [...populations.values()].flatMap(({ names }) => names ?? []);

/**
 * Lists the tables in order: spikes, probes, the names of cells and the connections, which are known before the run, and
 * the weights of plastic synapses.
 */
export function neuronTables(settings: NeuronSettings): ResultTable[] {
  const { populations, projections, record } = settings;
  const population: ResultColumn = { name: 'population', type: 'integer', labels: [...populations.keys()] };
  const name: ResultColumn = { name: 'name', type: 'integer', labels: cellNames(settings) };
  const connections: ResultColumn[] = [
    POINT,
    { name: 'projection', type: 'integer', labels: [...projections.keys()] },
    { name: 'from', type: 'integer' },
    { name: 'to', type: 'integer' },
    { name: 'weight_nS', type: 'f64' },
    { name: 'delay_ms', type: 'f64' },
  ];
  const plastic = plasticInputs(settings).map((input) => input.name);
  const weights: ResultColumn[] = [
    POINT,
    TIME,
    { name: 'projection', type: 'integer', labels: plastic },
    { name: 'from', type: 'integer' },
    { name: 'to', type: 'integer' },
    { name: 'weight_nS', type: settings.precision },
  ];
  return [
    ...(record.spikes ? [{ file: recordedFile('spikes', settings), columns: [POINT, population, CELL, TIME] }] : []),
    ...probeTables(settings).map(({ file, columns }) => ({ file, columns })),
    ...(name.labels?.length ? [{ file: NAMES_FILE, columns: [POINT, population, CELL, name] }] : []),
    ...(record.connections ? [{ file: CONNECTIONS_FILE, columns: connections }] : []),
    ...(plastic.length > 0 ? [{ file: WEIGHTS_FILE, columns: weights }] : []),
  ];
}

export type Measure = keyof typeof MEASURE_UNITS;

/** A clamp's measures take the unit of its current. */
const MEASURE_UNITS = {
  spike_count: '',
  rate: 'Hz',
  latency: 'ms',
  isi_mean: 'ms',
  isi_cv: '',
  velocity: 'm/s',
  spike_peak: 'mV',
  spike_height: 'mV',
  spike_width: 'ms',
  clamp_peak: undefined,
  clamp_inward: undefined,
  clamp_end: undefined,
};

export function measuresOf(settings: NeuronSettings, population: string): Measure[] {
  const { timing, shape } = settings.record;
  const onlyIf = (wanted: unknown, ...measures: Measure[]): Measure[] => (wanted ? measures : []);
  return [
    'spike_count',
    'rate',
    ...onlyIf(timing, 'latency', 'isi_mean', 'isi_cv'),
    ...onlyIf(timing && settings.populations.get(population)?.cell.morphology, 'velocity'),
    ...onlyIf(shape, 'spike_peak', 'spike_height', 'spike_width'),
    ...onlyIf(clampUnit(settings, population), 'clamp_peak', 'clamp_inward', 'clamp_end'),
  ];
}

export function neuronMeasures(settings: NeuronSettings): string[] {
  const ofCells = [...settings.populations.keys()].flatMap((name) =>
    measuresOf(settings, name).map((measure) =>
      withUnit(`${name}.${measure}`, MEASURE_UNITS[measure] ?? clampUnit(settings, name) ?? ''),
    ),
  );
  return [...ofCells, ...plasticInputs(settings).map(({ name }) => `${name}.weight_nS`)];
}
