/** Batches stay short when a step becomes dearer. The solver here only moves a simulated clock. */
import { expect, test, vi } from 'vitest';
import { Stepper } from '../../src/engine/host/stepper';
import { Timeline } from '../../src/engine/trace/timeline';
import { stopClock } from '../support/faults';

stopClock();

const [CHEAP_MS, DEAR_MS] = [1e-4, 2e-2];
const CHANGE = 5e6;

/** Gives the length of each batch, in ms. A step is cheap up to the change, and 200 times dearer after it. */
async function batches({ changes = [], edit = false }) {
  const lengths = [];
  let step = 0;
  const solver = {
    ...{ grain: 1, maxSteps: Infinity, exchangeInterval: Infinity },
    advance(steps) {
      const ms = steps * (step < CHANGE ? CHEAP_MS : DEAR_MS);
      step += steps;
      lengths.push(ms);
      // The clock moves when the batch is waited for.
      let done = false;
      return { catch() {}, then: (resolve) => resolve(done || (done = Boolean(vi.advanceTimersByTime(ms)))) };
    },
    update: () => true,
  };
  const physics = { solver: async () => solver, continues: () => true };
  const course = { experiment: { changes }, planAt: () => ({ steps: Infinity }), consume() {} };
  const stepper = await Stepper.create(physics, { timeline: new Timeline() }, course, 1000);
  while (stepper.step < CHANGE) await stepper.pump(CHANGE);
  if (edit) await stepper.follow(course);
  lengths.length = 0;
  while (lengths.length < 30) await stepper.pump(Infinity);
  return lengths;
}

test.each([
  ["a file's change", { changes: [{ step: CHANGE }] }],
  ['a live edit', { edit: true }],
])('no batch is long after %s', async (_, how) => {
  const lengths = await batches(how);
  expect(Math.max(...lengths)).toBeLessThan(40);
  expect(lengths.at(-1)).toBeCloseTo(20, 0);
});

test('a rise that nothing announced lengthens only the two batches under way', async () => {
  expect(Math.max(...(await batches({})).slice(2))).toBeLessThan(40);
});
