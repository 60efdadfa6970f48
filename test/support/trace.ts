import { expect } from 'vitest';

/** Checks a trace against Chrome's Trace Event Format. For each process's name, gives its slices by their name. */
export function readTrace(text) {
  const { traceEvents, otherData } = JSON.parse(text);
  const named = (name) => traceEvents.filter((event) => event.ph === 'M' && event.name === name);
  const processes = {};
  const ends = new Map();
  for (const event of traceEvents.filter(({ ph }) => ph !== 'M')) {
    const { name, ph, pid, tid, ts, dur, args } = event;
    expect(ph).toBe('X');
    expect([pid, tid, ts, dur].every((value) => Number.isInteger(value) && value >= 0)).toBe(true);
    expect(named('thread_name').some((thread) => thread.pid === pid && thread.tid === tid)).toBe(true);
    // Viewers drop slices of one thread that overlap.
    expect(ts).toBeGreaterThanOrEqual(ends.get(tid) ?? 0);
    expect(ts + dur).toBeLessThanOrEqual(Math.ceil(1e6 * otherData.seconds));
    ends.set(tid, ts + dur);
    const process = named('process_name').find((candidate) => candidate.pid === pid).args.name;
    ((processes[process] ??= {})[name] ??= []).push({ ts, dur, busy: args?.busy ?? dur });
  }
  return processes;
}

export const busySeconds = (slices) => slices.reduce((sum, { busy }) => sum + busy, 0) / 1e6;
