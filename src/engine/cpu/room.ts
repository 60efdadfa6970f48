import { totalmem } from 'node:os';

export const PAGE = 2 ** 16;
/** What one WebAssembly memory can address. */
export const MAX_PAGES = 2 ** 16;

/** The main memory that a solver may take: most of the machine's, or of what a container or a batch job allows. */
export const hostRoom = (): number => 0.8 * Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** It leaves a twentieth of the address space for the padding of rows, and for signals and samples. */
export const cpuRoom = (): number => Math.min(hostRoom(), 0.95 * PAGE * MAX_PAGES);
