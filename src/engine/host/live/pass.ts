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

/** A batch is shorter than a frame, so that a run at full speed has a snapshot for every frame. */
const BATCH_SECONDS = 0.016;

/** The desired state of a live run: the experiment that a control asks for, and where its snapshots go. */
export interface DesiredRun extends Pick<LiveRequest, 'watch' | 'inputs'> {
  experiment: Experiment;
  resources: ResourceEstimate;
  show: (view: () => LiveView, step: number) => void;
}

export function desiredBy({ experiment: json, inputs, watch }: LiveRequest, show: DesiredRun['show']): DesiredRun {
  const experiment = readExperiment(json, inputsAt(inputs));
  return { experiment, resources: experiment.model.resources(new Scope(experiment)), watch, inputs, show };
}

const simulationOf = (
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
 * An edit would often make the model choose another time step, which would restart the run. So the values that were
 * chosen at the start are written into the edited experiment, unless it is then invalid or its size has changed.
 */
function keepingChosen(desired: DesiredRun, { chosen = {}, nodes }: ResourceEstimate): DesiredRun {
  const { model, filled, inputs } = desired.experiment;
  const held = Object.entries(chosen).filter(([path]) => desired.resources.chosen?.[path] !== undefined);
  if (held.length === 0 || desired.resources.nodes !== nodes) return desired;
  try {
    const json = held.reduce<Json | undefined>((edited, entry) => withSetting(model, edited, ...entry), filled);
    const experiment = readExperiment(json, inputs);
    return { ...desired, experiment, resources: model.resources(new Scope(experiment)) };
  } catch (error) {
    if (error instanceof InputError) return desired;
    throw error;
  }
}

/** One pass of a live run from time 0, through the edits that its state can follow. */
export class LivePass {
  static async start(backend: Backend, desired: DesiredRun): Promise<LivePass> {
    const { experiment, resources, watch } = desired;
    const physics = await loadPhysics(experiment);
    const viewer = physics.viewer(watch);
    const editLog = EditLog.from(experiment);
    const simulation = simulationOf(desired, viewer, editLog);
    const stepper = await Stepper.create(physics, backend, simulation, resources.nodes, BATCH_SECONDS);
    return new LivePass(physics, stepper, viewer, editLog, resources.memoryBytes, resources);
  }

  private constructor(
    readonly physics: Physics,
    readonly stepper: Stepper,
    public viewer: Viewer<Timing, unknown>,
    public editLog: EditLog,
    public memoryBytes: number,
    private readonly first: ResourceEstimate,
  ) {}

  /** Goes on under an edited experiment. Returns false if the present state does not fit it. */
  async follow(edited: DesiredRun): Promise<boolean> {
    if ((await loadPhysics(edited.experiment)) !== this.physics || this.viewer.failure) return false;
    const desired = keepingChosen(edited, this.first);
    const { experiment, resources, watch, inputs } = desired;
    const viewer = this.physics.viewer(watch, this.viewer);
    const editLog = this.editLog.after(experiment, this.stepper.step, (was, is) => inputs[was] === inputs[is]);
    if (!(await this.stepper.follow(simulationOf(desired, viewer, editLog)))) return false;
    this.viewer = viewer;
    this.editLog = editLog;
    this.memoryBytes = resources.memoryBytes;
    return true;
  }
}
