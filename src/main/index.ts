import { fileURLToPath } from 'node:url';
import { app, dialog } from 'electron';
import { Engine } from '../engine/engine';
import { LiveRun } from '../engine/live';
import { sender, serveBridge } from './bridge';
import { Documents } from './documents';
import { Jobs } from './jobs';
import { installMenu } from './menu';
import { Profiling } from './profiling';
import { createWindow, PAGE, registerScheme } from './window';

const ROOT = fileURLToPath(new URL(/* @vite-ignore */ '../..', import.meta.url));

function start(): void {
  const engine = new Engine({ root: ROOT, node: process.env.SPIKEWAVE_NODE ?? 'node' });
  const window = createWindow(ROOT);
  const send = sender(window);
  const documents = new Documents(window);
  const jobs = new Jobs(engine, window, documents, send);
  const profiling = new Profiling(engine, window, documents, jobs, send);
  const live = new LiveRun(engine, {
    frame: (frame) => send('frame', frame),
    choice: (choice) => send('choice', choice),
    failed: (message) => send('liveFailed', message),
  });
  let unsaved = false;

  serveBridge(window, {
    startingFile: () => (process.env.SPIKEWAVE_OPEN ? documents.read(process.env.SPIKEWAVE_OPEN) : null),
    open: () => documents.open(),
    chooseInput: () => documents.chooseInput(),
    save: (request) => documents.save(request),
    askToSave: (name) => documents.askToSave(name),
    describeDocument({ name, edited }) {
      unsaved = edited;
      window.setTitle(`${name}${edited ? ' (edited)' : ''} – Spikewave`);
      window.setDocumentEdited(edited);
    },
    close: () => window.destroy(),
    devices: () => engine.devices.list(),
    control: (control) => live.control(control, documents.inputPaths),
    frameDrawn: () => live.frameDrawn(),
    sweep: (request) => jobs.sweep(request),
    saveSweep: (request) => jobs.saveSweep(request),
    exportRun: (request) => jobs.exportRun(request),
    cancel: (kind) => jobs.cancel(kind),
    peaks: (request) => profiling.peaks(request),
    timeSizes: (problem) => profiling.timeSizes(problem),
    saveProfile: (request) => profiling.save(request),
  });
  installMenu((command) => send('menu', command));

  // The page has the unsaved text, so it asks the question and then closes the window itself.
  window.on('close', (event) => {
    if (!unsaved) return;
    event.preventDefault();
    send('menu', 'close');
  });
  window.webContents.on('render-process-gone', (_, { reason }) => {
    unsaved = false;
    live.stop();
    dialog.showErrorBox('Spikewave', `The window stopped (${reason}), and will be opened again.`);
    window.reload();
  });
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
