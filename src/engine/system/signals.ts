/** Slurm and Grid Engine can warn of a time limit with SIGUSR1 or SIGUSR2. Unheard, SIGUSR1 opens Node's debugger. */
const LIKE_SIGTERM = ['SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;

/** The signals by which a user, a closing terminal or a scheduler asks a process to end. */
export const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', ...LIKE_SIGTERM] as const;

/** Makes SIGHUP, SIGUSR1 and SIGUSR2 do whatever SIGTERM does at the moment when they arrive. */
export function treatAsSigterm(): void {
  for (const signal of LIKE_SIGTERM) {
    // On Windows, a signal that a process sends itself kills it without calling its listeners.
    process.on(signal, () => process.emit('SIGTERM', 'SIGTERM') || process.kill(process.pid, 'SIGTERM'));
  }
}
