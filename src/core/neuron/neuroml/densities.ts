/** Reads a cell's channel densities. Those of one channel in separate groups become one channel with regional values. */
import type { JsonObject } from '../../schema/fields';
import { MAX_CHANNELS } from '../schema/morphology';
import { readChannel } from './channel';
import type { Components } from './components';
import { allow, childrenOf, fail, nameFrom, optional, required, type NeuromlElement } from './element';
import type { Placement } from './placement';
import { expectCalcium, type ImportedPool } from './pool';
import { amount, tidy } from './quantities';

export const LOCATION = ['segment', 'segmentGroup'];

/** The attributes of each kind of density, beside `ionChannel` and `ion`. */
export const DENSITIES: Record<string, string[]> = {
  channelDensity: ['condDensity', 'erev', ...LOCATION],
  channelDensityVShift: ['condDensity', 'erev', 'vShift', ...LOCATION],
  channelDensityNernst: ['condDensity', ...LOCATION],
  channelDensityNonUniform: ['erev'],
  channelDensityNonUniformNernst: [],
};

/** 1 S/m2 is this many mS/cm2. */
const PER_SI = 0.1;

/** A density in one group. `place` is the element that names the group. */
interface Patch {
  density: NeuromlElement;
  place: NeuromlElement;
}

export function patchesOf(density: NeuromlElement): Patch[] {
  const isGraded = density.tag.includes('NonUniform');
  allow(density, ['ionChannel', 'ion', ...DENSITIES[density.tag]], isGraded ? ['variableParameter'] : []);
  if (!isGraded) return [{ density, place: density }];
  return childrenOf(density, 'variableParameter').map((place) => {
    allow(place, ['parameter', 'segmentGroup'], ['inhomogeneousValue']);
    if (required(place, 'parameter') !== 'condDensity') fail(place, 'varies something other than condDensity.');
    return { density, place };
  });
}

const hasReversal = ({ tag }: NeuromlElement): boolean => DENSITIES[tag].includes('erev');
const shiftOf = (density: NeuromlElement): number =>
  DENSITIES[density.tag].includes('vShift') ? amount(density, 'vShift', 'voltage') : 0;

const kindOf = ({ density }: Patch): string =>
  JSON.stringify([
    required(density, 'ionChannel'),
    optional(density, 'ion') === 'ca',
    hasReversal(density),
    shiftOf(density),
  ]);

export function readDensities(
  patches: Patch[],
  pool: ImportedPool | undefined,
  placement: Placement,
  components: Components,
): JsonObject {
  const sets: Patch[][] = [];
  for (const patch of patches) {
    const set = sets.find(
      (each) => kindOf(each[0]) === kindOf(patch) && !each.some(({ place }) => placement.overlap(place, patch.place)),
    );
    if (set) set.push(patch);
    else if (sets.push([patch]) > MAX_CHANNELS)
      fail(patch.density, `is one too many. The limit is ${MAX_CHANNELS} channels.`);
  }
  const channels = new Map<string, JsonObject>();
  for (const set of sets) {
    const [{ density, place }] = set;
    const channelId = required(density, 'ionChannel');
    const isOnlySet = sets.every((other) => other === set || required(other[0].density, 'ionChannel') !== channelId);
    const id = nameFrom(set.length > 1 && isOnlySet ? channelId : required(density, 'id'));
    const reversal = hasReversal(density) ? amount(density, 'erev', 'voltage') : undefined;
    const element = components.named(density, 'ionChannel', /^ionChannel/);
    if (reversal === undefined) expectCalcium(density);
    const driving =
      reversal === undefined
        ? {
            nernst: {
              outside: pool?.outside ?? fail(density, 'needs a <species> for its concentrations.'),
              valence: 2,
            },
          }
        : { reversal };
    for (const { suffix, share, keys } of readChannel(element, shiftOf(density), components)) {
      const name = id + suffix;
      const gmaxOf = (patch: Patch): number | string =>
        patch.place === patch.density
          ? tidy(share * amount(patch.density, 'condDensity', 'conductanceDensity'))
          : placement.gradient(patch.place, share * PER_SI);
      if (channels.has(name)) fail(density, 'has the id of another. Give each its own.');
      channels.set(name, {
        gmax: set.length > 1 ? 0 : gmaxOf(set[0]),
        ...(pool && optional(density, 'ion') === 'ca' && { calcium: true }),
        ...keys,
        ...driving,
        ...(!placement.isEverywhere(place) && { regions: set.map((patch) => placement.regionOf(patch.place)) }),
      });
      for (const patch of set.length > 1 ? set : []) {
        const own = reversal === undefined ? undefined : amount(patch.density, 'erev', 'voltage');
        placement.set(patch.place, 'gmax', { [name]: gmaxOf(patch) });
        if (own !== reversal) placement.set(patch.place, 'reversal', { [name]: own });
      }
    }
  }
  return Object.fromEntries(channels);
}
