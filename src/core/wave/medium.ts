/** The medium of one sweep point: a background, with regions painted over it. */
import type { Scope } from '../experiment/scope';
import type { Lattice } from '../messages';
import { product } from '../product';
import { eachLine, NEARLY, range, type Grid, type Line } from './grid';
import { checkedAlong, isZero, profileOf, scratch, type Profile } from './profile';
import { coverOf, type Cover } from './regions';
import type { WaveSettings } from './schema/experiment';
import { signalOf } from './signals';

const PROPERTIES = ['speed', 'density', 'attenuation'] as const;
export const SOLIDS = { none: 0, rigid: 1, soft: 2 } as const;
/** Nepers per metre in 1 dB/cm. */
const NEPERS = (100 * Math.LN10) / 20;

/** The background or a region. What it leaves out shows through from beneath. */
export interface Stratum extends Partial<Record<(typeof PROPERTIES)[number], Profile>> {
  path: string;
  cover?: Cover;
  solid: number;
  /** Brings its attenuation to the working frequency. */
  toWorking: number;
}

/** In m/s, kg/m³, dB/cm at the working frequency, and as in `SOLIDS`. */
export type Sample<Values = Float64Array> = Record<(typeof PROPERTIES)[number] | 'solid', Values>;

function workingFrequency(scope: Scope<WaveSettings>, point: number): number {
  const { medium, sources } = scope.settings;
  const first = [...sources.values()].at(0);
  if (medium.workingFrequency || !first) return scope.at(point)(medium.workingFrequency ?? medium.referenceFrequency);
  return signalOf(scope, point, first.signal).frequency;
}

export class Medium {
  /** From the bottom up. */
  readonly strata: Stratum[];
  /** At which its speed and attenuation are exact. */
  readonly frequency: number;
  private readonly rooms = { speed: scratch(), density: scratch(), attenuation: scratch(), solid: scratch() };
  private readonly spare = scratch();
  private readonly centres = new WeakMap<Line['points'], Float64Array>();

  constructor(
    scope: Scope<WaveSettings>,
    point: number,
    readonly grid: Grid,
  ) {
    const { medium } = scope.settings;
    const at = scope.at(point);
    this.frequency = workingFrequency(scope, point);
    const regions = [...medium.regions].sort(([, a], [, b]) => at(a.layer) - at(b.layer));
    this.strata = [undefined, ...regions].map((entry) => {
      const [name, region] = entry ?? [];
      const [given, path] = region ? [region, `medium.regions.${String(name)}`] : [medium, 'medium'];
      const reference = at(given.referenceFrequency ?? medium.referenceFrequency);
      const stratum: Stratum = {
        path,
        cover: region && coverOf(scope, point, grid, region, path),
        solid: SOLIDS[region?.solid ?? 'none'],
        toWorking: (this.frequency / reference) ** at(given.attenuationPower ?? medium.attenuationPower),
      };
      for (const property of PROPERTIES) {
        const quantity = given[property];
        if (quantity && !stratum.solid) stratum[property] = profileOf(scope, point, grid, quantity);
      }
      return stratum;
    });
  }

  get isPiecewiseConstant(): boolean {
    return this.strata.every((stratum) => PROPERTIES.every((property) => !stratum[property]?.axes.length));
  }

  /** The arrays hold until the next call. An element has the medium at its centre all through. */
  along(given: Line): Sample {
    const line = this.grid.degree ? this.throughCentres(given) : given;
    const { length } = line.points;
    const { rooms } = this;
    const sample = {
      speed: rooms.speed(length),
      density: rooms.density(length),
      attenuation: rooms.attenuation(length),
      solid: rooms.solid(length).fill(0),
    };
    for (const stratum of this.strata) {
      const covered = stratum.cover?.along(line);
      if (covered?.length === 0) continue;
      for (const i of covered ?? []) sample.solid[i] = stratum.solid;
      for (const property of PROPERTIES) {
        const profile = stratum[property];
        const scale = property === 'attenuation' ? stratum.toWorking : 1;
        if (profile) this.paint(profile, scale, line, covered, sample[property]);
      }
    }
    return sample;
  }

  /** The medium at the points of a lattice, with the last axis fastest. */
  over({ first, stride, count }: Lattice): Sample<Float32Array> {
    const made = (): Float32Array => new Float32Array(product(count));
    const whole = { speed: made(), density: made(), attenuation: made(), solid: made() };
    let at = 0;
    eachLine(
      count.map((points, axis) => range(points, first[axis], stride[axis])),
      (line) => {
        const sample = this.along(line);
        for (const key of [...PROPERTIES, 'solid'] as const) whole[key].set(sample[key], at);
        at += line.points.length;
      },
    );
    return whole;
  }

  /** Attenuation over wavenumber, at the working frequency. */
  lossOf(speed: number, attenuation: number): number {
    return (attenuation * NEPERS * speed) / (2 * Math.PI * this.frequency);
  }

  private throughCentres({ at, axis, points }: Line): Line {
    const centre = (place: number, along: number): number =>
      Math.max(Math.min(Math.floor(place + NEARLY), this.grid.axes[along].points - 2), 0) + 0.5;
    // Formulas keep their values for a list of points that they know.
    const centres = this.centres.get(points) ?? Float64Array.from(points, (point) => centre(point, axis));
    this.centres.set(points, centres);
    return { at: at.map(centre), axis, points: centres };
  }

  private paint(profile: Profile, scale: number, line: Line, covered: number[] | undefined, into: Float64Array): void {
    const values = checkedAlong(profile, this.grid, line, covered ? this.spare(into.length) : into, covered);
    if (covered) for (const i of covered) into[i] = scale * values[i];
    else if (scale !== 1 && !isZero(profile)) for (let i = 0; i < into.length; i++) into[i] = scale * values[i];
    else if (values !== into) into.set(values);
  }
}
