/** What differs between a checkout and a packaged app, whose layout tools/packaging/stage.js gives. */
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { app } from 'electron';
import { appImageOf } from '../api/installation';

const WINDOWS = process.platform === 'win32';

export const ENGINE_ROOT = app.isPackaged ? join(process.resourcesPath, 'engine') : app.getAppPath();

/** The plain Node that runs GPU processes. */
export const NODE = app.isPackaged
  ? join(ENGINE_ROOT, WINDOWS ? 'node.exe' : 'node')
  : (process.env.SPIKEWAVE_NODE ?? 'node');

/** Gives the experiment to open at the start. The command line names it in a variable. A desktop hands a packaged app its file as an argument. */
export function fileToOpen(): string | undefined {
  const argument = app.isPackaged && process.argv.slice(1).find((word) => !word.startsWith('-'));
  return argument ? resolve(argument) : process.env.SPIKEWAVE_OPEN;
}

/** The words that start this very program's command line: `spikewave`, if that does. */
export function command(): string[] {
  const image = appImageOf(ENGINE_ROOT);
  if (image) return [image];
  const name = WINDOWS ? 'spikewave.cmd' : 'spikewave';
  const own = app.isPackaged ? join(process.resourcesPath, 'bin', name) : join(ENGINE_ROOT, 'bin/spikewave.js');
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
  if (onPath && realpathSync(onPath) === realpathSync(own)) return ['spikewave'];
  return app.isPackaged ? [own] : [NODE, own];
}
