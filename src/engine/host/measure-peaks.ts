/** Measures what a device can do at most, with a copy kernel and a multiply-add kernel. */
import wat from '../../../kernels/peaks/peaks.wat?raw';
import wgsl from '../../../kernels/peaks/peaks.wgsl?raw';
import type { Peaks } from '../../core/profile/record';
import { range } from '../../core/range';
import { fillTemplate } from '../compiler/wat';
import type { CpuBackend } from '../backend/cpu/backend';
import type { GpuBackend } from '../backend/gpu/backend';
import type { Backend } from '../solver';
import { now } from '../trace/clock';

/** A round of timing is long beside a timer's tick and the time that a GPU takes to reach full speed. */
const ROUND_MS = 60;
const ROUNDS = 3;
const MOST_REPEATS = 2 ** 14;
/** The size of a copy's source and of its target, which is well past the caches. */
const COPY_BYTES = { most: 2 ** 29, least: 2 ** 27 };

const GPU_TURNS = 256;
/** Each turn of the kernel's loop has four chains of eight multiply-adds on four values. */
const INVOCATION_FLOPS = GPU_TURNS * 4 * 8 * 2 * 4;
const GROUP = 64;
/**
 * An invocation of the peak kernel has many independent chains. A solver's has about one, so it needs this many times
 * the invocations.
 */
const LATENCY = 4;

/** The CPU kernel has as many independent chains as fit in registers. */
const CPU_CHAINS = 12;
const CPU_TURNS = 2 ** 16;
const CHUNK_BYTES = 2 ** 20;

/** Returns the least seconds that one repeat takes. `run` returns the milliseconds of a given number of repeats. */
async function best(run: (repeats: number) => Promise<number>): Promise<number> {
  let repeats = 1;
  let least = Infinity;
  for (let rounds = 0; rounds < ROUNDS;) {
    const ms = await run(repeats);
    if (ms < ROUND_MS / 2 && repeats < MOST_REPEATS)
      repeats = Math.min(Math.ceil(repeats * Math.min(ROUND_MS / ms, 16)), MOST_REPEATS);
    else {
      least = Math.min(least, ms / repeats);
      rounds = rounds + 1;
    }
  }
  return least / 1000;
}

async function gpuPeaks(backend: GpuBackend): Promise<Peaks> {
  const { device, software } = backend;
  const wanted = Math.min(software ? COPY_BYTES.least : COPY_BYTES.most, backend.maxBytes);
  const vectors = GROUP * Math.floor((await backend.availableBytes(2 * wanted)) / 32 / GROUP);
  if (vectors === 0) throw new Error('The GPU has no memory free.');
  const { layout, pipelines } = await backend.compile(
    'peaks',
    () => `const TURNS = ${GPU_TURNS};\n${wgsl}`,
    ['storage', 'storage'],
    ['scramble', 'copy', 'multiplyAdd'],
  );
  const buffers = range(2).map(() => backend.storage(16 * vectors, 'The test of memory'));
  const bound = backend.bind(layout, buffers);
  const run = async (entry: keyof typeof pipelines, invocations: number, repeats: number): Promise<number> => {
    const encoder = device.createCommandEncoder();
    const pass = backend.beginPass(encoder, 'compute');
    pass.setBindGroup(0, bound);
    backend.dispatch(pass, pipelines[entry], invocations, GROUP, repeats);
    pass.end();
    backend.submit(encoder);
    const start = now();
    await device.queue.onSubmittedWorkDone();
    backend.check();
    return now() - start;
  };
  try {
    await run('scramble', vectors, 1);
    const many = Math.min(software ? 2 ** 12 : 2 ** 20, vectors);
    const flopsPerSecond = (many * INVOCATION_FLOPS) / (await best((repeats) => run('multiplyAdd', many, repeats)));
    const alone = INVOCATION_FLOPS / (await best((repeats) => run('multiplyAdd', GROUP, repeats)));
    return {
      bytesPerSecond: (32 * vectors) / (await best((repeats) => run('copy', vectors, repeats))),
      flopsPerSecond,
      launchSeconds: await best((repeats) => run('copy', GROUP, repeats)),
      breadth: Math.round((LATENCY * flopsPerSecond) / alone),
    };
  } finally {
    for (const buffer of buffers) buffer.destroy();
  }
}

function printPeaks(): string {
  const each = (print: (x: string, offset: number) => string): string =>
    range(CPU_CHAINS)
      .map((i) => print(`$x${i}`, 16 * i))
      .join('\n');
  return fillTemplate(wat, {
    locals: each((x) => `(local ${x} v128)`),
    loads: each((x, offset) => `(local.set ${x} (v128.load offset=${offset} (local.get $from)))`),
    steps: each((x) => `(local.set ${x} (f32x4.add (f32x4.mul (local.get ${x}) (local.get ${x})) (local.get $c)))`),
    stores: each((x, offset) => `(v128.store offset=${offset} (local.get $to) (local.get ${x}))`),
  });
}

async function cpuPeaks(backend: CpuBackend): Promise<Peaks> {
  const { threads } = backend;
  const wanted = Math.min(Math.max(threads * 2 ** 25, COPY_BYTES.least), COPY_BYTES.most);
  const chunks = Math.floor((await backend.availableBytes(2 * wanted)) / 2 / CHUNK_BYTES);
  const bytes = chunks * CHUNK_BYTES;
  const [module] = await Promise.all([backend.compile('peaks', printPeaks), backend.allReady()]);
  const memory = backend.allocate(2 * bytes);
  const values = new Float32Array(memory.buffer, 0, bytes / 2);
  for (let i = 0; i < CHUNK_BYTES / 4; i++) values[i] = 0.25 + Math.random() / 2;
  for (let filled = CHUNK_BYTES / 4; filled < values.length; filled *= 2) values.copyWithin(filled, 0, filled);
  const pool = backend.workerPool({ memory, kernels: [{ module, addresses: {}, firstLane: 0, lanes: 0 }] });
  const timed = (entry: string, count: number, amount: number): Promise<number> => {
    const offsets = range(count).map((i) => (i % chunks) * CHUNK_BYTES);
    const calls = Int32Array.from(offsets.flatMap((offset) => [0, offset, bytes + offset, amount]));
    return best(async (repeats) => {
      const start = now();
      for (let i = 0; i < repeats; i++) await pool.run(entry, calls, 4, threads);
      return now() - start;
    });
  };
  try {
    const calls = 64 * threads;
    return {
      flopsPerSecond: (calls * CPU_TURNS * CPU_CHAINS * 2 * 4) / (await timed('multiplyAdd', calls, CPU_TURNS)),
      bytesPerSecond: (2 * bytes) / (await timed('copy', chunks, CHUNK_BYTES)),
      launchSeconds: await timed('copy', threads, 64),
      breadth: threads,
    };
  } finally {
    pool.release(false);
  }
}

export const measurePeaks = (backend: Backend): Promise<Peaks> =>
  backend.kind === 'cpu' ? cpuPeaks(backend) : gpuPeaks(backend);
