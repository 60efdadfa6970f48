/** How set-up talks. All of it goes to stderr, so that a command's own output can be piped. */

/** A failure whose message says what to do, and so needs no stack. */
export class SetupError extends Error {}

/** Ends a script without a word, with the given exit status. */
export class Stopped extends Error {
  /** @param {number} status */
  constructor(status) {
    super(`Stopped with status ${status}`);
    this.status = status;
  }
}

/** @param {string} message */
export function say(message) {
  console.error(message);
}

/**
 * Runs the body of a script, and turns what it throws into a message and an exit status.
 * @param {() => Promise<void>} body
 */
export async function script(body) {
  try {
    await body();
  } catch (error) {
    // A refusal by the system, such as a full disk or a read-only folder, is no bug either.
    if (error instanceof SetupError || (error instanceof Error && 'syscall' in error)) say(`error: ${error.message}`);
    else if (!(error instanceof Stopped)) throw error;
    process.exitCode = error instanceof Stopped ? error.status : 1;
  }
}
