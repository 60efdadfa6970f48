import { app } from 'electron';
import { sender, serveBridge } from './bridge';
import { desktopCommands } from './commands/desktop';
import { documentCommands } from './commands/documents';
import { exportCommands } from './commands/exports';
import { liveCommands } from './commands/live';
import { profilingCommands } from './commands/profiling';
import { remoteCommands } from './commands/remote';
import { runCommands } from './commands/runs';
import { Documents } from './documents';
import { Machines } from './machines';
import { RunDialogs } from './run-dialogs';
import { Saving } from './saving';
import { createWindow, PAGE, registerScheme } from './window';

function start(): void {
  const window = createWindow(app.getAppPath());
  const send = sender(window);
  const documents = new Documents(window);
  const machines = new Machines(send);
  const saving = new Saving(machines, window, documents, send);

  serveBridge(window, {
    ...desktopCommands(send),
    ...documentCommands(window, documents, send),
    ...exportCommands(window, documents),
    ...liveCommands(machines, documents),
    ...runCommands(machines, documents, new RunDialogs(window, machines.local.runs, send), saving),
    ...profilingCommands(machines),
    ...remoteCommands(machines),
  });

  // A page that has crashed or was reloaded never reports that it has drawn the last frame.
  const stopLive = (): void => machines.current.live.stop();
  window.webContents.on('render-process-gone', stopLive).on('did-navigate', stopLive);
  // Chromium itself quits on SIGTERM and SIGHUP.
  for (const signal of ['SIGUSR1', 'SIGUSR2']) process.on(signal, () => app.quit());
  app.on('window-all-closed', () => app.quit());
  let closing: Promise<void> | undefined;
  let closed = false;
  app.on('will-quit', (event) => {
    if (closed) return;
    event.preventDefault();
    saving.cancelExport();
    closing ??= machines.close().finally(() => {
      closed = true;
      app.quit();
    });
  });
  void window.loadURL(PAGE);
}

registerScheme();
void app.whenReady().then(start);
