/** The sweep that covers a box on a map with as many points as the whole map had. */
import { evenSteps } from '../../../../core/experiment/spans';
import { axisValue, dimensionsOf, type Axis } from '../../../../core/experiment/axes';
import type { Experiment } from '../../../../core/experiment/experiment';
import { amountText } from '../../../../core/experiment/load';
import type { Json, JsonObject } from '../../../../core/schema/fields';
import { clamp } from '../../../ui/numbers';
import { sweepAxesOf, extentOf, isLogarithmic, type MapPlane } from './slices';

const LEAST_COUNT = 5;

export type MapBox = Record<'x' | 'y', [number, number]>;

/** Rounds the ends of a box's side to three digits of its width, within what the axis covers. */
function tidy([from, to]: [number, number], axis: Axis): [number, number] {
  const [least, most] = extentOf(axis.values);
  const step = 10 ** (Math.floor(Math.log10(to - from || 1)) - 2);
  const near = (value: number): number =>
    isLogarithmic(axis) && value < to - from
      ? Number(value.toPrecision(3))
      : Number((Math.round(value / step) * step).toPrecision(13));
  const inside = (value: number): number => clamp(near(value), least, most);
  return [inside(from), inside(to)];
}

export function finerSweep({ axes, quantities }: Experiment, plane: MapPlane, box: MapBox): Json {
  const isWhole = ({ path }: Axis): boolean => quantities.get(path)?.field.integer === true;
  const sideOf = ({ path }: Axis) => (path === plane.x.path ? box.x : path === plane.y.path ? box.y : undefined);
  const endsOf = (axis: Axis): [number, number] => {
    const side = sideOf(axis);
    const [from, to] = side ? tidy(side, axis) : extentOf(axis.values);
    return isWhole(axis) ? [Math.round(from), Math.round(to)] : [from, to];
  };
  const spanOf = (axis: Axis): JsonObject => {
    const [from, to] = endsOf(axis).map((end) => amountText(end, axis.unit));
    return { from, to, ...(isLogarithmic(axis) && { scale: 'log' }) };
  };
  const listOf = ({ path, unit }: Axis, values: Iterable<number>): JsonObject => ({
    [path]: [...new Set(values)].map((value) => amountText(value, unit)),
  });
  return dimensionsOf(axes).flatMap((joint): JsonObject[] => {
    const [axis] = joint;
    const count = Math.max(axis.values.length, LEAST_COUNT);
    if (axis === sweepAxesOf(axes).repeats) return [listOf(axis, axis.values)];
    if (!joint.some(sideOf)) return joint.map((held) => listOf(held, [axisValue(held, plane.pointAt(0))]));
    if (axis.scattered)
      return [{ samples: { count, spans: Object.fromEntries(joint.map((each) => [each.path, spanOf(each)])) } }];
    const [from, to] = endsOf(axis);
    const among = quantities.get(axis.path)?.field.among?.filter((value) => value >= from && value <= to);
    if (among) return [listOf(axis, among.length > 0 ? among : axis.values)];
    if (from === to) return [listOf(axis, [from])];
    if (!isWhole(axis)) return [{ [axis.path]: { ...spanOf(axis), count } }];
    return [listOf(axis, evenSteps({ from, to, log: isLogarithmic(axis) }, count).map(Math.round))];
  });
}
