/** Makes sure that there is a Python with what the package in python/ needs to be tested, linted and type-checked. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { condaInstall, hasMicromamba } from '../../scripts/setup/conda.js';
import { installAtomically } from '../../scripts/setup/files.js';
import { inCache } from '../../scripts/setup/places.js';
import { quietly } from '../../scripts/setup/processes.js';
import { say, SetupError } from '../../scripts/setup/report.js';

/** The checkers and stubs are held to one release each, since a newer one finds new faults in the same code. */
const PACKAGES = [
  'numpy',
  'pandas',
  'tqdm',
  'flit-core',
  'pytest',
  'ruff>=0.16,<0.17',
  'mypy>=1.20,<1.21',
  'pandas-stubs>=3.0,<3.1',
  'types-tqdm',
];

const WINDOWS = process.platform === 'win32';

/** @param {string} prefix */
const interpreterIn = (prefix) => join(prefix, WINDOWS ? 'Scripts/python.exe' : 'bin/python');

/** @param {string} prefix */
async function installWithPip(prefix) {
  try {
    await quietly('Making a virtual environment', [WINDOWS ? 'python' : 'python3', '-m', 'venv', prefix]);
    await quietly('Installing with pip', [interpreterIn(prefix), '-m', 'pip', 'install', 'msgpack', ...PACKAGES]);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const advice = 'The Python tests need micromamba, or Python 3.11 or later with venv and pip, on the PATH.';
    throw new SetupError(`${error.message}\n${advice}`);
  }
}

/** Gives the interpreter. Its folder was moved after the installation, so tools must be started with `-m`. */
export async function ensurePython() {
  const digest = createHash('sha256').update(PACKAGES.join()).digest('hex').slice(0, 8);
  const folder = await inCache(`python-${digest}`);
  if (!existsSync(folder)) {
    say(`Installing Python's test tools into ${folder}...`);
    await installAtomically(folder, async (scratch) => {
      const prefix = join(scratch, 'prefix');
      if (!WINDOWS && hasMicromamba()) await condaInstall(prefix, 'python=3.12', 'pip', 'msgpack-python', ...PACKAGES);
      else await installWithPip(prefix);
      return prefix;
    });
  }
  return interpreterIn(folder);
}
