import { commonFields } from '../../experiment/common-keys';
import { Scope } from '../../experiment/scope';
import { AXES, type Field, type ValueOf } from '../../schema/fields';
import type { Galerkin } from '../scheme/scheme';
import { alongAxes, COORDINATE, DEFAULT_UNITS, LENGTH, onlyIf, PLAIN } from './common';
import { mediumField } from './medium';
import { mapField, probeField, recordField } from './outputs';
import { sourceField } from './sources';

const SIDES = ['absorbing', 'soft', 'rigid', 'periodic'] as const;
export type BoundaryKind = (typeof SIDES)[number];

export const METHODS = ['fd', 'dg'] as const;
export type MethodName = (typeof METHODS)[number];

/** The keys that belong to one method, and their defaults. */
export const METHOD_KEYS = { fd: { order: undefined }, dg: { degree: 3, integrator: 'rk4' } } as const;

const WALL = {
  type: 'object',
  label: 'Wall',
  help: 'A wall that absorbs a share of the sound, the same at every frequency. Give one of its two keys.',
  default: { absorption: 0.2 },
  forms: [['absorption'], ['impedance']],
  fields: {
    absorption: {
      ...PLAIN,
      min: 0,
      max: 1,
      usual: [0, 1],
      label: 'Absorption',
      help: 'The share of energy that it takes from a wave which meets it head on.',
      absent: 'from impedance',
    },
    impedance: {
      ...PLAIN,
      min: 0.01,
      max: 1e9,
      label: 'Impedance',
      help: 'Its impedance over the ρc of the medium beside it.',
      absent: 'from absorption',
    },
  },
} as const satisfies Field;

export type Wall = ValueOf<typeof WALL>;

const SIDE = { type: 'choice', options: SIDES, or: WALL } as const;

function boundariesField(dimensions: number) {
  const names = AXES.slice(0, dimensions).flatMap((axis) => [`${axis}-`, `${axis}+`]);
  const side = (name: string) =>
    ({
      ...SIDE,
      label: `Side ${name}`,
      help: `The side with the ${name.endsWith('-') ? 'least' : 'greatest'} ${name.charAt(0)}.`,
      default: 'absorbing',
      absent: 'as all sides',
    }) as const;
  const sides: Record<string, ReturnType<typeof side>> = Object.fromEntries(names.map((name) => [name, side(name)]));
  const all = { ...SIDE, label: 'All sides', help: 'For the sides that are left out.', absent: 'absorbing' } as const;
  return {
    type: 'object',
    label: 'Boundaries',
    help: 'What the sides of the grid do. One word may stand for all of them.',
    default: 'absorbing',
    presetKey: 'all',
    presetKeeps: names,
    presets: Object.fromEntries(SIDES.map((kind) => [kind, Object.fromEntries(names.map((name) => [name, kind]))])),
    fields: Object.assign({ all }, sides),
  } as const satisfies Field;
}

/** The keys of a wave experiment on a grid with this many axes. Only its own method's keys are filled in. */
export function waveSchema(dimensions: number, method: MethodName = 'fd') {
  const onlyForElements = (usual: number | string) => {
    const own = method === 'dg';
    // The default is typed as optional, since the other method's schema has none.
    return { default: own ? usual : undefined, absent: own ? '' : `${usual}, with method dg`, inactive: !own };
  };
  const count = { ...PLAIN, integer: true, structural: true } as const;
  const common = commonFields('s', DEFAULT_UNITS);
  const named = { type: 'record', default: {} } as const;
  return {
    type: 'object',
    label: 'Experiment',
    help: 'Acoustic waves on a grid of one, two or three axes.',
    fields: {
      model: { type: 'choice', label: 'Model', help: 'What is simulated.', options: ['wave'] },
      ...common,
      duration: {
        ...common.duration,
        help: 'How long to simulate. Without this or `steps`, sines of one frequency go on until they are steady.',
        absent: 'until steady, or from steps',
      },
      grid: {
        type: 'object',
        label: 'Grid',
        help: 'Point i lies at i × spacing. The first and the last lie on the boundary.',
        forms: [['points'], ['size']],
        fields: {
          spacing: {
            ...LENGTH,
            structural: true,
            label: 'Spacing',
            help: 'The distance between neighbouring points. With method `dg`, the size of an element.',
            absent: 'chosen for an error of 1%, where `size` is given',
          },
          points: {
            ...alongAxes(dimensions, 'Points', 'How many lie along each axis. Give this or `size`.', {
              ...count,
              min: 2,
              max: 2e9,
            }),
            absent: 'from size',
          },
          size: {
            ...alongAxes(dimensions, 'Size', 'The length of each axis.', { ...LENGTH, structural: true }),
            absent: 'from points',
          },
          ...onlyIf(dimensions > 2, {
            scanOrigin: {
              ...alongAxes(
                dimensions,
                'Scan origin',
                "Where the grid's first point lies in the coordinates of NIfTI files.",
                {
                  ...COORDINATE,
                  structural: true,
                },
              ),
              absent: 'no scan',
            },
          }),
          absorbingPoints: {
            ...count,
            min: 4,
            max: 200,
            label: 'Absorbing points',
            help: 'The thickness of an absorbing layer, which lies outside the grid. With method `dg` it counts nodes.',
            default: 16,
          },
        },
      },
      method: {
        type: 'choice',
        label: 'Method',
        help: 'Finite differences, or discontinuous Galerkin on elements whose corners are the points.',
        options: METHODS,
        default: 'fd',
      },
      order: {
        ...count,
        min: 2,
        max: 8,
        label: 'Order',
        help: 'The order of accuracy in space.',
        among: [2, 4, 8],
        absent: 'chosen for an error of 1%, with method fd',
        inactive: method !== 'fd',
      },
      degree: {
        ...count,
        min: 1,
        max: 4,
        label: 'Degree',
        help: "Of an element's polynomials. It has degree + 1 nodes along each axis, and that order in space.",
        among: [1, 2, 3, 4],
        ...onlyForElements(METHOD_KEYS.dg.degree),
      },
      integrator: {
        type: 'choice',
        label: 'Integrator',
        help: 'The Runge-Kutta method of second or fourth order in time.',
        options: ['rk2', 'rk4'],
        ...onlyForElements(METHOD_KEYS.dg.integrator),
      },
      macrocells: {
        ...alongAxes(
          dimensions,
          'Macrocells',
          'How many pieces the grid is cut into along each axis. Results do not change.',
          {
            ...count,
            min: 1,
            max: 256,
          },
        ),
        absent: 'automatic',
      },
      medium: mediumField(dimensions),
      boundaries: boundariesField(dimensions),
      initial: {
        type: 'object',
        label: 'Initial state',
        help: 'The medium starts at rest, with this pressure.',
        default: {},
        fields: {
          pressure: {
            ...PLAIN,
            units: ['Pa'],
            min: -1e15,
            max: 1e15,
            spatial: dimensions,
            initial: true,
            label: 'Pressure',
            help: 'The pressure at time 0.',
            default: 0,
          },
        },
      },
      sources: { ...named, label: 'Sources', help: 'What makes sound.', entry: sourceField(dimensions), max: 1024 },
      probes: {
        ...named,
        label: 'Probes',
        help: 'Where the pressure is recorded.',
        entry: probeField(dimensions),
        max: 1024,
      },
      fields: {
        ...named,
        label: 'Fields',
        help: 'Maps of the grid to write or measure.',
        entry: mapField(dimensions),
        max: 64,
      },
      record: recordField,
    },
  } as const satisfies Field;
}

export type WaveSettings = ValueOf<ReturnType<typeof waveSchema>>;
export type WaveScope = Scope<WaveSettings>;

/** Gives what a side such as `x-` does. */
export const sideOf = ({ boundaries }: WaveSettings, name: string): BoundaryKind | Wall =>
  boundaries[name] ?? boundaries.all ?? 'absorbing';

/** Returns a scope as it stands at the start, and as it stands after each change. */
export const scopesByChange = ({ experiment, points }: WaveScope): WaveScope[] =>
  [-1, ...experiment.changes.map(({ step }) => step)].map((step) => new Scope(experiment, points, step));

/** The degree and the stages of discontinuous Galerkin, or undefined for finite differences. */
export function galerkinOf(scope: WaveScope): Galerkin | undefined {
  const { method, degree, integrator } = scope.settings;
  return method === 'dg' && degree ? { degree: scope.shared(degree), stages: integrator === 'rk2' ? 2 : 4 } : undefined;
}
