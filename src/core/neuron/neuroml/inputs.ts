/** Reads the inputs of a network as stimuli. */
import type { JsonObject } from '../../schema/fields';
import type { Components } from './components';
import { childrenOf, fail, typeOf, type NeuromlElement } from './element';
import { amount, positive, tidy } from './quantities';
import { readSynapse } from './synapse';

function spanOf(source: NeuromlElement): JsonObject {
  const start = amount(source, 'delay', 'time');
  return { start, stop: tidy(start + amount(source, 'duration', 'time')) };
}

/** `weight` multiplies what a source gives. */
export function readInputSource(source: NeuromlElement, weight: number, components: Components): JsonObject {
  const current = (name: string): string => `${tidy(weight * amount(source, name, 'current'))} nA`;
  const synaptic = (): JsonObject => {
    const { synapse, weight: conductance } = readSynapse(components.named(source, 'synapse', /./), components);
    if (synapse.kind === 'gap' || synapse.kind === 'graded') fail(source, 'names a synapse that takes no spikes.');
    return { weight: tidy(weight * conductance), synapse };
  };
  const poisson = (): JsonObject => ({
    kind: 'poisson',
    rate: tidy(1000 * amount(source, 'averageRate', 'per_time')),
    ...synaptic(),
  });
  const readers: Record<string, () => JsonObject> = {
    pulseGenerator: () => ({ kind: 'step', amplitude: current('amplitude'), ...spanOf(source) }),
    sineGenerator: () => ({
      kind: 'sine',
      amplitude: current('amplitude'),
      frequency: tidy(1000 / positive(source, 'period', 'time')),
      phase: tidy((180 * amount(source, 'phase')) / Math.PI),
      ...spanOf(source),
    }),
    rampGenerator() {
      if (amount(source, 'baselineAmplitude', 'current') !== 0)
        fail(source, 'has a baseline, which is not supported. Add that as a pulseGenerator.');
      return { kind: 'ramp', from: current('startAmplitude'), to: current('finishAmplitude'), ...spanOf(source) };
    },
    poissonFiringSynapse: poisson,
    transientPoissonFiringSynapse: () => ({ ...poisson(), ...spanOf(source) }),
    timedSynapticInput: () => ({
      kind: 'spikes',
      times: childrenOf(source, 'spike').map((spike) => amount(spike, 'time', 'time')),
      ...synaptic(),
    }),
  };
  return typeOf(source, readers)();
}
