/** Finds the length that 1 stands for in an SWC file. */
import type { Swc, SwcPoint } from './swc';
import { formatNumber } from '../../format';
import { quote, refuse } from '../../problem';
import { SOMA } from './skeleton';

function implausibleSize(points: SwcPoint[]): string | undefined {
  const span = (axis: 'x' | 'y' | 'z'): number =>
    points.reduce((most, point) => Math.max(most, point[axis] + point.radius), -Infinity) -
    points.reduce((least, point) => Math.min(least, point[axis] - point.radius), Infinity);
  const extent = Math.max(span('x'), span('y'), span('z'));
  if (extent > 50_000 || (extent > 0 && extent < 2)) return `the cell would be ${formatNumber(extent)} um across`;
  const radii = Float64Array.from(
    points.filter(({ type, radius }) => type !== SOMA && radius > 0),
    ({ radius }) => radius,
  ).sort();
  const median = radii.at(radii.length >> 1) ?? 1;
  if (median > 15 || median < 0.005) return `its branches would have a median radius of ${formatNumber(median)} um`;
  const soma = points.find(({ type, radius }) => type === SOMA && radius > 200);
  return soma && `its soma would have a radius of ${formatNumber(soma.radius)} um`;
}

/** Gives that length in um, for a morphology that has no `unit` key. */
export function unitOfFile({ points, unit }: Swc, path: string): number {
  if (unit?.um) return unit.um;
  const remedy = 'Set `unit` to the length that 1 stands for, such as "1 nm", or to "1 um" if that is meant.';
  if (unit)
    refuse(`${path}.unit`, `The file gives its unit as ${quote(unit.text)}, which is not one length. ${remedy}`);
  const odd = implausibleSize(points);
  if (odd) refuse(`${path}.unit`, `The file does not give its unit, and in micrometres ${odd}. ${remedy}`);
  return 1;
}
