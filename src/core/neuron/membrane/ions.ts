/** Gives a cell's ions their values in each lane. */
import { zip, type Values } from '../../experiment/scope';
import { namesWithin, termsOf, type Mechanism } from '../../mechanism/contract';
import type { Insertion } from '../../mechanism/insert';
import { ionDefaults, type IonValues } from '../../mechanism/ions';
import { anyOf, type Membrane } from '../../mechanism/membrane';
import type { Quantity } from '../../schema/fields';
import { Lanes } from '../lanes';
import { overlaid } from '../regions';
import type { Cell, NeuronSettings } from '../schema';
import { ionsOfFiles } from '../nmodl-files';

export const writesConcentration = ({ writes = [] }: Mechanism, ion: string): boolean =>
  writes.some((write) => write.ion === ion && write.quantity !== 'reversal');

/** Gives the values of every ion that some insertions touch. Only the lanes of compartments take those of regions. */
export function ionValuesOf(
  membrane: Membrane,
  settings: NeuronSettings,
  population: string,
  cell: Cell,
  insertions: Insertion[],
): Map<string, IonValues> {
  const names = insertions.flatMap(({ mechanism, ions = [] }) => [
    ...namesWithin(termsOf(mechanism), 'ion').map((name) => name.split(':')[0]),
    ...[...mechanism.currents, ...(mechanism.writes ?? []), ...ions].flatMap(({ ion }) => ion ?? []),
  ]);
  const valences = ionsOfFiles(settings, population);
  const valuesOf = (ion: string): IonValues => {
    const given = cell.ions.get(ion);
    const defaults = ionDefaults(ion);
    const layered = (
      key: 'inside' | 'outside' | 'reversal',
      of: (quantity: Quantity) => Values,
      otherwise: number,
    ): Values => {
      const own = given?.[key] ? of(given[key]) : otherwise;
      if (!(membrane instanceof Lanes)) return own;
      return overlaid(membrane, own, (region) => [region.ions?.get(ion)?.[key]].map((each) => each && of(each))[0]);
    };
    const [inside, outside, reversal] = (['inside', 'outside', 'reversal'] as const).map((key) =>
      layered(key, membrane.of, defaults[key]),
    );
    const [hasInside, hasOutside, hasReversal] = (['inside', 'outside', 'reversal'] as const).map((key) =>
      layered(key, () => 1, 0),
    );
    const users = insertions.filter(
      ({ mechanism, ions }) =>
        writesConcentration(mechanism, ion) || ions?.some((need) => need.ion === ion && need.usesConcentration),
    );
    const isAsked = zip((a, b, fixed) => Number(a + b > 0 && fixed === 0), hasInside, hasOutside, hasReversal);
    return {
      inside,
      outside,
      reversal,
      valence: given?.valence ? membrane.of(given.valence) : (defaults.valence ?? valences.get(ion)?.at(0) ?? 1),
      followsNernst: given?.fixed ? 0 : anyOf([isAsked, ...users.map(({ here }) => here)]),
    };
  };
  return new Map([...new Set(names)].map((ion) => [ion, valuesOf(ion)]));
}
