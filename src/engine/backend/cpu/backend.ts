import { setImmediate, setTimeout } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import { formatScaled } from '../../../core/format';
import { Memo } from '../../../core/memo';
import { Timeline } from '../../trace/timeline';
import { startThread } from '../../system/thread';
import { assemble } from './assemble';
import { ADDRESS_LIMIT, CODE_RANGE_MB, freeCpuMemory, MAX_PAGES, PAGE } from '../../system/memory';
import { TaskRunner, type CpuDrivers, type HelperRequest, type Tasks, type KernelSet } from './tasks';

/** A memory is freed only once every thread has collected it, so memories up to this size are reused. */
const POOLED_BYTES = 2 ** 28;

class Helper {
  ready = false;
  readonly loaded = new Set<number>();
  private readonly worker: Worker;
  private readonly waiting: ((events: Float64Array) => void)[] = [];

  /** A helper's error is left unhandled: it ends the device's thread, which the engine reports. */
  constructor(
    script: string,
    private readonly thread: number,
  ) {
    this.worker = startThread(script, { resourceLimits: { codeRangeSizeMb: CODE_RANGE_MB } });
    this.worker.on('message', (events: Float64Array | null) => {
      if (events) this.waiting.shift()?.(events);
      else this.ready = true;
    });
  }

  send(request: HelperRequest): void {
    this.worker.postMessage(request);
  }

  end(): void {
    void this.worker.terminate();
  }

  run(id: number, kernelSet: KernelSet, tasks: Tasks): Promise<Float64Array> {
    if (!this.loaded.has(id)) this.send({ kind: 'load', id, kernelSet, thread: this.thread });
    this.loaded.add(id);
    this.send({ kind: 'run', id, tasks });
    return new Promise((resolve) => this.waiting.push(resolve));
  }
}

export interface WorkerPool {
  /** Runs the calls on up to `threads` threads, and returns each thread's events. */
  run(entry: string, calls: Int32Array, width: number, threads: number, after?: Int32Array): Promise<Float64Array[]>;
  release(withMemory: boolean): void;
}

/** The CPU as a device: this thread and its helpers, working on shared WebAssembly memory. */
export class CpuBackend {
  readonly kind = 'cpu';
  readonly timeline = new Timeline();
  private readonly helpers: Helper[] = [];
  private readonly modules = new Memo<Promise<WebAssembly.Module>>(128);
  private readonly spareMemories: WebAssembly.Memory[] = [];
  private pools = 0;
  private closed = false;

  constructor(
    readonly threads: number,
    private readonly helperScript: string,
    private readonly drivers: CpuDrivers,
  ) {}

  compile(key: string, print: () => string): Promise<WebAssembly.Module> {
    return this.modules.get(key, () => assemble(print()));
  }

  availableBytes(bytes: number): Promise<number> {
    return Promise.resolve(Math.min(bytes, freeCpuMemory()));
  }

  /** Returns a shared memory. It may be a reused one, so its contents are not zeroed. */
  allocate(bytes: number, limit = PAGE * MAX_PAGES): WebAssembly.Memory {
    if (bytes > limit) {
      throw new Error(
        `This needs ${formatScaled(bytes, 'B')}, and the CPU's limit is ${formatScaled(limit, 'B')}. Make the run smaller, or use a GPU.`,
      );
    }
    if (ADDRESS_LIMIT < Infinity) return this.allocateExactly(bytes);
    const memory = this.spareMemories.pop() ?? new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES, shared: true });
    memory.grow(Math.max(0, Math.ceil((bytes - memory.buffer.byteLength) / PAGE)));
    return memory;
  }

  /** Starts helpers ahead of need. Until one is ready, the others do its share. */
  warm(threads: number): void {
    if (this.closed) return;
    while (this.helpers.length < Math.min(threads, this.threads) - 1)
      this.helpers.push(new Helper(this.helperScript, this.helpers.length + 1));
  }

  async allReady(): Promise<void> {
    this.warm(this.threads);
    while (!this.helpers.every(({ ready }) => ready)) await setTimeout(5);
  }

  workerPool(kernelSet: KernelSet): WorkerPool {
    const id = this.pools++;
    const runner = new TaskRunner(kernelSet, this.drivers);
    return {
      run: async (entry, calls, width, threads, after) => {
        this.warm(threads);
        const helpers = this.helpers.filter(({ ready }) => ready).slice(0, threads - 1);
        const shared = new SharedArrayBuffer(8 + 16 * (helpers.length + 1));
        const counts = new Int32Array(shared, 0, 2);
        const [own, ...others] = Array.from({ length: helpers.length + 1 }, (_, i): Tasks => ({
          entry,
          calls,
          width,
          after,
          counts,
          times: new Float64Array(shared, 8 + 16 * i, 2),
        }));
        const theirs = helpers.map((helper, i) => helper.run(id, kernelSet, others[i]));
        // While the helpers start, this thread is free to store the previous batch and read its messages.
        await setImmediate();
        // A helper that was ended in mid-call would be waited for without end.
        if (this.closed) throw new Error('the device was closed');
        const events = [runner.run(own), ...(await Promise.all(theirs))];
        this.note([own, ...others]);
        return events;
      },
      release: (withMemory) => {
        for (const helper of this.helpers) if (helper.loaded.delete(id)) helper.send({ kind: 'unload', id });
        const pooled = kernelSet.memory.buffer.byteLength <= POOLED_BYTES || ADDRESS_LIMIT < Infinity;
        if (withMemory && pooled) this.spareMemories.push(kernelSet.memory);
      },
    };
  }

  /** Ends the helpers. Only an in-process host needs this, since helpers end with the thread that started them. */
  close(): void {
    this.closed = true;
    for (const helper of this.helpers) helper.end();
  }

  /** Allocates under a limit on address space. A memory reserves all that it may grow to, so these cannot grow. */
  private allocateExactly(bytes: number): WebAssembly.Memory {
    const spare = this.spareMemories.findIndex(({ buffer }) => buffer.byteLength >= bytes);
    if (spare >= 0) return this.spareMemories.splice(spare, 1)[0];
    // The spare memories are too small, and V8 would collect them only when the address space is already full.
    if (this.spareMemories.length > 0) {
      this.spareMemories.length = 0;
      globalThis.gc?.();
    }
    const pages = Math.max(Math.ceil(bytes / PAGE), 1);
    return new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true });
  }

  /** Notes the time from the start of the first thread until the end of the last as computing. */
  private note(ofThreads: Tasks[]): void {
    let start = Infinity;
    let end = 0;
    let worked = 0;
    for (const { times } of ofThreads) {
      if (times[0] === 0) continue;
      start = Math.min(start, times[0]);
      end = Math.max(end, times[1]);
      worked = worked + times[1] - times[0];
    }
    this.timeline.launched(1);
    if (end > start) this.timeline.note({ activity: 'compute', start, end, breadth: worked / (end - start) });
  }
}
