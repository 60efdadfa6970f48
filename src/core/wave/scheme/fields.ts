/**
 * The arrays of finite differences, in one table. Layout, the kernels' loads and stores, saved states and the counts
 * of bytes all follow from it.
 */
import { range } from '../../range';
import type { Scheme } from './scheme';

/**
 * Neighbours read the `field`. A `state` carries a cell's past, and a `map` is only added to. The `medium` is read at
 * each cell, `links` are read along an axis, and a `uniform` has one value for all cells.
 */
export type FieldRole = 'field' | 'state' | 'map' | 'medium' | 'links' | 'uniform';

interface Declaration {
  role: FieldRole;
  /** How many arrays of this kind a scheme has, on a grid of so many axes. */
  count: (scheme: Scheme, dimensions: number) => number | boolean;
  /** Whether each array has its number after its name, since there may be several. */
  numbered?: true;
}

/** kernels/wave/acoustics.eq uses these names. The first of each buffer is always there. */
const FIELDS = {
  pressure: { role: 'field', count: () => 1 },
  rate: { role: 'state', count: () => 1 },
  memory: { role: 'state', count: ({ relaxations }) => relaxations, numbered: true },
  peak: { role: 'map', count: ({ peak }) => peak },
  positive: { role: 'map', count: ({ positive }) => positive },
  negative: { role: 'map', count: ({ negative }) => negative },
  real: { role: 'map', count: ({ phasors }) => phasors, numbered: true },
  imaginary: { role: 'map', count: ({ phasors }) => phasors, numbered: true },
  meanSquare: { role: 'map', count: ({ rms }) => rms },
  stiffness: { role: 'medium', count: () => 1 },
  strength: { role: 'medium', count: ({ relaxations }) => relaxations, numbered: true },
  grounding: { role: 'medium', count: ({ soft }) => soft },
  damping: { role: 'medium', count: ({ walls }) => walls },
  nonlinearity: { role: 'medium', count: ({ nonlinear }) => nonlinear },
  density: { role: 'links', count: ({ density }, dimensions) => density && dimensions, numbered: true },
  decay: { role: 'uniform', count: ({ relaxations }) => relaxations, numbered: true },
  bend: { role: 'uniform', count: ({ phasors }) => phasors, numbered: true },
  turn: { role: 'uniform', count: ({ phasors }) => phasors, numbered: true },
} satisfies Record<string, Declaration>;

export interface SchemeField {
  /** The kind, followed by the number if the kind is numbered. */
  name: string;
  kind: keyof typeof FIELDS;
  number: number;
  role: FieldRole;
}

/** Lists a scheme's arrays that have any of the roles, or all of them if no role is given. */
export function fieldsOf(scheme: Scheme, dimensions: number, ...roles: FieldRole[]): SchemeField[] {
  return (Object.entries(FIELDS) as [SchemeField['kind'], Declaration][])
    .filter(([, { role }]) => roles.length === 0 || roles.includes(role))
    .flatMap(([kind, { role, count, numbered }]) =>
      range(Number(count(scheme, dimensions))).map((number) => ({
        name: numbered ? `${kind}${number}` : kind,
        kind,
        number,
        role,
      })),
    );
}
