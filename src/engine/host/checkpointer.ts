/** Writes the checkpoints of one launch, as often as their cost allows. */
import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '../../core/problem';
import { ArrayWriter } from '../store/arrays';
import {
  checkpointAt,
  flush,
  isIntact,
  COSTLY_SECONDS,
  writeCheckpoint,
  type Checkpoint,
  type CheckpointHeader,
} from '../store/checkpoint';
import { isDiskFull } from '../store/disk';
import type { SpoolWriter } from '../store/spool';
import type { LaunchRequest } from './protocol';

/** The interval between checkpoints is this many times as long as the last one took to write, and at least a second. */
const INTERVAL_PER_COST = 40;
const LEAST_MS = 1000;
/** The assumed speed of writing, from which the cost of the first checkpoint is estimated. */
const BYTES_A_MS = 5e5;

export class Checkpointer {
  /** The checkpoint that the launch goes on from. */
  readonly from: Checkpoint | undefined;
  readonly arrays: ArrayWriter;
  private costMs: number;
  private since: number | undefined;
  private flushed = new Map<string, number>();
  private failed = false;

  constructor(
    private readonly request: LaunchRequest,
    private readonly rows: SpoolWriter,
    private readonly notice: (message: string) => void,
  ) {
    const { from, folder, resources, points } = request;
    this.arrays = new ArrayWriter(folder);
    this.costMs = (resources.memoryBytes * points.length) / BYTES_A_MS;
    if (!from) return;
    this.from = existsSync(from) && isIntact(from) ? checkpointAt(from) : undefined;
    if (this.from) {
      rows.adopt(this.from.spool, this.from.extents);
      this.arrays.adopt(join(dirname(from), this.from.spool), this.from.arrays);
    } else {
      notice('A checkpoint is damaged, so its points start again.');
    }
  }

  /**
   * Whether a checkpoint is due. The interval starts at the first call, which should follow the first batch, since a
   * driver may compile in that.
   */
  get due(): boolean {
    const { checkpoint, checkpointSeconds } = this.request;
    if (!checkpoint) return false;
    const now = performance.now();
    const usual = Math.max(INTERVAL_PER_COST * this.costMs, LEAST_MS);
    return now - (this.since ??= now) >= (checkpointSeconds === undefined ? usual : 1000 * checkpointSeconds);
  }

  /** No batch may be under way. A full disk only gives a warning, since it may still have space for the results. */
  async write(
    state: Pick<CheckpointHeader, 'step' | 'plannedAt' | 'stop' | 'seconds'>,
    chunks: Parameters<typeof writeCheckpoint>[2],
    proceed: () => boolean,
  ): Promise<void> {
    const { checkpoint, points, resources, spool, from } = this.request;
    if (!checkpoint) return;
    const started = performance.now();
    const arrays = [...this.arrays.lengths];
    const work = state.step * resources.nodes * points.length;
    const head = {
      ...state,
      points,
      kind: checkpoint.kind,
      work,
      spool: basename(spool),
      extents: this.rows.extents,
      arrays,
    };
    if (state.seconds >= COSTLY_SECONDS) await this.flushOutput();
    try {
      if ((await writeCheckpoint(checkpoint.file, head, chunks, proceed)) && from) rmSync(from, { force: true });
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      if (!this.failed)
        this.notice(`There is no room for a checkpoint (${messageOf(error)}). The run goes on without.`);
      this.failed = true;
    }
    this.since = performance.now();
    this.costMs = this.since - started;
  }

  /** Flushes the rows and arrays that a checkpoint refers to, so that it outlasts a power cut. */
  private async flushOutput(): Promise<void> {
    for (const file of this.rows.written) await flush(file);
    for (const [file, bytes] of this.arrays.lengths)
      if (this.flushed.get(file) !== bytes) await flush(join(this.request.folder, file));
    this.flushed = new Map(this.arrays.lengths);
  }
}
