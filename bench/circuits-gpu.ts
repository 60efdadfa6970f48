import { withEngine } from './engine';
import { formatCount, formatNumber } from '../src/core/format';
import { standardCells } from '../src/core/neuron/model';
import { AXON_DT, cobahh, cobahhRate, COMPARTMENTS, rallpack3, SYNAPSES_A_CELL } from './circuit-cases';
import { report, ROUNDS, summarise, wholeRun, type WholeRun } from './harness';
import { withPeaks } from './peaks';

const [NETWORK_MS, AXON_MS, SHEET_STEPS] = [200, 100, 5000];
const COUNTS_ONLY = { record: { spikes: false } };

async function standardNetwork(): Promise<void> {
  const runs: WholeRun[] = [];
  for (let seed = 1; seed <= ROUNDS; seed++) runs.push(await wholeRun({ ...cobahh(), seed }, 'gpu'));
  report('COBAHH, s a simulated second', summarise(runs.map(({ solveSeconds }) => solveSeconds)));
  report('Its mean rate, Hz', summarise(runs.map(cobahhRate)));
}

/** Set-up is all of the command's time but the solving. Memory is counted over that of a network of 4000 cells. */
async function largeNetworks(): Promise<void> {
  const runOf = (cells: number) =>
    withPeaks(() => wholeRun({ ...cobahh(cells), duration: NETWORK_MS, ...COUNTS_ONLY }, 'gpu'));
  const small = await runOf(4000);
  for (const cells of [250_000, 500_000, 1_000_000]) {
    const large = await runOf(cells);
    const { processSeconds, solveSeconds } = large.result;
    const perSynapse = (place: 'host' | 'card'): string => {
      const bytes = (large[place] - small[place]) / (SYNAPSES_A_CELL * (cells - 4000));
      return Number.isNaN(bytes) ? 'unknown' : formatNumber(bytes);
    };
    report(`${formatCount(cells)} cells, one run: set-up, s`, formatNumber(processSeconds - solveSeconds));
    report('  s a simulated second', formatNumber((1000 * solveSeconds) / NETWORK_MS));
    report('  Mean rate, Hz', formatNumber(cobahhRate(large.result)));
    report('  Peak bytes a synapse, host and card', `${perSynapse('host')} and ${perSynapse('card')}`);
  }
}

async function axonSweeps(): Promise<void> {
  for (const axons of [1, 100, 1000, 4000]) {
    const currents = Array.from({ length: axons }, (_, i) => `${0.1 + (0.1 * i) / axons} nA`);
    const sweep = { 'stimuli.drive.amplitude': currents };
    const { solveSeconds } = await wholeRun({ ...rallpack3(AXON_MS), ...COUNTS_ONLY, sweep }, 'gpu');
    report(
      `Rallpack 3 × ${formatCount(axons)}, one run: G compartment-steps/s`,
      formatNumber((axons * COMPARTMENTS * AXON_MS) / AXON_DT / solveSeconds / 1e9),
    );
  }
}

async function junctionSheets(): Promise<void> {
  const connect = { kind: 'distance', range: 21 };
  const projections = { gaps: { from: 'cells', to: 'cells', connect, synapse: { kind: 'gap' }, weight: 10 } };
  for (const cells of [1024, 1_000_000]) {
    const { solveSeconds } = await wholeRun({ ...standardCells(cells), steps: SHEET_STEPS, projections }, 'gpu');
    report(
      `${formatCount(cells)} gap-joined cells, one run: µs a step`,
      formatNumber((1e6 * solveSeconds) / SHEET_STEPS),
    );
  }
}

export async function circuitsGpuBench(): Promise<void> {
  const gpu = await withEngine(undefined, async ({ devices }) => (await devices.gpus()).at(0));
  report('GPU', gpu?.software === false ? gpu.name : 'no hardware adapter');
  if (!gpu || gpu.software) return;
  await standardNetwork();
  await axonSweeps();
  await junctionSheets();
  await largeNetworks();
}
