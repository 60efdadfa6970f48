/** The defaults of the sweep panel for neurons. */
import type { Experiment } from '../../../core/experiment/experiment';
import { neuronModel } from '../../../core/neuron/model';
import type { JsonObject, Quantity } from '../../../core/schema/fields';
import type { SweepDefaults } from '../../presentation';
import { scopeOf } from './scope';

const SAMPLE_CELLS = 32;

/**
 * Gives how many cells can stand for a population: one if all are alike, and a sample if they differ. A network needs
 * all its cells, and gets undefined.
 */
function cells(experiment: Experiment): number | undefined {
  const scope = scopeOf(experiment);
  const { populations, stimuli, probes, projections } = scope.settings;
  if (projections.size > 0 || [...populations.values()].some(({ names }) => names)) return undefined;
  const differ =
    [...scope.experiment.quantities.values()].some(({ source }) => 'parts' in source) ||
    [...stimuli.values()].some(({ kind }) => kind === 'noise' || kind === 'poisson');
  const count = [...[...probes.values()].map(({ cell }) => cell), ...[...stimuli.values()].map(({ cells }) => cells)]
    .flat()
    .reduce<number>(
      (most, cell) => (typeof cell === 'number' ? Math.max(most, cell + 1) : most),
      differ ? SAMPLE_CELLS : 1,
    );
  return [...populations.values()].every(({ size }) => scope.shared(size) > count) ? count : undefined;
}

function offers(experiment: Experiment): { measure: string; needs?: string }[] {
  const { settings } = scopeOf(experiment);
  const measuresWith = (flags: object): string[] =>
    neuronModel.measures({ ...settings, record: { ...settings.record, ...flags } });
  const now = measuresWith({});
  const timed = measuresWith({ timing: true });
  return measuresWith({ timing: true, shape: true }).map((measure) => ({
    measure,
    needs: now.includes(measure) ? undefined : timed.includes(measure) ? 'record.timing' : 'record.shape',
  }));
}

/** Proposes a probe of the voltage of each population's first cell, named after the population if there are several. */
function probesToAdd(experiment: Experiment): JsonObject | undefined {
  const { populations, probes } = scopeOf(experiment).settings;
  if (probes.size > 0) return undefined;
  const nameFor = (target: string): string => (populations.size > 1 ? `v_${target}`.slice(0, 64) : 'v');
  return Object.fromEntries([...populations.keys()].map((target) => [nameFor(target), { target }]));
}

function rank({ path, field }: Quantity): number {
  if (path.startsWith('stimuli.')) return path.endsWith('.level') ? -1 : field.usual ? 0 : 1;
  return path.startsWith('parameters.') ? 1 : 2;
}

export const neuronSweeps: SweepDefaults = {
  rank,
  count: 51,
  secondAxis: 'temperature',
  measures: ['.weight_nS', '.clamp_inward_uA/cm2', '.clamp_inward_nA', '.velocity_m/s', '_Hz'],
  leastTop: 1,
  pointSize: {
    caption: 'Cells a point',
    help: 'The size of each population at each point. Leave it empty to keep their sizes.',
    paths: /^populations\.\w+\.size$/,
    usual: cells,
  },
  offers,
  probesToAdd,
};
