import { estimateOf, type Extremes, type SizeEstimate } from '../../api/estimate';
import type { CheckedExperiment } from '../../api/load';
import type { AccuracyOptions } from '../../api/options';
import { isNpyTable, isSpikesFile } from '../../core/experiment/model';
import { formatCount, formatNumber, formatQuantity, formatScaled, plural } from '../../core/format';
import { table, withSession } from '../context';
import { load, type ExperimentFlags } from '../load';
import { ProgressBar } from '../progress';

type CheckFlags = ExperimentFlags & Pick<AccuracyOptions, 'point' | 'device' | 'threads'> & { accuracy?: boolean };

/** What one row of a table of events takes, as a rule. */
const EVENT_BYTES = 28;
const NPY_EVENT_BYTES = 21;

const span = (extremes: Extremes, show: (value: number) => string): string =>
  [...new Set(extremes)].map(show).join(' to ');

function rowsOf(estimate: SizeEstimate): string[][] {
  const { points, nodeName, memoryBytes, cpuMemoryBytes, expectedError, files, search } = estimate;
  const { dt: chosenStep, ...chosen } = estimate.chosen as Partial<typeof estimate.chosen>;
  const time = (value: number): string => `${formatNumber(value, 9)} ${estimate.timeUnit}`;
  const length = estimate.untilSteady
    ? `until the tone is steady, perhaps ${span(estimate.duration, (value) => formatQuantity(value, estimate.timeUnit, 2))}`
    : span(estimate.duration, time);
  const sweep = estimate.sweep
    .map(({ count, paths }) => `${formatCount(count)} of ${paths.join(' with ')}`)
    .join(' × ');
  const spikes = files.find(isSpikesFile);
  const perEvent = spikes ? `, and ${isNpyTable(spikes) ? NPY_EVENT_BYTES : EVENT_BYTES} B for each spike` : '';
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
    ['Length', `${length}, ${span(estimate.steps, formatCount)} steps`],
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

async function reportAccuracy(
  experiment: CheckedExperiment,
  { point = 0, device, threads }: CheckFlags,
): Promise<void> {
  const bar = new ProgressBar(experiment.nodeName);
  const said = new Set(experiment.warnings);
  const onWarning = (message: string): void => {
    bar.stop();
    if (!said.has(message)) console.error(`warning: ${message}`);
    said.add(message);
  };
  const verdicts = await withSession(threads, (session) =>
    session.checkAccuracy(experiment, { point, device, onWarning, onProgress: (progress) => bar.update(progress) }),
  ).finally(() => bar.stop());
  console.log(experiment.points > 1 ? `\nAccuracy of point ${point}` : '\nAccuracy');
  for (const { headline, details } of verdicts) console.log(`${headline}\n  ${details}`);
}

export async function check(file: string, flags: CheckFlags): Promise<void> {
  const experiment = await load(file, flags);
  const estimate = estimateOf(experiment.loaded, experiment.warnings);
  console.log(`${file} is a valid ${estimate.model} experiment.`);
  console.log(table(rowsOf(estimate)));
  if (flags.accuracy) await reportAccuracy(experiment, flags);
}
