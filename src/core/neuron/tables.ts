/** The result files of a neuron experiment. */
import { present } from '../assert';
import { POINT, withUnit, type Column, type Table } from '../model';
import type { NeuronSettings, Probe } from './schema';
import { variablesOf } from './variables';

const SPIKES_FILE = 'spikes.csv';
const TIME: Column = { name: 'time_ms', type: 'f64' };
const CELL: Column = { name: 'cell', type: 'integer' };

export interface ProbeTable extends Table {
  probes: [name: string, probe: Probe][];
  /** One row for each cell, in place of one column for each probe. */
  byCell: boolean;
}

/** traces.csv for all probes of one cell, and a file for each probe of many. */
export function probeTables(settings: NeuronSettings): ProbeTable[] {
  const column = ([name, { target, variable }]: [string, Probe]): Column => {
    const variables = variablesOf(present(settings.populations.get(target), target));
    return {
      name: withUnit(
        name,
        present(
          variables.find(({ name }) => name === variable),
          variable,
        ).unit,
      ),
      type: settings.precision,
    };
  };
  const single = [...settings.probes].filter(([, { cell }]) => typeof cell === 'number');
  const many = [...settings.probes].filter(([, { cell }]) => typeof cell !== 'number');
  const traces = { file: 'traces.csv', columns: [POINT, TIME, ...single.map(column)], probes: single, byCell: false };
  return [
    ...(single.length > 0 ? [traces] : []),
    ...many.map((probe) => ({
      file: `probes/${probe[0]}.csv`,
      columns: [POINT, TIME, CELL, column(probe)],
      probes: [probe],
      byCell: true,
    })),
  ];
}

export function neuronTables(settings: NeuronSettings): Table[] {
  const population: Column = { name: 'population', type: 'integer', labels: [...settings.populations.keys()] };
  const spikes = settings.record.spikes ? [{ file: SPIKES_FILE, columns: [POINT, population, CELL, TIME] }] : [];
  return [...spikes, ...probeTables(settings).map(({ file, columns }) => ({ file, columns }))];
}

export function neuronMeasures({ populations }: NeuronSettings): string[] {
  return [...populations.keys()].flatMap((name) => [`${name}.spike_count`, `${name}.rate_Hz`]);
}
