/** What a round of a search or a fit costs beyond its solve, once its kernels are warm. */
import { Session } from '../src/api';
import { inTurns, median, report, summarise } from './harness';

const CELLS = 64;
const CALLS = 20;

const SQUID = {
  model: 'neuron',
  duration: '100 ms',
  populations: { cells: { cell: 'squid' } },
  stimuli: { drive: { kind: 'step', target: 'cells', amplitude: 10 } },
};
const TRACED = { ...SQUID, sampleInterval: '0.1 ms', probes: { v: { target: 'cells' } } };

export async function evaluateBench(device: string): Promise<void> {
  const session = new Session();
  let round = 0;
  /** Every call has values of its own, and reads every table. */
  async function call(experiment: object): Promise<{ solve: number; beyond: number }> {
    const shift = ++round / 1000;
    const points = { 'stimuli.drive.amplitude': Float64Array.from({ length: CELLS }, (_, i) => 5 + i / 4 + shift) };
    const started = performance.now();
    const results = await session.evaluate(experiment, points, { device });
    for (const name of results.tables) await results.table(name);
    const solve = 1000 * results.seconds;
    return { solve, beyond: performance.now() - started - solve };
  }
  try {
    for (const [name, experiment] of Object.entries({ 'measures and spikes': SQUID, 'with traces': TRACED })) {
      const solves: number[] = [];
      const calls = async (): Promise<number> => {
        const times = [];
        for (let i = 0; i < CALLS; i++) times.push(await call(experiment));
        solves.push(median(times.map(({ solve }) => solve)));
        return median(times.map(({ beyond }) => beyond));
      };
      await calls();
      const { beyond } = await inTurns({ beyond: calls });
      report(`${CELLS} cells for 100 ms, ${name}: solve, ms`, summarise(solves.slice(1)));
      report(`${CELLS} cells for 100 ms, ${name}: beyond it, ms`, summarise(beyond));
    }
  } finally {
    session.close();
  }
}
