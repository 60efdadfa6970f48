import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readExperiment } from '../../src/core/models';
import { Scope } from '../../src/core/experiment/scope';
import { PlanCache } from '../../src/core/wave/plan-cache';
import { planWaves } from '../../src/core/wave/plan';
import { GpuBackend } from '../../src/engine/backend/gpu/backend';
import { pointSource, ricker, waves } from '../support/wave';

describe.each([{}, { method: 'dg', degree: 2 }])('the next plan of a live wave with %j', (method) => {
  function plan({ across = 6.5, frequency = 0.06, speed = 1, place = 11, loss = 0 }, cache = new PlanCache()) {
    const experiment = readExperiment(
      waves([20, 13], {
        ...{ ...method, dt: 0.05, steps: 10, parameters: { across, frequency, speed } },
        medium: { speed: 'speed', ...(loss && { attenuation: loss }) },
        sources: {
          moved: pointSource(['across', 4], ricker('frequency')),
          still: { kind: 'disc', position: [4, 6], diameter: 5, signal: ricker(0.05) },
        },
      }),
    );
    const scope = new Scope(experiment);
    const places = [3, place].map((at) => [at, 5.5]);
    const [{ injections, positions }] = planWaves(scope, experiment.model.resources(scope), { places, cache }).members;
    return [...injections.map(({ cellWeights }) => cellWeights), ...positions];
  }

  test.each([
    [{ frequency: 0.04 }, [true, true, true, true]],
    [{ across: 9.2 }, [false, true, true, true]],
    [{ place: 12.5 }, [true, true, true, false]],
    [{ speed: 0.8 }, [false, false, false, false]],
    ...(method.method ? [] : [[{ loss: 0.01, frequency: 0.04 }, [false, false, false, false]]]),
  ])('keeps only the weights that %j leaves alone', (edit, same) => {
    const cache = new PlanCache();
    const [before, after] = [plan({ loss: edit.loss }, cache), plan(edit, cache)];
    expect(after).toEqual(plan(edit));
    expect(after.map((cellWeights, i) => cellWeights === before[i])).toEqual(same);
  });
});

test('a card counts the memory of the grid that is to be replaced as free', async () => {
  vi.stubGlobal('GPUBufferUsage', {});
  onTestFinished(() => vi.unstubAllGlobals());
  const GB = 2 ** 30;
  let used = 5 * GB;
  const device = {
    features: new Set(),
    limits: { maxStorageBufferBindingSize: GB, maxBufferSize: GB },
    queue: { submit() {}, async onSubmittedWorkDone() {} },
    addEventListener() {},
    pushErrorScope() {},
    createBuffer: ({ size }) => ({ size: (used += size), destroy: () => (used -= size) }),
    async popErrorScope() {
      const full = used > 8 * GB;
      used = Math.min(used, 8 * GB);
      return full;
    },
  };
  const card = new GpuBackend(device, {}, { software: false });
  expect(await card.availableBytes(6 * GB)).toBe(2.75 * GB);
  expect(await card.availableBytes(6 * GB, 5 * GB)).toBe(6 * GB);
  expect(await card.availableBytes(9 * GB, 5 * GB)).toBe(7.75 * GB);
  expect(used).toBe(5 * GB);
});
