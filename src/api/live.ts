/** A run that can be watched and edited while it goes on. */
import type { Loaded } from '../core/experiment/load';
import type { LiveFrame, Watch } from '../core/live';
import { moduleOf } from '../core/models';
import { quote, refuse, refuseSource, suggest } from '../core/problem';
import type { JsonObject } from '../core/schema/fields';
import type { Engine } from '../engine/schedule/engine';
import { LiveRun } from '../engine/schedule/live';
import { RunError } from './errors';
import { loadWithSettings, settingOf, type CheckedExperiment } from './load';
import { checkOptions, LIVE_SETTINGS, type Frame, type LiveOptions, type LiveSettings } from './options';

export interface Live {
  /** The number of calls below that have changed the run. A frame's own `edits` says how many of them it shows. */
  readonly edits: number;
  /** Changes values by their dotted paths. The run goes on from its present state where it can. */
  set(values: Record<string, unknown>): Promise<void>;
  /** Plays, pauses, or changes the speed, the device or some keys of the watch. */
  update(settings: LiveSettings): void;
  /** Takes steps while it is paused. */
  step(count?: number): void;
  /** Goes back to time 0. */
  reset(): void;
  stop(): void;
}

/** Completes and checks a watch. By default the traces span the whole run. */
function watchOf({ experiment, launchGroups }: Loaded, given: object): Watch {
  const module = moduleOf(experiment.filled);
  const { dt, steps } = launchGroups[0].resources;
  const own = module.completeWatch(experiment, settingOf('watch', given, 'watch').value as JsonObject);
  const whole: JsonObject = { span: dt * steps, ...own, model: experiment.model.name };
  const parsed = module.watch.safeParse(whole);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const key = String(issue.code === 'unrecognized_keys' ? issue.keys[0] : issue.path[0]);
  const known = Object.keys(whole).filter((each) => each !== key);
  if (issue.code === 'unrecognized_keys') refuse(`watch.${key}`, `Unknown key. ${suggest(key, known)}`);
  const choices = issue.code === 'invalid_value' ? suggest(quote(whole[key]), issue.values.map(String)) : '';
  return refuse(`watch.${key}`, `It cannot be ${quote(whole[key])}. ${choices}`.trim());
}

/** The run stops when `closing` aborts. */
export function startLive(
  newEngine: () => Engine,
  first: CheckedExperiment,
  options: LiveOptions & Required<Pick<LiveOptions, 'onWarning'>>,
  closing: AbortSignal,
): Live {
  const { device = 'auto', playing = true, speed = null, repeat = false } = options;
  const watch = watchOf(first.loaded, options.watch ?? {});
  for (const warning of first.warnings) options.onWarning(warning);

  const fail = (error: Error): void => (options.onError ? options.onError(error) : void Promise.reject(error));
  const draw = async (frame: LiveFrame): Promise<void> => {
    releaseSteps(frame);
    await options.onFrame(frame as Frame);
    run.frameDrawn();
  };
  const engine = newEngine();
  const run = new LiveRun(engine, {
    frame: (frame) => void draw(frame).catch(fail),
    choice: (choice) => options.onChoice?.(choice),
    failed: (message) => fail(new RunError(message)),
  });
  let experiment = first;
  let editing: Promise<unknown> = Promise.resolve();
  let running = true;
  let state = { watch, device, playing, speed, repeat, resets: 0, singleSteps: 0, edits: -1 };
  // A device counts single steps from the first control that it gets, so those asked for sooner wait for its frame.
  let held: { edits: number; singleSteps: number } | undefined = { edits: 0, singleSteps: 0 };
  const transmit = (): void => {
    if (!running) return;
    const { singleSteps } = held ?? state;
    run.control(
      { ...state, singleSteps, experiment: experiment.loaded.experiment.filled },
      experiment.currentSources(),
    );
  };
  const releaseSteps = ({ edits = 0 }: LiveFrame): void => {
    if (!held || edits < held.edits) return;
    const areWaiting = held.singleSteps !== state.singleSteps;
    held = undefined;
    if (areWaiting) transmit();
  };
  const send = (change: Partial<typeof state>): void => {
    const changed = { ...state, ...change, edits: state.edits + 1 };
    if (changed.device !== state.device) held = { edits: changed.edits, singleSteps: (held ?? state).singleSteps };
    state = changed;
    transmit();
  };
  const stop = (): void => {
    if (!running) return;
    running = false;
    closing.removeEventListener('abort', stop);
    run.stop();
    engine.close();
  };
  closing.addEventListener('abort', stop);
  send({});
  return {
    get edits() {
      return state.edits;
    },
    set(values) {
      const edited = editing.then(async () => {
        checkOptions({ set: values }, ['set']);
        const known = experiment.loaded.warnings.map(({ message }) => message);
        experiment = await loadWithSettings(experiment, { set: values });
        send({});
        for (const warning of experiment.warnings)
          if (!known.some((message) => warning.endsWith(message))) options.onWarning(warning);
      });
      editing = edited.catch(() => undefined);
      return edited;
    },
    update(settings) {
      checkOptions(settings, LIVE_SETTINGS);
      const { device = state.device, playing = state.playing, speed = state.speed, repeat = state.repeat } = settings;
      const watch = settings.watch ? watchOf(experiment.loaded, { ...state.watch, ...settings.watch }) : state.watch;
      send({ device, playing, speed, repeat, watch });
    },
    step(count = 1) {
      if (!Number.isSafeInteger(count) || count < 0)
        refuseSource('step', `Expected a whole number of steps, but found ${quote(count)}.`);
      send({ singleSteps: state.singleSteps + count });
    },
    reset: () => send({ resets: state.resets + 1 }),
    stop,
  };
}
