/** What can be swept, and the span that each key starts with. */
import type { Experiment } from '../../../../core/experiment/experiment';
import { Scope } from '../../../../core/experiment/scope';
import { formatNumber } from '../../../../core/format';
import { number } from '../../../../core/formula/tree';
import type { NumberField, Quantity } from '../../../../core/schema/fields';
import { fieldAt } from '../../../../core/schema/tree';
import { InputError } from '../../../../core/problem';
import { readableUnit } from '../../../inspector/amounts';
import { presentationOf } from '../../../presentation';
import { clamp } from '../../../ui/numbers';

/** One axis of the sweep form, as typed. */
export interface AxisDraft {
  path: string;
  /** The unit that bare numbers in the form take. */
  unit: string;
  /** Sampled axes of one count and seed make one Latin hypercube. */
  mode: 'steps' | 'list' | 'samples';
  from: string;
  to: string;
  count: string;
  log: boolean;
  list: string;
  seed: string;
}

/** Makes a quantity with a value to start from, for a key that the file leaves out or that varies in space. */
function standIn(experiment: Experiment, path: string, field: NumberField): Quantity {
  const { dt, steps } = experiment.model.resources(new Scope(experiment));
  const [unit] = field.units;
  const known: Record<string, number | undefined> = { dt, steps, sampleInterval: 2 * dt, duration: dt * steps };
  const other = unit === experiment.model.timeUnit ? (dt * steps) / 2 : (field.usual?.[1] ?? 2) / 2;
  const value = known[path] ?? clamp(other, field.min, field.max);
  return { path, field, unit, source: { kind: 'formula', formula: number(field.integer ? Math.ceil(value) : value) } };
}

const isOneNumber = ({ source }: Quantity): boolean => source.kind !== 'spatial' && source.kind !== 'file';

/** Returns undefined if the path names no number. */
export function quantityAt(experiment: Experiment, path: string): Quantity | undefined {
  const given = experiment.quantities.get(path);
  if (given && isOneNumber(given)) return given;
  try {
    const field = fieldAt(experiment.model.schema, experiment.filled, path);
    return field.type === 'number' ? standIn(experiment, path, field) : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** A new axis for a key. Its span starts from zero if the key can be off, and else lies around the present value. */
export function axisFor(experiment: Experiment, quantity: Quantity): AxisDraft {
  const { path, field, unit } = quantity;
  const now = new Scope(experiment).shared(quantity);
  const usual = unit === field.units[0] && field.usual;
  const defaults = presentationOf(experiment).sweep;
  const around = field.min > 0 ? [now / 2, now * 2] : [0, 2 * now || 1];
  const [from, to] = defaults.spanOf?.(quantity, now) ?? (usual ? [field.min < -1e9 ? 0 : usual[0], usual[1]] : around);
  const shown = readableUnit(Math.max(Math.abs(from), Math.abs(to)), unit);
  const show = (value: number): string => {
    const allowed = clamp(value, field.min, field.max);
    return formatNumber(field.integer ? Math.ceil(allowed) : allowed / shown.factor, 9);
  };
  return {
    path,
    unit: shown.unit,
    mode: field.among ? 'list' : 'steps',
    from: show(from),
    to: show(to),
    count: String(field.integer ? 2 : field.structural ? 4 : defaults.count),
    log: false,
    list: field.among?.join(', ') ?? '',
    seed: '1',
  };
}

/**
 * The keys that can be swept, the likeliest first. A time step that the file leaves out is swept around the chosen one.
 */
export function sweepable(experiment: Experiment): Quantity[] {
  const { quantities } = experiment;
  const { sweep } = presentationOf(experiment);
  return [...quantities.values(), quantities.has('dt') ? undefined : quantityAt(experiment, 'dt')]
    .filter((quantity): quantity is Quantity => quantity !== undefined && isOneNumber(quantity))
    .sort((a, b) => sweep.rank(a) - sweep.rank(b));
}
