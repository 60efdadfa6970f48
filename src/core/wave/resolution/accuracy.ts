/**
 * Estimates the error of a scheme, as a share of the peak pressure. Numerical dispersion is known in closed form. The
 * factors for regions are the worst seen against exact solutions, which docs/waves.md lists.
 */
import { range } from '../../range';
import { SOLIDS } from '../medium/strata';
import { LINK_WEIGHTS, type Galerkin, type SpatialOrder } from '../scheme/scheme';
import type { SpectralLine } from '../sources/band';
import { isLayer, type Demands, type Excitation, type RegionDemand } from './demands';
import { hasHighContrast } from './extremes';

/** An automatic spacing, order and time step aim to keep the error within this. */
export const TARGET = 0.01;

/** The key that is named for an error that no finer grid reduces. */
export const ATTENUATION_POWER = 'medium.attenuationPower';

/** The wave from a bowl's rim is as strong as that of a disc, whose peak is about this many times its surface pressure. */
const UNFOCUSED_GAIN = 2.8;

export interface Discretisation {
  spacing: number;
  order: SpatialOrder;
  dg?: Galerkin;
  dt: number;
  duration: number;
}

export interface ErrorEstimate {
  error: number;
  /** The largest cause of the error: the path of an excitation or a region, or `dt`. */
  cause: string;
  excitation?: Excitation;
}

/** By how much central differences slow a wave with this many radians in a spacing, as a share of its speed. */
function phaseSpeedError(order: SpatialOrder, theta: number): number {
  if (theta >= Math.PI) return 1;
  const symbol = LINK_WEIGHTS[order].reduce(
    (sum, weight, i) => sum + 4 * weight * Math.sin(((i + 1) * theta) / 2) ** 2,
    0,
  );
  return 1 - Math.sqrt(symbol) / theta;
}

const factorial = (n: number): number => range(n, 1).reduce((all, factor) => all * factor, 1);

/**
 * The error of a plane wave after so many radians of travel. It has `theta` radians in a spacing and `turn` radians in
 * a step.
 */
function waveError(
  { order, dg }: Discretisation,
  dimensions: number,
  radians: number,
  theta: number,
  turn: number,
  exactTurn: number,
): number {
  if (dg) {
    // The error within an element, and the damping of the upwind flux (Ainsworth 2004).
    const within = (theta ** (dg.degree + 1) * factorial(dg.degree)) / factorial(2 * dg.degree + 1);
    return (
      within + radians * (within ** 2 / (2 * theta) + turn ** dg.stages / factorial(dg.stages + 1)) + turn ** 2 / 8
    );
  }
  const [along, diagonal] = [theta, theta / Math.sqrt(dimensions)].map((own) => phaseSpeedError(order, own));
  const hastening = (turn ** 2 - exactTurn ** 2) / 24;
  const drift = Math.max(Math.abs(hastening - along), Math.abs(hastening - diagonal));
  // The last three terms are for a source's strength, which follows the group speed, for interpolation, and for a peak
  // between two steps.
  return radians * drift + (order + 1) * along + (70 / 32768) * theta ** 8 + turn ** 2 / 8;
}

/** The error that a solid's faces add, with `theta` radians in a spacing beside it. */
function solidError(
  { solid, aligned, cornered, thickness, clearance }: RegionDemand,
  spacing: number,
  theta: number,
): number {
  const close = clearance < 1.5 * spacing && (solid === SOLIDS.soft || !aligned) ? 0.3 * theta ** 2 + 0.02 * theta : 0;
  // The pressure is not smooth at a corner, and least so at the rim of a thin wall.
  const rim = thickness < spacing && (cornered || !aligned);
  const sharp = rim ? 0.2 * theta : cornered ? 0.04 * theta + 0.05 * theta ** 2 : 0;
  return 0.13 * theta ** 3 + (aligned ? 0 : 0.03 * theta ** 2) + close + sharp;
}

/** The error that the faces of a fluid region add, with `theta` on their slower side. */
function interfaceError(
  region: RegionDemand,
  { order, spacing }: Discretisation,
  theta: number,
  isSlow: boolean,
): number {
  const { contrast, aligned, cornered, thickness, clearance, airborne } = region;
  const [compliance, density] = [contrast.compliance, contrast.density].map((ratio) => Math.tanh(ratio / 2));
  const jump = Math.max(compliance, density);
  const close = Number(clearance < spacing);
  const thin = hasHighContrast(region) && thickness < spacing;
  // A layer's factor is fitted to exact solutions. One that is thin, or slow enough to guide waves, may do worse.
  const layer = isLayer(region) ? 0.042 * compliance + 0.25 * density ** 2 : 0;
  const isPlate = layer > 0 && order === 8 && thickness >= 4 * spacing && !isSlow;
  const cubic = isPlate ? layer : Math.max(layer, 0.12 * jump ** 2);
  const flat = order === 2 ? 0.3 * jump * theta ** 2 : cubic * theta ** 3 + close * 0.12 * (jump * theta) ** 2;
  // A heavy fluid takes its pressure from the last node in a light one, and meets it as a staircase.
  const wall = airborne ? 0.5 : thin ? 0.3 : 0;
  // Links along the axes miss a part of what a slanted jump of density does, until it is so great that it acts as a wall.
  const slant = density * (1.1 - density ** 2) * (0.1 * density + close * 0.17) + wall / 2;
  return flat + wall * theta ** 2 + (aligned && !cornered ? 0 : slant * theta);
}

/** The error from resolving a small body's outline. A body that scatters strongly matters however long the wave is. */
function outlineError(region: RegionDemand, spacing: number, theta: number): number {
  const { solid, radius, cornered, extents, contrast } = region;
  const coarseness = spacing / (radius ?? (cornered ? Math.max(...extents) / 2 : Infinity));
  if (solid === SOLIDS.soft || (!solid && hasHighContrast(region))) return 0.1 * coarseness ** 2;
  return (
    (solid ? 0.05 : 0.02 * Math.tanh(contrast.compliance / 2)) * Math.min(coarseness, 1) * Math.min(coarseness, theta)
  );
}

/**
 * The error that a wall adds to its echo. It is of first order at a wall that is softer than the medium, and for a
 * source or a probe that is `close` to it.
 */
function wallError(admittance: number, order: SpatialOrder, theta: number, close: boolean): number {
  const matched = Math.min(admittance, 1);
  const square = order === 2 ? 0.2 * matched + 0.05 * Math.sign(admittance) : 0.055 * matched;
  return square * theta ** 2 + (0.42 * Math.max(1 - 1 / admittance, 0) + (close ? 0.25 * matched : 0)) * theta;
}

function edgeError(region: RegionDemand, scheme: Discretisation, theta: number, isSlow: boolean): number {
  const { spacing, dg } = scheme;
  // Elements represent faces exactly, so only a solid's corners add error.
  if (dg) return region.solid && region.cornered ? (0.04 * theta) / (dg.degree + 1) ** 2 : 0;
  const faces = region.solid ? solidError(region, spacing, theta) : interfaceError(region, scheme, theta, isSlow);
  // Flow crowds into the mouth of a gap, over a length that the gap sets and not the wave.
  const mouth = Math.min((0.018 * spacing) / region.gap, 0.3);
  return faces + outlineError(region, spacing, theta) + mouth;
}

export function expectedError(demands: Demands, scheme: Discretisation): ErrorEstimate {
  const { extremes, dimensions, regions, texture, nearest } = demands;
  const { spacing, dt, dg, order } = scheme;
  const [direct, echoes] = [demands.travel.direct, demands.travel.echoes].map((time) =>
    Math.min(time, scheme.duration),
  );
  const travel = Math.max(direct, demands.reflection * echoes);
  const unresolved = texture.reduce(
    (sum, { frequency, share }) => sum + share * Math.min(Math.PI * frequency * spacing, 1) ** 4,
    0,
  );
  const outcomes = demands.excitations.map((excitation): ErrorEstimate => {
    const exactTurn = demands.singleTone && order > 2 && !dg ? 2 * Math.PI * excitation.highest * dt : 0;
    const over = (error: (omega: number) => number): number =>
      excitation.lines.reduce(
        (sum, { frequency, share }: SpectralLine) => sum + share * Math.min(error(2 * Math.PI * frequency), 1),
        0,
      );
    const thetaOf = (omega: number, speed = extremes.slowestBackground): number => (omega * spacing) / speed;
    const open = (step: number): number =>
      over((omega) => waveError(scheme, dimensions, omega * travel, thetaOf(omega), omega * step, step && exactTurn));
    const focusing = Math.max((excitation.focalGain ?? 0) / UNFOCUSED_GAIN, 1);
    const rim = excitation.hasEdge && !dg ? over((omega) => 0.015 * thetaOf(omega) ** 2) / focusing : 0;
    const parts = new Map([
      ['dt', open(dt) - open(0)],
      ['medium', over((omega) => (unresolved * thetaOf(omega)) / 2)],
      [
        ATTENUATION_POWER,
        (demands.singleTone ? 0 : 0.35) * extremes.misfit * Math.min(extremes.damping[1] * travel, 2),
      ],
      [
        'boundaries',
        over((omega) =>
          wallError(Math.max(0, ...extremes.admittances), order, thetaOf(omega), demands.wallClearance < 2 * spacing),
        ),
      ],
      ['probes', nearest < 3 * spacing ? 0.1 : 0],
    ]);
    const edges = regions.map((region) => {
      const crossing = region.solid ? 0 : Math.min((2 * Math.hypot(...region.extents)) / region.slowest, travel);
      const error = over((omega) => {
        const own = thetaOf(omega, region.slowest);
        const usual = thetaOf(omega);
        // A wave is shorter in a slow region, and so drifts by more on its way through.
        const [within, without] = [own, usual].map((theta) =>
          waveError(scheme, dimensions, omega * crossing, theta, 0, 0),
        );
        return Math.max(within - without, 0) + edgeError(region, scheme, own, own > usual);
      });
      return { path: region.path, solid: region.solid, error };
    });
    // A wave may pass through a few fluids, whose errors add in quadrature. A solid counts only if its error is the
    // largest.
    const worst = edges.sort((a, b) => b.error - a.error).filter(({ solid }, i) => i === 0 || (!solid && i < 3));
    const faces = Math.hypot(...worst.map(({ error }) => error));
    if (worst.length > 0) parts.set(worst[0].path, faces);
    // The error of faces is greatest at a sharp focus, where the rim's vanishes.
    parts.set(excitation.path, open(0) + (focusing > 2 ? Math.hypot(faces, rim) - faces : rim));
    const [cause] = [...parts].reduce((best, part) => (part[1] > best[1] ? part : best));
    return { error: [...parts.values()].reduce((sum, part) => sum + part), cause, excitation };
  });
  return outcomes.reduce((most, one) => (one.error > most.error ? one : most), { error: 0, cause: 'dt' });
}
