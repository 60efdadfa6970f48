import { neuronDriver, type Circuit } from './neuron/cpu/driver';
import { dgDriver, type DgDriverData } from './wave/dg/cpu/driver';
import { fdDriver, type FdDriverData } from './wave/fd/cpu/driver';
import type { Functions, Listener } from './backend/cpu/tasks';

/** A time loop that runs in every thread, around a model's kernels. Its data is copied to each, but for what is shared. */
export type Driver =
  { name: 'wave'; data: FdDriverData } | { name: 'elements'; data: DgDriverData } | { name: 'neuron'; data: Circuit };

/** Gives the functions that tasks call. It may add a listener for each kernel. */
export function drive(
  driver: Driver,
  kernels: Functions[],
  memory: WebAssembly.Memory,
  listeners: Listener[],
): Functions[] {
  if (driver.name === 'neuron') return neuronDriver(kernels, memory, driver.data, listeners);
  if (driver.name === 'elements') return kernels.map((functions) => dgDriver(functions, memory, driver.data));
  return kernels.map((functions) => fdDriver(functions, memory, driver.data));
}
