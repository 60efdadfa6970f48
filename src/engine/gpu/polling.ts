/** A wait that ends sooner than this is never slowed. */
const SPIN_MS = 0.3;
const NAP_MS = 1;

const immediately = globalThis.setImmediate;
/** When the present chain of polls began, while one of them is running. */
let chainBegan: number | undefined;

function poll(callback: () => void): void {
  const began = chainBegan ?? performance.now();
  const run = (): void => {
    chainBegan = began;
    callback();
    chainBegan = undefined;
  };
  if (performance.now() - began < SPIN_MS) immediately(run);
  else setTimeout(run, NAP_MS);
}

/**
 * While any of its promises is pending, Dawn's binding polls through the global `setImmediate`. That costs a core,
 * and makes enough garbage for collections that leave the GPU idle. This makes a long wait nap between polls,
 * which the GPU does not notice, since its next batch is already queued. Nothing else in a GPU's process uses that global.
 */
export function calmPolling(): void {
  Object.assign(globalThis, { setImmediate: poll });
}
