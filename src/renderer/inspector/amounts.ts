import { formatNumber, prettyUnit } from '../../core/format';
import type { Json, NumberField } from '../../core/schema/fields';
import { asciiUnits, parseUnit, sameDimension, shiftDecimal } from '../../core/units';
import { unitFor } from '../ui/numbers';

/** A number with the unit that it was written in; '' if it is bare. */
export interface Literal {
  number: number;
  unit: string;
}

const LITERAL = /^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]+(?:\^?\d)?(?:[/*][a-z]+(?:\^?\d)?)?)?\s*$/i;

/** Nothing for a formula or a spread. */
export function literalOf(value: Json | undefined): Literal | undefined {
  if (typeof value === 'number') return { number: value, unit: '' };
  const match = typeof value === 'string' && LITERAL.exec(asciiUnits(value));
  return match ? { number: Number(match[1]), unit: match.at(2)?.replace('^', '') ?? '' } : undefined;
}

export const toJson = ({ number, unit }: Literal): Json => (unit ? `${number} ${unit}` : number);

/** A unit keeps its own size unless values in it would be hard to read: 1e6 Hz, or 0.0002 m. */
export const readableUnit = (size: number, unit: string): ReturnType<typeof unitFor> =>
  size >= 0.1 && size < 1e4 ? { unit, factor: 1 } : unitFor(size, unit);

/** A literal of a field in another unit, where '' is the field's own. One of another dimension stays as it is. */
export function inUnit(field: NumberField, literal: Literal, unit: string): Literal {
  const [from, to] = [literal.unit, unit].map((text) => parseUnit(text || field.units[0]));
  if (!from || !to || !sameDimension(from, to)) return literal;
  return { number: shiftDecimal(literal.number, from.power - to.power), unit };
}

/** Values as they are shown side by side: in the unit that one was written in, or else in one that is easy to read. */
export function readable(field: NumberField, values: (Json | undefined)[]): (Literal | undefined)[] {
  const literals = values.map(literalOf);
  const largest = Math.max(...literals.map((literal) => Math.abs(literal?.number ?? 0)));
  const easy = readableUnit(largest, field.units[0]);
  const unit = literals.find((literal) => literal?.unit)?.unit ?? (easy.factor === 1 ? '' : easy.unit);
  return literals.map((literal) => literal && inUnit(field, literal, unit));
}

/** What was typed. A bare number keeps the unit that stood beside the field. */
export function typedValue(text: string, before: Literal | undefined): Json | undefined {
  if (text === '') return undefined;
  const literal = literalOf(text);
  return literal ? toJson({ number: literal.number, unit: literal.unit || (before?.unit ?? '') }) : text;
}

export const unitShown = (field: NumberField, literal: Literal): string => prettyUnit(literal.unit || field.units[0]);

/** The span of a slider, where the field has a usual one in the unit that is in use. */
export function sliderSpan(field: NumberField, literal: Literal): readonly [number, number] | undefined {
  return literal.unit === '' || literal.unit === field.units[0] ? field.usual : undefined;
}

/** A power of ten that makes a few hundred steps of a span. */
export const stepFor = (span: number): number => 10 ** Math.floor(Math.log10((span || 1) / 100));

/** The value after a drag of so many pixels. */
export function dragged(field: NumberField, start: Literal, pixels: number): Literal {
  const span = sliderSpan(field, start);
  const step = Math.max(stepFor(span ? span[1] - span[0] : Math.abs(start.number) * 3), field.integer ? 1 : 0);
  const number = Number(formatNumber(start.number + Math.round(pixels) * step, 10));
  const inDefaultUnit = start.unit === '' || start.unit === field.units[0];
  return { ...start, number: inDefaultUnit ? Math.min(Math.max(number, field.min), field.max) : number };
}
