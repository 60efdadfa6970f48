import { estimate } from '../../core/experiment/estimate';
import { dimensionsOf } from '../../core/experiment/experiment';
import { formatCount, formatNumber, formatScaled, plural } from '../../core/format';
import { elementOf, SPIKES_FILE, SUMMARY_FILE, type ResourceEstimate } from '../../core/experiment/model';
import { freeCpuMemory } from '../../engine/host-memory';
import { refuseTooLarge } from '../../engine/schedule/devices/free-memory';
import { table } from '../context';
import { load, type ExperimentOptions } from '../load';

export async function check(file: string, options: ExperimentOptions): Promise<void> {
  const loaded = await load(file, options);
  const { model, settings, axes, points } = loaded.experiment;
  const element = elementOf(loaded.experiment);
  const { work, memoryBytes, outputBytes } = estimate(loaded);
  // Only the CPU computes in f64, so no GPU can take a point that is too large for it.
  if (settings.precision === 'f64' && memoryBytes > freeCpuMemory())
    refuseTooLarge({ kind: 'cpu', name: 'CPU' }, freeCpuMemory(), loaded);
  const span = (value: (resources: ResourceEstimate) => number, show: (value: number) => string): string => {
    const values = Float64Array.from(loaded.launchGroups, ({ resources }) => value(resources)).sort();
    return [...new Set([values[0], values[values.length - 1]])].map(show).join(' to ');
  };
  const time = (value: number): string => `${formatNumber(value, 9)} ${model.timeUnit}`;
  const files = [...model.tables(settings).map((made) => made.file), ...model.arrays(loaded.experiment, 0)];
  const perEvent = files.includes(SPIKES_FILE) ? ', and 28 B for each spike' : '';
  const tooLarge =
    memoryBytes > freeCpuMemory()
      ? `. The CPU can give ${formatScaled(freeCpuMemory(), 'B')}, so it needs a GPU with room`
      : '';
  const sweep = dimensionsOf(axes)
    .map((joint) => `${formatCount(joint[0].values.length)} of ${joint.map(({ path }) => path).join(' with ')}`)
    .join(' × ');
  const chosen = Object.keys(loaded.launchGroups[0].resources.chosen ?? {}).filter((path) => path !== 'dt');
  const errors = loaded.launchGroups.flatMap(({ resources }) => resources.expectedError || []);
  console.log(`${file} is a valid ${model.name} experiment.`);
  console.log(
    table([
      [
        'Size',
        `${span(
          ({ nodes }) => nodes,
          (lanes) => plural(lanes, element),
        )}, ${settings.precision}`,
      ],
      ...chosen.map((path) => [
        path,
        `${span(
          (resources) => resources.chosen?.[path] ?? NaN,
          (value) => formatNumber(value, 6),
        )} (chosen)`,
      ]),
      ['Time step', `${span(({ dt }) => dt, time)}${settings.dt ? '' : ' (chosen)'}`],
      ['Length', `${span(({ dt, steps }) => dt * steps, time)}, ${span(({ steps }) => steps, formatCount)} steps`],
      ...(axes.length > 0 ? [['Sweep', `${plural(points, 'point')}: ${sweep}`]] : []),
      ...(errors.length > 0
        ? [['Error', `up to ${formatNumber(100 * Math.min(Math.max(...errors), 1), 2)}% of the peak`]]
        : []),
      ['Work', formatScaled(work, `${element}-steps`)],
      [
        'Memory',
        `about ${formatScaled(memoryBytes, 'B')}${points > 1 ? ' a point' : ''}, besides the program's own${tooLarge}`,
      ],
      ['Output', `about ${formatScaled(outputBytes, 'B')}${perEvent}, in ${[SUMMARY_FILE, ...files].join(', ')}`],
    ]),
  );
}
