import { expect, test } from 'vitest';
import { loadExperiment } from '../../src/core/models';
import { differencesOf } from '../../src/renderer/results/compare/differences';
import { matchingPoint, pointsAlong } from '../../src/renderer/results/compare/matching';
import { verdictOf } from '../../src/core/study/accuracy/verdict';
import { cells, probe, step } from '../support/experiments';

const AMPLITUDE = 'stimuli.drive.amplitude';
const read = (options) => loadExperiment(JSON.stringify(cells(options))).experiment;

test('settings differ by what they mean', () => {
  expect(differencesOf(read({ duration: '0.02 s', temperature: 6.3 }), read({ drive: step('10 uA/cm2') }))).toEqual([]);
  const other = read({ temperature: 18, probes: { v: probe('v') }, sweep: { [AMPLITUDE]: [2, 4, 8] } });
  expect(Object.fromEntries(differencesOf(read({}), other).map(({ path, values }) => [path, values]))).toEqual({
    temperature: ['6.3 °C', '18 °C'],
    [AMPLITUDE]: ['10 µA/cm²', '2 to 8 µA/cm², 3 values'],
    'probes.v': ['–', 'given'],
  });
});

test('a point is matched with the nearest of another sweep', () => {
  const grid = read({ sweep: { temperature: [6, 12, 18], [AMPLITUDE]: [8, 2, 4, 6] } });
  const line = read({ temperature: 13, sweep: { [AMPLITUDE]: [1, 3.9] } });
  expect(matchingPoint(line, 1, grid)).toBe(6);
  expect(matchingPoint(grid, 9, line)).toBe(0);
  expect(pointsAlong(grid.axes[1], 6, 100)).toEqual([5, 6, 7, 4]);
});

test('a verdict names what moved most, and goes by the worst', () => {
  const movement = {
    spikes: { before: 40, after: 40, cells: 0, mostShift: 0.012, meanShift: 0.004 },
    traces: [{ column: 'v_mV', range: 100, rms: 0.2, most: 3.1, at: 12.5 }],
    measures: [
      { column: 'cells.rate_Hz', before: 60, after: 60 },
      { column: 'cells.latency_ms', before: NaN, after: NaN },
    ],
  };
  const verdict = (more) => verdictOf(read({}), 'step', { ...movement, ...more });
  expect(verdict({})).toMatchObject({
    level: 'hardly moved',
    headline: 'At half the step, the results hardly moved.',
    details: [
      'Every cell fires as often as before: 40 spikes in all.',
      'Spike times moved by 0.004 ms on average, and by 0.012 ms at most.',
      'The trace v moved by 0.2% of its range (RMS). The largest gap is 3.1 mV, at 12.5 ms.',
      'Every measure is the same.',
    ].join(' '),
  });
  expect(verdict({ measures: [{ column: 'cells.latency_ms', before: NaN, after: 4 }] })).toMatchObject({
    level: 'moved clearly',
    details: expect.stringMatching(/from none to 4 ms\. Shorten dt, and check again\.$/),
  });
  expect(verdict({ spikes: undefined, traces: [], measures: [] }).level).toBe('not checked');
});
