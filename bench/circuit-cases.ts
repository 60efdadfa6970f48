import { parse } from 'jsonc-parser';
import cobahhText from '../examples/cobahh.json?raw';
import type { JsonObject } from '../src/core/schema/fields';
import type { WholeRun } from './harness';

export const SYNAPSES_A_CELL = 80;
const EXCITATORY_SHARE = 0.8;
export const COMPARTMENTS = 1000;
export const AXON_DT = 0.01;

/** The example with no probe, at any size. A cell keeps its 80 synapses. */
export function cobahh(cells = 4000): JsonObject {
  const example = parse(cobahhText) as JsonObject & Record<'populations' | 'projections', Record<string, JsonObject>>;
  const { excitatory, inhibitory } = example.populations;
  excitatory.size = Math.round(EXCITATORY_SHARE * cells);
  inhibitory.size = cells - excitatory.size;
  for (const projection of Object.values(example.projections))
    projection.connect = { kind: 'random', probability: SYNAPSES_A_CELL / cells };
  return { ...example, probes: {} };
}

/** The mean rate of all the cells of a COBAHH run, in Hz. */
export const cobahhRate = ({ summary }: WholeRun): number =>
  EXCITATORY_SHARE * summary['excitatory.rate_Hz'] + (1 - EXCITATORY_SHARE) * summary['inhibitory.rate_Hz'];

/** A squid axon, driven at one end, whose spikes are detected at the other. */
export function rallpack3(duration = 250): JsonObject {
  const cell = {
    preset: 'squid',
    channels: { leak: { gmax: 0.025, reversal: -65 } },
    morphology: { kind: 'cable', length: 1000, diameter: 1, compartments: COMPARTMENTS },
    axialResistivity: 100,
    spikeAt: 1,
  };
  return {
    version: 1,
    model: 'neuron',
    duration,
    dt: AXON_DT,
    populations: { axon: { cell } },
    stimuli: { drive: { kind: 'step', target: 'axon', amplitude: '0.1 nA', at: 0 } },
  };
}
