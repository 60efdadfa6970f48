/** A profile as text. */
import { formatSeconds } from '../core/format';
import { ratesOf, TIME_USE_NAMES, usesWorthNaming } from '../core/profile/figures';
import { binned } from '../core/profile/profile';
import { TIMELINE_ROWS, type DeviceReport, type Report } from '../core/profile/report';
import { percent } from '../core/profile/verdict';
import { table } from './context';

const COLUMNS = 64;
const HEIGHTS = ' ▁▂▃▄▅▆▇█';
/** Less than this of a column is left blank. */
const LEAST_SHARE = 0.01;

function describeDevice({ label, device, spans, figures, verdict, notes }: DeviceReport, length: number): string {
  const rows = Object.entries(TIMELINE_ROWS).map(([name, activities]) => {
    const layers = activities.map((activity) => binned(spans[activity], 0, length, COLUMNS));
    const bars = layers[0].map((_, column) => {
      const share = layers.reduce((sum, layer) => sum + layer[column], 0);
      return HEIGHTS[share < LEAST_SHARE ? 0 : Math.min(Math.max(Math.round(8 * share), 1), 8)];
    });
    return [name, `|${bars.join('')}|`];
  });
  const lines = table([
    ...rows,
    ['', `0${formatSeconds(length / 1000).padStart(COLUMNS + 1)}`],
    [
      'time',
      usesWorthNaming(figures)
        .map((use) => `${TIME_USE_NAMES[use]} ${percent(figures.shares[use])}`)
        .join(', '),
    ],
    ...ratesOf(figures).map(({ name, reached, peak, share }) => [
      name,
      `${reached} while computing${peak && share !== undefined ? `, ${percent(share)} of the peak of ${peak}` : ''}`,
    ]),
  ]).split('\n');
  return [`${label}: ${device.name}`, ...[verdict.sentence, ...lines, ...notes].map((line) => `  ${line}`)].join('\n');
}

export const describeReport = ({ devices, length }: Report): string =>
  devices.map((device) => describeDevice(device, length)).join('\n\n');
