/**
 * The time in ms on the system's monotonic clock. Unlike `performance.now`, it reads the same in every thread and
 * process.
 */
export const now = (): number => Number(process.hrtime.bigint()) / 1e6;
