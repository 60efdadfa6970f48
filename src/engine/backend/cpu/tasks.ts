/** The part of the CPU back end that every thread runs: take a task, call its kernel, and repeat. */

import { now } from '../../trace/clock';

/** A compiled module with the addresses that it works on. Its events are numbered from `firstLane`. */
export interface Kernel {
  module: WebAssembly.Module;
  addresses: Record<string, number>;
  firstLane: number;
  /** Lanes from here on only pad the last vector. */
  lanes: number;
}

export interface KernelSet {
  memory: WebAssembly.Memory;
  kernels: Kernel[];
  /** Names the driver that receives the calls. Its data is copied to each thread, but for shared memory. */
  driver?: { name: string; data: unknown };
}

/** A list of calls of one function, which the threads share out. */
export interface Tasks {
  entry: string;
  /** For each call, `width` numbers: the index of its kernel, then its arguments. */
  calls: Int32Array;
  width: number;
  /**
   * For each call, the number of calls that must have ended before it starts. Without this, the calls are independent.
   */
  after?: Int32Array;
  /** Two counters in shared memory: the calls that threads have taken, and the calls that have ended. */
  counts: Int32Array;
  /** Two times in shared memory: when this thread began and ended, if it took any call. */
  times: Float64Array;
}

export type HelperRequest =
  | { kind: 'load'; id: number; kernelSet: KernelSet; thread: number }
  | { kind: 'run'; id: number; tasks: Tasks }
  | { kind: 'unload'; id: number };

export type Functions = Record<string, (...args: number[]) => unknown>;

/** Hears of a kernel's events as they happen. */
export type KernelListener = (lane: number, step: number, code: number) => void;

/**
 * A model's time loop, which runs in every thread around its kernels. It returns the functions that tasks call, and may
 * add a listener for each kernel.
 */
export type CpuDriver<Data> = (
  kernels: Functions[],
  memory: WebAssembly.Memory,
  data: Data,
  listeners: KernelListener[],
) => Functions[];

/** The drivers of all models, by name. */
export type CpuDrivers = Record<string, CpuDriver<never>>;

const TAKEN = 0;
const ENDED = 1;
/** A thread spins this often before it sleeps, since most waits are shorter than it takes to wake a thread. */
const SPINS = 20_000;

function waitFor(counts: Int32Array, wanted: number): void {
  for (let spins = 0, ended; (ended = Atomics.load(counts, ENDED)) < wanted; spins++)
    if (spins > SPINS) Atomics.wait(counts, ENDED, ended);
}

export class TaskRunner {
  private readonly functions: Functions[];
  private events = new Float64Array(3 * 1024);
  private logged = 0;

  /** The host's own `thread` is 0. */
  constructor({ memory, kernels, driver }: KernelSet, drivers: CpuDrivers, thread = 0) {
    const listeners: KernelListener[] = [];
    const exported = kernels.map(({ module, addresses, firstLane, lanes }, i) => {
      const logEvent = (lane: number, step: number, code: number): void => {
        if (lane < lanes) this.log(firstLane + lane, step, code);
      };
      const tellDriver: KernelListener = (lane, step, code) => {
        if (lane < lanes) listeners[i](lane, step, code);
      };
      return new WebAssembly.Instance(module, { host: { memory, logEvent, tellDriver, thread, ...addresses } })
        .exports as Functions;
    });
    this.functions = driver ? drivers[driver.name](exported, memory, driver.data as never, listeners) : exported;
  }

  /** Works until no call is left, and returns the events that its own calls logged. */
  run({ entry, calls, width, after, counts, times }: Tasks): Float64Array<ArrayBuffer> {
    for (let at; (at = Atomics.add(counts, TAKEN, 1) * width) < calls.length;) {
      times[0] ||= now();
      if (after) waitFor(counts, after[at / width]);
      this.functions[calls[at]][entry](...calls.subarray(at + 1, at + width));
      if (!after) continue;
      Atomics.add(counts, ENDED, 1);
      Atomics.notify(counts, ENDED);
    }
    if (times[0] > 0) times[1] = now();
    const events = this.events.slice(0, this.logged);
    this.logged = 0;
    return events;
  }

  private log(lane: number, step: number, code: number): void {
    if (this.logged === this.events.length) {
      const full = this.events;
      (this.events = new Float64Array(2 * full.length)).set(full);
    }
    this.events[this.logged++] = lane;
    this.events[this.logged++] = step;
    this.events[this.logged++] = code;
  }
}
