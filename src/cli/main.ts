import { existsSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { description, version } from '../../package.json';
import { describeProblem, InputError, messageOf, refuse, suggest } from '../core/problem';
import { bench } from './commands/bench';
import { check } from './commands/check';
import { devices } from './commands/devices';
import { examples } from './commands/examples';
import type { MergeFlags } from './commands/merge';
import { open } from './commands/open';
import { run } from './commands/run';
import { EXIT } from './context';
import { parseShard } from './shard-option';

const MAX_THREADS = 512;

function threadCount(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MAX_THREADS)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_THREADS}.`);
  return Number(text);
}

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 60)) throw new InvalidArgumentError('Give a number above 0, up to 60.');
  return Number(text);
}

const threads = new Option('--threads <n>', 'CPU threads (default: one for each core)').argParser(threadCount);
const precision = new Option('--precision <format>', "override the file's; f64 runs on the CPU").choices([
  'f32',
  'f64',
]);
const set = new Option('--set <path=value>', 'override one value of the file; may be repeated').argParser(
  (value, earlier?: string[]) => [...(earlier ?? []), value],
);

/** The experiment file that the command was given, for messages. */
let subject: string | undefined;

const program: Command = new Command('spikewave')
  .description(`${description}.\nWith no command, it opens the window.`)
  .version(version)
  .exitOverride()
  .showHelpAfterError('Add --help to see what the command takes.')
  .helpCommand(true)
  .argument('[file]', 'an experiment to open in the window')
  .hook('preAction', (_, command) => {
    if (command.registeredArguments.at(0)?.name() === 'file') subject = command.args.at(0);
  })
  .action(open)
  .addHelpText(
    'after',
    `
Examples:
  spikewave examples fi-curve > fi.json
  spikewave run fi.json --out results/fi

Exit status: 0 done, 1 the run or some of its points failed, 2 bad input, 130 interrupted.`,
  );

program
  .command('run')
  .description('run an experiment or sweep with no window, and write CSV files')
  .argument('<file>', 'the experiment')
  .requiredOption('--out <dir>', 'the folder for the results')
  .option('--device <device>', 'auto, cpu, gpu, all, or ids from "spikewave devices" with commas between', 'auto')
  .addOption(threads)
  .addOption(precision)
  .addOption(set)
  .addOption(
    new Option('--csv <style>', 'semicolon also writes decimal commas')
      .choices(['plain', 'semicolon'])
      .default('plain'),
  )
  .option('--force', 'replace the results that the folder holds')
  .option('--shard <i/n>', 'run only share i of n, counted from 1, into DIR/shards; "merge" joins them', parseShard)
  .action(run)
  .addHelpText(
    'after',
    `
Examples:
  spikewave run fi.json --out results/fi
  spikewave run fi.json --out results/warm --set temperature=16.3 --device gpu
  spikewave run cell.json --out results/cell --set "stimuli.drive.amplitude=0.1 nA"`,
  );

program
  .command('merge')
  .description('join the shards of "run --shard" into the results of the whole sweep')
  .argument('[dirs...]', 'the folders that the shards were written to')
  .option('--out <dir>', 'the folder for the results (default: the one folder named)')
  .option('--force', 'replace the results that the folder holds')
  // Loaded when needed, so that other commands start no slower.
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

program
  .command('check')
  .description('validate an experiment, and say the time step, memory and output size to expect')
  .argument('<file>', 'the experiment')
  .addOption(precision)
  .addOption(set)
  .action(check);

program.command('devices').description('list devices with their ids').action(devices);

program
  .command('examples')
  .description('list the built-in examples, or print one')
  .argument('[name]', 'the example to print')
  .action(examples);

program
  .command('bench')
  .description('measure this machine')
  .option('--device <device>', 'the devices to measure (default: the CPU and every hardware GPU)')
  .addOption(threads)
  .option('--seconds <n>', 'the length of each measurement', seconds, 1)
  .action(bench);

/** A first word that is neither a command nor a file is most likely a mistyped command. */
function checkFirstWord(word = ''): void {
  const commands = [...program.commands.map((command) => command.name()), 'help'];
  if (!/^\w[\w-]*$/.test(word) || commands.includes(word) || existsSync(word)) return;
  refuse(word, `There is no such file or command. ${suggest(word, commands)}`);
}

try {
  checkFirstWord(process.argv.at(2));
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  } else if (error instanceof InputError) {
    for (const problem of error.problems) console.error(`error: ${describeProblem(problem, subject)}`);
    process.exitCode = EXIT.badInput;
  } else {
    const full = messageOf(error).includes('ENOSPC');
    console.error(`error: ${full ? 'The disk is full. Free some space, or choose another --out.' : messageOf(error)}`);
    process.exitCode = EXIT.failed;
  }
}
