import { RECORD_FORMAT_FIELD } from '../../experiment/common-keys';
import { columnsField } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { alongAxes, COORDINATE, FREQUENCY, LENGTH, onlyIf, PLAIN, position, TIME } from './common';

export function probeField(dimensions: number) {
  const count = {
    ...PLAIN,
    min: 2,
    max: 10_000,
    integer: true,
    structural: true,
    label: 'Count',
    help: 'How many.',
  } as const;
  return {
    type: 'variant',
    defaultKind: 'point',
    label: 'Probe',
    help: 'Records the pressure. Any kind but a point is written to `probes/NAME.csv`.',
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
        help: 'Evenly spaced positions.',
        fields: {
          from: position(dimensions, 'From', 'The first position.'),
          to: position(dimensions, 'To', 'The last position.'),
          count,
        },
      },
      ...onlyIf(dimensions > 1, {
        ring: {
          type: 'object',
          label: 'Ring',
          help: 'Positions evenly around a circle. They start along x and turn toward y, or as x and y turn into the other axes.',
          fields: {
            center: position(dimensions, 'Center', 'The middle.'),
            radius: { ...LENGTH, label: 'Radius', help: 'The radius.' },
            count,
            ...onlyIf(dimensions > 2, {
              axis: {
                type: 'choice',
                label: 'Axis',
                help: 'The axis that passes through it.',
                options: ['x', 'y', 'z'],
                absent: 'z',
              },
            }),
          },
        },
        grid: {
          type: 'object',
          label: 'Grid',
          help: 'Positions on a lattice, with the last axis fastest. A count of 1 makes a plane, midway between the corners.',
          fields: {
            from: position(dimensions, 'From', 'The first corner.'),
            to: position(dimensions, 'To', 'The opposite corner.'),
            counts: alongAxes(dimensions, 'Counts', 'How many lie along each axis.', { ...count, min: 1 }),
          },
        },
      }),
      table: {
        type: 'object',
        label: 'From a table',
        help: 'A position for each row of a table.',
        fields: {
          file: { type: 'file', label: 'File', help: 'A column for each axis, in metres unless its heading says.' },
          columns: columnsField('{"x (mm)": 1, "y (mm)": 2}'),
        },
      },
    },
  } as const satisfies Field;
}

const moment = { ...TIME, structural: true } as const;

export function mapField(dimensions: number) {
  const format = {
    type: 'choice',
    label: 'Format',
    help: 'The kind of file in `fields/`. `both` is `npy` and `csv`. With `none`, a field is only measured.',
    options: (['npy', 'csv', 'both', 'nifti', 'none'] as const).filter((each) => each !== 'nifti' || dimensions > 2),
    default: 'npy',
  } as const;
  const corner = (label: string, help: string) =>
    alongAxes(dimensions, label, help, { ...COORDINATE, structural: true });
  const within = {
    type: 'object',
    label: 'Within',
    help: 'The box that is kept and measured. A flat box is a slice.',
    absent: 'the whole grid',
    fields: {
      min: corner('Min', 'The corner with the least coordinates.'),
      max: corner('Max', 'The opposite corner.'),
    },
  } as const;
  const kind = <const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) =>
    ({ type: 'object', label, help, fields: { ...fields, within, format } }) as const;
  return {
    type: 'variant',
    label: 'Field',
    help: 'Values at the grid points.',
    variants: {
      snapshot: kind('Snapshot', 'The pressure at one time.', {
        time: { ...moment, label: 'Time', help: 'It goes to the nearest step.', absent: 'the end' },
      }),
      series: kind('Series', 'The pressure at time 0 and after each interval.', {
        interval: { ...moment, min: 1e-15, label: 'Interval', help: 'It goes to the nearest step.' },
      }),
      peak: kind('Peak', 'The largest |p| within `record.window`.', {
        sign: {
          type: 'choice',
          label: 'Sign',
          help: 'Counts only compression, or only rarefaction. The field is not negative in either case.',
          options: ['positive', 'negative'],
          absent: 'either',
        },
      }),
      rms: kind('RMS', 'The root mean square within `record.window`.', {}),
      amplitude: kind('Amplitude', 'The sine of one frequency that fits the pressure within `record.window` best.', {
        frequency: { ...FREQUENCY, label: 'Frequency', help: 'That of the sine.', absent: "the sources'" },
        phase: { type: 'flag', label: 'Phase', help: 'Writes its phase too, in degrees.', default: true },
        dutyCycle: {
          ...PLAIN,
          min: 0,
          max: 1,
          usual: [0, 1],
          label: 'Duty cycle',
          help: 'The share of time for which the sound is on in use. It gives ISPTA, and does not change the run.',
          default: 1,
        },
      }),
    },
  } as const satisfies Field;
}

export const recordField = {
  type: 'object',
  label: 'Recording',
  help: 'What measures cover, and how probes are written.',
  default: {},
  fields: {
    window: {
      type: 'tuple',
      label: 'Window',
      help: 'The span of time, as [from, to], that summary measures and the peak, RMS and amplitude fields cover.',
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
    reverberation: {
      type: 'flag',
      label: 'Reverberation',
      help: "Measures each probe's decay times and clarity.",
      default: false,
    },
    audio: {
      type: 'flag',
      label: 'Audio',
      help: 'Also writes each probe as a sound, to `probes/NAME.wav`.',
      default: false,
    },
    format: {
      ...RECORD_FORMAT_FIELD,
      help: 'The kind of file for probes. `npy` is smaller, and quicker to write and read.',
    },
  },
} as const satisfies Field;

export type WaveProbe = ValueOf<ReturnType<typeof probeField>>;
export type FieldMap = ValueOf<ReturnType<typeof mapField>>;
