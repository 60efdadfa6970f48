import type { JsonObject } from '../schema/fields';

const lossless = (speed: number, density: number): JsonObject => ({ speed, density, attenuation: 0 });

/** Attenuation is in dB/cm at 1 MHz, and grows with the given power of frequency. */
const lossy = (speed: number, density: number, attenuation: number, attenuationPower: number): JsonObject => ({
  speed,
  density,
  attenuation,
  attenuationPower,
  referenceFrequency: 1e6,
});

/** Typical values for compressional waves, in m/s and kg/m³. Real samples differ. */
export const MATERIALS: Record<string, JsonObject> = {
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
