/** `node scripts/slurm.js start|stop [FOLDER]` and `node scripts/slurm.js trial`: a real Slurm of one node. */
import { tmpdir, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { say, script, SetupError } from '../scripts/setup/report.js';
import { start, stop } from './slurm/cluster.js';
import { configFile } from './slurm/config.js';
import { trial } from './slurm/trial.js';

await script(async () => {
  const [command, given] = [process.argv.at(2), process.argv.at(3)];
  const folder = resolve(given ?? join(tmpdir(), `spikewave-slurm-${userInfo().uid}`));
  if (command === 'start') {
    await start(folder);
    say(`Slurm is running in ${folder}, on loopback only. Its commands find it by this variable:`);
    console.log(`export SLURM_CONF=${configFile(folder)}`);
  } else if (command === 'stop') {
    say((await stop(folder)) ? 'Slurm is stopped.' : `No Slurm was running in ${folder}.`);
  } else if (command === 'trial') {
    await trial();
  } else {
    throw new SetupError('Usage: node scripts/slurm.js start [FOLDER] | stop [FOLDER] | trial');
  }
});
