/** Times whole jobs from the command to the results on disk, and checks each answer. */
import { Session } from '../../src/api';
import { table } from '../../src/cli/context';
import { formatNumber } from '../../src/core/format';
import { ratios, report, ROUNDS, summarise, wholeRun, withScratch, type RowsOf } from '../harness';
import { peerLap, type PeerFinder } from '../peers/peers';
import { waves } from '../race/waves';
import type { AnswerCheck, BenchJob } from './job';
import { pond } from './pond';
import { binaryShots, shots } from './shots';
import { skull, skullRace } from './skull';

interface JobLap {
  processSeconds: number;
  solveSeconds: number;
  checks: AnswerCheck[];
  /** Only a job with peers reads its grid. */
  grid?: string;
}

interface OwnLap extends JobLap {
  nodeSteps: number;
}

interface JobEntrant {
  name: string;
  laps: JobLap[];
  lap(): Promise<JobLap>;
}

const standing = waves({ rank: 3, side: 512, order: 8, steps: 2400, courant: 0.0625, halves: 32 });

const JOBS: Record<string, BenchJob> = {
  pond,
  shots,
  'shots-npy': binaryShots,
  skull: skull(1),
  // This grid is tuned to be within 1%, as those of the peers are. At 0.5 mm the error is 1.9%.
  'skull-race': { ...skull(1, 0.4), race: skullRace },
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

async function lapOf(job: BenchJob, device: string, root?: string): Promise<OwnLap> {
  let read = { nodeSteps: 0, checks: [] as AnswerCheck[], grid: undefined as string | undefined };
  const run = await wholeRun(job.experiment, device, {
    root,
    threads: job.cpuThreads,
    read: (rowsOf, folder) =>
      (read = {
        nodeSteps: nodeStepsOf(rowsOf),
        checks: job.check(rowsOf, folder),
        grid: job.race?.gridOf(folder),
      }),
  });
  return { ...run, ...read };
}

function peersOf({ race }: BenchJob, findPeer: PeerFinder, scratch: string): JobEntrant[] {
  return (race?.peers ?? []).flatMap(([name, args]) => {
    const program = findPeer(name, scratch);
    if (!race || !program) return [];
    const lap = (): Promise<JobLap> =>
      withScratch((folder) => {
        const run = peerLap(program, args, folder);
        return { ...run, checks: race.check(run.answers, folder), grid: race.gridOf(folder) };
      });
    return { name, laps: [], lap };
  });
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

const timesOf = (name: string, laps: OwnLap[]): string[] => [
  `  ${name}`,
  summarise(processSecondsOf(laps)),
  summarise(laps.map(({ solveSeconds }) => solveSeconds)),
  summarise(laps.map(({ processSeconds, solveSeconds }) => processSeconds - solveSeconds)),
  summarise(
    laps.map(({ nodeSteps, solveSeconds }) => nodeSteps / solveSeconds),
    1e-9,
  ),
];

const worstOf = (laps: JobLap[], check: number): number => Math.max(...laps.map(({ checks }) => checks[check].error));

/** The error is that of the job's first check. */
function reportRace(own: JobLap[], peers: JobEntrant[]): void {
  const rowOf = ({ name, laps }: Omit<JobEntrant, 'lap'>): string[] => [
    `  ${name}`,
    laps[0].grid ?? '',
    formatNumber(worstOf(laps, 0)),
    ...(['solveSeconds', 'processSeconds'] as const).flatMap((key) => {
      const [theirs, ours] = [laps, own].map((each) => each.map((lap) => lap[key]));
      return [summarise(theirs), laps === own ? '' : summarise(ratios(theirs, ours))];
    }),
  ];
  const header = ['', 'Grid', 'Error', 'Solve, s', 'Over ours', 'Whole process, s', 'Over ours'];
  console.log(table([header, ...[{ name: 'Spikewave', laps: own }, ...peers].map(rowOf)]));
}

/** Reports the worst round of each check, and says whether all are within their limits. */
function reportChecks(laps: JobLap[], suffix = ''): boolean {
  const passed = laps[0].checks.map(({ label, limit }, i) => {
    const error = worstOf(laps, i);
    report(label + suffix, `${formatNumber(error)}, ${error <= limit ? 'within' : 'WRONG: over'} ${limit}`);
    return error <= limit;
  });
  return passed.every(Boolean);
}

async function runJob(job: BenchJob, device: string, peers: JobEntrant[], against?: string): Promise<void> {
  // The first forecast may measure the devices, which leaves them open. The second counts their start-up.
  await forecastOf(job, device);
  const forecast = await forecastOf(job, device);
  const own: OwnLap[] = [];
  const other: OwnLap[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    own.push(await lapOf(job, device));
    if (against) other.push(await lapOf(job, device, against));
    for (const peer of peers) peer.laps.push(await peer.lap());
  }
  const header = ['', 'Whole process, s', 'Solve, s', 'Outside the solve, s', 'G node-steps/s'];
  console.log(table([header, timesOf('This build', own), ...(against ? [timesOf('The other', other)] : [])]));
  report('Forecast, s', formatNumber(forecast));
  report('Whole process over the forecast', summarise(processSecondsOf(own), 1 / forecast));
  if (!reportChecks(own)) process.exitCode = 1;
  if (peers.length > 0) reportRace(own, peers);
  for (const { name, laps } of peers) if (!reportChecks(laps, ` (${name})`)) process.exitCode = 1;
  if (!against) return;
  report('Times as fast as the other build', summarise(ratios(processSecondsOf(other), processSecondsOf(own))));
  reportChecks(other, ' (other build)');
}

/** `against` is the folder of another build, which takes turns with this one. */
export async function jobsBench(
  device: string,
  findPeer: PeerFinder,
  only?: string[],
  against?: string,
): Promise<void> {
  // Node reads these certificates before any program starts, which is no part of Spikewave's time.
  delete process.env.NODE_EXTRA_CA_CERTS;
  for (const name of only ?? (device === 'cpu' ? ['laptop'] : Object.keys(JOBS))) {
    if (!(name in JOBS)) throw new Error(`There is no job "${name}". Choose from: ${Object.keys(JOBS).join(', ')}.`);
    const job = JOBS[name];
    console.log(`\n  ${name}: ${job.title}${job.cpuThreads ? `, on ${job.cpuThreads} CPU threads` : ''}`);
    await withScratch((scratch) => {
      const peers = device.startsWith('gpu') ? peersOf(job, findPeer, scratch) : [];
      return runJob(job, job.cpuThreads ? 'cpu' : device, peers, against);
    });
  }
}
