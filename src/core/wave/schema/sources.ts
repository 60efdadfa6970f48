import { columnsField } from '../../schema/data-file';
import type { Field, NumberField, ValueOf } from '../../schema/fields';
import { ANGLE, FREQUENCY, LENGTH, onlyIf, PLAIN, position, TIME } from './common';

/** The unit of a point source's strength, for grids of one, two and three axes. */
const POINT_UNITS = ['Pa/m', 'Pa', 'Pa*m'];

function signal(unit: string, meaning: string) {
  const amplitude: NumberField = {
    ...PLAIN,
    units: [unit],
    min: -1e15,
    max: 1e15,
    label: 'Amplitude',
    help: meaning,
    default: 1,
  };
  const frequency = { ...FREQUENCY, label: 'Frequency', help: 'The centre frequency.' } as const;
  const delay = { ...TIME, label: 'Delay', help: 'When it starts.', default: 0 } as const;
  const cycles = { ...PLAIN, min: 0, max: 1e9 } as const;
  const kind = <const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) =>
    ({ type: 'object', label, help, fields: { ...fields, amplitude } }) as const;

  return {
    type: 'variant',
    label: 'Signal',
    help: 'What the source emits.',
    variants: {
      ricker: kind('Ricker', 'A Ricker wavelet.', {
        frequency,
        delay: { ...TIME, label: 'Delay', help: 'When it peaks.', absent: '1.5 periods' },
      }),
      burst: kind('Tone burst', 'Some cycles of a sine under an envelope.', {
        frequency,
        cycles: { ...cycles, min: 0.5, label: 'Cycles', help: 'Its length in periods.', default: 5, usual: [1, 20] },
        envelope: {
          type: 'choice',
          label: 'Envelope',
          help: 'A `gaussian` one spans three standard deviations each way.',
          options: ['hann', 'gaussian', 'rectangular'],
          default: 'hann',
        },
        delay,
      }),
      sine: kind('Sine', 'A sine that goes on.', {
        frequency,
        phase: { ...ANGLE, label: 'Phase', help: 'The phase at its start.', default: 0 },
        ramp: { ...cycles, label: 'Ramp', help: 'The periods over which it fades in.', default: 2, usual: [0, 10] },
        delay,
      }),
      chirp: kind('Chirp', 'A sine whose frequency changes steadily. It fades in and out over a tenth of its length.', {
        from: { ...FREQUENCY, label: 'From', help: 'The frequency at its start.' },
        to: { ...FREQUENCY, label: 'To', help: 'The frequency at its end.' },
        length: { ...TIME, min: 1e-15, label: 'Length', help: 'How long it lasts.' },
        delay,
      }),
      file: kind('File', 'Samples from a CSV or WAV file, times `amplitude`, joined by cubics. It is 0 outside them.', {
        file: { type: 'file', label: 'File', help: 'Columns of time and value, values alone, or a sound.' },
        columns: columnsField('{"time (us)": "x", "value": 3}'),
        unit: { type: 'name', label: 'Unit', help: 'That of the values, such as "kPa".', absent: 'from the heading' },
        interval: { ...TIME, min: 1e-15, label: 'Interval', help: 'Time between values.', absent: "the file's times" },
        delay,
      }),
    },
  } as const satisfies Field;
}

export function sourceField(dimensions: number) {
  const surface = signal('Pa', 'The pressure of the wave that it launches.');
  const middle = position(dimensions, 'Position', 'Its middle.');
  const diameter = { ...LENGTH, label: 'Diameter', help: 'The width of its aperture.' } as const;
  const facing = {
    ...onlyIf(dimensions > 1, {
      angle: { ...ANGLE, label: 'Angle', help: 'The way it faces, from +x toward +y.', default: 0, absent: '0' },
    }),
    ...onlyIf(dimensions > 2, {
      elevation: { ...ANGLE, label: 'Elevation', help: 'How far it is tilted toward +z.', default: 0, absent: '0' },
    }),
  };

  return {
    type: 'variant',
    label: 'Source',
    help: 'Something that makes sound. Waves pass through it, and a surface radiates from both its faces.',
    variants: {
      point: {
        type: 'object',
        label: 'Point',
        help: 'A point source, which may lie between grid points.',
        fields: {
          position: position(dimensions, 'Position', 'Where it is.'),
          signal: signal(
            POINT_UNITS[dimensions - 1],
            'The strength s of the source: in Pa·m in 3D, where p = s/(4πr), in Pa in 2D, and in Pa/m in 1D.',
          ),
        },
      },
      plane: {
        type: 'object',
        label: 'Plane wave',
        help: 'A flat surface right across the grid.',
        fields: { position: position(dimensions, 'Position', 'Any point on it.'), ...facing, signal: surface },
      },
      ...onlyIf(dimensions > 1, {
        disc: {
          type: 'object',
          label: 'Disc',
          help: 'A flat piston, which is a strip in 2D.',
          fields: { position: middle, diameter, ...facing, signal: surface },
        },
        bowl: {
          type: 'object',
          label: 'Bowl',
          help: 'A cap of a sphere, which is an arc in 2D.',
          fields: {
            position: position(dimensions, 'Position', 'The bottom of the bowl.'),
            focus: position(dimensions, 'Focus', 'Its centre of curvature.'),
            diameter,
            signal: surface,
          },
        },
        array: {
          type: 'object',
          label: 'Line array',
          help: 'A row of flat elements in the x-y plane, with delays that steer and focus for the speed at its middle.',
          fields: {
            position: middle,
            elements: {
              ...PLAIN,
              min: 1,
              max: 4096,
              integer: true,
              label: 'Elements',
              help: 'How many.',
              usual: [1, 128],
            },
            pitch: { ...LENGTH, label: 'Pitch', help: 'From the middle of one element to that of the next.' },
            width: { ...LENGTH, label: 'Width', help: 'Of one element, along the row.', absent: 'the pitch' },
            ...onlyIf(dimensions > 2, {
              height: { ...LENGTH, label: 'Height', help: 'Of one element, across the row.', absent: 'its width' },
            }),
            ...facing,
            steer: {
              ...ANGLE,
              min: -90,
              max: 90,
              usual: [-45, 45],
              label: 'Steer',
              help: 'Turns the beam, in the same sense as `angle`.',
              default: 0,
            },
            focalLength: {
              ...LENGTH,
              label: 'Focal length',
              help: 'From its middle, along the beam.',
              absent: 'unfocused',
            },
            apodization: {
              type: 'choice',
              label: 'Apodization',
              help: '`hann` weakens the outer elements, which lowers the side lobes.',
              options: ['none', 'hann'],
              default: 'none',
            },
            signal: surface,
          },
        },
      }),
    },
  } as const satisfies Field;
}

export type WaveSource = ValueOf<ReturnType<typeof sourceField>>;
export type SignalSettings = ValueOf<ReturnType<typeof signal>>;
