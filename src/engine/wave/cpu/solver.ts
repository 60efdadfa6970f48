import { emit, type WavePlan } from '../../../core/wave/plan';
import type { CpuBackend } from '../../backend/cpu/backend';
import { batchOf, excerptsOf, lengthOf, type Excerpt, type WaveBatch, type WaveSolver } from '../batch';
import { floats, type Floats } from '../floats';
import type { CpuPart } from '../method';
import { methodOf } from '../methods';
import type { Exchange, Mosaic } from '../mosaic';
import { toSave } from '../pieces';
import { place, serves, type WaveSeat } from '../placement';
import { restoring, type WaveState } from '../state';
import { copyAll, packing, reversed, totalLength, type Strip } from '../strips';
import { wire, type Wiring } from '../wiring';

const MAX_BATCH_STEPS = 2 ** 20;

const sharedFloats = (length: number): Float64Array => new Float64Array(new SharedArrayBuffer(8 * length));

/** The blocks take turns, and all threads work on each. */
export class CpuSolver implements WaveSolver {
  private wiring: Wiring & { signals: Float64Array; samples: Float64Array };
  private queue: Promise<unknown> = Promise.resolve();
  private step = 0;
  /** The blocks' copies of each other's cells are out of date. */
  private stale = true;

  static async create(backend: CpuBackend, plan: WavePlan, state?: WaveState, seat?: WaveSeat): Promise<CpuSolver> {
    const mosaic = await place<Floats, CpuPart>(backend, plan, seat, (block) =>
      methodOf(plan).cpu(backend, plan, block),
    );
    try {
      return new CpuSolver(backend, plan, mosaic, seat, state);
    } catch (error) {
      for (const part of mosaic.parts) part.dispose();
      throw error;
    }
  }

  private constructor(
    private readonly backend: CpuBackend,
    private plan: WavePlan,
    private readonly mosaic: Mosaic<Floats, CpuPart>,
    private readonly seat: WaveSeat | undefined,
    state: WaveState | undefined,
  ) {
    this.step = state?.step ?? 0;
    if (state) this.restore(state);
    else for (const part of mosaic.parts) part.paintInitial(plan);
    this.paintMedia();
    this.wiring = this.wire();
  }

  get grain(): number {
    const { depth, ticks, parts } = this.mosaic;
    return Math.ceil((depth < Infinity ? depth : parts[0].grain) / ticks);
  }

  get stepsAlone(): number {
    return this.mosaic.depth / this.mosaic.ticks;
  }

  get maxSteps(): number {
    return this.wiring.capacity.steps;
  }

  private get tick(): number {
    return this.step * this.mosaic.ticks;
  }

  advance(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const batch = this.queue.then(() => this.run(steps, withSnapshot));
    this.queue = batch;
    return batch;
  }

  update(plan: WavePlan): boolean {
    if (!serves(this.backend, this.mosaic, this.seat, this.plan, plan)) return false;
    const repaint = plan.mediaKey !== this.plan.mediaKey;
    this.plan = plan;
    if (repaint) this.paintMedia();
    this.wiring = this.wire();
    return true;
  }

  read(excerpt: Excerpt): Promise<Floats> {
    return Promise.resolve(this.gather([excerpt]));
  }

  restore(state: WaveState): void {
    for (const part of this.mosaic.parts) copyAll(restoring(part, this.tick, state));
    this.stale = true;
  }

  save(only?: string[], piece?: number): Promise<WaveState> {
    const patches = toSave(this.mosaic.parts, this.tick, only, piece).map(({ patch, strip }) => ({
      ...patch,
      values: this.pack([strip]),
    }));
    return Promise.resolve({ step: this.step, patches });
  }

  dispose(): void {
    const dispose = (): void => this.mosaic.parts.forEach((part) => part.dispose());
    this.queue.then(dispose, dispose);
  }

  private paintMedia(): void {
    for (const part of this.mosaic.parts) part.paintMedia(this.plan, this.tick);
    this.stale = true;
  }

  private wire(): CpuSolver['wiring'] {
    const wiring = wire(this.plan, this.mosaic.parts, MAX_BATCH_STEPS);
    const { capacity, positionOfPart, firstParts } = wiring;
    const [signals, samples] = [sharedFloats(capacity.signals), sharedFloats(capacity.samples)];
    this.mosaic.parts.forEach((part, i) =>
      part.connect({ signals, samples, parts: positionOfPart.length, firstPart: firstParts[i] }),
    );
    return { ...wiring, signals, samples };
  }

  private async run(steps: number, withSnapshot: boolean): Promise<WaveBatch> {
    const { plan, mosaic } = this;
    const { signals, samples, positionOfPart } = this.wiring;
    const [start, end] = [this.step, this.step + steps];
    emit(plan, start, end, signals);
    for (const { leg, exchange } of mosaic.legs(start, end, this.stale)) {
      if (leg) for (const part of mosaic.rim) await part.advance(leg);
      if (exchange) this.send(exchange);
      if (leg) for (const part of mosaic.core) await part.advance(leg);
      if (exchange) await this.receive(exchange);
    }
    [this.step, this.stale] = [end, false];
    const batch = batchOf(plan, positionOfPart, start, end, samples);
    return withSnapshot ? { ...batch, snapshot: this.gather(excerptsOf(plan)) } : batch;
  }

  private send({ outgoing }: Exchange<Floats>): void {
    for (const [peer, strips] of outgoing) {
      const values = this.backend.timeline.during('transfer', () => this.pack(strips));
      this.seat?.transport.send(peer, values);
    }
  }

  private async receive({ local, incoming }: Exchange<Floats>): Promise<void> {
    const { timeline } = this.backend;
    if (local.length > 0) timeline.during('transfer', () => copyAll(local));
    for (const [peer, strips] of incoming) {
      const values = await this.seat?.transport.receive(peer);
      if (values) timeline.during('transfer', () => copyAll(reversed(packing(strips, values))));
    }
  }

  private pack(strips: Strip<Floats>[]): Floats {
    const values = floats(this.plan, totalLength(strips));
    copyAll(packing(strips, values));
    return values;
  }

  private gather(excerpts: Excerpt[]): Floats {
    const into = floats(
      this.plan,
      excerpts.reduce((sum, excerpt) => sum + lengthOf(excerpt), 0),
    );
    let at = 0;
    for (const excerpt of excerpts) {
      const own = into.subarray(at, (at += lengthOf(excerpt)));
      for (const part of this.mosaic.parts) part.excerpt(excerpt, this.tick, own);
    }
    return into;
  }
}
