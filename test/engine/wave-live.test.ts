import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveRun } from '../../src/engine/schedule/live';
import { CPU, GPU, sharedEngine } from '../support/engine';
import { expectWithin, largest, range } from '../support/numbers';
import {
  filesOnDisk,
  loadWaves,
  npyOf,
  placesIn,
  pointSource,
  probesAt,
  ricker,
  runWaves,
  waves,
} from '../support/wave';

const WATCH = { model: 'wave', field: 'pressure', slices: [0.5, 0, 1], volume: true, span: 100 };

const pond = (points, { x = 6.5, ...more } = {}) =>
  waves(points, {
    order: 4,
    dt: 0.25,
    steps: 160,
    absorbingPoints: 6,
    sources: { s: pointSource([x, 4, 3].slice(0, points.length), ricker(0.06, { delay: 10 })) },
    probes: probesAt([[11, 5.5, 2].slice(0, points.length)]),
    ...more,
  });

/** Stands in for the window. `set` gives the first frame at a step after a change of the controls. */
function watch(device, experiment, files = {}) {
  const [frames, failures, inputs] = [[], [], filesOnDisk(files)];
  const live = new LiveRun(sharedEngine, {
    frame(frame) {
      frames.push(frame);
      live.frameDrawn();
    },
    choice() {},
    failed: (message) => failures.push(message),
  });
  onTestFinished(() => live.stop());
  let control = {
    experiment,
    device,
    watch: WATCH,
    playing: false,
    speed: null,
    repeat: false,
    resets: 0,
    singleSteps: 0,
  };
  let sent = 0;
  return async (change, step, fits = () => true) => {
    const edits = ++sent;
    live.control(JSON.parse(JSON.stringify((control = { ...control, ...change, edits }))), inputs);
    const find = () => frames.find((frame) => frame.edits === edits && frame.step === step && fits(frame.view));
    await expect.poll(() => failures.length > 0 || find() !== undefined).toBe(true);
    expect(failures).toEqual([]);
    return find().view;
  };
}

const picture = ({ pictures }) => [...pictures.at(-1).values];

describe.each([CPU, GPU])('a live wave on $name', (backEnd) => {
  const exported = async (experiment, kind = 'snapshot', files = {}) => [
    ...(await runWaves(backEnd, { ...experiment, fields: { it: { kind } } }, { files })).field('it').values,
  ];
  async function pausedAt(step, experiment) {
    const set = watch(backEnd.device, experiment);
    await set({}, 0);
    return { set, before: picture(await set({ singleSteps: step }, step)) };
  }

  test.each([[[30]], [[20, 13]], [[13, 8, 7]], [[1100, 7]]])(
    'shows the field and the traces of a job, on %j points',
    async (points) => {
      const view = await watch(backEnd.device, pond(points))({ playing: true }, 160);
      const results = await runWaves(backEnd, pond(points, { fields: { last: { kind: 'snapshot' } } }));
      const { values } = results.field('last');
      expect(view.pictures).toHaveLength(points.length === 3 ? 4 : 1);
      for (const { first, stride, count, values: shown } of view.pictures) {
        const indexOf = (place) =>
          place.reduce((index, i, axis) => index * points[axis] + first[axis] + i * stride[axis], 0);
        expect([...shown]).toEqual(placesIn(count).map((place) => values[indexOf(place)]));
      }
      expect([...view.time]).toEqual(results.times());
      expect([...view.probes.p0.values]).toEqual(results.trace('p0').map(Math.fround));
      if (points.length === 1) expect([...view.history.values.slice(-30)]).toEqual([...values]);
    },
  );

  describe.each([[[30]], [[20, 13]]])('on %j points', (points) => {
    const wall = (solid, from = 14.5) => ({
      regions: {
        wall: {
          shape: 'box',
          min: [from, 0].slice(0, points.length),
          max: [from + 3, 8.5].slice(0, points.length),
          solid,
        },
      },
    });

    test.each(['rigid', 'soft'])('keeps its time and its field when a %s wall is added', async (solid) => {
      const { set, before } = await pausedAt(81, pond(points));
      const inWall = placesIn(points).map(([x, y = 0]) => x >= 15 && x <= 17 && y <= 8);
      expect(largest(before.filter((_, i) => inWall[i]))).toBeGreaterThan(0.01);
      const after = picture(await set({ experiment: pond(points, { medium: wall(solid) }) }, 81));
      expect(after.map((p) => p + 0)).toEqual(before.map((p, i) => (inWall[i] ? 0 : p)));

      const changes = [{ step: 81, set: { 'medium.regions.wall.min.0': 14.5, 'medium.regions.wall.max.0': 17.5 } }];
      // The job has the wall in its scheme from the start, so it rounds differently.
      const job = await exported(pond(points, { medium: wall(solid, 99), changes }));
      expectWithin(picture(await set({ playing: true }, 160)), job, 160 * backEnd.epsilon * largest(before));
    });

    test('goes on as a recorded change does when its source is moved', async () => {
      const { set, before } = await pausedAt(41, pond(points));
      expect(picture(await set({ experiment: pond(points, { x: 14.2 }) }, 41))).toEqual(before);
      const changes = [{ step: 41, set: { 'sources.s.position.0': 14.2 } }];
      expect(picture(await set({ playing: true }, 160))).toEqual(await exported(pond(points, { changes })));
    });

    test.each(['peak', 'rms'])('shows the %s from the moment at which it is chosen', async (field) => {
      const { set } = await pausedAt(51, pond(points));
      await set({ watch: { ...WATCH, field } }, 51, (view) => view.field === field);
      // A live map has yet to take in the step that it is shown at.
      const mapFrom = (step) => exported(pond(points, { record: { window: [step / 4, 159 / 4] } }), field);
      expect(picture(await set({ playing: true }, 160))).toEqual(await mapFrom(51));
      await set({ playing: false, resets: 1 }, 0);
      expect(picture(await set({ playing: true }, 160))).toEqual(await mapFrom(0));
    });
  });

  test('keeps its field when a slower, lossy region is added and the step is automatic', async () => {
    const { set, before } = await pausedAt(40, pond([20, 13], { dt: undefined }));
    const lens = { shape: 'sphere', center: [15, 6], radius: 3, speed: 0.9, density: 2000, attenuation: 1 };
    const medium = { regions: { lens } };
    expect(picture(await set({ experiment: pond([20, 13], { dt: undefined, medium }) }, 40))).toEqual(before);
  });

  test('keeps the step and the order that were chosen through an edit that would choose others', async () => {
    const tone = (frequency) => ({ s: pointSource([6.5, 4], { kind: 'sine', frequency }) });
    const open = { order: undefined, dt: undefined, steps: undefined, duration: 40 };
    const [low, high] = [0.02, 0.15].map((frequency) => pond([20, 13], { ...open, sources: tone(frequency) }));
    const [was, is] = [low, high].map((experiment) => loadWaves(experiment).launchGroups[0].resources.chosen);
    expect([was.order, is.order, is.dt < was.dt]).toEqual([4, 8, true]);
    const { set, before } = await pausedAt(40, low);
    expect(picture(await set({ experiment: high }, 40))).toEqual(before);
    const changes = [{ step: 40, set: { 'sources.s.signal.frequency': 0.15 } }];
    expect(picture(await set({ playing: true }, 200))).toEqual(await exported({ ...low, ...was, changes }));
  });

  test('starts afresh when its grid changes', async () => {
    const { set } = await pausedAt(40, pond([20, 13]));
    expect(picture(await set({ experiment: pond([21, 13]) }, 0))).toEqual(Array(21 * 13).fill(0));
  });

  test('reads a medium from a file', async () => {
    const files = {
      'c.npy': npyOf(
        [20, 13],
        range(260).map((i) => 1 + i / 500),
      ),
    };
    const experiment = pond([20, 13], { medium: { speed: { file: 'c.npy' } } });
    const view = await watch(backEnd.device, experiment, files)({ playing: true }, 160);
    expect(picture(view)).toEqual(await exported(experiment, 'snapshot', files));
  });
});
