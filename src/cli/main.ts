import { existsSync } from 'node:fs';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { description, version } from '../../package.json';
import { typed } from '../api/errors';
import { treatAsSigterm } from '../api/installation';
import { describeProblem, InputError, refuse, suggest } from '../core/problem';
import { SIZE_BENCHMARKS } from '../core/models';
import { addClusterCommands } from './cluster';
import { bench } from './commands/bench';
import { check } from './commands/check';
import { devices } from './commands/devices';
import { examples } from './commands/examples';
import { importModel } from './commands/import';
import { open } from './commands/open';
import { resume } from './commands/resume';
import { run } from './commands/run';
import { EXIT } from './context';
import { checkpoint, csv, device, parseShard, point, precision, set, threads, threadsOption } from './options';
import { mustRestart, restart } from './restart';

treatAsSigterm();

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 60)) throw new InvalidArgumentError('Give a number above 0, up to 60.');
  return Number(text);
}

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
  .addOption(device)
  .addOption(threads)
  .addOption(precision)
  .addOption(set)
  .addOption(csv)
  .option('--force', 'replace the results that the folder holds, and drop an unfinished run there')
  .option('--resume', 'if the folder holds an unfinished run of this experiment, finish that')
  .addOption(checkpoint)
  .option('--shard <i/n>', 'run only share i of n, counted from 1, into DIR/shards; "merge" joins them', parseShard)
  .addOption(
    new Option(
      '--profile',
      'say what each device did and what limits it; also write trace.json and profile.json',
    ).conflicts('shard'),
  )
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
  .command('resume')
  .description('finish a run that was interrupted, with the same results as an unbroken one')
  .argument('<dir>', 'the folder that the run was given as --out')
  .option('--device <device>', 'go on with other devices than the recorded ones')
  .addOption(threadsOption('CPU threads (default: as the run had them)'))
  .addOption(checkpoint)
  .option('--shard <i/n>', 'finish only this shard (default: each unfinished one in turn)', parseShard)
  .action(resume);

addClusterCommands(program);

program
  .command('check')
  .description('validate an experiment, and say the time step, memory and output size to expect')
  .argument('<file>', 'the experiment')
  .addOption(precision)
  .addOption(set)
  .option('--accuracy', 'also solve it at half the step, in float64 and at half the spacing, and say what moves')
  .addOption(point)
  .addOption(device)
  .addOption(threads)
  .action(check);

program.command('devices').description('list devices with their ids').action(devices);

program
  .command('examples')
  .description('list the built-in examples, or print one')
  .argument('[name]', 'the example to print')
  .action(examples);

program
  .command('import')
  .description('print an experiment that runs a published model from its own files')
  .argument('<file>', 'a NeuroML cell or network, or the fit JSON of an Allen cell')
  .argument('[more...]', "the fit's SWC file and its folder of .mod files, unless they lie beside it")
  .addHelpText(
    'after',
    '\nThe experiment names files from the present folder:\n  spikewave import fit_parameters.json > cell.json',
  )
  .action(importModel);

program
  .command('bench')
  .description('measure this machine')
  .option('--device <device>', 'the devices to measure (default: the CPU and every hardware GPU)')
  .addOption(threads)
  .option('--seconds <n>', 'the length of each measurement (default: 1, or 0.1 with --sizes)', seconds)
  .addOption(
    new Option('--sizes [problem]', 'time a step at many sizes, to see where a GPU overtakes the CPU').choices(
      Object.keys(SIZE_BENCHMARKS),
    ),
  )
  .option('--out <file>', 'with --sizes, also write the timings as CSV')
  .action(bench);

program
  .command('serve')
  .description('answer the calls of another program, such as the Python package or a window on another machine')
  .requiredOption('--stdio', 'talk over standard input and output')
  .action(async () => (await import('./commands/serve')).serve());

program
  .command('daemon', { hidden: true })
  .description('hold the runs of windows on other machines')
  .action(async () => (await import('./commands/serve')).daemon());

/** A first word that is neither a command nor a file is most likely a mistyped command. */
function checkFirstWord(word = ''): void {
  const commands = [...program.commands.map((command) => command.name()), 'help'];
  if (!/^\w[\w-]*$/.test(word) || commands.includes(word) || existsSync(word)) return;
  refuse(word, `There is no such file or command. ${suggest(word, commands)}`);
}

// A log that is closed or full must not end a run. A reader of the output may have had enough, as `head` does.
process.stderr.on('error', () => undefined);
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  console.error(`error: The output could not be written: ${error.message}`);
  process.exitCode = EXIT.failed;
});

try {
  checkFirstWord(process.argv.at(2));
  await (mustRestart() ? restart() : program.parseAsync());
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT.badInput;
  } else if (error instanceof InputError) {
    for (const problem of error.problems) console.error(`error: ${describeProblem(problem, subject)}`);
    process.exitCode = EXIT.badInput;
  } else {
    console.error(`error: ${typed(error).message}`);
    process.exitCode = EXIT.failed;
  }
}
