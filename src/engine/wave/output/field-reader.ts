/** Reads a field from a solver: it finishes what the kernels have gathered, and interpolates a slice. */
import { product } from '../../../core/product';
import { eachCombination, range } from '../../../core/range';
import { nodeCountsOf } from '../../../core/wave/grid/grid';
import type { Floats } from '../../../core/wave/math/floats';
import { lagrangeWeights, type FieldBox } from '../../../core/wave/outputs/field-box';
import type { WavePlan } from '../../../core/wave/plan';
import type { FieldMap } from '../../../core/wave/schema/outputs';
import { mapWeightAt } from '../../../core/wave/scheme/scheme';
import type { Hyperslab } from '../method/hyperslab';
import type { WaveSolver } from '../solver/solver';

/** A box of a field, for a range of members. */
export type FieldPiece = FieldBox & Pick<Hyperslab, 'firstMember' | 'members'>;

function raisePeaks(peaks: Floats, pressures: Floats): void {
  for (let i = 0; i < peaks.length; i++) {
    const size = Math.abs(pressures[i]);
    // `Math.max` is slow, and is needed only for a new peak or a NaN.
    if (!(size <= peaks[i])) peaks[i] = Math.max(peaks[i], size);
  }
}

function addSquares(means: Floats, pressures: Floats, weight: number): void {
  for (let i = 0; i < means.length; i++) means[i] += weight * (pressures[i] ** 2 - means[i]);
}

/**
 * Gives the matrix that turns a phasor of kernels/wave/acoustics.eq into the weights of sin(ωt) and cos(ωt). They are
 * the least-squares fit over the window, so a tone is exact even where the window holds no whole number of periods.
 */
function fitOf({ window: [from, to], steps }: WavePlan, turn: number): number[] {
  const count = to - from + 1;
  const overlap = Math.sin(count * turn) / (count * Math.sin(turn));
  const [cos2, sin2] = [Math.cos, Math.sin].map((wave) => overlap * wave(turn * (from + to)));
  const [cos, sin] = [Math.cos, Math.sin].map((wave) => wave(turn * Math.min(to + 1, steps)));
  // The means of p·sin(ωt) and p·cos(ωt) are sin·real − cos·imaginary, and cos·real + sin·imaginary.
  return [
    (1 + cos2) * sin - sin2 * cos,
    -(1 + cos2) * cos - sin2 * sin,
    (1 - cos2) * cos - sin2 * sin,
    (1 - cos2) * sin + sin2 * cos,
  ].map((entry) => (2 * entry) / (1 - overlap ** 2));
}

export class FieldReader {
  /** The arrays of the solver that hold the field. */
  private readonly arrays: Hyperslab['field'][];

  /** `phasor` counts the amplitude fields before this one. */
  constructor(
    private readonly plan: WavePlan,
    private readonly field: FieldMap,
    private readonly phasor: number,
  ) {
    if (field.kind === 'amplitude') this.arrays = [`real${phasor}`, `imaginary${phasor}`];
    else if (field.kind === 'peak') this.arrays = [field.sign ?? 'peak'];
    else this.arrays = [field.kind === 'rms' ? 'rms' : 'pressure'];
  }

  /** Gives one array, or for an amplitude field the weights of sin(ωt) and cos(ωt). */
  async read(solver: WaveSolver, piece: FieldPiece): Promise<Floats[]> {
    const { grid, scheme } = this.plan;
    const isSmooth = this.field.kind !== 'peak' && this.field.kind !== 'rms';
    const stencils = nodeCountsOf(grid).map((nodes, axis) => {
      const place = piece.first[axis];
      // Elements give their own values between the nodes.
      if (Number.isInteger(place) || scheme.dg) return { first: place, weights: [1] };
      const count = Math.min(isSmooth ? 6 : 4, nodes);
      const first = Math.min(Math.max(Math.ceil(place) - Math.floor(count / 2), 0), nodes - count);
      return { first, weights: lagrangeWeights(count, place - first) };
    });
    const terms: { first: number[]; weight: number }[] = [];
    eachCombination(
      stencils.map(({ weights }) => range(weights.length)),
      (offsets) =>
        terms.push({
          first: stencils.map(({ first }, axis) => first + offsets[axis]),
          weight: product(stencils.map(({ weights }, axis) => weights[offsets[axis]])),
        }),
    );
    if (terms.length === 1) return this.atNodes(solver, piece);
    let sums: Floats[] = [];
    for (const { first, weight } of terms) {
      const earlier = sums;
      const parts = await this.atNodes(solver, { ...piece, first });
      sums = parts.map((values, part) => values.map((value, i) => weight * value + (earlier.at(part)?.[i] ?? 0)));
    }
    return isSmooth ? sums : sums.map((values) => values.map((value) => Math.max(value, 0)));
  }

  /** A step adds the pressure at its start to the maps, so the run's last pressure is added here. */
  private async atNodes(solver: WaveSolver, { first, count, firstMember, members }: FieldPiece): Promise<Floats[]> {
    const { plan, field, arrays } = this;
    const weight = arrays[0] === 'pressure' ? 0 : mapWeightAt(plan.window, plan.steps);
    const lattice = { first, count, stride: count.map(() => 1) };
    const read = (array: Hyperslab['field']): Promise<Floats> =>
      solver.read({ field: array, lattice, firstMember, members });
    const [values, last] = await Promise.all([read(arrays[0]), weight > 0 && read('pressure')]);
    if (field.kind === 'peak' && last)
      raisePeaks(values, field.sign ? last.map((p) => (p < 0 === (field.sign === 'negative') ? p : 0)) : last);
    if (field.kind === 'rms' && last) addSquares(values, last, weight);
    if (field.kind !== 'amplitude') return [field.kind === 'rms' ? values.map(Math.sqrt) : values];

    const others = await read(arrays[1]);
    const length = values.length / members;
    for (let member = 0; member < members; member++) {
      const [a, b, c, d] = fitOf(
        plan,
        2 * Math.PI * plan.dt * plan.members[firstMember + member].analysed[this.phasor],
      );
      for (let i = member * length; i < (member + 1) * length; i++) {
        const real = last ? values[i] + weight * (last[i] - values[i]) : values[i];
        const imaginary = (1 - weight) * others[i];
        values[i] = a * real + b * imaginary;
        others[i] = c * real + d * imaginary;
      }
    }
    return [values, others];
  }
}
