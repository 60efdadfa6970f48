import { differences, expectWithin, largest } from './numbers';

/** The stated accuracy at the default step of 0.01 ms: a squid cell is this many ms off after 100 ms, at most. */
export const DRIFT = 0.005;

/** The same for another step, by second order. */
export const driftAt = (dt) => DRIFT * (dt / 0.01) ** 2;

export function expectSpikes(results, solution, drift = DRIFT) {
  expectWithin(results.table('spikes').numbers('time_ms'), solution.spikes, drift, 'spike times');
}

/** A trace that is `drift` early or late is wrong by at most that, times its steepest slope. */
export function expectTrace(actual, solution, variable, drift = DRIFT) {
  const exact = solution.traces[variable];
  expectWithin(actual, exact, (drift * largest(differences(exact))) / solution.sampleInterval, variable);
}
