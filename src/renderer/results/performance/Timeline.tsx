import { useRef } from 'react';
import { TIME_USE_NAMES } from '../../../core/profile/figures';
import { binned, type DeviceProfile } from '../../../core/profile/profile';
import type { Activity } from '../../../core/profile/record';
import { TIMELINE_ROWS } from '../../../core/profile/report';
import { unpack } from '../../../core/profile/spans';
import { PlotInteraction } from '../../plots/PlotInteraction';
import { PlotFrame } from '../../plots/PlotFrame';
import type { Reading } from '../../plots/readings';
import type { PlotTable } from '../../plots/saving';
import { labelWithUnit, rounded, ticksIn, unitFor } from '../../ui/numbers';

/** The start and the end of the part in view, as fractions of the profile's length. */
export type TimeZoom = [number, number];
export const WHOLE: TimeZoom = [0, 1];

const BINS = 600;
const LEAST_MS = 0.02;

/** Draws each activity as high as its share of the time, so that spans too short to see still count rightly. */
function Row({
  spans,
  activities,
  from,
  to,
}: {
  spans: DeviceProfile['spans'];
  activities: Activity[];
  from: number;
  to: number;
}) {
  const stacked: { activity: Activity; tops: number[] }[] = [];
  for (const activity of activities.filter((name) => spans[name].length > 0)) {
    const below = stacked.at(0)?.tops;
    const tops = binned(spans[activity], from, to, BINS).map((share, i) => Math.min(share + (below?.[i] ?? 0), 1));
    stacked.unshift({ activity, tops });
  }
  return (
    <svg viewBox={`0 0 ${BINS} 1`} preserveAspectRatio="none">
      {stacked.map(({ activity, tops }) => (
        <path
          key={activity}
          className={activity}
          d={`M0 1${tops.map((top) => `V${(1 - top).toFixed(3)}h1`).join('')}V1z`}
        >
          <title>{TIME_USE_NAMES[activity]}</title>
        </path>
      ))}
    </svg>
  );
}

interface TimelineProps {
  device: DeviceProfile;
  length: number;
  zoom: TimeZoom;
  onZoom: (zoom: TimeZoom) => void;
}

const ACTIVITIES = Object.values(TIMELINE_ROWS).flat();

function tableOf({ spans }: DeviceProfile): PlotTable {
  const all = ACTIVITIES.flatMap((activity) => unpack(spans[activity]).map((span) => ({ activity, ...span })));
  all.sort((a, b) => a.start - b.start);
  return [
    { name: 'activity', unit: '', values: all.map(({ activity }) => activity) },
    ...(['start', 'end', 'busy'] as const).map((name) => ({ name, unit: 'ms', values: all.map((span) => span[name]) })),
  ];
}

export function Timeline({ device, length, zoom, onZoom }: TimelineProps) {
  const rows = useRef<HTMLDivElement>(null);
  const [from, to] = zoom.map((share) => share * length);
  const { unit, factor } = unitFor(to / 1000, 's');
  const read = (time: number): Reading => {
    const half = (to - from) / BINS / 2;
    const shares = ACTIVITIES.map((activity) => ({
      name: TIME_USE_NAMES[activity],
      unit: '%',
      value: Math.round(100 * binned(device.spans[activity], time - half, time + half, 1)[0]),
    }));
    const now = { name: 'time', unit: 'ms', value: rounded(time, 5) };
    return { x: time, values: [now, ...shares.filter(({ value }) => value > 0)] };
  };
  const legend = () =>
    [...(rows.current?.querySelectorAll('.rows > svg path') ?? [])].map((path) => ({
      name: path.textContent,
      colour: getComputedStyle(path).fill,
    }));
  return (
    <PlotFrame label={`Timeline of ${device.label}`} className="bare" table={() => tableOf(device)} legend={legend}>
      <div className="timeline">
        <div className="names">
          {Object.keys(TIMELINE_ROWS).map((name) => (
            <span key={name}>{name}</span>
          ))}
        </div>
        <div ref={rows} className="rows">
          {Object.entries(TIMELINE_ROWS).map(([name, activities]) => (
            <Row key={name} spans={device.spans} activities={activities} from={from} to={to} />
          ))}
          <PlotInteraction
            whole={{ x: { from: 0, to: length, least: LEAST_MS / length }, y: { from: 0, to: 1, least: 1 } }}
            zoom={{ x: zoom === WHOLE ? undefined : { from, to } }}
            onZoom={({ x }) => onZoom(x ? [x.from / length, x.to / length] : WHOLE)}
            read={read}
          />
        </div>
        <span>{labelWithUnit('time', unit)}</span>
        <div className="ticks">
          {ticksIn(from, to, 6).map((tick) => (
            <span key={tick} style={{ left: `${(100 * (tick - from)) / (to - from)}%` }}>
              {rounded(tick / 1000 / factor, 9)}
            </span>
          ))}
        </div>
      </div>
    </PlotFrame>
  );
}
