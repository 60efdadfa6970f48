/** The columns of summary.csv that sum up an amplitude field or a peak field. */
import { present } from '../../assert';
import { refuse } from '../../problem';
import { AXES } from '../../schema/fields';
import type { Medium } from '../medium/medium';
import { sharedFrequency } from '../medium/absorption';
import { scopesByChange, type WaveScope, type WaveSettings } from '../schema/experiment';
import type { FieldMap } from '../schema/outputs';
import type { Beam } from './beam';
import type { FieldBox } from './field-box';

export type MeasuredField = Extract<FieldMap, { kind: 'amplitude' | 'peak' }>;

export const isMeasured = (field: FieldMap): field is MeasuredField =>
  field.kind === 'amplitude' || field.kind === 'peak';

/** The mechanical index is defined by the greatest rarefaction. */
const hasMechanicalIndex = (field: MeasuredField): boolean => field.kind === 'amplitude' || field.sign === 'negative';

/** Gives the frequency that the sources share after the last change, if they do. */
const lastFrequency = (scope: WaveScope, point: number): number | undefined =>
  sharedFrequency(present(scopesByChange(scope).at(-1), 'a scope'), point);

/** Gives the frequency in Hz of each amplitude field at a point. */
export const analysedFrequencies = (scope: WaveScope, point: number): number[] =>
  [...scope.settings.fields].flatMap(([name, field]) => {
    if (field.kind !== 'amplitude') return [];
    if (field.frequency) return scope.at(point)(field.frequency);
    return (
      lastFrequency(scope, point) ??
      refuse(`fields.${name}.frequency`, 'This key is required, since there are no sources of one frequency.')
    );
  });

export function fieldMeasureNames(settings: WaveSettings, name: string, field: MeasuredField): string[] {
  const axes = AXES.slice(0, (settings.grid.points ?? settings.grid.size ?? []).length);
  const extents = (level: string): string[] => [
    ...axes.map((axis) => `width${level}_${axis}_m`),
    ...[[], [`area${level}_m2`], [`volume${level}_m3`]][axes.length - 1],
  ];
  const measures = [
    'peak_Pa',
    ...axes.map((axis) => `peak_${axis}_m`),
    ...['', '_3dB'].flatMap(extents),
    ...(field.kind === 'amplitude' ? ['isppa_W/cm2', 'ispta_W/cm2'] : []),
    ...(hasMechanicalIndex(field) ? ['mechanical_index'] : []),
  ];
  // A probe of the same name has a peak too.
  const owner = settings.probes.has(name) ? `${name}_field` : name;
  return measures.map((measure) => `${owner}.${measure}`);
}

interface MeasuredPoint {
  scope: WaveScope;
  point: number;
  medium: Medium;
  /** That of an amplitude field. */
  frequency?: number;
}

/** Gives the values of `fieldMeasureNames`. The intensity is that of a plane wave in the medium at the peak. */
export function fieldMeasures(
  { scope, point, medium, frequency }: MeasuredPoint,
  field: MeasuredField,
  { first, count }: FieldBox,
  { peak, place, widths, volumes }: Beam,
): number[] {
  const { spacing } = medium.grid;
  const at = place.map((own, axis) => first[axis] + own);
  const { speed, density } = medium.along({ at: at.map(Math.round), axis: 0, nodes: [Math.round(at[0])] });
  const intensity = peak ** 2 / (2e4 * density[0] * speed[0]);
  const megahertz = (frequency ?? lastFrequency(scope, point) ?? NaN) / 1e6;
  const cell = count.includes(1) ? NaN : spacing ** count.length;
  const extents = widths.flatMap((own, level) => [
    ...own.map((width) => width * spacing),
    ...(count.length > 1 ? [volumes[level] * cell] : []),
  ]);
  return [
    peak,
    ...[...at.map((own) => own * spacing), ...extents].map((value) => (peak > 0 ? value : NaN)),
    ...(field.kind === 'amplitude' ? [intensity, intensity * scope.at(point)(field.dutyCycle)] : []),
    ...(hasMechanicalIndex(field) ? [peak / 1e6 / Math.sqrt(megahertz)] : []),
  ].map((value) => Number(value.toPrecision(7)));
}
