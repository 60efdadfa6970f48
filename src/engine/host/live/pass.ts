import type { Experiment } from '../../../core/experiment/experiment';
import { readExperiment } from '../../../core/experiment/load';
import { Take } from '../../../core/experiment/recording';
import { Scope } from '../../../core/experiment/scope';
import type { Timing } from '../../../core/experiment/timing';
import type { View } from '../../../core/messages';
import type { Outline } from '../../../core/model';
import { inputsAt } from '../../files/inputs';
import { physicsOf } from '../../models';
import type { Backend, Physics, Viewer } from '../../solver';
import type { LiveRequest } from '../protocol';
import { Stepper, type Course } from '../stepper';

/** Under a frame's length, so that a flat-out run has a snapshot for every frame. */
const BATCH_SECONDS = 0.012;

/** What a control asks to be run, and where its snapshots go. */
export interface Wanted extends Pick<LiveRequest, 'watch' | 'inputs'> {
  experiment: Experiment;
  outline: Outline;
  show: (view: () => View, step: number) => void;
}

export function wantedBy({ experiment: json, inputs, watch }: LiveRequest, show: Wanted['show']): Wanted {
  const experiment = readExperiment(json, inputsAt(inputs));
  return { experiment, outline: experiment.model.outline(new Scope(experiment)), watch, inputs, show };
}

const courseOf = ({ outline, show }: Wanted, viewer: Pass['viewer'], { experiment }: Take): Course => ({
  experiment,
  planAt: (step) => viewer.plan(new Scope(experiment, undefined, step), outline),
  consume(batch, end) {
    const view = viewer.take(batch);
    if (view) show(view, end);
  },
});

/** One pass of a live run from time 0, through the edits that its state can follow. */
export class Pass {
  static async start(backend: Backend, wanted: Wanted): Promise<Pass> {
    const { experiment, outline, watch } = wanted;
    const physics = physicsOf(experiment);
    const [viewer, take] = [physics.viewer(watch), Take.from(experiment)];
    const course = courseOf(wanted, viewer, take);
    const stepper = await Stepper.create(physics, backend, course, outline.lanes, BATCH_SECONDS);
    return new Pass(physics, stepper, viewer, take, outline.memoryBytes);
  }

  private constructor(
    readonly physics: Physics,
    readonly stepper: Stepper,
    public viewer: Viewer<Timing, unknown>,
    public take: Take,
    public memoryBytes: number,
  ) {}

  /** Goes on under an edited experiment. Returns false if the present state does not fit it. */
  async follow(wanted: Wanted): Promise<boolean> {
    const { experiment, outline, watch, inputs } = wanted;
    if (physicsOf(experiment) !== this.physics || this.viewer.failure) return false;
    const viewer = this.physics.viewer(watch, this.viewer);
    const take = this.take.after(experiment, this.stepper.step, (was, is) => inputs[was] === inputs[is]);
    if (!(await this.stepper.follow(courseOf(wanted, viewer, take)))) return false;
    [this.viewer, this.take, this.memoryBytes] = [viewer, take, outline.memoryBytes];
    return true;
  }
}
