/** Keeps an idle machine from sleeping through a run. */
import { spawn, type ChildProcess } from 'node:child_process';

/** No system sleeps sooner than a minute after the last key, so a short run starts nothing. */
const AFTER_MS = 20_000;

/** The flags are ES_CONTINUOUS and ES_SYSTEM_REQUIRED. */
const POWERSHELL = [
  `Add-Type -Namespace Spikewave -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'`,
  '[Spikewave.Power]::SetThreadExecutionState(2147483649)',
  '[Console]::In.ReadToEnd()',
].join('; ');

/** The system's own program for it. Each holds until its input ends, so that it cannot outlive this process. */
function inhibitor(): string[] | undefined {
  if (process.platform === 'darwin') return ['caffeinate', '-i', 'cat'];
  if (process.platform === 'win32') return ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command', POWERSHELL];
  // On Linux it is the desktop that sleeps when idle. A cluster's node has none.
  if (!process.env.XDG_CURRENT_DESKTOP) return undefined;
  return ['systemd-inhibit', '--what=idle:sleep', '--who=Spikewave', '--why=A run is under way', 'cat'];
}

/** Gives the means to let the machine sleep again. A system that lacks the program, or refuses, runs as before. */
export function stayAwake(): () => void {
  const command = inhibitor();
  if (!command) return () => undefined;
  let child: ChildProcess | undefined;
  const timer = setTimeout(() => {
    child = spawn(command[0], command.slice(1), { stdio: ['pipe', 'ignore', 'ignore'], windowsHide: true });
    child.on('error', () => undefined).unref();
  }, AFTER_MS);
  return () => {
    clearTimeout(timer);
    child?.stdin?.destroy();
  };
}
