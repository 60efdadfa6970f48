/** A run that can be watched and edited while it goes on. */
import type { LiveControl, LiveFrame } from '../core/live';
import type { DeviceChoice } from '../core/messages';
import type { Engine } from '../engine/schedule/engine';
import { LiveRun } from '../engine/schedule/live';
import { RunError } from './errors';
import { loadWithSettings, type CheckedExperiment, type LoadOptions } from './load';

/** `watch` says what the frames show, and its keys depend on the model. `speed` is model time for each second. */
export type LiveSettings = Pick<LiveControl, 'watch'> &
  Partial<Pick<LiveControl, 'device' | 'playing' | 'speed' | 'repeat'>>;

export interface LiveOptions extends LiveSettings, LoadOptions {
  /** The next frame is sent when this has returned, or its promise has settled. Frames in between are left out. */
  onFrame: (frame: LiveFrame) => void | Promise<void>;
  onChoice?: (choice: DeviceChoice) => void;
  /** Without it, an error is thrown as an unhandled rejection. */
  onError?: (error: Error) => void;
}

export interface Live {
  /** Changes values by their dotted paths. The run goes on from its present state where it can. */
  set(values: Record<string, unknown>): Promise<void>;
  /** Plays, pauses, or changes the speed, the device or what is watched. */
  update(settings: Partial<LiveSettings>): void;
  /** Takes steps while it is paused. */
  step(count?: number): void;
  /** Goes back to time 0. */
  reset(): void;
  stop(): void;
}

/** `stopped` is called once, when the run is stopped. */
export function startLive(engine: Engine, first: CheckedExperiment, options: LiveOptions, stopped: () => void): Live {
  const { watch, device = 'auto', playing = true, speed = null, repeat = false } = options;
  const fail = (error: Error): void => (options.onError ? options.onError(error) : void Promise.reject(error));
  const draw = async (frame: LiveFrame): Promise<void> => {
    await options.onFrame(frame);
    run.frameDrawn();
  };
  const run = new LiveRun(engine, {
    frame: (frame) => void draw(frame).catch(fail),
    choice: (choice) => options.onChoice?.(choice),
    failed: (message) => fail(new RunError(message)),
  });
  let experiment = first;
  let editing: Promise<unknown> = Promise.resolve();
  let running = true;
  let state = { watch, device, playing, speed, repeat, resets: 0, nudges: 0, edits: 0 };
  const send = (change: Partial<typeof state>): void => {
    state = { ...state, ...change };
    if (running) run.control({ ...state, experiment: experiment.loaded.experiment.filled }, experiment.inputs);
  };
  send({});
  return {
    set(values) {
      const edited = editing.then(async () => {
        experiment = await loadWithSettings(experiment, { set: values, folder: options.folder });
        send({ edits: state.edits + 1 });
      });
      editing = edited.catch(() => undefined);
      return edited;
    },
    update: send,
    step: (count = 1) => send({ nudges: state.nudges + count }),
    reset: () => send({ resets: state.resets + 1 }),
    stop() {
      if (!running) return;
      running = false;
      run.stop();
      stopped();
    },
  };
}
