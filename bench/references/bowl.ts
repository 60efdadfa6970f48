/**
 * The amplitude on the axis of a focused bowl in water, behind a lossy fluid plate. Sommerfeld's integral splits the
 * bowl's field into plane waves, and each is multiplied by the plate's transmission coefficient. Units are SI.
 */
type Complex = [real: number, imaginary: number];

export interface BowlScene {
  frequency: number;
  amplitude: number;
  /** The bowl's radius of curvature, and the width of its aperture. */
  radius: number;
  diameter: number;
  water: { speed: number; density: number };
  /** The attenuation is in dB/cm. */
  plate: { speed: number; density: number; attenuation: number; thickness: number };
}

/** The numbers of nodes of the midpoint rules. */
const ANGLES = 1200;
const RINGS = 400;
const BESSEL_NODES = 28;

const plus = ([a, b]: Complex, [c, d]: Complex): Complex => [a + c, b + d];
const times = ([a, b]: Complex, [c, d]: Complex): Complex => [a * c - b * d, a * d + b * c];
const inverse = ([a, b]: Complex): Complex => [a / (a * a + b * b), -b / (a * a + b * b)];
const polar = (size: number, phase: number): Complex => [size * Math.cos(phase), size * Math.sin(phase)];
const root = ([a, b]: Complex): Complex => polar(Math.sqrt(Math.hypot(a, b)), Math.atan2(b, a) / 2);

const midpoints = (count: number, end: number): number[] =>
  Array.from({ length: count }, (_, i) => ((i + 0.5) * end) / count);

const BESSEL_SINES = midpoints(BESSEL_NODES, Math.PI / 2).map(Math.sin);

/** Bessel's integral, which these nodes resolve for arguments up to about 90. */
const besselJ0 = (x: number): number => BESSEL_SINES.reduce((sum, sine) => sum + Math.cos(x * sine), 0) / BESSEL_NODES;

/** The factor by which the plate changes a plane wave, over the same thickness of water. It sums all echoes inside. */
function transmission({ frequency, water, plate }: BowlScene, across: number, along: number): Complex {
  const wavenumber: Complex = [(2 * Math.PI * frequency) / plate.speed, 5 * Math.LN10 * plate.attenuation];
  const inside = root(plus(times(wavenumber, wavenumber), [-across * across, 0]));
  const admittance = times(inside, [water.density / (plate.density * along), 0]);
  const reflection = times(plus([1, 0], times(admittance, [-1, 0])), inverse(plus([1, 0], admittance)));
  const crossing = polar(Math.exp(-inside[1] * plate.thickness), inside[0] * plate.thickness);
  const oneLessSquare = (z: Complex): Complex => plus([1, 0], times(times(z, z), [-1, 0]));
  const through = times(
    times(oneLessSquare(reflection), crossing),
    inverse(oneLessSquare(times(reflection, crossing))),
  );
  return times(through, polar(1, -along * plate.thickness));
}

/** `distances` are from the bottom of the bowl. Evanescent waves are left out, since they die before the plate. */
export function axialAmplitudes(scene: BowlScene, distances: number[]): number[] {
  const { frequency, amplitude, radius, diameter, water } = scene;
  const wavenumber = (2 * Math.PI * frequency) / water.speed;
  const rim = Math.asin(diameter / 2 / radius);
  const rings = midpoints(RINGS, rim).map((angle) => ({
    offset: radius * Math.sin(angle),
    depth: radius * (1 - Math.cos(angle)),
    area: (2 * Math.PI * radius ** 2 * Math.sin(angle) * rim) / RINGS,
  }));
  const planeWaves = midpoints(ANGLES, Math.PI / 2).map((angle) => {
    const across = wavenumber * Math.sin(angle);
    const along = wavenumber * Math.cos(angle);
    const launched = rings
      .map(({ offset, depth, area }) => polar(area * across * besselJ0(across * offset), -along * depth))
      .reduce(plus);
    return { along, weight: times(launched, transmission(scene, across, along)) };
  });
  return distances.map((distance) => {
    const sum = planeWaves.map(({ along, weight }) => times(weight, polar(1, along * distance))).reduce(plus);
    return (Math.hypot(...sum) * wavenumber * amplitude) / (4 * ANGLES);
  });
}
