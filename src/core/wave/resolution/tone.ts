/** The times of a run that has no duration, and goes on until its tone is steady. */
import { MAX_STEPS } from '../../experiment/common-keys';
import { timingOf } from '../../experiment/timing';
import { formatQuantity, roundDown } from '../../format';
import { refuse } from '../../problem';
import { lengthsOf, type Grid } from '../grid/grid';
import { norm } from '../math/vectors';
import { sharedFrequency } from '../medium/absorption';
import { galerkinOf, scopesByChange, type WaveScope } from '../schema/experiment';
import type { MediumExtremes } from './extremes';

/** All times are in seconds. */
export interface Tone {
  frequency: number;
  /** The time from the last change until every source has faded in, and its wave has crossed the grid. */
  arrival: number;
  /** The forecast of the run's length after the last change. The run may well be shorter or longer. */
  expected: number;
  /** How long the run may wait for a steady state after that. */
  patience: number;
}

/** The same in steps from time 0. */
export interface ToneSteps {
  frequency: number;
  periodSteps: number;
  firstCheck: number;
  /** The steps that measures and maps cover. They span whole periods. */
  length: number;
  /** The step at which a run that has not settled fails. */
  limit: number;
}

/** Measures cover at least this many periods, and the forecast allows so many for them and the checks together. */
const PERIODS = { measured: 3, forecast: 8 };
/** The measured steps may miss whole periods by this share of their length. */
const MISFIT = 0.002;
/** A run waits for so many crossings of the grid and so many periods, or so many times its forecast. */
const PATIENCE = { crossings: 200, periods: 1000, forecasts: 4 };
/** The forecast lets echoes fade by so many nepers, but follows them for no more than so many crossings without loss. */
const RINGING = { nepers: 8, closed: 30, walled: 8, open: 1 };

function refuseUnlessTone(scope: WaveScope, grid: Grid, { damping, admittances }: MediumExtremes): void {
  const { sources, fields, record } = scope.settings;
  if (sources.size === 0 || [...sources.values()].some(({ signal }) => signal.kind !== 'sine'))
    refuse('duration', 'This key is required, or else "steps". Only a run whose sources are all sines ends by itself.');
  if (damping[1] === 0 && !admittances.some(Boolean) && grid.axes.every(({ before, after }) => before + after === 0))
    refuse(
      'duration',
      'No side absorbs and nothing attenuates, so the tone would never settle. Give "duration", or add some loss.',
    );
  if (record.window)
    refuse('record.window', 'Without "duration", the window is the steady state. Remove this, or give "duration".');
  for (const [name, field] of fields)
    if (field.kind === 'series' || (field.kind === 'snapshot' && field.time))
      refuse(`fields.${name}`, 'A field at given times needs a run of known length. Give "duration".');
  if (galerkinOf(scope)?.stages === 2)
    refuse('integrator', 'The stable step of rk2 depends on the length of the run. Give "duration", or use rk4.');
}

/**
 * Refuses a scene that cannot settle. The scope's points are all alike. `exits` counts, for each axis, the directions
 * in which sound can leave.
 */
export function toneOf(whole: WaveScope, grid: Grid, extremes: MediumExtremes, exits: number[]): Tone {
  refuseUnlessTone(whole, grid, extremes);
  const [scope] = scopesByChange(whole).slice(-1);
  const frequency =
    sharedFrequency(scope, 0) ??
    refuse('duration', 'Sines of different frequencies have no steady state. Give "duration", or one frequency.');
  const onsets = [...scope.settings.sources.values()].map(({ signal }) =>
    signal.kind === 'sine' ? scope.shared(signal.delay) + scope.shared(signal.ramp) / frequency : 0,
  );
  const diagonal = norm(lengthsOf(grid));
  const crossing = diagonal / extremes.slowestBackground;
  const arrival = Math.max(...onsets) + crossing;

  const enclosure = exits.every((count) => count === 0) ? 'closed' : exits.includes(0) ? 'walled' : 'open';
  const fading = RINGING.nepers / extremes.damping[0];
  const ringing =
    enclosure === 'closed' && fading < Infinity ? fading : Math.min(fading, RINGING[enclosure] * crossing);
  const expected = arrival + ringing + PERIODS.forecast / frequency;
  const usual = (PATIENCE.crossings * diagonal) / extremes.slowest + PATIENCE.periods / frequency;
  return { frequency, arrival, expected, patience: Math.max(usual, PATIENCE.forecasts * expected) };
}

const lastChangeOf = ({ experiment }: WaveScope): number => experiment.changes.at(-1)?.step ?? 0;

/** A chosen step is rounded to a few digits, since there is no duration for it to divide. */
export const toneTiming = (scope: WaveScope, largestStep: number, { expected }: Tone) =>
  timingOf(scope, roundDown(largestStep, 4), (dt) => lastChangeOf(scope) + Math.ceil(expected / dt));

export function toneSteps(scope: WaveScope, { frequency, arrival, patience }: Tone, dt: number): ToneSteps {
  const periodSteps = 1 / (frequency * dt);
  if (periodSteps < 4)
    refuse(
      'duration',
      `Steps of ${formatQuantity(dt, 's')} are too long to tell when this tone is steady. Give "duration", or a finer grid and step.`,
    );
  let span = PERIODS.measured * periodSteps;
  while (Math.abs(Math.round(span) - span) > MISFIT * span) span += periodSteps;
  const length = Math.round(span);
  const firstCheck = lastChangeOf(scope) + Math.ceil(arrival / dt);
  return {
    frequency,
    periodSteps,
    firstCheck,
    length,
    limit: Math.min(firstCheck + Math.ceil(patience / dt), MAX_STEPS - length),
  };
}
