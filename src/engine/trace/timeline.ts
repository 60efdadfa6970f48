/** What a device does when it is not idle. */
export type Activity = 'compute' | 'transfer';

/** What one device has been doing. */
export class Timeline {
  /** Does work on this thread, which the device waits for. */
  during<T>(_activity: Activity, work: () => T): T {
    return work();
  }
}
