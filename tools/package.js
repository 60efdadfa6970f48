/**
 * `npm run package [-- ARGUMENTS]`: packages the app for this system and processor, into dist/.
 * `--deb` makes only the deb. Other arguments are electron-builder's.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeDeb } from './packaging/deb.js';
import { stage } from './packaging/stage.js';
import { ensureAllBuilt } from '../scripts/setup/bundles.js';
import { ensureElectron } from '../scripts/setup/electron.js';
import { ensurePackages } from '../scripts/setup/packages.js';
import { ROOT } from '../scripts/setup/places.js';
import { attached, onPath } from '../scripts/setup/processes.js';
import { say, script, SetupError } from '../scripts/setup/report.js';

const TOOLS = join(ROOT, 'tools/packaging');

const SYSTEMS = { win32: /^(-w|--win)/, darwin: /^(-[mo]|--mac)/, linux: /^(-l|--linux)/ };

/** @param {string} argument */
const isForeign = (argument) =>
  Object.entries(SYSTEMS).some(([platform, flag]) => platform !== process.platform && flag.test(argument)) ||
  (/^--(x64|ia32|arm64|armv7l|universal)$/.test(argument) && argument !== `--${process.arch}`);

await script(async () => {
  const given = process.argv.slice(2);
  const foreign = given.find(isForeign);
  if (foreign) throw new SetupError(`The app carries this machine's Node, so it cannot be packaged for ${foreign}.`);
  const canMakeDeb = process.platform === 'linux' && onPath('dpkg-deb');
  if (given.includes('--deb') && !canMakeDeb) throw new SetupError('A deb is made on Linux, with dpkg-deb.');
  await ensureAllBuilt();
  await ensurePackages(TOOLS);
  const found = await ensureElectron();
  const electron = join(found.executable, process.platform === 'darwin' ? '../../../..' : '..');
  stage(join(ROOT, 'out/stage'));
  process.exitCode = await attached(
    [
      process.execPath,
      join(TOOLS, 'node_modules/electron-builder/cli.js'),
      ...['--config', 'electron-builder.js', '--publish', 'never'],
      `-c.electronDist=${electron}`,
      `-c.electronVersion=${readFileSync(join(electron, 'version'), 'utf8').trim().replace(/^v/, '')}`,
      ...given.map((argument) => (argument === '--deb' ? '--dir' : argument)),
    ],
    { cwd: TOOLS },
  );
  if (process.exitCode !== 0 || !(given.length === 0 || given.includes('--deb'))) return;
  if (canMakeDeb) say(`Made ${await makeDeb(join(ROOT, 'dist'), found)}.`);
  else if (process.platform === 'linux') say('No deb is made, because there is no dpkg-deb.');
});
