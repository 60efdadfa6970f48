import type { Experiment } from '../../../core/experiment/experiment';
import { withSetting } from '../../../core/experiment/load';
import { readExperiment } from '../../../core/models';
import { EditLog } from '../../../core/experiment/edit-log';
import { Scope } from '../../../core/experiment/scope';
import type { Timing } from '../../../core/experiment/timing';
import type { LiveView } from '../../../core/live';
import type { ResourceEstimate } from '../../../core/experiment/model';
import { InputError } from '../../../core/problem';
import type { Json } from '../../../core/schema/fields';
import { inputsAt } from '../../store/inputs/disk';
import { loadPhysics } from '../../models';
import type { Backend, Physics, Viewer } from '../../solver';
import type { LiveRequest } from '../protocol';
import { Stepper, type Simulation } from '../stepper';

/** Under a frame's length, so that a flat-out run has a snapshot for every frame. */
const BATCH_SECONDS = 0.012;

/** What a control asks to be run, and where its snapshots go. */
export interface DesiredRun extends Pick<LiveRequest, 'watch' | 'inputs'> {
  experiment: Experiment;
  resources: ResourceEstimate;
  show: (view: () => LiveView, step: number) => void;
}

export function desiredBy({ experiment: json, inputs, watch }: LiveRequest, show: DesiredRun['show']): DesiredRun {
  const experiment = readExperiment(json, inputsAt(inputs));
  return { experiment, resources: experiment.model.resources(new Scope(experiment)), watch, inputs, show };
}

const courseOf = (
  { resources, show }: DesiredRun,
  viewer: LivePass['viewer'],
  { experiment }: EditLog,
): Simulation => ({
  experiment,
  planAt: (step) => viewer.plan(new Scope(experiment, undefined, step), resources),
  consume(batch, end) {
    const view = viewer.take(batch);
    if (view) show(view, end);
  },
});

/**
 * An edit would often make the model choose another time step, which would start the run again. This writes what it
 * chose at the start into the edited experiment instead, unless that no longer runs or the size is to change.
 */
function holding(wanted: DesiredRun, { chosen = {}, nodes }: ResourceEstimate): DesiredRun {
  const { model, filled, inputs } = wanted.experiment;
  const held = Object.entries(chosen).filter(([path]) => wanted.resources.chosen?.[path] !== undefined);
  if (held.length === 0 || wanted.resources.nodes !== nodes) return wanted;
  try {
    const json = held.reduce<Json | undefined>((edited, entry) => withSetting(model, edited, ...entry), filled);
    const experiment = readExperiment(json, inputs);
    return { ...wanted, experiment, resources: model.resources(new Scope(experiment)) };
  } catch (error) {
    if (error instanceof InputError) return wanted;
    throw error;
  }
}

/** One pass of a live run from time 0, through the edits that its state can follow. */
export class LivePass {
  static async start(backend: Backend, wanted: DesiredRun): Promise<LivePass> {
    const { experiment, resources, watch } = wanted;
    const physics = await loadPhysics(experiment);
    const [viewer, take] = [physics.viewer(watch), EditLog.from(experiment)];
    const course = courseOf(wanted, viewer, take);
    const stepper = await Stepper.create(physics, backend, course, resources.nodes, BATCH_SECONDS);
    return new LivePass(physics, stepper, viewer, take, resources.memoryBytes, resources);
  }

  private constructor(
    readonly physics: Physics,
    readonly stepper: Stepper,
    public viewer: Viewer<Timing, unknown>,
    public take: EditLog,
    public memoryBytes: number,
    private readonly first: ResourceEstimate,
  ) {}

  /** Goes on under an edited experiment. Returns false if the present state does not fit it. */
  async follow(edited: DesiredRun): Promise<boolean> {
    if ((await loadPhysics(edited.experiment)) !== this.physics || this.viewer.failure) return false;
    const wanted = holding(edited, this.first);
    const { experiment, resources, watch, inputs } = wanted;
    const viewer = this.physics.viewer(watch, this.viewer);
    const take = this.take.after(experiment, this.stepper.step, (was, is) => inputs[was] === inputs[is]);
    if (!(await this.stepper.follow(courseOf(wanted, viewer, take)))) return false;
    [this.viewer, this.take, this.memoryBytes] = [viewer, take, resources.memoryBytes];
    return true;
  }
}
