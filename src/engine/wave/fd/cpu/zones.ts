/**
 * Finds the cells that need only a part of the scheme's physics. Their kernels give the same pressures, bit for bit, as
 * the general one, so results do not depend on how cells are sorted.
 */
import { VECTOR, type Floats } from '../../../../core/wave/math/floats';
import { fieldsIn, type FdLayout } from '../layout';

/**
 * In an `even` zone all the links that a cell reads have one density, and no soft solid is near. A `plain` zone is
 * also lossless, so its memory variables are left as they are.
 */
export type CpuZone = 'general' | 'even' | 'plain';

/** The zones that a layout has kernels for. Order 2 and lines have too little to save. */
export function zonesOf({ scheme, outer }: FdLayout): CpuZone[] {
  if (scheme.order === 2 || outer === 2) return ['general'];
  return [
    'general',
    ...(scheme.density ? (['even'] as const) : []),
    ...(scheme.relaxations > 0 ? (['plain'] as const) : []),
  ];
}

/** Gives the zone of the vector of cells that begins at an offset from the block's first cell. */
export type ZoneReader = (offset: number) => CpuZone;

/** A medium that is not `fixed` has no plain zone, since a cell that becomes lossy needs its memory variables. */
export function zoneReader(layout: FdLayout, medium: Floats, fixed: boolean): ZoneReader {
  const { arrays, dims, scheme } = layout;
  const originsOf = (wanted: string): number[] =>
    fieldsIn(layout).flatMap(({ kind, name }) => (kind === wanted ? [arrays[name].origin] : []));
  const densities = originsOf('density');
  const groundings = originsOf('grounding');
  const strengths = originsOf('strength');
  const strides = densities.map((_, axis) => arrays.pressure.steps[dims.findIndex(({ index }) => index === axis)]);
  const reach = scheme.order / 2;
  const holds = (at: number, value: number): boolean =>
    medium[at] === value && medium[at + 1] === value && medium[at + 2] === value && medium[at + VECTOR - 1] === value;
  const areZero = (origins: number[], offset: number): boolean => origins.every((origin) => holds(origin + offset, 0));
  const isEven = (offset: number): boolean => {
    for (let axis = 0; axis < densities.length; axis++) {
      const density = medium[densities[0] + offset];
      for (let link = -reach; link < reach; link++)
        if (!holds(densities[axis] + offset + link * strides[axis], density)) return false;
    }
    return areZero(groundings, offset);
  };
  return (offset) => {
    if (!isEven(offset)) return 'general';
    if (fixed && strengths.length > 0 && areZero(strengths, offset)) return 'plain';
    return scheme.density ? 'even' : 'general';
  };
}
