/** The part of the CPU back end that every thread runs: take a task, call its kernel, and repeat. */

/** A compiled module with the addresses that it works on. Its events are numbered from `firstLane`. */
export interface Kernel {
  module: WebAssembly.Module;
  addresses: Record<string, number>;
  firstLane: number;
  /** Lanes from here on only pad the last vector. */
  lanes: number;
}

export interface Workload {
  memory: WebAssembly.Memory;
  kernels: Kernel[];
}

/** Independent calls of one exported function. */
export interface Tasks {
  entry: string;
  /** For each call, `width` numbers: the index of its kernel, then its arguments. */
  calls: Int32Array;
  width: number;
  /** On shared memory: the next call that no thread has taken. */
  next: Int32Array;
}

export type HelperRequest =
  | { kind: 'load'; id: number; workload: Workload }
  | { kind: 'run'; id: number; tasks: Tasks }
  | { kind: 'unload'; id: number };

export class TaskRunner {
  private readonly instances: WebAssembly.Instance[];
  private events: number[] = [];

  constructor({ memory, kernels }: Workload) {
    this.instances = kernels.map(({ module, addresses, firstLane, lanes }) => {
      const logEvent = (lane: number, step: number, code: number): void => {
        if (lane < lanes) this.events.push(firstLane + lane, step, code);
      };
      return new WebAssembly.Instance(module, { host: { memory, logEvent, ...addresses } });
    });
  }

  /** Works until no call is left, and returns the events that its own calls logged. */
  run({ entry, calls, width, next }: Tasks): Float64Array<ArrayBuffer> {
    for (let at; (at = Atomics.add(next, 0, 1) * width) < calls.length;) {
      (this.instances[calls[at]].exports[entry] as (...args: number[]) => void)(...calls.subarray(at + 1, at + width));
    }
    const events = Float64Array.from(this.events);
    this.events = [];
    return events;
  }
}
