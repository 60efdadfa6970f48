import type { Experiment } from '../core/experiment/experiment';
import { neuronPhysics } from './neuron/physics';
import type { Physics } from './solver';

const PHYSICS: Record<string, Physics> = { neuron: neuronPhysics };

export const physicsOf = ({ model }: Experiment): Physics => PHYSICS[model.name];
