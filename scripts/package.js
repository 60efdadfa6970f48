/** `npm run package [-- electron-builder's arguments]`: packages the app for this system and processor, into dist/. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stage } from './packaging/stage.js';
import { ensureAllBuilt } from './setup/bundles.js';
import { ensureElectron } from './setup/electron.js';
import { ensurePackages } from './setup/packages.js';
import { ROOT } from './setup/places.js';
import { attached } from './setup/processes.js';
import { script, SetupError } from './setup/report.js';

const TOOLS = join(ROOT, 'packaging');

const SYSTEMS = { win32: /^(-w|--win)/, darwin: /^(-[mo]|--mac)/, linux: /^(-l|--linux)/ };

/** @param {string} argument */
const isForeign = (argument) =>
  Object.entries(SYSTEMS).some(([platform, flag]) => platform !== process.platform && flag.test(argument)) ||
  (/^--(x64|ia32|arm64|armv7l|universal)$/.test(argument) && argument !== `--${process.arch}`);

await script(async () => {
  const given = process.argv.slice(2);
  const foreign = given.find(isForeign);
  if (foreign) throw new SetupError(`The app carries this machine's Node, so it cannot be packaged for ${foreign}.`);
  await ensureAllBuilt();
  await ensurePackages(TOOLS);
  const { executable } = await ensureElectron();
  const electron = join(executable, process.platform === 'darwin' ? '../../../..' : '..');
  stage(join(ROOT, 'out/stage'));
  process.exitCode = await attached(
    [
      process.execPath,
      join(TOOLS, 'node_modules/electron-builder/cli.js'),
      ...['--config', 'electron-builder.js', '--publish', 'never'],
      `-c.electronDist=${electron}`,
      `-c.electronVersion=${readFileSync(join(electron, 'version'), 'utf8').trim().replace(/^v/, '')}`,
      ...given,
    ],
    { cwd: TOOLS },
  );
});
