/** Fits the relaxations of one medium to its attenuation, over the band of its sources and its initial pressure. */
import { formatNumber, formatQuantity } from '../../format';
import { refuse } from '../../problem';
import type { Grid } from '../grid/grid';
import { profileOf } from '../grid/profile';
import { isZero } from '../grid/spatial-profile';
import { galerkinOf, type WaveScope } from '../schema/experiment';
import { stableCourant } from '../scheme/dg-stability';
import { courantLimit, type SpatialOrder } from '../scheme/scheme';
import { mergeLines, spatialLines, type SpectralLine } from '../sources/band';
import { signalOf } from '../sources/signals';
import { boundsOf, isEmpty } from './bounds';
import { harmonicBand, isNonlinear } from './harmonics';
import { dispersion, MAX_LOSS, MOST_SPEED_UP, Relaxations, type Law } from './relaxation';
import type { Fluid, MediumSample, Stratum } from './strata';

/** Nepers per metre in 1 dB/cm. */
export const NEPERS = (100 * Math.LN10) / 20;
/** A formula is sampled at about this many nodes to place the relaxations, which depend on it only weakly. */
const SAMPLES = 2 ** 10;
/** A power above 2 is refused past this error, since no passive medium has it over a wide band. */
const STEEP_MISFIT = 0.05;

/** The frequency that all sources share, if they do. */
export function sharedFrequency(scope: WaveScope, point: number): number | undefined {
  const all = [...scope.settings.sources.values()].map(({ signal }) => signalOf(scope, point, signal).frequency);
  return all.every((frequency) => Math.abs(frequency / all[0] - 1) < 1e-9) ? all.at(0) : undefined;
}

function bandOf(scope: WaveScope, point: number, grid: Grid, speed: number): SpectralLine[] {
  const { sources, initial } = scope.settings;
  const emitted = [...sources.values()].flatMap(({ signal }) => signalOf(scope, point, signal).lines);
  const profile = profileOf(scope, point, grid, initial.pressure);
  const spatial = spatialLines(profile, grid, 1 / ((grid.degree ?? 0) + 1));
  const lines = mergeLines([
    ...emitted,
    ...spatial.map(({ frequency, share }) => ({ frequency: speed * frequency, share })),
  ]);
  return isNonlinear(scope.settings) ? harmonicBand(lines) : lines;
}

function centreOf(lines: SpectralLine[]): number | undefined {
  const total = lines.reduce((sum, { share }) => sum + share, 0);
  const logs = lines.reduce((sum, { frequency, share }) => sum + share * Math.log(frequency), 0);
  return total > 0 ? Math.exp(logs / total) : undefined;
}

/** This factor on the stable speed allows for the rounding of a fit. */
const MARGIN = 0.995;

/**
 * The limits that a given time step puts on a fit: the ratio of the unrelaxed speed to `speed`, and the fastest rate of
 * relaxation.
 */
function limitsOf(scope: WaveScope, grid: Grid, speed: number, loss: number): { headroom: number; rate: number } {
  const { dt, order, grid: given } = scope.settings;
  if (!dt) return { headroom: MOST_SPEED_UP, rate: Infinity };
  const step = scope.shared(dt);
  const dimensions = grid.axes.length;
  const dg = galerkinOf(scope);
  if (dg)
    return {
      headroom: 1 + 3 * loss,
      rate: given.spacing ? speed / (grid.spacing * stableCourant(dg, dimensions, 0)) : 1 / step,
    };
  const courant = courantLimit(
    { order: (order ? scope.shared(order) : 4) as SpatialOrder, contrast: true },
    dimensions,
  );
  const stable = given.spacing ? (MARGIN * courant * grid.spacing) / (step * speed) : Infinity;
  return { headroom: Math.min(Math.max(stable, 1 + loss), MOST_SPEED_UP), rate: Infinity };
}

export class Absorption {
  readonly isLossy: boolean;
  /** The centre of the band, at which the attenuation and the speed are exact. */
  readonly frequency: number;
  /** The frequency at which the file's speeds are the phase speed. */
  private readonly working: number;
  private readonly relaxations: Relaxations;

  constructor(scope: WaveScope, point: number, grid: Grid, strata: Stratum[]) {
    const { workingFrequency, referenceFrequency } = scope.settings.medium;
    const at = scope.at(point);
    const present = strata.filter(({ cover }) => !cover || !isEmpty(cover, grid));
    const lossy = present.filter(({ attenuation }) => attenuation && !isZero(attenuation));
    const most = ({ cover, ...stratum }: Stratum, name: 'speed' | 'attenuation'): number =>
      stratum[name] ? Math.max(boundsOf(stratum[name], grid, cover, SAMPLES)[1], 0) : 0;
    const shared = lossy.length > 0 ? sharedFrequency(scope, point) : undefined;
    const lines = lossy.length > 0 ? bandOf(scope, point, grid, most(strata[0], 'speed')) : [];
    this.isLossy = lossy.length > 0;
    this.working = workingFrequency ? at(workingFrequency) : (shared ?? at(referenceFrequency));
    this.frequency = shared ?? centreOf(lines) ?? this.working;

    let quickest = Infinity;
    const laws = new Map<number, Law>();
    for (const stratum of lossy) {
      // A stratum's attenuation may combine with its own speed, a speed from beneath if it has none, or that of a
      // region above it.
      const met = present.filter(({ index, attenuation }) =>
        index > stratum.index ? !attenuation : index === stratum.index || !stratum.speed,
      );
      const given = Math.max(...met.map((one) => most(one, 'speed')));
      const { power } = stratum;
      const attenuation = most(stratum, 'attenuation') * this.toCentre(stratum);
      const speed = Math.abs(this.speedOf(given, attenuation, power));
      const loss = Math.min(this.lossOf(speed, attenuation), 2 * MAX_LOSS);
      const { headroom, rate } = limitsOf(scope, grid, speed, loss);
      quickest = Math.min(quickest, rate);
      const other = laws.get(power) ?? { loss, headroom };
      laws.set(power, { power, loss: Math.max(loss, other.loss), headroom: Math.min(headroom, other.headroom) });
    }
    const relative = lines.map(({ frequency, share }) => ({ frequency: frequency / this.frequency, share }));
    this.relaxations = Relaxations.fit(
      relative.length > 0 ? relative : [{ frequency: 1, share: 1 }],
      [...laws.values()],
      quickest / (2 * Math.PI * this.frequency),
    );
    const steep = lossy.find(({ power }) => power > 2);
    if (steep && this.misfit > STEEP_MISFIT) {
      refuse(
        `${steep.path}.attenuationPower`,
        `No medium follows a power of ${formatNumber(steep.power)} over the whole band around ${formatQuantity(this.frequency, 'Hz')}. Give at most 2, or use a signal of one frequency.`,
      );
    }
  }

  /** The rate of each relaxation, in radians a second. */
  get rates(): number[] {
    return this.relaxations.corners.map((corner) => 2 * Math.PI * this.frequency * corner);
  }

  /** A key that is equal for media whose strata absorb alike. */
  get key(): string {
    return this.isLossy ? `${this.frequency} ${this.working} ${this.relaxations.key}` : '';
  }

  /** How far the relaxations are from the power laws, as a share of the attenuation. */
  get misfit(): number {
    return this.relaxations.misfit;
  }

  /** The factor that converts a stratum's attenuation to the centre of the band. */
  toCentre({ reference, power }: Stratum): number {
    return this.isLossy ? (this.frequency / reference) ** power : 1;
  }

  /** Attenuation over wavenumber, for an attenuation in dB/cm at the centre of the band. */
  lossOf(speed: number, attenuation: number): number {
    return (attenuation * NEPERS * speed) / (2 * Math.PI * this.frequency);
  }

  /** Makes a fluid from a speed as the file gives it, and an attenuation at the centre of the band. */
  fluidOf(given: number, density: number, attenuation: number, power: number): Fluid {
    const speed = this.speedOf(given, attenuation, power);
    const compliances = this.relaxations.termsOf(power, this.lossOf(speed, attenuation));
    for (let i = 0; i < compliances.length; i++) compliances[i] /= density * speed * speed;
    return { speed, density, compliances };
  }

  /** The phase speed at the centre of the band. */
  private speedOf(given: number, attenuation: number, power: number): number {
    return attenuation > 0
      ? given / (1 - this.lossOf(given, attenuation) * dispersion(power, this.working / this.frequency))
      : given;
  }

  /**
   * Returns a function that gives the fluid at a node of a sample. It reuses the last fluid while the nodes are alike.
   */
  reader(): (sample: MediumSample, i: number) => Fluid {
    let last = { given: NaN, attenuation: NaN, power: NaN, fluid: this.fluidOf(1, 1, 0, 0) };
    return (sample, i) => {
      const given = sample.speed[i];
      const density = sample.density[i];
      const attenuation = sample.attenuation[i];
      const power = sample.power[i];
      if (
        given !== last.given ||
        density !== last.fluid.density ||
        attenuation !== last.attenuation ||
        power !== last.power
      )
        last = { given, attenuation, power, fluid: this.fluidOf(given, density, attenuation, power) };
      return last.fluid;
    };
  }
}

/** The front (unrelaxed) speed, which is that of the highest frequencies and limits the time step. */
export const frontSpeed = ({ density, compliances }: Fluid): number => 1 / Math.sqrt(density * compliances[0]);

/** The share of its stiffness that a fluid loses from the highest frequencies to the lowest. */
export const relaxedShare = ({ compliances }: Fluid): number =>
  1 - compliances[0] / compliances.reduce((sum, term) => sum + term);
