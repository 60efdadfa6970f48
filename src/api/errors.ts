/** The errors that the API throws. A cancelled call throws its signal's reason instead. */
import { describeProblem, InputError, messageOf } from '../core/problem';
import { LostError } from '../engine/schedule/devices/connection';
import { isDiskFull } from '../engine/store/disk';

export { InputError };

/** The input was valid, but the work could not be finished. */
export class RunError extends Error {
  override name = 'RunError';
}

/** A device could not start, died or stopped answering. */
export class DeviceError extends RunError {
  override name = 'DeviceError';
}

export class DiskFullError extends RunError {
  override name = 'DiskFullError';
}

/** Gives any failure one of the types above. `file` is the experiment's, and goes into the message of bad input. */
export function typed(error: unknown, file?: string): Error {
  if (error instanceof RunError) return error;
  if (error instanceof InputError) {
    if (file) error.message = error.problems.map((problem) => describeProblem(problem, file)).join('\n');
    return error;
  }
  if (isDiskFull(error))
    return new DiskFullError('The disk is full, or a limit on its files is reached. Free some space.', {
      cause: error,
    });
  return new (error instanceof LostError ? DeviceError : RunError)(messageOf(error), { cause: error });
}
