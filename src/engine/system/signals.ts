/** The signals by which a user, a closing terminal or a scheduler asks a process to end. */

/** Slurm and Grid Engine can warn of a time limit with SIGUSR1 or SIGUSR2. Unheard, SIGUSR1 opens Node's debugger. */
const LIKE_SIGTERM = ['SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;

export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', ...LIKE_SIGTERM] as const;

/** From now on each of them does what SIGTERM does at that moment. */
export function treatAsSigterm(): void {
  for (const signal of LIKE_SIGTERM) {
    // On Windows, a signal that a process sends itself kills it without calling its listeners.
    process.on(signal, () => process.emit('SIGTERM', 'SIGTERM') || process.kill(process.pid, 'SIGTERM'));
  }
}
