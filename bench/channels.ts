import { withEngine } from './engine';
import { standardCells } from '../src/core/neuron/model';
import type { Json, JsonObject } from '../src/core/schema/fields';
import { inTurns, ratios, report, summarise } from './harness';

/** The squid's channels typed in, with the sodium activation moved by a parameter. */
const TYPED = {
  channels: {
    na: {
      gmax: 120,
      reversal: 50,
      gates: {
        m: { power: 3, alpha: '0.1*(v+40-shift)/(1-exp(-(v+40-shift)/10))', beta: '4*exp(-(v+65-shift)/18)' },
        h: { alpha: '0.07*exp(-(v+65)/20)', beta: '1/(1+exp(-(v+35)/10))' },
      },
    },
    k: {
      gmax: 36,
      reversal: -77,
      gates: { n: { power: 4, alpha: '0.01*(v+55)/(1-exp(-(v+55)/10))', beta: '0.125*exp(-(v+65)/80)' } },
    },
    leak: { gmax: 0.3, reversal: -54.3 },
  },
};

export async function channelsBench(kind: string): Promise<void> {
  const size = kind === 'cpu' ? 30_000 : 1_000_000;
  const cellsOf = (cell: Json, points = 1): JsonObject => ({
    ...standardCells(size),
    populations: { cells: { size: size / points, cell } },
    parameters: { shift: 0 },
    sweep: points > 1 ? { 'parameters.shift': { from: -1, to: 1, count: points } } : {},
  });
  await withEngine(1, async ({ devices }) => {
    const { api } = await devices.open(kind === 'cpu' ? devices.cpu : (await devices.gpus())[0]);
    const rateOf = (experiment: JsonObject) => async () => (await api.measure(experiment, 0.5)).stepsPerSecond;
    const { squid, ...others } = await inTurns({
      squid: rateOf(cellsOf('squid')),
      'The same channels, typed in': rateOf(cellsOf(TYPED)),
      'With a swept parameter in a gate': rateOf(cellsOf(TYPED, 10)),
      'wang-buzsaki': rateOf(cellsOf('wang-buzsaki')),
      adapting: rateOf(cellsOf('adapting')),
    });
    for (const [name, rates] of Object.entries(others))
      report(`${name}, against squid`, summarise(ratios(rates, squid)));
  });
}
