import { readExperiment } from '../../core/experiment/load';
import { Take } from '../../core/experiment/recording';
import { Scope } from '../../core/experiment/scope';
import type { Timing } from '../../core/experiment/timing';
import type { Recording } from '../../core/messages';
import { messageOf } from '../../core/problem';
import { inputsAt } from '../files/inputs';
import { physicsOf } from '../models';
import type { Backend, Physics, Viewer } from '../solver';
import { LiveRecords } from '../trace/live-records';
import { onBehalfOf } from '../trace/timeline';
import type { HostEvents, LiveRequest } from './protocol';
import { Stepper, type Course } from './stepper';

const FRAME_MS = 1000 / 60;
/** Under a frame's length, so that a flat-out run has a snapshot for every frame. */
const LIVE_BATCH_SECONDS = 0.012;
/** A run that falls further than this behind its speed does not hurry to catch up. */
const MAX_LAG_MS = 100;
const RATE_WINDOW_MS = 500;

interface Run {
  physics: Physics;
  stepper: Stepper;
  viewer: Viewer<Timing, unknown>;
  take: Take;
}

const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const sameCourse = (a: LiveRequest, b: LiveRequest): boolean =>
  same([a.experiment, a.inputs, a.watch], [b.experiment, b.inputs, b.watch]);

/** The run that a window watches. One loop brings it in line with the latest control, and advances it. */
export class LiveSession {
  private applied: LiveRequest | undefined;
  private run: Run | undefined;
  private stopped = false;
  private wake = (): void => undefined;
  /** The step that the run should have reached by `clockedAt`; it may have a fraction. */
  private goal = 0;
  private clockedAt = 0;
  /** The window has drawn the last frame. */
  private drawn = true;
  /** The window has not been sent the present state. */
  private stale = true;
  private nextFrameAt = 0;
  private pass = 0;
  private sent: Recording | undefined;
  private rate = { at: 0, steps: 0, value: 0 };
  private readonly records: LiveRecords;

  constructor(
    private readonly backend: Backend,
    private wanted: LiveRequest,
    private readonly events: Pick<HostEvents, 'frame' | 'liveFailed'>,
  ) {
    this.records = new LiveRecords(backend);
    void onBehalfOf(this, () => this.loop());
  }

  control(control: LiveRequest): void {
    this.wanted = control;
    this.wake();
  }

  frameDrawn(): void {
    this.drawn = true;
    this.wake();
  }

  stop(): void {
    this.stopped = true;
    this.wake();
  }

  private async loop(): Promise<void> {
    while (!this.stopped) {
      try {
        if (this.applied !== this.wanted) await this.apply(this.wanted);
        await (this.run && this.applied ? this.advanceOnRecord(this.run, this.applied) : this.sleep());
      } catch (error) {
        this.records.stop();
        this.discard();
        this.events.liveFailed(messageOf(error));
      }
    }
    this.records.stop();
    this.discard();
  }

  private discard(): void {
    this.run?.stepper.dispose();
    this.run = undefined;
  }

  /** Until something is asked of the session, or for at most `ms`. */
  private async sleep(ms?: number): Promise<void> {
    if (this.stopped || this.applied !== this.wanted) return;
    let timer;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      if (ms !== undefined) timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
  }

  private async apply(control: LiveRequest): Promise<void> {
    await this.run?.stepper.drain();
    this.records.stop();
    const before = this.applied ?? control;
    this.applied = control;
    this.stale = true;
    // An edit before the first step is no change to record, and may set the state at time 0.
    const editedAtStart = this.run?.stepper.step === 0 && !same(before.experiment, control.experiment);
    if (control.resets !== before.resets || editedAtStart) this.discard();
    if (!this.run || !sameCourse(before, control)) await this.load(control);
    if (!this.run) return;
    if (control.playing !== before.playing || control.speed !== before.speed) this.restartClock(this.run.stepper.step);
    if (!control.playing) this.goal += control.nudges - before.nudges;
  }

  private restartClock(step: number): void {
    this.goal = step;
    this.clockedAt = performance.now();
    this.rate = { at: this.clockedAt, steps: 0, value: this.rate.value };
  }

  /** Carries the present state over where it fits the experiment, and starts from time 0 where it does not. */
  private async load(control: LiveRequest): Promise<void> {
    const experiment = readExperiment(control.experiment, inputsAt(control.inputs));
    const outline = experiment.model.outline(new Scope(experiment));
    const physics = physicsOf(experiment);
    const courseFor = (viewer: Run['viewer'], take: Take): Course => ({
      experiment: take.experiment,
      planAt: (step) => viewer.plan(new Scope(take.experiment, undefined, step), outline),
      consume: (batch, end) => this.show(viewer, batch, end),
    });
    if (this.run?.physics === physics && !this.run.viewer.failure) {
      const { stepper } = this.run;
      const viewer = physics.viewer(control.watch, this.run.viewer);
      const take = this.run.take.after(
        experiment,
        stepper.step,
        (was, is) => control.inputs[was] === control.inputs[is],
      );
      if (await stepper.follow(courseFor(viewer, take))) {
        Object.assign(this.run, { viewer, take });
        return;
      }
    }
    this.discard();
    const [viewer, take] = [physics.viewer(control.watch), Take.from(experiment)];
    this.run = {
      physics,
      viewer,
      take,
      stepper: await Stepper.create(physics, this.backend, courseFor(viewer, take), outline.lanes, LIVE_BATCH_SECONDS),
    };
    this.pass++;
    this.goal = 0;
    this.clockedAt = performance.now();
  }

  private async advanceOnRecord(run: Run, control: LiveRequest): Promise<void> {
    const { physics, stepper } = run;
    const before = stepper.done;
    if (control.playing) this.records.start();
    await this.advance(run, control);
    this.records.took({ physics, plan: stepper.plan, steps: stepper.done - before });
  }

  private async advance({ stepper, viewer }: Run, control: LiveRequest): Promise<void> {
    const { steps, dt } = stepper.plan;
    const now = performance.now();
    if (control.playing) {
      const stepsPerMs = control.speed === null ? Infinity : control.speed / dt / 1000;
      const due = control.speed === null ? Infinity : this.goal + (now - this.clockedAt) * stepsPerMs;
      this.goal = Math.min(due, stepper.step + Math.max(MAX_LAG_MS * stepsPerMs, 1));
      this.clockedAt = now;
    }
    const limit = viewer.failure ? stepper.step : Math.min(Math.floor(this.goal), steps);
    // A snapshot comes back two batches later, so a running view asks before its last frame is drawn.
    const frameDue = now >= this.nextFrameAt && (this.drawn || (control.playing && limit > stepper.step));
    // A paced run that keeps up takes its steps once a frame, not whenever one more is due.
    const behind =
      !control.playing || control.speed === null || ((limit - stepper.step) * dt * 1000) / control.speed > 2 * FRAME_MS;

    if ((limit > stepper.step && (frameDue || behind)) || (this.stale && frameDue)) {
      if (frameDue) this.nextFrameAt = Math.max(this.nextFrameAt + FRAME_MS, now);
      this.stale = !frameDue;
      const from = stepper.step;
      await stepper.pump(Math.max(limit, from), frameDue);
      this.rate.steps += stepper.step - from;
    } else if (stepper.busy) {
      await stepper.drain();
    } else if (control.playing && control.repeat && stepper.step === steps && !viewer.failure) {
      this.discard();
      await this.backend.timeline.until('setup', () => this.load(control));
    } else {
      const moving = control.playing && stepper.step < steps && !viewer.failure;
      await this.sleep(
        this.drawn && (moving || this.stale) ? Math.max(this.nextFrameAt - now, 1) : moving ? FRAME_MS : undefined,
      );
    }
  }

  private show(viewer: Run['viewer'], batch: unknown, step: number): void {
    const view = viewer.take(batch);
    if (!view) return;
    this.stale ||= !this.drawn;
    if (!this.drawn || this.stopped || !this.run || !this.applied) return;
    this.drawn = false;
    const { steps, dt } = this.run.stepper.plan;
    const { resets, edits, playing, repeat } = this.applied;
    const { recording } = this.run.take;
    const now = performance.now();
    if (now - this.rate.at >= RATE_WINDOW_MS)
      this.rate = { at: now, steps: 0, value: (1000 * this.rate.steps) / (now - this.rate.at) };
    const { failure } = viewer;
    this.events.frame({
      resets,
      edits,
      pass: this.pass,
      recording: recording === this.sent ? undefined : (this.sent = recording),
      step,
      steps,
      dt,
      playing: playing && !failure && (repeat || step < steps),
      stepRate: this.rate.value,
      failure,
      view: view(),
      records: this.records.news(),
    });
  }
}
