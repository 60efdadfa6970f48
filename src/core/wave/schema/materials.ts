import type { JsonObject } from '../../schema/fields';

interface MaterialPreset {
  speed: number;
  density: number;
  /** The attenuation in dB/cm at `MATERIAL_FREQUENCY`. */
  attenuation: number;
  attenuationPower?: number;
}

export const MATERIAL_FREQUENCY = 1e6;

const lossless = (speed: number, density: number): MaterialPreset => ({ speed, density, attenuation: 0 });
const lossy = (speed: number, density: number, attenuation: number, attenuationPower: number): MaterialPreset => ({
  speed,
  density,
  attenuation,
  attenuationPower,
});

/** Typical values for compressional waves, in m/s and kg/m³. Real samples differ. */
const TYPICAL: Record<string, MaterialPreset> = {
  water: lossless(1482, 998),
  seawater: lossless(1500, 1025),
  air: lossless(343, 1.204),
  helium: lossless(1007, 0.166),
  'soft tissue': lossy(1540, 1040, 0.5, 1),
  fat: lossy(1478, 950, 0.48, 1),
  muscle: lossy(1547, 1050, 1.09, 1),
  liver: lossy(1595, 1060, 0.5, 1.1),
  brain: lossy(1560, 1040, 0.6, 1.2),
  blood: lossy(1584, 1060, 0.2, 1.2),
  bone: lossy(3476, 1975, 6.9, 1),
  acrylic: lossy(2750, 1190, 1.3, 1),
  glass: lossless(5640, 2240),
  aluminium: lossless(6420, 2700),
  steel: lossless(5900, 7850),
  sediment: lossless(1800, 1900),
  sandstone: lossless(3000, 2300),
  salt: lossless(4500, 2160),
  granite: lossless(5500, 2700),
};

/** The attenuations that are not 0. None is written into an experiment, where it would take the file's reference frequency. */
export const MATERIAL_LOSSES: Record<string, number> = Object.fromEntries(
  Object.entries(TYPICAL).flatMap(([name, { attenuation }]) => (attenuation > 0 ? [[name, attenuation]] : [])),
);

/** The keys that each material fills in. */
export const MATERIALS: Record<string, JsonObject> = Object.fromEntries(
  Object.entries(TYPICAL).map(([name, { attenuation, ...rest }]) => [
    name,
    attenuation > 0 ? rest : { ...rest, attenuation },
  ]),
);
