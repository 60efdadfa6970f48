import { existsSync, readFileSync } from 'node:fs';
import { totalmem } from 'node:os';

export const PAGE = 2 ** 16;
/** The most pages that one WebAssembly memory can address. */
export const MAX_PAGES = 2 ** 16;

/** The address space for a computing thread's compiled JavaScript. Node would reserve 512 MB. */
export const CODE_RANGE_MB = 32;
/** The address space that a computing thread takes, with its stack and heap. */
const THREAD_BYTES = 2 * CODE_RANGE_MB * 2 ** 20;
/** The address space that the program takes: 1 GiB for Node, 2 for the assembler, and a half for the writer's thread. */
const PROGRAM_BYTES = 3.6 * 2 ** 30;

function readAddressLimit(): number {
  const file = '/proc/self/limits';
  const limit = existsSync(file) && /^Max address space +(\d+)/m.exec(readFileSync(file, 'utf8'));
  return limit ? Number(limit[1]) : Infinity;
}

/** The bytes of address space that `ulimit -v` allows this process. Only Linux enforces it. */
export const ADDRESS_LIMIT = readAddressLimit();

/** Computing threads may take a third of what the program leaves, and solvers the rest. */
const SPARE_BYTES = Math.max(ADDRESS_LIMIT - PROGRAM_BYTES, 2 ** 28);

export const MOST_THREADS = Math.floor(SPARE_BYTES / 3 / THREAD_BYTES);

/** The main memory that a solver may take: most of the machine's, or of what a container or a batch job allows. */
export const freeHostMemory = (): number =>
  0.8 * Math.min(totalmem(), process.constrainedMemory() || Infinity, (2 / 3) * SPARE_BYTES);

/**
 * The memory that a CPU solver may take. A twentieth of its address space is left for the padding of rows, and for
 * signals and samples.
 */
export const freeCpuMemory = (): number => Math.min(freeHostMemory(), 0.95 * PAGE * MAX_PAGES);
