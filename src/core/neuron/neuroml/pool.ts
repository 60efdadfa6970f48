/** Reads a cell's `<species>` and their concentration models as a calcium pool. */
import { quote } from '../../problem';
import type { JsonObject } from '../../schema/fields';
import { DefinedType, plainValue } from './component-type';
import type { Components } from './components';
import { allow, fail, optional, required, typeOf, type NeuromlElement } from './element';
import { termOf } from './expression';
import type { Placement } from './placement';
import { amount, positive, tidy } from './quantities';

export interface ImportedPool {
  calcium: JsonObject;
  /** The concentration outside the cell, in mM. */
  outside: number;
}

const SHARED = ['type', 'ion', 'restingConc'];

const decayOf = (model: NeuromlElement): JsonObject => ({
  rest: amount(model, 'restingConc', 'concentration'),
  tau: positive(model, 'decayConstant', 'time'),
});

/** `area` is that of a cell with one segment, in um2. */
const MODELS: Record<string, (model: NeuromlElement, area: number | undefined) => JsonObject> = {
  // This model's shell lies inside a sphere with the compartment's area. The depth is that of a flat shell with the same
  // volume.
  decayingPoolConcentrationModel(model, area) {
    allow(model, [...SHARED, 'decayConstant', 'shellThickness']);
    const thickness = positive(model, 'shellThickness', 'length');
    const radii = thickness * Math.sqrt(4 * Math.PI);
    if (area === undefined)
      return {
        depth: `${thickness}*(1 - ${tidy(radii)}/sqrt(area) + ${tidy(radii ** 2 / 3)}/area)`,
        ...decayOf(model),
      };
    const share = thickness / Math.sqrt(area / (4 * Math.PI));
    return { depth: tidy(thickness * (1 - share + share ** 2 / 3)), ...decayOf(model) };
  },
  fixedFactorConcentrationModel(model) {
    allow(model, [...SHARED, 'decayConstant', 'rho']);
    return { gain: amount(model, 'rho', 'rho_factor'), ...decayOf(model) };
  },
  fixedFactorConcentrationModelTraub(model) {
    allow(model, [...SHARED, 'species', 'beta', 'phi']);
    const tau = tidy(1 / positive(model, 'beta', 'per_time'));
    return {
      gain: tidy(1e-9 * amount(model, 'phi', 'rho_factor')),
      rest: amount(model, 'restingConc', 'concentration'),
      tau,
    };
  },
};

/** Reads a model that the file defines for itself. Its rate of change must be linear in the concentration and the current. */
function definedPool(model: NeuromlElement, type: NeuromlElement, area: number | undefined): JsonObject {
  const defined = new DefinedType(model, type, ['ion', 'species']);
  const { derivative, start } = defined.state('concentration');
  /** Gives mM/ms from mM, inward uA/cm2 and um2. */
  const rateAt = (concentration: number, density: number, um2 = area ?? 100): number => {
    const given = { concentration, iCa: 1e-14 * density * um2, surfaceArea: 1e-12 * um2 };
    const outside = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, termOf(String(value))]));
    return plainValue(defined.termOf(derivative, outside)) / 1000;
  };
  const supply = rateAt(0, 0);
  const [rate, gain] = [supply - rateAt(1, 0), (rateAt(0, 1e6) - supply) / 1e6];
  const expected = supply - 0.37 * rate + 130 * gain;
  if (!(rate > 0) || !(Math.abs(rateAt(0.37, 130, area ?? 700) - expected) < 1e-9 * (rate + 130 * gain)))
    fail(type, 'is not supported. A pool must decay to rest, and fill in proportion to the density of iCa.');
  if (start !== 'initialConcentration' && start !== 'restingConc')
    fail(type, 'must start at initialConcentration or restingConc.');
  const [rest, tau, perCurrent] = [supply / rate, 1 / rate, gain].map((value) => Number(value.toPrecision(10)));
  return {
    gain: perCurrent,
    rest,
    tau,
    ...(start === 'restingConc' && { initial: amount(model, 'restingConc', 'concentration') }),
  };
}

export function expectCalcium(element: NeuromlElement): void {
  const ion = optional(element, 'ion') ?? required(element, 'id');
  if (ion !== 'ca') fail(element, `is for the ion ${quote(ion)}. It is supported only with ion="ca".`);
}

export function readPool(
  all: NeuromlElement[],
  placement: Placement,
  components: Components,
): ImportedPool | undefined {
  const { morphology } = placement;
  const area = morphology.segments.length === 1 ? morphology.area : undefined;
  all.forEach(expectCalcium);
  const pools = all.map((species, i) => {
    allow(species, ['ion', 'concentrationModel', 'initialConcentration', 'initialExtConcentration', 'segmentGroup']);
    const earlier = all.slice(0, i).find((other) => placement.overlap(other, species));
    if (earlier) fail(species, `repeats the one on line ${earlier.line}. Keep one.`);
    const model = components.named(species, 'concentrationModel', /concentrationModel/i);
    const type = components.definedType(optional(model, 'type') ?? model.tag);
    const keys = type ? definedPool(model, type, area) : typeOf(model, MODELS)(model, area);
    const calcium = { ...keys, initial: keys.initial ?? amount(species, 'initialConcentration', 'concentration') };
    return { species, calcium, outside: amount(species, 'initialExtConcentration', 'concentration') };
  });
  const first = pools.at(0);
  if (!first || placement.isEverywhere(first.species)) return first;
  for (const { species, calcium, outside } of pools.slice(1)) {
    if (outside !== first.outside)
      fail(species, `has another initialExtConcentration than the one on line ${first.species.line}.`);
    placement.set(species, 'calcium', calcium);
  }
  return {
    outside: first.outside,
    calcium: { ...first.calcium, regions: all.map((species) => placement.regionOf(species)) },
  };
}
