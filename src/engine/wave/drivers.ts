import type { CpuDriver, Functions } from '../backend/cpu/tasks';
import { dgDriver } from './dg/cpu/driver';
import { fdDriver } from './fd/cpu/driver';

const perKernel =
  <Data>(drive: (kernel: Functions, memory: WebAssembly.Memory, data: Data) => Functions): CpuDriver<Data> =>
  (kernels, memory, data) =>
    kernels.map((kernel) => drive(kernel, memory, data));

/** The time loops that CPU threads run around the wave kernels. */
export const waveDrivers = { wave: perKernel(fdDriver), elements: perKernel(dgDriver) };
