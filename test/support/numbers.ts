import { expect } from 'vitest';

export const range = (length) => Array.from({ length }, (_, i) => i);
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
export const largest = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
export const differences = (values) => values.slice(1).map((value, i) => value - values[i]);

function covariance(a, b) {
  const [meanA, meanB] = [mean(a), mean(b)];
  return mean(a.map((value, i) => (value - meanA) * (b[i] - meanB)));
}

export const deviation = (values) => Math.sqrt(covariance(values, values));
export const correlation = (a, b) => covariance(a, b) / (deviation(a) * deviation(b));

/** NaN if any value is missing. Lists that are empty, or differ in length, fail the test. */
export function largestError(actual, expected, label = 'values') {
  expect(expected.length, `number of expected ${label}`).toBeGreaterThan(0);
  expect(actual.length, `number of ${label}`).toBe(expected.length);
  return largest(Array.from(actual, (value, i) => value - expected[i]));
}

export function expectWithin(actual, expected, tolerance, label = 'values') {
  const error = largestError([actual].flat(), [expected].flat(), label);
  expect(error, `largest error of ${label}`).toBeLessThanOrEqual(tolerance);
}
