import { app } from 'electron';
import { Engine } from '../engine/schedule/engine';
import { LiveRun } from '../engine/schedule/live';
import { sender, serveBridge } from './bridge';
import { desktopService } from './commands/desktop';
import { documentService } from './commands/documents';
import { Documents } from './documents';
import { exportService } from './commands/exports';
import { ENGINE_ROOT, NODE } from './installation';
import { Jobs, runService } from '../api/workbench';
import { liveService } from './commands/live';
import { Profiling, profilingService } from './commands/profiling';
import { createWindow, PAGE, registerScheme } from './window';

function start(): void {
  const engine = new Engine({ root: ENGINE_ROOT, node: NODE });
  const window = createWindow(app.getAppPath());
  const send = sender(window);
  const documents = new Documents(window);
  const jobs = new Jobs(engine, window, documents, send);
  const profiling = new Profiling(engine, jobs, send);
  const live = new LiveRun(engine, {
    frame: (frame) => send('frame', frame),
    choice: (choice) => send('choice', choice),
    failed: (message) => send('liveFailed', message),
  });

  serveBridge(window, {
    ...desktopService(send),
    ...documentService(window, documents, send),
    ...exportService(window, documents),
    ...liveService(engine, live, documents),
    ...runService(jobs),
    ...profilingService(profiling),
  });

  window.webContents.on('render-process-gone', () => live.stop());
  // Chromium itself quits on SIGTERM and SIGHUP.
  for (const signal of ['SIGUSR1', 'SIGUSR2']) process.on(signal, () => app.quit());
  app.on('window-all-closed', () => app.quit());
  app.on('will-quit', (event) => {
    if (jobs.needsClosing) {
      event.preventDefault();
      void jobs.close().finally(() => app.quit());
    } else {
      engine.close();
    }
  });
  void window.loadURL(PAGE);
}

registerScheme();
void app.whenReady().then(start);
