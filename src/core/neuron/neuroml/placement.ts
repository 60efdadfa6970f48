/** Turns the segment groups that a cell's properties name into the regions of an experiment. */
import { FormulaError } from '../../formula/tree';
import { isObject, type Json, type JsonObject } from '../../schema/fields';
import { allow, childrenOf, fail, nameFrom, onlyChild, optional, required, type NeuromlElement } from './element';
import { termOf, translate } from './expression';
import type { NeuromlMorphology } from './morphology';
import { amount, tidy } from './quantities';

export class Placement {
  readonly regions: Record<string, JsonObject> = {};

  constructor(readonly morphology: NeuromlMorphology) {}

  isAnywhere(element: NeuromlElement): boolean {
    return this.morphology.segmentsAt(element).size > 0;
  }

  isEverywhere(element: NeuromlElement): boolean {
    return this.morphology.segmentsAt(element).size === this.morphology.segments.length;
  }

  overlap(a: NeuromlElement, b: NeuromlElement): boolean {
    const others = this.morphology.segmentsAt(b);
    return [...this.morphology.segmentsAt(a)].some((id) => others.has(id));
  }

  /** Gives the name of the region in which an element lies, and adds the region if it is new. */
  regionOf(element: NeuromlElement): string {
    if (optional(element, 'segment') !== undefined)
      fail(element, 'names one segment of many. Put that in a <segmentGroup>, and name the group.');
    const group = required(element, 'segmentGroup');
    const name = nameFrom(group);
    if (!Object.hasOwn(this.regions, name)) this.regions[name] = { group };
    if (this.regions[name].group !== group)
      fail(element, `names a group whose id is too like that of another. Rename one.`);
    return name;
  }

  /** Gives the element's region a value of its own, or an entry in one of its records. */
  set(element: NeuromlElement, key: string, value: Json): void {
    const region = this.regions[this.regionOf(element)];
    const before = region[key];
    region[key] = isObject(before) && isObject(value) ? { ...before, ...value } : value;
  }

  /** Writes a `<variableParameter>` as a formula in `distance`. Its value is in SI units, and is multiplied by `factor`. */
  gradient(parameter: NeuromlElement, factor: number): string {
    const value = onlyChild(parameter, 'inhomogeneousValue');
    allow(value, ['inhomogeneousParameter', 'value']);
    const id = required(value, 'inhomogeneousParameter');
    const { groups, segments } = this.morphology;
    const [group, declared] =
      [...groups.values()]
        .flatMap((each) => childrenOf(each, 'inhomogeneousParameter').map((child) => [each, child]))
        .find(([, child]) => optional(child, 'id') === id) ??
      fail(value, 'names no <inhomogeneousParameter> of this cell.');
    allow(declared, ['variable', 'metric'], ['proximal', 'distal']);
    if (required(declared, 'metric') !== 'Path Length from root')
      fail(declared, 'has a metric other than "Path Length from root".');
    const members = this.morphology.membersOf(group);
    const own = segments.filter((segment) => members.has(segment.id));
    const [start, end] = ['proximal', 'distal'].map((tag) => childrenOf(declared, tag).at(0));
    const nearest = start ? own.reduce((least, { distance }) => Math.min(least, distance), Infinity) : 0;
    const farthest = own.reduce((most, { distance, length }) => Math.max(most, distance + length), 0);
    const first = start ? amount(start, 'translationStart') : 0;
    const slope = end ? (amount(end, 'normalizationEnd') - first) / (farthest - nearest) : 1;
    const offset = tidy(first - slope * nearest);
    const path = `${slope === 1 ? '' : `${tidy(slope)}*`}distance${offset === 0 ? '' : `${offset < 0 ? '-' : '+'}${Math.abs(offset)}`}`;
    try {
      const { text } = translate(required(value, 'value'), (name) => {
        if (name === required(declared, 'variable')) return termOf(path);
        throw new FormulaError(`It uses ${name}, which is not its variable.`);
      });
      return `${tidy(factor)}*(${text})`;
    } catch (error) {
      if (!(error instanceof FormulaError)) throw error;
      return fail(value, `cannot be read. ${error.message}`);
    }
  }
}
