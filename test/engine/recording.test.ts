import { describe, expect, onTestFinished, test } from 'vitest';
import { readExperiment } from '../../src/core/models';
import { experimentOf, EditLog } from '../../src/core/experiment/edit-log';
import { withValue } from '../../src/core/schema/tree';
import { LiveRun } from '../../src/engine/schedule/live';
import { CPU, GPU, sharedEngine, simulate } from '../support/engine';
import { cells, probe, step } from '../support/experiments';
import { pointSource, probesAt, ricker, waves } from '../support/wave';

const edited = (experiment, edits) =>
  Object.entries(edits).reduce(
    (json, [path, value]) => JSON.parse(JSON.stringify(withValue(undefined, json, path.split('.'), value))),
    readExperiment(experiment).filled,
  );

/** Stands in for the window. */
function play(device, experiment, watch) {
  const seen = { failures: [] };
  const live = new LiveRun(sharedEngine, {
    frame(frame) {
      Object.assign(seen, { frame, recording: frame.recording ?? seen.recording });
      live.frameDrawn();
    },
    choice() {},
    failed: (message) => seen.failures.push(message),
  });
  onTestFinished(() => live.stop());
  let control = {
    experiment,
    device,
    watch,
    playing: false,
    speed: null,
    repeat: false,
    resets: 0,
    singleSteps: 0,
    edits: 0,
  };
  const set = async (change, at) => {
    live.control((control = { ...control, ...change, edits: control.edits + 1 }));
    const reached = () => seen.frame?.edits === control.edits && (at === undefined || seen.frame.step === at);
    await expect.poll(() => seen.failures.length > 0 || reached(), { interval: 2 }).toBe(true);
    expect(seen.failures).toEqual([]);
  };
  return {
    seen,
    set,
    edit: (edits) => set({ experiment: edited(control.experiment, edits) }),
    async to(at) {
      if (!seen.frame) await set({}, 0);
      await set({ singleSteps: control.singleSteps + at - seen.frame.step }, at);
    },
  };
}

const WATCH = { model: 'neuron', population: 'cells', cell: 1, span: 40 };
const CELLS = cells({
  size: 3,
  duration: 30,
  drive: step('0.1 nA'),
  parameters: { shift: 0 },
  cell: {
    preset: 'squid',
    capacitance: { kind: 'normal', mean: 1, sd: 0.05 },
    channels: { na: { gates: { m: { beta: '4*exp(-(v+65+shift)/18)' } } } },
  },
  probes: { v: probe('v', 1) },
});
const AMPLITUDE = 'stimuli.drive.amplitude';

describe.each([CPU, GPU])('a recorded run on $name', ({ device, run }) => {
  const expectRepeats = async ({ frame, recording }) => {
    expect(recording.gap).toBeUndefined();
    const traces = (await run(experimentOf(recording))).table('traces');
    expect(traces.numbers('v_mV').map(Math.fround)).toEqual([...frame.view.traces.values.v]);
  };

  test('gives the live values again, through edits of every sort of number', async () => {
    const live = play(device, { ...CELLS, changes: [{ step: 1500, set: { temperature: 12 } }] }, WATCH);
    await live.to(400);
    await live.edit({ [AMPLITUDE]: '0.3 nA' });
    await live.edit({ [AMPLITUDE]: '0.2 nA', temperature: 9 });
    await live.to(1001);
    await live.edit({ 'parameters.shift': 2, 'populations.cells.cell.capacitance.mean': 1.2 });
    await live.to(2000);
    // The file's own change overrules this temperature.
    await live.edit({ temperature: 20, duration: 25, 'probes.m': probe('na.m'), seed: 7 });
    await live.to(2500);
    expect(live.seen.recording.changes).toEqual([
      { step: 400, set: { [AMPLITUDE]: '0.2 nA', temperature: 9 } },
      {
        step: 1001,
        set: { 'parameters.shift': 2, 'populations.cells.cell.capacitance': { kind: 'normal', mean: 1.2, sd: 0.05 } },
      },
      { step: 2000, set: { seed: 7 } },
    ]);
    await expectRepeats(live.seen);
  });

  // Elements are driven by their sources' past, so an edit must not rewrite that. Their shaders are slow to build.
  test.each([{ order: 4 }, ...(device === 'cpu' ? [{ method: 'dg', degree: 2 }] : [])])(
    'gives a wave again by %j',
    async (method) => {
      const pond = waves([20, 13], {
        ...method,
        dt: 0.05,
        steps: 600,
        absorbingPoints: 4,
        sources: { s: pointSource([6.5, 4], ricker(0.06, { delay: 10 })) },
        probes: probesAt([[11, 5.5]]),
      });
      const [name] = Object.keys(pond.probes);
      const live = play(device, pond, { model: 'wave', field: 'pressure', slices: [], volume: false, span: 40 });
      await live.to(150);
      await live.edit({ 'sources.s.signal.amplitude': 3, 'sources.s.position.0': 8 });
      await live.to(333);
      await live.edit({ 'medium.speed': 0.8, [`probes.${name}.position.1`]: 7 });
      await live.to(600);
      const { recording, frame } = live.seen;
      expect(recording.changes.map((change) => change.step)).toEqual([150, 333]);
      const traces = (await run(experimentOf(recording))).table('traces').numbers(`${name}_Pa`);
      expect(Math.max(...traces)).toBeGreaterThan(0.01);
      expect(traces.map(Math.fround)).toEqual([...frame.view.probes[name].values]);
    },
  );
});

test('a drag while the run plays is recorded at the steps that it met', async () => {
  const live = play('cpu', { ...CELLS, duration: 40 }, WATCH);
  await live.set({ playing: true, speed: 10 });
  for (let i = 0; i < 100 && live.seen.frame.step < 3500; i++) await live.edit({ [AMPLITUDE]: `${0.1 + i / 100} nA` });
  await live.set({ speed: null }, 4000);
  expect(live.seen.recording.changes.length).toBeGreaterThan(1);
  const traces = (await simulate(experimentOf(live.seen.recording))).table('traces');
  expect(traces.numbers('v_mV').map(Math.fround)).toEqual([...live.seen.frame.view.traces.values.v]);
});

test('recording starts again with the run, and an edit at time 0 is part of the start', async () => {
  const live = play('cpu', CELLS, WATCH);
  await live.to(0);
  await live.edit({ 'populations.cells.cell.v0': -70 });
  expect([live.seen.recording.changes, live.seen.frame.view.traces.values.v[0]]).toEqual([[], -70]);
  for (const restart of [() => live.set({ resets: 1 }, 0), () => live.edit({ dt: 0.02 })]) {
    await live.to(100);
    const { pass } = live.seen.frame;
    await live.edit({ temperature: 10 + pass });
    expect(live.seen.recording.changes).toHaveLength(1);
    await restart();
    expect(live.seen.recording).toMatchObject({ start: { temperature: 10 + pass }, changes: [] });
    expect(live.seen.frame).toMatchObject({ step: 0, pass: pass + 1 });
  }
});

describe('an edit', () => {
  const after = (experiment, ...edits) => {
    let [json, take] = [experiment, EditLog.from(readExperiment(experiment))];
    edits.forEach((edit, i) => (take = take.after(readExperiment((json = edited(json, edit))), 10 + i, () => false)));
    return take.recording;
  };

  test.each([
    ['stimuli.more', step(1), 'added'],
    ['stimuli.drive.stop', 20, 'added'],
    ['stimuli.drive', undefined, 'removed'],
    ['populations.cells.cell.channels.na.gates.m.beta', '2', 'not a number'],
    ['populations.cells.cell.channels.na.gates.m.power', 2, 'cannot change'],
    [AMPLITUDE, '5 uA/cm2', 'another kind'],
    ['changes', [], 'added'],
  ])('of %s to %j is named as one that cannot be recorded, and ends the recording', (path, value, cause) => {
    expect(after(CELLS, { temperature: 8 }, { [path]: value }, { temperature: 9 })).toMatchObject({
      changes: [{ step: 10 }],
      gap: { step: 11, path, reason: expect.stringContaining(cause) },
    });
  });

  test('keeps its unit beside a value in another', () => {
    const start = cells({ drive: step(10, { start: '0.002 s' }) });
    expect(after(start, { 'stimuli.drive.start': 5 }).changes[0].set).toEqual({ 'stimuli.drive.start': '5 ms' });
  });

  test('may bring a new parameter into use', () => {
    const recording = after(CELLS, { 'parameters.warm': 9 }, { temperature: 'warm' });
    expect(recording).toMatchObject({
      start: { parameters: { warm: 9 } },
      changes: [{ set: { temperature: 'warm' } }],
    });
  });
});
