/**
 * Tells when a tone is steady. A check fits an offset and a phasor to three readings of the pressure at each of many
 * places. The tone is steady once those have stayed the same through several checks and a share of the time so far.
 * That share makes a slow drift count for as much as a fast one, and the growing gaps keep a beat from hiding.
 */
import type { ToneSteps } from '../resolution/tone';

/** A place may change by this share of its own amplitude. */
const TOLERANCE = 0.004;
/**
 * A quiet place counts as having this share of the greatest amplitude. Away from probes the share grows with time, as
 * the amplitude in a hidden resonator would, so that a faint ringing does not hold the run up for ever.
 */
const QUIET = 0.03;
/** The places must stay the same for so many checks, and for this share of the time before them. */
const CALM = { checks: 3, share: 0.2 };
/** Checks lie this share of the time so far apart, and at least a period. */
const GAP = 0.05;

/** Checkpoints store these keys. */
export interface SettlingState {
  /** The step at which the present check begins, and its readings so far. */
  check: number;
  readings: Float32Array[];
  /** The fit with which later ones are compared, the step of its check, and the count of those that agreed with it. */
  reference?: Float32Array;
  since: number;
  agreed: number;
}

/** For each place, the offset, and the parts along the cosine and the sine. The middle reading has the given phase. */
function fitOf([before, middle, after]: Float32Array[], phase: number, apart: number): Float32Array {
  const fit = new Float32Array(3 * middle.length);
  const cos = Math.cos(phase);
  const sin = Math.sin(phase);
  const evenGain = 1 / (2 - 2 * Math.cos(apart));
  const oddGain = 1 / (2 * Math.sin(apart));
  for (let i = 0; i < middle.length; i++) {
    const even = evenGain * (2 * middle[i] - before[i] - after[i]);
    const odd = oddGain * (after[i] - before[i]);
    fit[3 * i] = middle[i] - even;
    fit[3 * i + 1] = even * cos - odd * sin;
    fit[3 * i + 2] = even * sin + odd * cos;
  }
  return fit;
}

/** The first `nodes` places are nodes of the grid, and the rest are probes. `age` is the time in units of the first check's. */
function agrees(fit: Float32Array, reference: Float32Array, nodes: number, age: number): boolean {
  const sizeAt = (i: number): number => Math.abs(fit[i]) + Math.sqrt(fit[i + 1] ** 2 + fit[i + 2] ** 2);
  let greatest = 0;
  for (let i = 0; i < fit.length; i += 3) greatest = Math.max(greatest, sizeAt(i));
  const least = Math.min(QUIET * age, 1) * greatest;
  for (let i = 0; i < fit.length; i += 3) {
    const shift = Math.abs(fit[i] - reference[i]);
    const change = Math.sqrt((fit[i + 1] - reference[i + 1]) ** 2 + (fit[i + 2] - reference[i + 2]) ** 2);
    if (shift + change > TOLERANCE * Math.max(sizeAt(i), least)) return false;
    if (i >= 3 * nodes && change > TOLERANCE * Math.max(sizeAt(i), QUIET * greatest)) return false;
  }
  return true;
}

export class Settling {
  /** The steps between the readings of a check, which make about a third of a period. */
  private readonly apart: number;

  constructor(
    private readonly tone: ToneSteps,
    readonly state: SettlingState = { check: tone.firstCheck, readings: [], since: 0, agreed: 0 },
  ) {
    this.apart = Math.round(tone.periodSteps / 3);
  }

  get nextReading(): number {
    return this.state.check + this.apart * this.state.readings.length;
  }

  /** Takes the pressures at `nextReading`, and says whether the tone is now steady. */
  add(nodes: ArrayLike<number>, probes: ArrayLike<number>): boolean {
    const { state, apart, tone } = this;
    const pressures = new Float32Array(nodes.length + probes.length);
    pressures.set(nodes);
    pressures.set(probes, nodes.length);
    if (state.readings.push(pressures) < 3) return false;
    const { check } = state;
    const turn = (2 * Math.PI) / tone.periodSteps;
    const fit = fitOf(state.readings.splice(0), turn * (check + apart), turn * apart);
    state.check += Math.ceil(Math.max(tone.periodSteps, GAP * check));
    if (state.reference && agrees(fit, state.reference, nodes.length, check / tone.firstCheck))
      return ++state.agreed >= CALM.checks && check >= (1 + CALM.share) * state.since;
    state.reference = fit;
    state.since = check;
    state.agreed = 0;
    return false;
  }
}
