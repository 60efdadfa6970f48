/** Fields from which the keys of a wave experiment are built. */
import { AXES, type Field, type NumberField } from '../../schema/fields';

export const DEFAULT_UNITS = [
  'm',
  's',
  'Hz',
  'm/s',
  'kg/m3',
  'Pa',
  'Pa*m',
  'Pa/m',
  'dB/cm',
  'dB/cm/MHz',
  'deg',
] as const;

export const PLAIN = { type: 'number', units: [''], min: -1e30, max: 1e30 } as const;
export const COORDINATE = { type: 'number', units: ['m'], min: -1e9, max: 1e9 } as const;
export const LENGTH = { ...COORDINATE, min: 1e-12 } as const;
export const TIME = { type: 'number', units: ['s'], min: 0, max: 1e12 } as const;
export const FREQUENCY = { type: 'number', units: ['Hz'], min: 1e-6, max: 1e13 } as const;
export const ANGLE = { type: 'number', units: ['deg'], min: -360, max: 360, usual: [-180, 180] } as const;

/** One number for each of the grid's axes. */
export function alongAxes(dimensions: number, label: string, help: string, entry: Omit<NumberField, 'label' | 'help'>) {
  const entries: readonly NumberField[] = AXES.slice(0, dimensions).map((axis) => ({ ...entry, label: axis, help }));
  return { type: 'tuple', label, help, entries } as const;
}

export const position = (dimensions: number, label: string, help: string) =>
  alongAxes(dimensions, label, help, COORDINATE);

/** Fields or variants that only some grids have. Where they are left out, they read as absent. */
export const onlyIf = <Fields extends Record<string, Field>>(wanted: boolean, fields: Fields): Fields =>
  wanted ? fields : ({} as Fields);
