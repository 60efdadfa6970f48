/** A wait that ends sooner than this is never slowed. */
const SPIN_MS = 0.3;
const NAP_MS = 1;
/** Windows wakes a sleeper only at the next tick of its timer, however short the nap. */
const WINDOWS_TICK_MS = 15.6;
/** A wait that has lasted this long loses little to one more tick. */
const WINDOWS_SPIN_MS = 100;
/** The end of a solve is awaited without naps for at most this long. */
const FINISH_SPIN_MS = 40;

const immediately = globalThis.setImmediate;
/** The time at which the present chain of polls began. It is set only while a poll is running. */
let chainBegan: number | undefined;
let submittedAt = -Infinity;
/** How long the GPU stays busy after the batch that is being waited for. */
let queuedMs = 0;
let spinsUntil = -Infinity;

function mayNap(began: number): boolean {
  const now = performance.now();
  if (now < spinsUntil) return false;
  if (process.platform !== 'win32' || queuedMs >= WINDOWS_TICK_MS) return now - began >= SPIN_MS;
  return now - Math.max(began, submittedAt) >= WINDOWS_SPIN_MS;
}

function poll(callback: () => void): void {
  const began = chainBegan ?? performance.now();
  const run = (): void => {
    chainBegan = began;
    callback();
    chainBegan = undefined;
  };
  if (mayNap(began)) setTimeout(run, NAP_MS);
  else immediately(run);
}

/**
 * While any of its promises is pending, Dawn's binding polls through the global `setImmediate`. That costs a core,
 * and makes enough garbage for collections that leave the GPU idle. This makes a long wait nap between polls. On Windows
 * it naps only while the GPU has enough queued not to notice. Nothing else in a GPU's process uses that global.
 */
export function calmPolling(): void {
  Object.assign(globalThis, { setImmediate: poll });
}

export function noteSubmission(): void {
  submittedAt = performance.now();
}

/** Waits for a batch, after which the device still has work for about `ms`. */
export async function whileQueued<T>(ms: number, batch: Promise<T>): Promise<T> {
  queuedMs = ms;
  try {
    return await batch;
  } finally {
    queuedMs = 0;
  }
}

/** Waits for the last results of a solve. The device has nothing more to do, so each nap would add to the solve. */
export async function whileFinishing<T>(finish: () => Promise<T>): Promise<T> {
  spinsUntil = performance.now() + FINISH_SPIN_MS;
  try {
    return await finish();
  } finally {
    spinsUntil = -Infinity;
  }
}
