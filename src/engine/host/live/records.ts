import type { DeviceRecord } from '../../../core/profile/record';
import type { Backend } from '../../solver';
import { now } from '../../trace/clock';
import { beginRecord, dropRecord, endRecord, type Done } from '../records';
import type { OpenRecord } from '../../trace/timeline';

const RECORD_MS = 500;
const KEPT = 10;

/** The last few seconds of a live run, as records that follow each other. */
export class LiveRecords {
  private open: OpenRecord | undefined;
  private steps = 0;
  private kept: DeviceRecord[] = [];
  private changed = false;

  constructor(private readonly backend: Backend) {}

  /** Forgets the past, which says nothing of a run that has been edited or paused. */
  stop(): void {
    if (this.open) dropRecord(this.open);
    [this.open, this.steps, this.kept, this.changed] = [undefined, 0, [], false];
  }

  start(): void {
    this.open ??= beginRecord(this.backend);
  }

  /** Records end where a batch does, so that each has the steps that it timed. */
  took(done: Done): void {
    const { open, kept, backend } = this;
    if (!open || done.steps === 0) return;
    this.steps += done.steps;
    if (now() - open.start < RECORD_MS) return;
    endRecord(backend, open, { ...done, steps: this.steps }).then(
      (record) => {
        if (kept.push(record) > KEPT) kept.shift();
        this.changed = kept === this.kept;
      },
      () => dropRecord(open),
    );
    [this.open, this.steps] = [beginRecord(backend), 0];
  }

  /** All of them, if there is a new one. */
  news(): DeviceRecord[] | undefined {
    const { changed } = this;
    this.changed = false;
    return changed ? this.kept : undefined;
  }
}
