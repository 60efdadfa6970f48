/** Hands a job's points to its devices, as launches. */
import { join } from 'node:path';
import type { Loaded } from '../core/experiment/load';
import type { Shape } from '../core/experiment/shapes';
import type { DeviceInfo, PointResults } from '../core/messages';
import type { Yardstick } from '../core/model';
import { InputError, messageOf } from '../core/problem';
import { unlessAborted } from './abort';
import type { Connection } from './devices/connection';
import type { Devices } from './devices/devices';
import { pointCount } from './devices/room';
import type { LaunchRequest, LaunchResult } from './host/protocol';
import type { FinishedLaunch } from './store/assemble';

/** A device that says nothing for this long is taken to have hung. */
const SILENCE_MS = 120_000;
/** And this much longer for each element, since setting up a huge grid, or writing it out, takes minutes. */
const SILENCE_MS_A_LANE = 1e-3;
const MAX_LAUNCH_BYTES = 2 ** 29;
const MAX_LAUNCH_SAMPLES = 2 ** 20;
/** A device's process is started this many times for one launch before the launch is given up. */
const ATTEMPTS = 2;

export interface Listener {
  signal: AbortSignal;
  /** Element-steps so far. */
  progress(work: number): void;
  results(results: PointResults): void;
  notice(message: string): void;
}

interface Piece extends Shape {
  /** Element-steps of one point. */
  work: number;
}

/** Enough lanes to fill the device. More only while a launch stays short, so that results come in steadily. */
function pointsPerLaunch({ outline }: Shape, { filling }: Yardstick, device: DeviceInfo, threads: number): number {
  const [enough, briefWork] =
    device.kind === 'gpu' && !device.software ? [filling.gpu, 2e10] : [filling.thread * threads, 1e8 * threads];
  const lanes = Math.min(Math.max(enough, briefWork / outline.steps), 2 * filling.gpu);
  const bounds = [
    Math.max(lanes / outline.lanes, threads / (outline.threads ?? Infinity)),
    MAX_LAUNCH_SAMPLES / outline.sampleWidth,
    MAX_LAUNCH_BYTES / outline.memoryBytes,
  ];
  return Math.max(1, Math.floor(Math.min(...bounds)));
}

let jobs = 0;

export class Scheduler {
  private readonly job = jobs++;
  private readonly waiting: Shape[];
  private readonly finished: FinishedLaunch[] = [];
  private readonly underWay = new Map<Piece, number>();
  private finishedWork = 0;

  constructor(
    private readonly devices: Devices,
    private readonly loaded: Loaded,
    private readonly common: Pick<LaunchRequest, 'experiment' | 'inputs' | 'folder'>,
    private readonly listener: Listener,
  ) {
    this.waiting = loaded.shapes.toReversed();
  }

  /**
   * Each device takes more as it finishes. A cancelled launch is not waited for, so the names of spool files
   * are this job's alone.
   */
  async run(chosen: DeviceInfo[]): Promise<FinishedLaunch[]> {
    const share = Math.ceil(pointCount(this.loaded) / chosen.length);
    const outcomes = await Promise.allSettled(
      chosen.map(async (device, i) => {
        const copy = chosen.slice(0, i).filter(({ id }) => id === device.id).length;
        for (let piece; (piece = this.take(device, share));)
          await this.runPiece(piece, device, copy, join(this.common.folder, `spool-${this.job}-${i}`));
      }),
    );
    this.listener.signal.throwIfAborted();
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    return this.finished;
  }

  private take(device: DeviceInfo, share: number): Piece | undefined {
    const shape = this.waiting.pop();
    if (!shape || this.listener.signal.aborted) return undefined;
    const { points, outline } = shape;
    const most = Math.min(
      pointsPerLaunch(shape, this.loaded.experiment.model.yardstick, device, this.devices.threads),
      share,
    );
    const count = Math.ceil(points.length / Math.ceil(points.length / most));
    if (count < points.length) this.waiting.push({ outline, points: points.subarray(count) });
    return { outline, points: points.slice(0, count), work: outline.steps * outline.lanes };
  }

  private async runPiece(piece: Piece, device: DeviceInfo, copy: number, spool: string): Promise<void> {
    const { points, outline, work } = piece;
    const request = { ...this.common, job: this.job, points, outline, spool };
    let result: LaunchResult | undefined;
    for (let attempt = 1; !result && !this.listener.signal.aborted; attempt++) {
      const connection = await this.devices.open(device, copy);
      try {
        result = await this.launch(connection, piece, request);
      } catch (error) {
        // A device that is still there refused the work, or the disk did; trying again would not help.
        if (!connection.closed) {
          this.waiting.length = 0;
          throw error;
        }
        if (attempt === ATTEMPTS) result = this.failed(points, messageOf(error));
        else
          this.listener.notice(`${device.name}: ${messageOf(error)}. It is started again, and its work is repeated.`);
      }
    }
    this.underWay.delete(piece);
    if (!result) return;
    this.finished.push({ ...result, spool, device: device.id, dt: outline.dt, work });
    this.finishedWork += work * points.length;
    this.report();
    this.listener.results({ points, measures: result.measures, failures: result.failures });
  }

  private async launch(
    connection: Connection,
    piece: Piece,
    request: LaunchRequest,
  ): Promise<LaunchResult | undefined> {
    const { signal } = this.listener;
    if (signal.aborted) return undefined;
    const patience = SILENCE_MS + SILENCE_MS_A_LANE * piece.outline.lanes;
    const watchdog = setTimeout(
      () => connection.fail(`it did not answer for ${Math.round(patience / 1000)} s`),
      patience,
    );
    const cancel = (): void => connection.tell((api) => api.cancel(this.job));
    const progress = (job: number, share: number): void => {
      if (job !== this.job) return;
      watchdog.refresh();
      this.underWay.set(piece, share * piece.work * piece.points.length);
      this.report();
    };
    signal.addEventListener('abort', cancel);
    connection.on('progress', progress);
    try {
      const result = await unlessAborted(connection.api.launch(request), signal);
      if (Array.isArray(result)) throw new InputError(result);
      return result;
    } finally {
      clearTimeout(watchdog);
      signal.removeEventListener('abort', cancel);
      connection.off('progress', progress);
    }
  }

  private failed(points: Uint32Array, cause: string): LaunchResult {
    const { model, settings } = this.loaded.experiment;
    const failures = Array.from(points, (point) => ({ point, status: 'failed' as const, cause }));
    const measures = new Float64Array(points.length * model.measures(settings).length).fill(NaN);
    return { points, failures, measures, extents: model.tables(settings).map(() => []), seconds: NaN };
  }

  private report(): void {
    this.listener.progress([...this.underWay.values()].reduce((sum, work) => sum + work, this.finishedWork));
  }
}
