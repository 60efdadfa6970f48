import { describe, expect, test } from 'vitest';
import { Policy } from '../../src/engine/schedule/pool/policy';
import { TICK, Watchdog } from '../../src/engine/schedule/pool/watchdog';
import { range } from '../support/numbers';

const STEP = 0.01;

/** Launch groups, each as its number of points and the work of one. */
function launchGroups(...groups) {
  let next = 0;
  return groups.map(([count, steps, memoryBytes = 1]) => ({
    points: Uint32Array.from(range(count), () => next++),
    resources: { nodes: 1, weight: 1, steps, memoryBytes },
  }));
}

/**
 * Runs the policy in made-up time. A device does `speed` work a second, takes as long for one point as for `filled`,
 * and is `believed` to have some speed. From `changesAt` on it runs at `later` times its speed.
 */
function play(work, specs) {
  const devices = specs.map((spec) => ({ filled: 1, most: 100, startup: 0, setup: 0.01, launches: [], ...spec }));
  const solving = ({ filled }, speed, { steps }, count) => (Math.max(count, filled) * steps) / speed;
  const models = devices.map((device, i) => ({
    family: String(i),
    guessed: device.believed !== undefined,
    startup: Math.min(device.startup, 0.5),
    launchSeconds: (resources, count) => solving(device, device.believed ?? device.speed, resources, count),
    launchSize: () => ({ least: device.filled, most: device.most }),
  }));
  const policy = new Policy(work, models, 0);
  const [delivered, runs] = [[], new Map()];
  let [now, cancelled] = [0, 0];
  for (let tick = 0; !policy.done; now = ++tick * STEP) {
    if (now > 1000) throw new Error('It never ends.');
    let changed = tick % 10 === 0;
    policy.workers.forEach((worker, i) => {
      const [device, run] = [devices[i], runs.get(worker)];
      if (worker.status === 'starting' && now >= device.startup) {
        worker.freeBytes = device.freeBytes ?? Infinity;
        worker.enter('idle', now);
        changed = true;
      }
      const speed = device.speed * (now >= device.changesAt ? device.later : 1);
      if (!run || speed === 0 || now <= run.from) return;
      const { resources, points } = worker.chunk;
      run.share += STEP / solving(device, speed, resources, points.length);
      worker.progressed(Math.min(run.share, 1), now);
      if (run.share < 1 && worker.status === 'busy') return;
      if (policy.owed(worker)) {
        expect(points).toEqual(points.toSorted());
        delivered.push(...points);
        device.launches.push(points.length);
        worker.finished(now - run.from, now);
      }
      worker.enter('idle', now);
      changed = runs.delete(worker);
    });
    for (const { worker, chunk } of changed ? policy.decide(now) : []) {
      if (chunk) runs.set(worker, { share: 0, from: now + devices[policy.workers.indexOf(worker)].setup });
      else cancelled += Number(worker.chunk.purpose !== 'benchmark');
    }
  }
  expect(delivered.sort((a, b) => a - b)).toEqual(work.flatMap(({ points }) => [...points]));
  const points = devices.map(({ launches }) => launches.reduce((sum, count) => sum + count, 0));
  return { seconds: now, cancelled, points, launches: devices.map(({ launches }) => launches) };
}

describe('the pool', () => {
  test('gives a device that is alone equal launches of the largest size', () => {
    expect(play(launchGroups([250, 1], [30, 2]), [{ speed: 100 }]).launches).toEqual([[84, 83, 83, 30]]);
  });

  test.each([
    ['two alike', [100, 100]],
    ['one three times as fast', [50, 150]],
    ['four of all speeds', [100, 10, 60, 30]],
  ])('ends together on %s, with nothing done twice', (_, speeds) => {
    for (const work of [
      launchGroups([2000, 1]),
      launchGroups([100, 3], [300, 5], [200, 1]),
      launchGroups(...range(100).map(() => [2, 10])),
    ]) {
      const { seconds, cancelled } = play(
        work,
        speeds.map((speed) => ({ speed })),
      );
      expect(seconds).toBeLessThan(10 * 1.1);
      expect(cancelled).toBe(0);
    }
  });

  test('gives a slow device no point that it would finish last', () => {
    const { seconds, points, cancelled } = play(launchGroups([6, 100]), [{ speed: 10 }, { speed: 100 }]);
    expect([points, cancelled]).toEqual([[0, 6], 0]);
    expect(seconds).toBeLessThan(6.1);
  });

  test('takes nothing from a GPU that is not full, and keeps its launches full', () => {
    const gpu = { speed: 1000, filled: 1000, most: 2000 };
    expect(play(launchGroups([900, 6]), [{ speed: 20 }, gpu]).launches).toEqual([[], [900]]);
    const { launches, points } = play(launchGroups([9000, 1]), [{ speed: 100 }, gpu]);
    expect(Math.min(...launches[1])).toBeGreaterThanOrEqual(1000);
    expect(points[0]).toBeGreaterThan(400);
  });

  test.each([0.01, 0.1, 0.5, 2, 10, 100])(
    'keeps up with its best device when one is believed %d times as fast as it is',
    (error) => {
      const gpu = { speed: 1000, filled: 1000, most: 10_000, startup: 0.3 };
      for (const work of [launchGroups([900, 8]), launchGroups([8000, 1])]) {
        const alone = play(work, [gpu]).seconds;
        expect(play(work, [gpu, { speed: 20, believed: 20 * error }]).seconds).toBeLessThan(1.1 * alone);
        expect(play(work, [{ ...gpu, believed: 1000 * error }, { speed: 20 }]).seconds).toBeLessThan(1.1 * alone);
      }
    },
  );

  test.each([
    ['slows down', 0.02],
    ['falls silent', 0],
  ])("gives a straggler's chunk to the other when it %s", (_, later) => {
    const { seconds, cancelled } = play(launchGroups([8, 100]), [
      { speed: 100 },
      { speed: 100, changesAt: 0.5, later },
    ]);
    expect(cancelled).toBeGreaterThan(0);
    expect(seconds).toBeLessThan(8 * 1.1);
  });

  test('does not wait for a device that never starts, however fast it is thought to be', () => {
    const { seconds } = play(launchGroups([600, 1]), [{ speed: 1e5, most: 1e4, startup: Infinity }, { speed: 100 }]);
    expect(seconds).toBeLessThan(6 * 1.05);
  });

  test('lets a fast device that starts late take over', () => {
    const { seconds } = play(launchGroups([4, 1000]), [{ speed: 2000, startup: 2 }, { speed: 50 }]);
    expect(seconds).toBeLessThan(4 * 1.05);
  });

  test('leaves long set-ups alone', () => {
    const slow = { speed: 100, setup: 20 };
    expect(play(launchGroups([2, 500]), [slow, slow])).toMatchObject({ points: [1, 1], cancelled: 0 });
  });

  test('gives points to the devices that have memory for them', () => {
    const { points, seconds } = play(launchGroups([50, 10], [5, 10, 100]), [
      { speed: 100, freeBytes: 10 },
      { speed: 10 },
    ]);
    expect(points).toEqual([50, 5]);
    expect(seconds).toBeLessThan(5.2);
  });
});

describe('the watchdog', () => {
  const resources = { nodes: 1000 };
  /** The seconds until the alarm, or Infinity if it does not within these. */
  function wait(watchdog, seconds, shared) {
    for (let waited = TICK; waited <= seconds; waited += TICK) if (watchdog.tick(shared)) return waited;
    return Infinity;
  }
  function stepping({ setup = 0, gap = 0, gaps = 1 }) {
    const watchdog = new Watchdog();
    watchdog.begin(resources, 1);
    expect(wait(watchdog, setup)).toBe(Infinity);
    watchdog.heard(0.1);
    for (let i = 0; i < gaps; i++) {
      expect(wait(watchdog, gap)).toBe(Infinity);
      watchdog.heard(0.2);
    }
    return watchdog;
  }

  test('raises the alarm within seconds for a device that was reporting, and is lenient after that', () => {
    const watchdog = stepping({});
    expect(wait(watchdog, 200)).toBeLessThan(6);
    watchdog.begin(resources, 1);
    expect(wait(watchdog, 200)).toBeGreaterThanOrEqual(120);
  });

  test.each([
    ['whose set-up was long', { setup: 100 }],
    ['whose batches are long', { gap: 4 }],
    ['that has much to lose', { gap: TICK, gaps: 1000 }],
  ])('gives more time to a device %s', (_, history) => {
    const waited = wait(stepping(history), 200);
    expect(waited).toBeGreaterThan(40);
    expect(waited).toBeLessThan(121);
  });

  test('gives a new launch group, and a device that serves other runs, the longest time', () => {
    const watchdog = stepping({});
    watchdog.begin({ nodes: 1e8 }, 1);
    expect(wait(watchdog, 300)).toBe(220);
    expect(wait(stepping({}), 200, true)).toBeGreaterThanOrEqual(120);
  });
});
