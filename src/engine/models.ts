/**
 * The engine's one registry of models. Each part is imported on demand, so that a host loads only the model that it
 * runs, and a CPU helper thread loads only the drivers.
 */
import type { Experiment } from '../core/experiment/experiment';
import type { CpuDrivers } from './backend/cpu/tasks';
import type { Physics } from './solver';

const MODELS: Record<string, { physics(): Promise<Physics>; drivers(): Promise<CpuDrivers> }> = {
  neuron: {
    physics: async () => (await import('./neuron/physics')).neuronPhysics,
    drivers: async () => ({ neuron: (await import('./neuron/cpu/driver')).neuronDriver }),
  },
  wave: {
    physics: async () => (await import('./wave/physics')).wavePhysics,
    drivers: async () => (await import('./wave/drivers')).waveDrivers,
  },
};

export const loadPhysics = ({ model }: Experiment): Promise<Physics> => MODELS[model.name].physics();

export async function loadCpuDrivers(): Promise<CpuDrivers> {
  const ofModels = await Promise.all(Object.values(MODELS).map((model) => model.drivers()));
  return Object.fromEntries(ofModels.flatMap((drivers) => Object.entries(drivers)));
}
