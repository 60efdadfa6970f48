import type { DeviceRecord } from '../../../core/profile/record';
import type { Backend } from '../../solver';
import { now } from '../../trace/clock';
import { beginRecord, dropRecord, endRecord, type StepsTaken } from '../records';
import type { OpenRecord } from '../../trace/timeline';

const RECORD_MS = 500;
const KEPT = 10;

/** Keeps the last few seconds of a live run as consecutive profile records. */
export class LiveRecords {
  private open: OpenRecord | undefined;
  private steps = 0;
  private kept: DeviceRecord[] = [];
  private changed = false;

  constructor(private readonly backend: Backend) {}

  /** Drops the records, which no longer describe a run that has been edited or paused. */
  stop(): void {
    if (this.open) dropRecord(this.open);
    this.open = undefined;
    this.steps = 0;
    this.kept = [];
    this.changed = false;
  }

  start(): void {
    this.open ??= beginRecord(this.backend);
  }

  /** Counts a finished batch. A record ends where a batch does, so that it has the steps that it timed. */
  took(done: StepsTaken): void {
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
    this.open = beginRecord(backend);
    this.steps = 0;
  }

  /** Returns all kept records if one has been added since the last call. */
  takeIfChanged(): DeviceRecord[] | undefined {
    const { changed } = this;
    this.changed = false;
    return changed ? this.kept : undefined;
  }
}
