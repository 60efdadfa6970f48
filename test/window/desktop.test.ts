/** What the app asks of the desktop: where its dialogs open, and that the machine stays awake. */
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { POSIX } from '../support/platform';
import { launch } from './app';
import { soon } from './expectations';

/** Dialogs note where they were to open, and answer with this path. */
const watchDialogs = ({ electron }, path) =>
  electron.evaluate(({ dialog }, path) => {
    globalThis.opened = [];
    dialog.showSaveDialog = async (_, { defaultPath }) => {
      globalThis.opened.push(defaultPath);
      return { canceled: false, filePath: path };
    };
    dialog.showOpenDialog = async (_, { defaultPath }) => {
      globalThis.opened.push(defaultPath);
      return { canceled: true, filePaths: [] };
    };
  }, path);

const opened = ({ electron }) => electron.evaluate(() => globalThis.opened);

test('dialogs open in the last folder, also after a restart, and a run keeps the machine awake', async () => {
  let app = await launch();
  onTestFinished(() => app.close());
  const study = join(app.folder, 'study');
  mkdirSync(study);
  await watchDialogs(app, join(study, 'results'));
  const documents = await app.electron.evaluate(({ app, powerSaveBlocker }) => {
    globalThis.power = [];
    powerSaveBlocker.start = (type) => globalThis.power.push(type);
    powerSaveBlocker.stop = (id) => globalThis.power.push(id);
    return app.getPath('documents');
  });

  await app.click('Export CSV…');
  const power = () => app.electron.evaluate(() => globalThis.power);
  await soon(power).toEqual(['prevent-app-suspension']);
  await app.click('Cancel export');
  await soon(power).toEqual(['prevent-app-suspension', 1]);
  expect(await opened(app)).toEqual([expect.toSatisfy((path) => join(path, '..') === documents)]);

  await app.kill();
  app = await launch({ folder: app.folder });
  await watchDialogs(app, '');
  await app.click('Open…');
  await soon(() => opened(app)).toEqual([study]);
});

test.runIf(POSIX).each(['SIGUSR1', 'SIGUSR2'])('%s quits the app in good order, as SIGTERM does', async (signal) => {
  const app = await launch();
  onTestFinished(() => app.close());
  const ended = once(app.electron.process(), 'exit');
  process.kill(await app.electron.evaluate(() => process.pid), signal);
  expect(await ended).toEqual([0, null]);
});
