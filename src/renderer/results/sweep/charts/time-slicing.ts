/** Runs long work on the page's thread in short slices, so that the window answers meanwhile. */

const PIECE = 2 ** 14;
const SLICE_MS = 8;

/** Unlike a timer, a message is not slowed in a hidden window. */
const pause = (): Promise<void> =>
  new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });

/** Goes through `count` items, each of which costs `weight` small steps. A small job is done without a pause. */
export async function timeSliced(count: number, work: (from: number, to: number) => void, weight = 1): Promise<void> {
  const piece = Math.ceil(PIECE / weight);
  for (let from = 0, due = count > piece ? 0 : Infinity; from < count; from += piece) {
    if (performance.now() >= due) {
      await pause();
      due = performance.now() + SLICE_MS;
    }
    work(from, Math.min(from + piece, count));
  }
}

/** Runs one task at a time. Of those that are given meanwhile, only the last is run. */
export function latestOnly(): (task: () => Promise<void>) => void {
  let waiting: (() => Promise<void>) | undefined;
  let busy = false;
  const next = (): void => {
    const task = waiting;
    waiting = undefined;
    busy = task !== undefined;
    void task?.().finally(next);
  };
  return (task) => {
    waiting = task;
    if (!busy) next();
  };
}
