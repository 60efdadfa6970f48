/** Defaults that earlier releases wrote into the experiments that they stored. */
import { isObject, ownValue, type Json, type JsonObject } from '../schema/fields';

/** Spikewave 0.1.0 wrote this order out where the user gave none. It is now chosen when it is left out. */
const FORMER_ORDER = 4;

/** Spikewave 0.1.0 wrote these attenuations, in dB/cm, and their reference frequency out beside a material's name. */
const FORMER_LOSSES: Record<string, number> = {
  'soft tissue': 0.5,
  fat: 0.48,
  muscle: 1.09,
  liver: 0.5,
  brain: 0.6,
  blood: 0.2,
  bone: 6.9,
  acrylic: 1.3,
};
const FORMER_REFERENCE_FREQUENCY = 1e6;

/** Takes those two values out of a medium and its regions, wherever they only repeat the material's. */
function withoutFormerLosses(medium: Json | undefined): Json | undefined {
  if (!isObject(medium)) return medium;
  const loss = ownValue(FORMER_LOSSES, medium.material);
  const written: Record<string, number> =
    loss === undefined ? {} : { attenuation: loss, referenceFrequency: FORMER_REFERENCE_FREQUENCY };
  const kept = Object.fromEntries(Object.entries(medium).filter(([key, value]) => value !== ownValue(written, key)));
  if (!isObject(medium.regions)) return kept;
  const regions = Object.entries(medium.regions).map(([name, region]) => [name, withoutFormerLosses(region)] as const);
  return { ...kept, regions: Object.fromEntries(regions) };
}

export function withoutFormerDefaults(stored: JsonObject): JsonObject {
  const order = stored.order === FORMER_ORDER ? undefined : stored.order;
  return { ...stored, medium: withoutFormerLosses(stored.medium), order };
}
