import { join } from 'node:path';
import { formatNumber } from '../src/core/format';
import { cobahh, cobahhRate, rallpack3 } from './circuit-cases';
import { inTurns, ratios, report, ROUNDS, summarise, wholeRun, withScratch, type WholeRun } from './harness';
import { programAt, pythonScript } from './peers/programs';

/** A run at the finer step takes half a minute. */
const FINE_SEEDS = 5;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const secondsOf = (runs: { solveSeconds: number }[]): number[] => runs.map(({ solveSeconds }) => solveSeconds);

const ratesOf = (runs: { rate: number }[]): number[] => runs.map(({ rate }) => rate);
const showRates = (rates: number[]): string => `${formatNumber(mean(rates))}; by seed ${summarise(rates)}`;

/** Compiles Brian's network once, and gives what runs it with a seed. */
function compileBrian(scratch: string, dt: number) {
  const [python, cwd] = [pythonScript('brian_cobahh.py', 'import brian2'), join(scratch, String(dt))];
  if (!python) return undefined;
  python([cwd, String(dt)]);
  return (seed: number) => {
    const [solveSeconds, spikes] = programAt('./main')([], { cwd, env: { ...process.env, SEED: String(seed) } });
    return { solveSeconds, rate: spikes / 4000 };
  };
}

/**
 * Each round has its own seed. Both programs keep every spike time, and neither's set-up is timed.
 * Brian's method is of first order, and fires too slowly at 0.1 ms, so its rate is also taken at a tenth of that.
 */
async function againstBrian(scratch: string): Promise<void> {
  const [brian, fineBrian] = [0.1, 0.01].map((dt) => compileBrian(scratch, dt));
  const seeds = Array.from({ length: ROUNDS }, (_, i) => i + 1);
  const ours: WholeRun[] = [];
  const theirs = [];
  for (const seed of seeds) {
    ours.push(await wholeRun({ ...cobahh(), seed }, 'cpu', { threads: 1 }));
    if (brian) theirs.push(brian(seed));
  }
  const rates = ours.map(cobahhRate);
  report('COBAHH, one thread, s a simulated second', summarise(secondsOf(ours)));
  report('Its mean rate, Hz', showRates(rates));
  if (!fineBrian) {
    report('Brian 2', 'not installed (Debian: python3-brian)');
    return;
  }
  report('Brian 2, C++ standalone, s a simulated second', summarise(secondsOf(theirs)));
  report('Times faster than it', summarise(ratios(secondsOf(theirs), secondsOf(ours))));
  for (const [dt, runs] of Object.entries({ '0.1': theirs, '0.01': seeds.slice(0, FINE_SEEDS).map(fineBrian) })) {
    report(`Its mean rate at a step of ${dt} ms, Hz`, showRates(ratesOf(runs)));
    report('Our rate against that', formatNumber(mean(rates) / mean(ratesOf(runs))));
  }
}

async function againstNeuron(): Promise<void> {
  const python = pythonScript('neuron_axon.py', 'import neuron');
  let spikes: number[] = [];
  const seconds = await inTurns({
    async ours() {
      const read = (rowsOf: (file: string) => string[][]): void => {
        spikes = rowsOf('spikes.csv')
          .slice(1)
          .map((row) => Number(row.at(-1)));
      };
      const run = await wholeRun(rallpack3(), 'cpu', { threads: 1, read });
      return run.solveSeconds;
    },
    theirs: () => python?.(['tables'])[0] ?? NaN,
  });
  report('Rallpack 3, one thread, s', summarise(seconds.ours));
  if (!python) {
    report('NEURON', 'not installed (Debian: python3-neuron)');
    return;
  }
  report('NEURON with rate tables, s', summarise(seconds.theirs));
  report('Times faster than it', summarise(ratios(seconds.theirs, seconds.ours)));
  const exact = python(['exact']).slice(1);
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
