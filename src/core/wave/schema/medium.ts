import { ARRAY_LAYOUT_FIELDS, placementFields } from '../../schema/data-file';
import type { Field, ValueOf } from '../../schema/fields';
import { COORDINATE, FREQUENCY, LENGTH, onlyIf, PLAIN, position } from './common';
import { MATERIALS } from './materials';

export const DEFAULT_DENSITY = 1000;

export const ATTENUATION = {
  type: 'number',
  label: 'Attenuation',
  help: "Loss of amplitude at `referenceFrequency`. A material's own, or one in dB/cm/MHz, is that at 1 MHz.",
  units: ['dB/cm', 'dB/cm/MHz'],
  min: 0,
  max: 1e9,
} as const;

const FROM_MATERIAL = {
  type: 'object',
  presets: MATERIALS,
  presetKey: 'material',
  presetKeeps: ['attenuation'],
} as const;

function properties(dimensions: number) {
  const spatial = { type: 'number', spatial: dimensions } as const;
  return {
    material: {
      type: 'choice',
      label: 'Material',
      help: 'Gives typical values to the keys below that are left out.',
      options: Object.keys(MATERIALS),
      absent: 'none',
    },
    speed: { ...spatial, label: 'Speed', help: 'The speed of sound.', units: ['m/s'], min: 1e-3, max: 1e9 },
    density: { ...spatial, label: 'Density', help: 'Mass per volume.', units: ['kg/m3'], min: 1e-3, max: 1e6 },
    attenuation: { ...ATTENUATION, spatial: dimensions },
    referenceFrequency: { ...FREQUENCY, label: 'Reference frequency', help: 'Where `attenuation` is given.' },
    attenuationPower: {
      ...PLAIN,
      label: 'Attenuation power',
      help: 'Attenuation grows with this power of frequency. One above 2 holds for a narrow band only.',
      min: 0,
      max: 3,
    },
    nonlinearity: {
      ...spatial,
      label: 'Nonlinearity',
      help: 'B/A, which is 5 in water and 6 to 10 in soft tissue.',
      units: [''],
      min: 0,
      max: 1e5,
      usual: [0, 12],
    },
  } as const satisfies Record<string, Field>;
}

function region(dimensions: number) {
  const { material, speed, density, attenuation, referenceFrequency, attenuationPower, nonlinearity } =
    properties(dimensions);
  const beneath = 'as beneath';
  const filling = {
    solid: {
      type: 'choice',
      label: 'Solid',
      help: 'Makes an obstacle that no sound enters: a `rigid` wall, or a `soft` one at which the pressure is 0.',
      options: ['rigid', 'soft'],
      absent: 'no',
    },
    material,
    speed: { ...speed, absent: beneath },
    density: { ...density, absent: beneath },
    attenuation: { ...attenuation, absent: `the material's, or ${beneath}` },
    referenceFrequency: { ...referenceFrequency, absent: "the medium's" },
    attenuationPower: { ...attenuationPower, absent: "the medium's" },
    nonlinearity: { ...nonlinearity, absent: beneath },
    layer: { ...PLAIN, label: 'Layer', help: 'Higher layers lie on top, and then later regions.', default: 0 },
  } as const;
  const shape = <const Fields extends Record<string, Field>>(label: string, help: string, fields: Fields) =>
    ({ ...FROM_MATERIAL, label, help, fields: { ...fields, ...filling } }) as const;
  const radius = { ...LENGTH, label: 'Radius', help: 'The radius.' } as const;
  const endless = { ...COORDINATE, absent: 'endless' } as const;

  return {
    type: 'variant',
    tag: 'shape',
    label: 'Region',
    help: 'A part of the medium with properties of its own. It has its exact extent, wherever the grid points fall.',
    variants: {
      box: shape('Box', 'A box along the axes.', {
        min: position(dimensions, 'Min', 'The corner with the least coordinates.'),
        max: position(dimensions, 'Max', 'The opposite corner.'),
      }),
      sphere: shape('Sphere', 'A sphere, which is a disc in 2D.', {
        center: position(dimensions, 'Center', 'The middle.'),
        radius,
      }),
      ...onlyIf(dimensions > 1, {
        cylinder: shape('Cylinder', 'A cylinder with flat ends, which is a bar at any angle in 2D.', {
          from: position(dimensions, 'From', 'One end of the axis.'),
          to: position(dimensions, 'To', 'The other end.'),
          radius,
        }),
        polygon: shape('Polygon', 'A polygon in x and y, which is a prism along z in 3D.', {
          vertices: {
            type: 'list',
            label: 'Vertices',
            help: 'The corners in order, each as [x, y].',
            item: position(2, 'Vertex', 'A corner.'),
            min: 3,
            max: 2000,
          },
          ...onlyIf(dimensions > 2, {
            zMin: { ...endless, label: 'Z min', help: 'Where the prism begins.' },
            zMax: { ...endless, label: 'Z max', help: 'Where it ends.' },
          }),
        }),
      }),
      mask: shape('Mask', 'The dark, opaque pixels of a PNG picture, or the values of 0.5 and above in an array.', {
        file: {
          type: 'file',
          label: 'File',
          help: 'It is stretched over the grid, unless it is placed. A picture has y downward.',
        },
        type: ARRAY_LAYOUT_FIELDS.type,
        fastest: ARRAY_LAYOUT_FIELDS.fastest,
        dataset: ARRAY_LAYOUT_FIELDS.dataset,
        ...placementFields(dimensions),
        labels: {
          type: 'list',
          label: 'Labels',
          help: 'The values that are inside, in a segmentation.',
          item: { ...PLAIN, integer: true, label: 'Label', help: 'A value in the file.' },
          min: 1,
          max: 1000,
          absent: '0.5 and above',
        },
        invert: { type: 'flag', label: 'Invert', help: 'Takes the rest instead.', default: false },
      }),
      formula: shape('Formula', 'Any shape that a formula can describe.', {
        where: { ...PLAIN, spatial: dimensions, label: 'Where', help: 'The region is where this is 0 or more.' },
      }),
    },
  } as const satisfies Field;
}

export function mediumField(dimensions: number) {
  const { material, speed, density, attenuation, referenceFrequency, attenuationPower, nonlinearity } =
    properties(dimensions);
  return {
    ...FROM_MATERIAL,
    label: 'Medium',
    help: "What the waves travel in. A material's name may stand for the whole.",
    fields: {
      material,
      speed,
      density: { ...density, default: DEFAULT_DENSITY },
      attenuation: { ...attenuation, default: 0, absent: "the material's" },
      referenceFrequency: { ...referenceFrequency, default: 1e6 },
      attenuationPower: { ...attenuationPower, default: 1 },
      nonlinearity: { ...nonlinearity, absent: 'linear' },
      workingFrequency: {
        ...FREQUENCY,
        label: 'Working frequency',
        help: 'With attenuation, `speed` is the phase speed at this frequency.',
        absent: "the sources' if they share one, or else `referenceFrequency`",
      },
      regions: {
        type: 'record',
        label: 'Regions',
        help: 'Shapes within the medium.',
        entry: region(dimensions),
        max: 1000,
        default: {},
      },
    },
  } as const satisfies Field;
}

export type MediumRegion = ValueOf<ReturnType<typeof region>>;
