import { existsSync, readFileSync } from 'node:fs';
import { totalmem } from 'node:os';

export const PAGE = 2 ** 16;
/** What one WebAssembly memory can address. */
export const MAX_PAGES = 2 ** 16;

/** The address space for a computing thread's compiled JavaScript. Node would reserve 512 MB. */
export const CODE_RANGE_MB = 32;
/** The address space that a computing thread takes, with its stack and heap. */
const THREAD_BYTES = (CODE_RANGE_MB + 16) * 2 ** 20;
/** The address space that Node itself and the writer's thread take. */
const NODE_BYTES = 2 ** 31;
/** Under a limit on address space, computing threads may take this share of it. */
const THREADS_SHARE = 1 / 4;

function readAddressLimit(): number {
  const file = '/proc/self/limits';
  const limit = existsSync(file) && /^Max address space +(\d+)/m.exec(readFileSync(file, 'utf8'));
  return limit ? Number(limit[1]) : Infinity;
}

/** The bytes of address space that `ulimit -v` allows this process. Only Linux enforces it. */
export const ADDRESS_LIMIT = readAddressLimit();

export const MOST_THREADS = Math.max(Math.floor((THREADS_SHARE * ADDRESS_LIMIT) / THREAD_BYTES), 1);

/** The main memory that a solver may take: most of the machine's, or of what a container or a batch job allows. */
export function hostRoom(): number {
  const addressable = Math.max((1 - THREADS_SHARE) * ADDRESS_LIMIT - NODE_BYTES, 2 ** 27);
  return 0.8 * Math.min(totalmem(), process.constrainedMemory() || Infinity, addressable);
}

/** It leaves a twentieth of the address space for the padding of rows, and for signals and samples. */
export const cpuRoom = (): number => Math.min(hostRoom(), 0.95 * PAGE * MAX_PAGES);
