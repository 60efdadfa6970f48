/** Unwraps a look-up that only a bug could make fail. */
export function present<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new Error(`Internal error: ${what} is missing.`);
  return value;
}
