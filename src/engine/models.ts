import type { Experiment } from '../core/experiment/experiment';
import { neuronPhysics } from './neuron/physics';
import type { Physics } from './solver';
import { wavePhysics } from './wave/physics';

const PHYSICS: Record<string, Physics> = { neuron: neuronPhysics, wave: wavePhysics };

export const physicsOf = ({ model }: Experiment): Physics => PHYSICS[model.name];
