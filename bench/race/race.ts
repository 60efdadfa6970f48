/** Spikewave's command line beside each peer that is present, on the same problems. */
import { table } from '../../src/cli/context';
import { formatNumber, formatScaled } from '../../src/core/format';
import { median, ratios, ROUNDS, summarise, wholeRun, withScratch } from '../harness';
import { peerLap, type Peer, type PeerFinder, type PeerLap } from '../peers/peers';
import { cells } from './cells';
import type { Problem } from './problem';
import { waves } from './waves';

interface Heat {
  problem: Problem;
  peers: Peer[];
  /** Without it, every entrant has all cores. */
  threads?: number;
}

const ON_CELLS: Peer[] = [
  'NEURON, rate tables',
  'NEURON, exact rates',
  'Brian 2, rk2',
  'Brian 2, step written out',
  'C, fast math',
];
const ON_GPU: Peer[] = ['CUDA, fast math', 'JAX'];
const ON_GPU_CELLS: Peer[] = [...ON_GPU, 'JAX, not unrolled'];

const CPU_HEATS: Record<string, Heat> = {
  cells: { problem: cells(4096, 100), peers: ON_CELLS, threads: 1 },
  plane: {
    problem: waves({ rank: 2, side: 4096, order: 2, steps: 600, courant: 0.5, halves: 64 }),
    peers: ['C, OpenMP'],
  },
  start: { problem: cells(1, 100), peers: ['NEURON, exact rates', 'Brian 2, rk2'] },
};

const GPU_HEATS: Record<string, Heat> = {
  cells: { problem: cells(1_000_000, 1000), peers: ON_GPU_CELLS },
  pond: { problem: cells(30_002, 2000), peers: ON_GPU_CELLS },
  worm: { problem: cells(302, 2000), peers: ON_GPU_CELLS },
  // JAX would launch a kernel for each of the steps.
  pipe: {
    problem: waves({ rank: 1, side: 3000, order: 2, steps: 5e7, courant: 0.5, halves: 1 }),
    peers: ['CUDA, fast math'],
  },
  plane: { problem: waves({ rank: 2, side: 8192, order: 2, steps: 6000, courant: 0.5, halves: 128 }), peers: ON_GPU },
  cube: { problem: waves({ rank: 3, side: 512, order: 8, steps: 2400, courant: 0.0625, halves: 32 }), peers: ON_GPU },
};

async function ownLap({ problem, threads }: Heat, device: string): Promise<PeerLap> {
  let answers: number[] = [];
  const run = await wholeRun(problem.experiment, device, {
    threads,
    read: (rows) => (answers = problem.answers(rows)),
  });
  return { ...run, answers };
}

function rowOf(name: string, laps: PeerLap[], own: PeerLap[], problem: Problem): string[] {
  const [solve, whole] = (['solveSeconds', 'processSeconds'] as const).map((key) => {
    const [theirs, ours] = [laps, own].map((each) => each.map((lap) => lap[key]));
    return { seconds: theirs, times: laps === own ? '' : summarise(ratios(theirs, ours)) };
  });
  return [
    `  ${name}`,
    summarise(solve.seconds),
    solve.times,
    formatScaled(problem.work / median(solve.seconds), `${problem.element}-steps/s`),
    summarise(whole.seconds),
    whole.times,
    formatNumber(Math.max(...laps.map(({ answers }) => problem.error(answers)))),
  ];
}

async function runHeat(heat: Heat, device: string, findPeer: PeerFinder, folder: string): Promise<void> {
  const entrants = [
    { name: 'Spikewave', laps: [] as PeerLap[], lap: (): PeerLap | Promise<PeerLap> => ownLap(heat, device) },
  ];
  for (const name of heat.peers) {
    const program = findPeer(name, folder);
    if (program)
      entrants.push({ name, laps: [], lap: () => peerLap(program, heat.problem.args, folder, heat.threads) });
  }
  for (let round = 0; round < ROUNDS; round++) for (const { laps, lap } of entrants) laps.push(await lap());
  const header = [
    '',
    'Solve, s',
    'Over ours',
    'Rate',
    'Whole process, s',
    'Over ours',
    `Error, ${heat.problem.errorUnit}`,
  ];
  console.log(table([header, ...entrants.map(({ name, laps }) => rowOf(name, laps, entrants[0].laps, heat.problem))]));
}

export async function raceBench(device: string, findPeer: PeerFinder, only?: string[]): Promise<void> {
  const heats = device.startsWith('gpu') ? GPU_HEATS : CPU_HEATS;
  // Node reads these certificates before any program starts, which is no part of Spikewave's time.
  delete process.env.NODE_EXTRA_CA_CERTS;
  for (const name of only ?? Object.keys(heats)) {
    if (!(name in heats)) throw new Error(`There is no heat "${name}". Choose from: ${Object.keys(heats).join(', ')}.`);
    const heat = heats[name];
    console.log(`\n  ${name}: ${heat.problem.title}${heat.threads ? ', on one thread' : ''}`);
    await withScratch((folder) => runHeat(heat, device, findPeer, folder));
  }
}
