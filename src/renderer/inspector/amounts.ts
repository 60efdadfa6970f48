import { formatNumber, prettyUnit } from '../../core/format';
import type { Json, NumberField } from '../../core/schema/fields';
import { asciiUnits, parseUnit, sameDimension, shiftDecimal } from '../../core/units';
import { clamp, unitFor } from '../ui/numbers';

/** A number with the unit that it was written in. The unit of a bare number is ''. */
export interface Literal {
  number: number;
  unit: string;
}

const LITERAL = /^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+(?:\^?\d)?(?:[/*][a-z]+(?:\^?\d)?)?)?\s*$/i;

/** Returns undefined for a formula or a spread. */
export function literalOf(value: Json | undefined): Literal | undefined {
  if (typeof value === 'number') return { number: value, unit: '' };
  const match = typeof value === 'string' && LITERAL.exec(asciiUnits(value));
  return match ? { number: Number(match[1]), unit: match.at(2)?.replace('^', '') ?? '' } : undefined;
}

export const toJson = ({ number, unit }: Literal): Json => (unit ? `${number} ${unit}` : number);

/** Keeps the unit, unless values of this size would be hard to read in it, as 1e6 Hz or 0.0002 m are. */
export const readableUnit = (size: number, unit: string): ReturnType<typeof unitFor> =>
  size >= 0.1 && size < 1e4 ? { unit, factor: 1 } : unitFor(size, unit);

/** Converts a literal to another unit, where '' means the field's own. One of another dimension is left as it is. */
export function inUnit(field: NumberField, literal: Literal, unit: string): Literal {
  const [from, to] = [literal.unit, unit].map((text) => parseUnit(text || field.units[0]));
  if (!from || !to || !sameDimension(from, to)) return literal;
  return { number: shiftDecimal(literal.number, from.power - to.power), unit };
}

/** Converts values to one unit: the first that any of them was written in, or else one that is easy to read. */
export function readable(field: NumberField, values: (Json | undefined)[]): (Literal | undefined)[] {
  const literals = values.map(literalOf);
  const largest = Math.max(...literals.map((literal) => Math.abs(literal?.number ?? 0)));
  const easy = readableUnit(largest, field.units[0]);
  const unit = literals.find((literal) => literal?.unit)?.unit ?? (easy.factor === 1 ? '' : easy.unit);
  return literals.map((literal) => literal && inUnit(field, literal, unit));
}

/** Converts typed text to a value. A bare number takes the unit that was shown beside the field. */
export function typedValue(text: string, before: Literal | undefined): Json | undefined {
  if (text === '') return undefined;
  const literal = literalOf(text);
  return literal ? toJson({ number: literal.number, unit: literal.unit || (before?.unit ?? '') }) : text;
}

export const unitShown = (field: NumberField, literal: Literal): string => prettyUnit(literal.unit || field.units[0]);

/** The range of a slider. There is one only if the field has a usual range, and the literal is in the field's unit. */
export function sliderSpan(field: NumberField, literal: Literal): readonly [number, number] | undefined {
  return literal.unit === '' || literal.unit === field.units[0] ? field.usual : undefined;
}

/** The power of ten that divides a span into a few hundred steps. */
export const stepFor = (span: number): number => 10 ** Math.floor(Math.log10((span || 1) / 100));

/** The value after its label has been dragged by `pixels`. */
export function dragged(field: NumberField, start: Literal, pixels: number): Literal {
  const span = sliderSpan(field, start);
  const step = Math.max(stepFor(span ? span[1] - span[0] : Math.abs(start.number) * 3), field.integer ? 1 : 0);
  const number = Number(formatNumber(start.number + Math.round(pixels) * step, 10));
  const inDefaultUnit = start.unit === '' || start.unit === field.units[0];
  return { ...start, number: inDefaultUnit ? clamp(number, field.min, field.max) : number };
}
