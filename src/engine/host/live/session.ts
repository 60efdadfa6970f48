import { isDeepStrictEqual } from 'node:util';
import type { RecordedEdits, LiveView } from '../../../core/live';
import { messageOf } from '../../../core/problem';
import { sameJson } from '../../../core/schema/fields';
import type { Backend } from '../../solver';
import { LiveRecords } from './records';
import { onBehalfOf } from '../../trace/timeline';
import type { HostEvents, LiveRequest } from '../protocol';
import { Pacer } from './pacer';
import { LivePass, desiredBy } from './pass';

const sameSimulation = (a: LiveRequest, b: LiveRequest): boolean =>
  sameJson([a.experiment, a.watch], [b.experiment, b.watch]) && isDeepStrictEqual(a.inputs, b.inputs);

/** The run that a window watches. One loop brings it in line with the latest control, and advances it. */
export class LiveSession {
  private applied: LiveRequest | undefined;
  private pass: LivePass | undefined;
  private passes = 0;
  private stopped = false;
  private wake = (): void => undefined;
  private sent: RecordedEdits | undefined;
  private readonly pacer = new Pacer();
  private readonly records: LiveRecords;

  constructor(
    private readonly backend: Backend,
    private desired: LiveRequest,
    private readonly events: Pick<HostEvents, 'frame' | 'liveFailed'>,
  ) {
    this.records = new LiveRecords(backend);
    void onBehalfOf(this, () => this.loop());
  }

  /** The memory of the present solver, which is freed before the next one is made. */
  get memoryBytes(): number {
    return this.pass?.memoryBytes ?? 0;
  }

  control(control: LiveRequest): void {
    this.desired = control;
    this.wake();
  }

  frameDrawn(): void {
    this.pacer.drawn = true;
    this.wake();
  }

  stop(): void {
    this.stopped = true;
    this.wake();
  }

  private async loop(): Promise<void> {
    while (!this.stopped) {
      try {
        if (this.applied !== this.desired) await this.apply(this.desired);
        await (this.pass && this.applied ? this.advanceAndProfile(this.pass, this.applied) : this.sleep());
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
    this.pass?.stepper.dispose();
    this.pass = undefined;
  }

  /** Waits until something is asked of the session, or for at most `ms`. */
  private async sleep(ms?: number): Promise<void> {
    if (this.stopped || this.applied !== this.desired) return;
    let timer;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      if (ms !== undefined) timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
  }

  private async apply(control: LiveRequest): Promise<void> {
    await this.pass?.stepper.drain();
    this.records.stop();
    const before = this.applied ?? control;
    this.applied = control;
    this.pacer.stale = true;
    // An edit before the first step is not logged as a change, and may set the state at time 0.
    const editedAtStart = this.pass?.stepper.step === 0 && !sameJson(before.experiment, control.experiment);
    if (control.resets !== before.resets || editedAtStart) this.discard();
    const { stepper } = this.pass && sameSimulation(before, control) ? this.pass : await this.load(control);
    if (control.playing !== before.playing || control.speed !== before.speed)
      this.pacer.restart(stepper.step, performance.now());
    if (!control.playing) this.pacer.nudge(control.singleSteps - before.singleSteps);
  }

  /** Carries the present state over where it fits the experiment, and starts from time 0 where it does not. */
  private async load(control: LiveRequest): Promise<LivePass> {
    const run = desiredBy(control, (view, step) => this.show(view, step));
    if (this.pass && (await this.pass.follow(run))) return this.pass;
    this.discard();
    if (this.backend.kind === 'gpu') await this.backend.reclaim();
    this.pass = await LivePass.start(this.backend, run);
    this.passes++;
    this.pacer.rewind(0, performance.now());
    return this.pass;
  }

  private async advanceAndProfile(pass: LivePass, control: LiveRequest): Promise<void> {
    const { physics, stepper } = pass;
    const before = stepper.done;
    if (control.playing) this.records.start();
    await this.advance(pass, control);
    this.records.took({ physics, plan: stepper.plan, steps: stepper.done - before });
  }

  private async advance({ stepper, viewer }: LivePass, control: LiveRequest): Promise<void> {
    const { step, plan } = stepper;
    const now = performance.now();
    const steps = viewer.failure ? step : plan.steps;
    const batch = this.pacer.next(control, { step, steps, dt: plan.dt }, now);
    if (batch) {
      await stepper.pump(batch.limit, batch.snapshot);
      this.pacer.took(stepper.step - step);
    } else if (stepper.busy) {
      await stepper.drain();
    } else if (control.playing && control.repeat && step === steps && !viewer.failure) {
      this.discard();
      await this.backend.timeline.until('setup', () => this.load(control));
    } else {
      await this.sleep(this.pacer.rest(control.playing && step < steps, now));
    }
  }

  private show(view: () => LiveView, step: number): void {
    const { pacer, pass } = this;
    pacer.stale ||= !pacer.drawn;
    if (!pacer.drawn || this.stopped || !pass || !this.applied) return;
    pacer.drawn = false;
    const { steps, dt } = pass.stepper.plan;
    const { resets, edits, playing, repeat } = this.applied;
    const { recording } = pass.editLog;
    const { failure } = pass.viewer;
    this.events.frame({
      resets,
      edits,
      pass: this.passes,
      recording: recording === this.sent ? undefined : (this.sent = recording),
      step,
      steps,
      dt,
      playing: playing && !failure && (repeat || step < steps),
      stepRate: pacer.stepRate(performance.now()),
      failure,
      view: view(),
      records: this.records.takeIfChanged(),
    });
  }
}
