import { describe, expect, test } from 'vitest';
import { expectSpikes } from '../support/accuracy';
import { meanOfPulses, meanOfStep, sineAt } from '../support/currents';
import { BACK_ENDS } from '../support/engine';
import { cells, PASSIVE, probesOf, step } from '../support/experiments';
import { expectWithin } from '../support/numbers';
import { reference } from '../support/reference';

const dt = 0.01;
const of = (kind, fields) => ({ kind, target: 'cells', ...fields });
const during = (t, start, stop) => Number(t > start && t < stop);

const pulses = (fields) => [of('pulses', fields), (t) => meanOfPulses(fields, t, dt)];
const edged = { amplitude: 7, start: 0.1234, stop: 2.0071 };
const brief = { amplitude: 7, start: 1.002, stop: 1.005 };
const sine = { amplitude: 4, frequency: 730, phase: -40, offset: 2, start: 0.5, stop: 4 };

/** Smooth currents are taken in the middle of the step. */
const SHAPES = [
  ['a step with edges inside steps', of('step', edged), (t) => meanOfStep(edged, t, dt)],
  ['a step shorter than dt', of('step', brief), (t) => meanOfStep(brief, t, dt)],
  ['pulses on the grid', ...pulses({ amplitude: 7, width: 0.1, period: 0.5, start: 1 })],
  ['pulses off the grid', ...pulses({ amplitude: -7, width: 0.1234, period: 0.3717, start: 0.2046, stop: 4.333 })],
  ['pulses narrower than dt', ...pulses({ amplitude: 7, width: 0.003, period: 0.0237 })],
  ['pulses with gaps narrower than dt', ...pulses({ amplitude: 7, width: 0.0301, period: 0.0333 })],
  ['pulses that touch', ...pulses({ amplitude: 7, width: 0.0777, period: 0.0777 })],
  ['pulses cut off by a stop', ...pulses({ amplitude: 7, width: 0.503, period: 1, stop: 2.2047 })],
  [
    'a ramp',
    of('ramp', { from: -2, to: 7, start: 1, stop: 4 }),
    (t) => during(t + dt / 2, 1, 4) * (-2 + 3 * (t + dt / 2 - 1)),
  ],
  ['a ramp to the end of the run', of('ramp', { to: 5 }), (t) => Math.min(t + dt / 2, 5)],
  ['a sine', of('sine', sine), (t) => during(t + dt / 2, 0.5, 4) * sineAt(sine, t + dt / 2)],
];

const FIRING = [
  ['pulses', { amplitude: 30, width: 1, period: 14.5, start: 2 }, (t) => (t > 2 && (t - 2) % 14.5 < 1 ? 30 : 0)],
  ['ramp', { from: 10, to: 30 }, (t) => 10 + t / 2],
  ['sine', { amplitude: 12, frequency: 50, offset: 3 }, (t) => 3 + 12 * Math.sin(0.1 * Math.PI * t)],
].map(([kind, fields, current]) => [kind, fields, reference({ duration: 40, current })]);

describe.each(BACK_ENDS)('on $name', ({ run, epsilon }) => {
  const probes = probesOf({ i: 'stimulus' });
  // Edges and phases are worked out from spans of up to 64 steps in float32; the expected values, from times of
  // up to 512 steps in float64. Currents reach 7.
  const tolerance = 7 * (64 * epsilon + 2048 * Number.EPSILON);
  const expectCurrent = async (experiment, exact) => {
    const traces = (await run({ ...cells({ duration: 5, cell: PASSIVE, probes }), ...experiment })).table('traces');
    expectWithin(traces.numbers('i_uA/cm2'), traces.numbers('time_ms').map(exact), tolerance);
  };

  test.each(SHAPES)('%s gives its mean over each step', (_, drive, exact) =>
    expectCurrent({ stimuli: { drive } }, exact),
  );

  test('stimuli add up, each on its own target', () =>
    expectCurrent(
      {
        populations: { others: { cell: PASSIVE }, cells: { cell: { ...PASSIVE, area: 500 } } },
        stimuli: { a: of('step', edged), b: step('-10 pA', { start: 1 }), c: step(50, { target: 'others' }) },
      },
      (t) => meanOfStep(edged, t, dt) + meanOfStep({ amplitude: -2, start: 1 }, t, dt),
    ));

  test('edges act at their steps however rarely the cells are sampled', async () => {
    const experiment = {
      ...cells({
        duration: 8,
        cell: PASSIVE,
        probes: probesOf({ v: 'v' }),
        drive: of('step', { amplitude: 7, start: 0, stop: 5.115 }),
      }),
      sweep: { 'stimuli.drive.start': [0, 0.004, 1, 2.555, 2.56, 5.11] },
    };
    const lastOf = async (sampleInterval) =>
      (await run({ ...experiment, sampleInterval })).table('traces').where('time_ms', 8).numbers('v_mV');
    const often = await lastOf(dt);
    expect(new Set(often).size).toBe(6);
    expect(await lastOf(8)).toEqual(often);
  });

  test.each(FIRING)('a %s stimulus fires a squid cell when the reference does', async (kind, fields, solution) => {
    expectSpikes(await run(cells({ duration: 40, drive: of(kind, fields) })), solution());
  });
});
