/** The commands that go past one machine. Their code is loaded when needed, so that the others start no slower. */
import type { Command } from 'commander';
import type { MergeFlags } from './commands/merge';
import type { SubmitFlags } from './commands/submit';
import { csv, device, precision, set, shardCount, threadsOption } from './options';

export function addClusterCommands(program: Command): void {
  program
    .command('submit')
    .description('run a sweep as a Slurm job array; given again, it runs only what is missing')
    .usage('<file> --out <dir> [options] [-- sbatch options]')
    .argument('<file>', 'the experiment')
    .argument('[sbatch...]', 'options for sbatch, such as --partition, --time and --gpus')
    .allowUnknownOption()
    .requiredOption('--out <dir>', 'the folder for the results, on a disk that the nodes share')
    .option('--shards <n>', 'the number of tasks (default: one for each point, up to 32)', shardCount)
    .option('--at-once <n>', 'the most tasks of an array that run at a time', shardCount)
    .addOption(device)
    .addOption(threadsOption('CPU threads of a task (default: the CPUs that Slurm gives it)'))
    .addOption(precision)
    .addOption(set)
    .addOption(csv)
    .option('--wait', 'stay until the results are merged, or the jobs have ended')
    .option('--dry-run', 'print the sbatch commands and their scripts, and change nothing')
    .option('--force', "start afresh: drop the folder's shards, and replace its results")
    .action(async (file: string, sbatch: string[], flags: SubmitFlags) =>
      (await import('./commands/submit')).submit(file, sbatch, flags),
    )
    .addHelpText(
      'after',
      `
Examples:
  spikewave submit fi.json --out results/fi -- --time=30 --cpus-per-task=8
  spikewave submit lens.json --out results/lens --shards 4 --device gpu --wait -- --partition=gpu --gpus=1`,
    );

  program
    .command('merge')
    .description('join the shards of "run --shard" into the results of the whole sweep')
    .argument('[dirs...]', 'the folders that the shards were written to')
    .option('--out <dir>', 'the folder for the results (default: the one folder named)')
    .option('--force', 'replace the results that the folder holds')
    .action(async (folders: string[], flags: MergeFlags) => (await import('./commands/merge')).merge(folders, flags))
    .addHelpText(
      'after',
      `
Examples:
  spikewave run fi.json --out results/fi --shard 1/2
  spikewave run fi.json --out results/fi --shard 2/2
  spikewave merge results/fi
  spikewave merge from-laptop from-server --out results/fi`,
    );
}
