import { estimateOf, type Extremes, type RunEstimate } from '../../api/estimate';
import { formatCount, formatNumber, formatScaled, plural } from '../../core/format';
import { table } from '../context';
import { load, type ExperimentFlags } from '../load';

/** What one row of a table of events takes, as a rule. */
const EVENT_BYTES = 28;

const span = (extremes: Extremes, show: (value: number) => string): string =>
  [...new Set(extremes)].map(show).join(' to ');

function rowsOf(estimate: RunEstimate): string[][] {
  const { points, nodeName, memoryBytes, cpuMemoryBytes, expectedError, files, search } = estimate;
  const { dt: chosenStep, ...chosen } = estimate.chosen as Partial<typeof estimate.chosen>;
  const time = (value: number): string => `${formatNumber(value, 9)} ${estimate.timeUnit}`;
  const sweep = estimate.sweep
    .map(({ count, paths }) => `${formatCount(count)} of ${paths.join(' with ')}`)
    .join(' × ');
  const perEvent = files.includes('spikes.csv') ? `, and ${EVENT_BYTES} B for each spike` : '';
  const tooLarge =
    memoryBytes > cpuMemoryBytes
      ? `. The CPU can give ${formatScaled(cpuMemoryBytes, 'B')}, so it needs a GPU with room`
      : '';
  return [
    ['Size', `${span(estimate.nodes, (nodes) => plural(nodes, nodeName))}, ${estimate.precision}`],
    ...Object.keys(chosen).map((path) => [
      path,
      `${span(estimate.chosen[path], (value) => formatNumber(value, 6))} (chosen)`,
    ]),
    ['Time step', `${span(estimate.dt, time)}${chosenStep ? ' (chosen)' : ''}`],
    ['Length', `${span(estimate.duration, time)}, ${span(estimate.steps, formatCount)} steps`],
    ...(sweep ? [['Sweep', `${plural(points, 'point')}: ${sweep}`]] : []),
    ...(search
      ? [['Search', `${search.paths.join(', ')}, in about ${search.trials} trials${points > 1 ? ' a point' : ''}`]]
      : []),
    ...(expectedError ? [['Error', `up to ${formatNumber(100 * Math.min(expectedError, 1), 2)}% of the peak`]] : []),
    ['Work', formatScaled(estimate.work, `${nodeName}-steps`)],
    [
      'Memory',
      `about ${formatScaled(memoryBytes, 'B')}${points > 1 ? ' a point' : ''}, besides the program's own${tooLarge}`,
    ],
    ['Output', `about ${formatScaled(estimate.outputBytes, 'B')}${perEvent}, in ${files.join(', ')}`],
  ];
}

export async function check(file: string, flags: ExperimentFlags): Promise<void> {
  const experiment = await load(file, flags);
  const estimate = estimateOf(experiment.loaded, experiment.warnings);
  console.log(`${file} is a valid ${estimate.model} experiment.`);
  console.log(table(rowsOf(estimate)));
}
