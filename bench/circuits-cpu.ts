import { formatNumber } from '../src/core/format';
import { cobahh, cobahhRate, rallpack3 } from './circuit-cases';
import { inTurns, ratios, report, ROUNDS, summarise, wholeRun, withScratch, type WholeRun } from './harness';
import { numbersFrom, pythonWith } from './python';

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const secondsOf = (runs: { solveSeconds: number }[]): number[] => runs.map(({ solveSeconds }) => solveSeconds);

/** Each round has its own seed. Both programs keep every spike time, and neither's set-up is timed. */
async function againstBrian(folder: string): Promise<void> {
  const python = pythonWith('brian2');
  python?.('brian_cobahh.py', folder);
  const ours: WholeRun[] = [];
  const theirs: { solveSeconds: number; rate: number }[] = [];
  for (let seed = 1; seed <= ROUNDS; seed++) {
    ours.push(await wholeRun({ ...cobahh(), seed }, 'cpu', { threads: 1 }));
    if (!python) continue;
    const [solveSeconds, spikes] = numbersFrom('./main', [], {
      cwd: folder,
      env: { ...process.env, SEED: String(seed) },
    });
    theirs.push({ solveSeconds, rate: spikes / 4000 });
  }
  const showRates = (rates: number[]): string => `${formatNumber(mean(rates))}; by seed ${summarise(rates)}`;
  const rates = ours.map(cobahhRate);
  report('COBAHH, one thread, s a simulated second', summarise(secondsOf(ours)));
  report('Its mean rate, Hz', showRates(rates));
  if (!python) {
    report('Brian 2', 'not installed (Debian: python3-brian)');
    return;
  }
  const theirRates = theirs.map(({ rate }) => rate);
  report('Brian 2, C++ standalone, s a simulated second', summarise(secondsOf(theirs)));
  report('Its mean rate, Hz', showRates(theirRates));
  report('Our rate against it', formatNumber(mean(rates) / mean(theirRates)));
  report('Times faster than it', summarise(ratios(secondsOf(theirs), secondsOf(ours))));
}

async function againstNeuron(): Promise<void> {
  const python = pythonWith('neuron');
  let spikes: number[] = [];
  const seconds = await inTurns({
    async ours() {
      const run = await wholeRun(rallpack3(), 'cpu', { threads: 1, spikeTimes: (times) => (spikes = times) });
      return run.solveSeconds;
    },
    theirs: () => python?.('neuron_axon.py', 'tables')[0] ?? NaN,
  });
  report('Rallpack 3, one thread, s', summarise(seconds.ours));
  if (!python) {
    report('NEURON', 'not installed (Debian: python3-neuron)');
    return;
  }
  report('NEURON with rate tables, s', summarise(seconds.theirs));
  report('Times faster than it', summarise(ratios(seconds.theirs, seconds.ours)));
  const exact = python('neuron_axon.py', 'exact').slice(1);
  report("Spikes at the far end, ours and NEURON's", `${spikes.length} and ${exact.length}`);
  report(
    'Greatest difference in time, with its exact rates, ms',
    formatNumber(Math.max(...exact.map((time, i) => Math.abs(time - spikes[i])))),
  );
}

export async function circuitsCpuBench(): Promise<void> {
  await withScratch(againstBrian);
  await againstNeuron();
}
