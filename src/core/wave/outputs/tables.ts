/** The result files of a wave experiment. */
import { isSweep } from '../../experiment/trials';
import { endsWhenSteady } from '../../experiment/common-keys';
import type { ExperimentData } from '../../experiment/data';
import {
  POINT,
  recordedFile,
  SETTLED_MEASURE,
  withUnit,
  type ResultColumn,
  type ResultTable,
} from '../../experiment/model';
import { snap, type Scope } from '../../experiment/scope';
import type { Timing } from '../../experiment/timing';
import { AXES } from '../../schema/fields';
import type { WaveSettings } from '../schema/experiment';
import type { FieldMap } from '../schema/outputs';
import { DECAY_MEASURES } from './decay';
import { fieldMeasureNames, isMeasured } from './field-measures';

const TIME: ResultColumn = { name: 'time_s', type: 'f64' };

export const probeMeasures = ({ record }: WaveSettings): string[] => [
  'peak_Pa',
  'rms_Pa',
  'arrival_s',
  'frequency_Hz',
  ...(record.reverberation ? DECAY_MEASURES : []),
];

export interface WaveProbeTable extends ResultTable {
  probes: string[];
  /** One row for each position of a probe, in place of one column for each probe. */
  byPosition: boolean;
}

const pressure = (name: string, { precision }: WaveSettings): ResultColumn => ({
  name: withUnit(name, 'Pa'),
  type: precision,
});

export function probeTables(settings: WaveSettings): WaveProbeTable[] {
  const [points, lines] = [true, false].map((wanted) =>
    [...settings.probes].filter(([, { kind }]) => (kind === 'point') === wanted).map(([name]) => name),
  );
  const columns = [POINT, TIME, ...points.map((name) => pressure(name, settings))];
  return [
    ...(points.length > 0
      ? [{ file: recordedFile('traces', settings), columns, probes: points, byPosition: false }]
      : []),
    ...lines.map((name) => ({
      file: recordedFile(`probes/${name}`, settings),
      columns: [POINT, TIME, { name: 'index', type: 'integer' } as const, pressure(name, settings)],
      probes: [name],
      byPosition: true,
    })),
  ];
}

/** A snapshot or series has a time, and a peak or RMS map has none. */
export const isTimed = ({ kind }: FieldMap): boolean => kind === 'snapshot' || kind === 'series';

export const isWrittenAs = ({ format }: FieldMap, wanted: 'array' | 'csv'): boolean =>
  format === 'both' || (wanted === 'csv' ? format === 'csv' : format === 'npy' || format === 'nifti');

export const hasPhase = (field: FieldMap): boolean =>
  field.kind === 'amplitude' && field.phase && field.format !== 'none';

export function fieldTables(settings: WaveSettings): (ResultTable & { field: string })[] {
  const dimensions = (settings.grid.points ?? settings.grid.size ?? []).length;
  const place = AXES.slice(0, dimensions).map((axis): ResultColumn => ({ name: `${axis}_m`, type: 'f64' }));
  return [...settings.fields]
    .filter(([, field]) => isWrittenAs(field, 'csv'))
    .map(([name, field]) => ({
      field: name,
      file: `fields/${name}.csv`,
      columns: [
        POINT,
        ...(isTimed(field) ? [TIME] : []),
        ...place,
        pressure(name, settings),
        ...(hasPhase(field) ? [{ name: `${name}.phase_deg`, type: settings.precision }] : []),
      ],
    }));
}

const pointSuffix = (experiment: ExperimentData<WaveSettings>, point: number): string =>
  isSweep(experiment) ? `.${point}` : '';

/** Lists the array files of a field: that of its values, and then that of its phases. */
export function arrayFilesOf(
  experiment: ExperimentData<WaveSettings>,
  name: string,
  field: FieldMap,
  point: number,
): string[] {
  const stems = isWrittenAs(field, 'array') ? [name, ...(hasPhase(field) ? [`${name}.phase`] : [])] : [];
  return stems.map(
    (stem) => `fields/${stem}${pointSuffix(experiment, point)}.${field.format === 'nifti' ? 'nii' : 'npy'}`,
  );
}

/** Lists the sound file of each probe, if the experiment asks for those. */
export const soundFilesOf = (experiment: ExperimentData<WaveSettings>, point: number): string[] =>
  [...(experiment.settings.record.audio ? experiment.settings.probes.keys() : [])].map(
    (name) => `probes/${name}${pointSuffix(experiment, point)}.wav`,
  );

export const waveArrays = (experiment: ExperimentData<WaveSettings>, point: number): string[] => [
  ...[...experiment.settings.fields].flatMap(([name, field]) => arrayFilesOf(experiment, name, field, point)),
  ...soundFilesOf(experiment, point),
];

/** A field is read at `count` steps, `every` apart. */
export function readingsOf(
  scope: Scope,
  field: FieldMap,
  { dt, steps }: Timing,
): { first: number; every: number; count: number } {
  if (field.kind === 'series') {
    const every = Math.max(Math.round(snap(scope.shared(field.interval) / dt)), 1);
    return { first: 0, every, count: Math.floor(steps / every) + 1 };
  }
  const first = field.kind === 'snapshot' && field.time ? Math.round(scope.shared(field.time) / dt) : steps;
  return { first, every: 1, count: 1 };
}

export const waveTables = (settings: WaveSettings): ResultTable[] =>
  [...probeTables(settings), ...fieldTables(settings)].map(({ file, columns }) => ({ file, columns }));

export const waveMeasures = (settings: WaveSettings): string[] => [
  ...[...settings.probes.keys()].flatMap((name) => probeMeasures(settings).map((measure) => `${name}.${measure}`)),
  ...[...settings.fields].flatMap(([name, field]) =>
    isMeasured(field) ? fieldMeasureNames(settings, name, field) : [],
  ),
  ...(endsWhenSteady(settings) ? [SETTLED_MEASURE] : []),
];
