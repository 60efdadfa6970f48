/** Times whole jobs from the command to the results on disk, and checks each answer. */
import { Session } from '../../src/api';
import { table } from '../../src/cli/context';
import { formatNumber } from '../../src/core/format';
import { ratios, report, ROUNDS, summarise, wholeRun, type RowsOf, type WholeRun } from '../harness';
import { waves } from '../race/waves';
import type { AnswerCheck, BenchJob } from './job';
import { pond } from './pond';
import { binaryShots, shots } from './shots';
import { skull } from './skull';

interface JobLap extends WholeRun {
  nodeSteps: number;
  checks: AnswerCheck[];
}

const standing = waves({ rank: 3, side: 512, order: 8, steps: 2400, courant: 0.0625, halves: 32 });

const JOBS: Record<string, BenchJob> = {
  pond,
  shots,
  'shots-npy': binaryShots,
  skull: skull(1),
  bone: skull(1, 0.25),
  cube: {
    title: standing.title,
    experiment: standing.experiment,
    check: (rowsOf) => [{ label: 'Standing wave, Pa', error: standing.error(standing.answers(rowsOf)), limit: 1e-4 }],
  },
  // Three points a wavelength are too few for a right answer, so this limit catches only a broken run.
  laptop: { ...skull(60, 1), cpuThreads: 2 },
};

/** The last two columns of timings.csv are each point's seconds and rate. */
const nodeStepsOf = (rowsOf: RowsOf): number =>
  rowsOf('timings.csv')
    .slice(1)
    .reduce((sum, row) => sum + Number(row.at(-2)) * Number(row.at(-1)), 0);

async function lapOf(job: BenchJob, device: string, root?: string): Promise<JobLap> {
  let read = { nodeSteps: 0, checks: [] as AnswerCheck[] };
  const run = await wholeRun(job.experiment, device, {
    root,
    threads: job.cpuThreads,
    read: async (rowsOf, folder) =>
      (read = { nodeSteps: nodeStepsOf(rowsOf), checks: await job.check(rowsOf, folder) }),
  });
  return { ...run, ...read };
}

/** The forecast with which `auto` chooses devices, plus that for writing. */
async function forecastOf({ experiment, cpuThreads }: BenchJob, device: string): Promise<number> {
  const session = new Session({ threads: cpuThreads });
  try {
    const { seconds, writeSeconds } = await session.estimate(experiment, { device });
    return seconds + writeSeconds;
  } finally {
    session.close();
  }
}

const processSecondsOf = (laps: JobLap[]): number[] => laps.map(({ processSeconds }) => processSeconds);

const timesOf = (name: string, laps: JobLap[]): string[] => [
  `  ${name}`,
  summarise(processSecondsOf(laps)),
  summarise(laps.map(({ solveSeconds }) => solveSeconds)),
  summarise(laps.map(({ processSeconds, solveSeconds }) => processSeconds - solveSeconds)),
  summarise(
    laps.map(({ nodeSteps, solveSeconds }) => nodeSteps / solveSeconds),
    1e-9,
  ),
];

/** Reports the worst round of each check, and says whether all are within their limits. */
function reportChecks(laps: JobLap[], suffix = ''): boolean {
  const passed = laps[0].checks.map(({ label, limit }, i) => {
    const error = Math.max(...laps.map(({ checks }) => checks[i].error));
    report(label + suffix, `${formatNumber(error)}, ${error <= limit ? 'within' : 'WRONG: over'} ${limit}`);
    return error <= limit;
  });
  return passed.every(Boolean);
}

async function runJob(job: BenchJob, device: string, against?: string): Promise<void> {
  // The first forecast may measure the devices, which leaves them open. The second counts their start-up.
  await forecastOf(job, device);
  const forecast = await forecastOf(job, device);
  const own: JobLap[] = [];
  const other: JobLap[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    own.push(await lapOf(job, device));
    if (against) other.push(await lapOf(job, device, against));
  }
  const header = ['', 'Whole process, s', 'Solve, s', 'Outside the solve, s', 'G node-steps/s'];
  console.log(table([header, timesOf('This build', own), ...(against ? [timesOf('The other', other)] : [])]));
  report('Forecast, s', formatNumber(forecast));
  report('Whole process over the forecast', summarise(processSecondsOf(own), 1 / forecast));
  if (!reportChecks(own)) process.exitCode = 1;
  if (!against) return;
  report('Times as fast as the other build', summarise(ratios(processSecondsOf(other), processSecondsOf(own))));
  reportChecks(other, ' (other build)');
}

/** `against` is the folder of another build, which takes turns with this one. */
export async function jobsBench(device: string, only?: string[], against?: string): Promise<void> {
  // Node reads these certificates before any program starts, which is no part of Spikewave's time.
  delete process.env.NODE_EXTRA_CA_CERTS;
  for (const name of only ?? (device === 'cpu' ? ['laptop'] : Object.keys(JOBS))) {
    if (!(name in JOBS)) throw new Error(`There is no job "${name}". Choose from: ${Object.keys(JOBS).join(', ')}.`);
    const job = JOBS[name];
    console.log(`\n  ${name}: ${job.title}${job.cpuThreads ? `, on ${job.cpuThreads} CPU threads` : ''}`);
    await runJob(job, job.cpuThreads ? 'cpu' : device, against);
  }
}
