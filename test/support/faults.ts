/** Faults and clocks that do not depend on how busy the machine is. */
import { afterAll, beforeAll, vi } from 'vitest';

/**
 * Stops the clock by which the engine finds a device late or slow, for a whole test file. `vi.advanceTimersByTime`
 * moves it. Timers, and so the watchdog, go on.
 */
export function stopClock() {
  beforeAll(() => void vi.useFakeTimers({ toFake: ['performance'] }));
  afterAll(() => void vi.useRealTimers());
}

/**
 * Sends a signal to a GPU's process once its launch is past a share. A busy test hears of that late, so whatever the
 * process has sent meanwhile is dropped, even its result.
 */
export function strikePast(connection, share, signal) {
  const { api } = connection;
  let struck = false;
  const launch = async (request) => {
    const result = await api.launch(request);
    // A process that was struck does not answer this.
    if (struck) await api.availableBytes(0);
    return result;
  };
  connection.api = new Proxy(api, { get: (_, name) => (name === 'launch' ? launch : api[name]) });
  const emit = connection.emit.bind(connection);
  return new Promise((resolve) => {
    connection.emit = (event, ...values) => {
      if (event !== 'progress') return emit(event, ...values);
      if (struck) return false;
      emit(event, ...values);
      if (values[1] >= share) resolve((struck = process.kill(connection.pid, signal)));
      return true;
    };
  });
}
