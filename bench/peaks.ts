/** Samples memory from outside, since a GPU's work is done in a process of its own. */
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const INTERVAL_MS = 100;

function statusOf(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/status`, 'utf8');
  } catch {
    return ''; // It has just ended.
  }
}

/** The resident bytes of all the descendants of this process. */
function residentBytes(): number {
  if (!existsSync('/proc')) return NaN;
  const processes = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => {
      const status = statusOf(pid);
      const field = (name: string): number => Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(status)?.[1] ?? 0);
      return { pid: Number(pid), parent: field('PPid'), bytes: 1024 * field('VmRSS') };
    });
  const below = (root: number): number =>
    processes.filter(({ parent }) => parent === root).reduce((sum, { pid, bytes }) => sum + bytes + below(pid), 0);
  return below(process.pid);
}

/** Peak bytes on the host (Linux only) and on the first card (NVIDIA only) during `work`; NaN where unknown. */
export async function withPeaks<T>(work: () => Promise<T>): Promise<{ result: T; host: number; card: number }> {
  const query = ['--id=0', '--query-gpu=memory.used', '--format=csv,noheader,nounits'];
  const idle = spawnSync('nvidia-smi', query, { encoding: 'utf8' });
  const monitor = idle.status === 0 ? spawn('nvidia-smi', [...query, `--loop-ms=${INTERVAL_MS}`]) : undefined;
  let [host, card] = [0, monitor ? 0 : NaN];
  if (monitor)
    createInterface(monitor.stdout).on('line', (used) => {
      card = Math.max(card, 2 ** 20 * (Number(used) - Number(idle.stdout)));
    });
  const timer = setInterval(() => (host = Math.max(host, residentBytes())), INTERVAL_MS);
  try {
    const result = await work();
    return { result, host, card };
  } finally {
    clearInterval(timer);
    monitor?.kill();
  }
}
