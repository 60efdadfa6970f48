import { RECORD_FORMAT_FIELD } from '../../experiment/common-keys';
import type { Field, Quantity, ValueOf } from '../../schema/fields';
import { PLAIN, position, TIME } from './common';

export function probeField(dimensions: number) {
  return {
    type: 'variant',
    defaultKind: 'point',
    label: 'Probe',
    help: 'Records the pressure.',
    variants: {
      point: {
        type: 'object',
        label: 'Point',
        help: 'One column of traces.csv. This is the kind of a probe that names none.',
        fields: { position: position(dimensions, 'Position', 'Where it is, which may be between grid points.') },
      },
      line: {
        type: 'object',
        label: 'Line',
        help: 'Evenly spaced positions, written to `probes/NAME.csv`.',
        fields: {
          from: position(dimensions, 'From', 'The first position.'),
          to: position(dimensions, 'To', 'The last position.'),
          count: { ...PLAIN, min: 2, max: 10_000, integer: true, structural: true, label: 'Count', help: 'How many.' },
        },
      },
    },
  } as const satisfies Field;
}

const format = {
  type: 'choice',
  label: 'Format',
  help: 'The kind of file in `fields/`.',
  options: ['npy', 'csv', 'both'],
  default: 'npy',
} as const;
const moment = { ...TIME, structural: true } as const;

export const mapField = {
  type: 'variant',
  label: 'Field',
  help: 'Values at every grid point.',
  variants: {
    snapshot: {
      type: 'object',
      label: 'Snapshot',
      help: 'The pressure at one time.',
      fields: { time: { ...moment, label: 'Time', help: 'It goes to the nearest step.', absent: 'the end' }, format },
    },
    series: {
      type: 'object',
      label: 'Series',
      help: 'The pressure at time 0 and after each interval.',
      fields: { interval: { ...moment, min: 1e-15, label: 'Interval', help: 'It goes to the nearest step.' }, format },
    },
    peak: { type: 'object', label: 'Peak', help: 'The largest |p| within `record.window`.', fields: { format } },
    rms: { type: 'object', label: 'RMS', help: 'The root mean square within `record.window`.', fields: { format } },
  },
} as const satisfies Field;

export const recordField = {
  type: 'object',
  label: 'Recording',
  help: 'What measures cover, and how probes are written.',
  default: {},
  fields: {
    window: {
      type: 'tuple',
      label: 'Window',
      help: 'The span of time, as [from, to], that summary measures and the peak and RMS fields cover.',
      absent: 'the whole run, or its steady state',
      entries: [
        { ...moment, label: 'From', help: 'Its start.' },
        { ...moment, label: 'To', help: 'Its end.' },
      ],
    },
    arrivalLevel: {
      ...PLAIN,
      min: 1e-4,
      max: 1,
      label: 'Arrival level',
      help: "A wave has arrived when |p| first reaches this share of the probe's peak.",
      default: 0.1,
    },
    format: {
      ...RECORD_FORMAT_FIELD,
      help: 'The kind of file for probes. `npy` is smaller, and quicker to write and read.',
    },
  },
} as const satisfies Field;

export type WaveProbe = ValueOf<ReturnType<typeof probeField>>;
export type FieldMap = ValueOf<typeof mapField>;

/** A point probe's position, or the two ends of a line probe. */
export const endsOf = (probe: WaveProbe): (readonly Quantity[])[] =>
  probe.kind === 'line' ? [probe.from, probe.to] : [probe.position];
