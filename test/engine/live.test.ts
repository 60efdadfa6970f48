import { describe, expect, onTestFinished, test } from 'vitest';
import { LiveRun } from '../../src/engine/schedule/live';
import { CPU, GPU, openEngine, sharedEngine } from '../support/engine';
import { cells, ENDLESS, probe, step } from '../support/experiments';

const experiment = cells({ size: 3, duration: 30, drive: step({ from: 8, to: 12 }) });

/** Stands in for the window. */
function watch(device, first = {}, { engine = sharedEngine, draws = true } = {}) {
  const [frames, failures, choices] = [[], [], []];
  const live = new LiveRun(engine, {
    frame(frame) {
      frames.push(frame);
      if (draws) live.frameDrawn();
    },
    choice: (choice) => choices.push(choice),
    failed: (message) => failures.push(message),
  });
  onTestFinished(() => live.stop());
  let control = {
    experiment,
    device,
    watch: { model: 'neuron', population: 'cells', cell: 1, span: 40 },
    playing: false,
    speed: null,
    repeat: false,
    resets: 0,
    singleSteps: 0,
    edits: 0,
  };
  let seen = 0;
  const set = (change) => {
    live.control((control = { ...control, ...change, edits: control.edits + 1 }));
  };
  /** The first frame that fits, of those after the last control and the last frame that was waited for. */
  const frame = async (fits = () => true) => {
    const find = () => frames.findIndex((each, i) => i >= seen && each.edits === control.edits && fits(each));
    await expect.poll(find).not.toBe(-1);
    seen = find() + 1;
    return frames[seen - 1];
  };
  set(first);
  return { live, frames, failures, choices, set, frame, at: (step) => frame((each) => each.step === step) };
}

const voltages = ({ view }) => [...view.populations[0].values.v];

describe.each([CPU, GPU])('a live run on $name', ({ device, run }) => {
  const finalVoltages = async (given) => {
    const results = await run({ ...given, sampleInterval: given.duration, probes: { v: probe('v', 'all') } });
    return results.table('probes/v').where('time_ms', given.duration).numbers('v_mV').map(Math.fround);
  };

  test('shows time 0 while paused', async () => {
    const { frame, choices } = watch(device);
    const first = await frame();
    expect(first).toMatchObject({ step: 0, steps: 3000, dt: 0.01, playing: false });
    expect(voltages(first)).toEqual([-65, -65, -65]);
    expect(Object.keys(first.view.populations[0].values)).toEqual(['v', 'na.m', 'na.h', 'k.n']);
    expect(choices).toMatchObject([{ devices: [{ kind: device }] }]);
  });

  test.each([null, 100])('plays to the end at speed %s, with the traces and spikes of a job', async (speed) => {
    const last = await watch(device, { playing: true, speed }).at(3000);
    const results = await run({ ...experiment, probes: { v: probe('v', 1) } });
    expect(last.playing).toBe(false);
    expect([...last.view.traces.values.v]).toEqual(results.table('traces').numbers('v_mV').map(Math.fround));
    expect([...last.view.raster.time]).toEqual(results.table('spikes').numbers('time_ms'));
    expect([...last.view.raster.row]).toEqual(results.table('spikes').numbers('cell'));
  });

  test('stands still when paused, and takes exactly the steps that it is nudged', async () => {
    const { set, frame, frames } = watch(device, { experiment: ENDLESS, playing: true });
    await frame(({ step }) => step > 0);
    set({ playing: false });
    const { step: paused } = await frame(({ playing }) => !playing);
    const shown = frames.length;
    set({ singleSteps: 1 });
    await frame(({ step }) => step > paused);
    set({ singleSteps: 11 });
    await frame(({ step }) => step >= paused + 11);
    expect(frames.at(-1).step).toBe(paused + 11);
    expect(frames.slice(shown).map(({ step }) => step)).toContain(paused + 1);
  });

  test('goes back to time 0 on reset, and runs the same again', async () => {
    const { set, at, frame } = watch(device, { playing: true });
    const end = await at(3000);
    set({ playing: false, resets: 1 });
    const start = await frame(({ resets }) => resets === 1);
    expect([start.step, voltages(start), start.view.raster.time.length]).toEqual([0, [-65, -65, -65], 0]);
    set({ playing: true });
    expect((await at(3000)).view).toEqual(end.view);
  });

  test('starts again at the end when it repeats', async () => {
    const { frame, frames } = watch(device, { playing: true, repeat: true, speed: 100 });
    await frame(({ step }) => step > 1500);
    await frame(({ step }) => step < 1500);
    expect(frames.every(({ playing }) => playing)).toBe(true);
  });

  test.each([
    ['a current', { drive: step(25) }, { 'stimuli.drive.amplitude': 25 }],
    ['the temperature', { temperature: 15 }, { temperature: 15 }],
    [
      'a shared value into a range',
      { cell: { preset: 'squid', capacitance: { from: 1, to: 2 } } },
      { 'populations.cells.cell.capacitance': { from: 1, to: 2 } },
    ],
  ])('goes on from its state after an edit of %s, as a recorded change does', async (_, edit, recorded) => {
    const { set, at } = watch(device);
    await at(0);
    set({ singleSteps: 250 });
    const before = await at(250);
    set({ experiment: cells({ size: 3, duration: 30, drive: experiment.stimuli.drive, ...edit }) });
    expect(voltages(await at(250))).toEqual(voltages(before));
    set({ playing: true });
    expect(voltages(await at(3000))).toEqual(
      await finalVoltages({ ...experiment, changes: [{ step: 250, set: recorded }] }),
    );
  });

  test('keeps its state when a stimulus is added or another cell is watched', async () => {
    const { set, at } = watch(device);
    await at(0);
    set({ singleSteps: 250 });
    await at(250);
    const extra = (more) => ({ ...experiment, stimuli: { ...experiment.stimuli, extra: step(5, more) } });
    set({ experiment: extra(), watch: { model: 'neuron', population: 'cells', cell: 2, span: 40 }, playing: true });
    const last = await at(3000);
    expect(voltages(last)).toEqual(await finalVoltages(extra({ start: 2.5 })));
    expect(last.view.traces.values.v.at(-1)).toBe(voltages(last)[2]);
  });

  test('starts afresh when its size changes', async () => {
    const { set, at, frame } = watch(device);
    await at(0);
    set({ singleSteps: 250 });
    await at(250);
    set({ experiment: cells({ size: 5 }) });
    const resized = await frame(({ view }) => view.populations[0].size === 5);
    expect([resized.step, voltages(resized)]).toEqual([0, [-65, -65, -65, -65, -65]]);
  });

  test('sends no frame before the last is drawn, and runs on meanwhile', async () => {
    const { live, frame, frames } = watch(device, { experiment: ENDLESS, playing: true }, { draws: false });
    const first = await frame();
    // The job shares the device, and takes turns with the live run.
    await run(cells({ size: 256, duration: 200 }));
    expect(frames).toHaveLength(1);
    live.frameDrawn();
    expect((await frame()).step).toBeGreaterThan(first.step);
  });

  test('stops where it diverges, and says why', async () => {
    const { frame } = watch(device, { experiment: cells({ cell: { v0: -64 }, drive: step(300) }), playing: true });
    const last = await frame(({ failure }) => failure);
    expect(last.view.time.at(-1)).toBeLessThan(3.55);
    expect(last).toMatchObject({
      playing: false,
      failure: { status: 'diverged', time: 3.55, cause: expect.stringContaining('voltage') },
    });
  });

  test('reports a bad experiment, and takes a good one after it', async () => {
    const { set, at, failures } = watch(device, { experiment: cells({ size: 0 }) });
    await expect.poll(() => failures).toEqual([expect.stringContaining('populations.cells.size')]);
    set({ experiment, playing: true });
    expect(voltages(await at(3000))).toEqual(await finalVoltages(experiment));
  });
});

test('a live run says when its GPU process is killed, and starts on a new one', async () => {
  const engine = openEngine();
  const { set, at, failures } = watch('gpu', {}, { engine });
  await at(0);
  const [gpu] = await engine.devices.gpus();
  process.kill((await engine.devices.open(gpu)).pid, 'SIGKILL');
  await expect.poll(() => failures).toEqual([expect.stringContaining('The device stopped')]);
  set({ playing: true });
  const spikes = (await GPU.run(experiment)).table('spikes').numbers('time_ms');
  expect([...(await at(3000)).view.raster.time]).toEqual(spikes);
});
