import { useState, type PointerEvent } from 'react';
import { USE_NAMES } from '../../core/profile/figures';
import { binned, type DeviceProfile } from '../../core/profile/profile';
import type { Activity } from '../../core/profile/record';
import { ROWS } from '../../core/profile/report';
import { labelWithUnit, rounded, ticksIn, unitFor } from '../ui/numbers';

/** From and to, as shares of the profile's length. */
export type Zoom = [number, number];
export const WHOLE: Zoom = [0, 1];

const BINS = 600;
/** A shorter drag is a click. */
const LEAST_DRAG = 0.01;
const LEAST_MS = 0.02;

/** The height of each activity is its share of the time, so spans that are too short to see still count rightly. */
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
          <title>{USE_NAMES[activity]}</title>
        </path>
      ))}
    </svg>
  );
}

interface TimelineProps {
  device: DeviceProfile;
  length: number;
  zoom: Zoom;
  onZoom: (zoom: Zoom) => void;
}

export function Timeline({ device, length, zoom, onZoom }: TimelineProps) {
  const [drag, setDrag] = useState<Zoom>();
  const [from, to] = zoom.map((share) => share * length);
  const { unit, factor } = unitFor(to / 1000, 's');
  const placeOf = ({ clientX, currentTarget }: PointerEvent): number => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.min(Math.max((clientX - left) / width, 0), 1);
  };
  const [left, right] = drag ? [Math.min(...drag), Math.max(...drag)] : [0, 0];
  const endDrag = (): void => {
    const within = (place: number): number => zoom[0] + place * (zoom[1] - zoom[0]);
    if (right - left > LEAST_DRAG && (right - left) * (to - from) > LEAST_MS) onZoom([within(left), within(right)]);
    setDrag(undefined);
  };
  return (
    <figure className="timeline" aria-label={`Timeline of ${device.label}`}>
      <div className="names">
        {Object.keys(ROWS).map((name) => (
          <span key={name}>{name}</span>
        ))}
      </div>
      <div
        className="rows"
        title="Drag to zoom in, and double-click to see it all"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([placeOf(event), placeOf(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], placeOf(event)])}
        onPointerUp={endDrag}
        onDoubleClick={() => onZoom(WHOLE)}
      >
        {Object.entries(ROWS).map(([name, activities]) => (
          <Row key={name} spans={device.spans} activities={activities} from={from} to={to} />
        ))}
        {drag && <div className="selection" style={{ left: `${100 * left}%`, width: `${100 * (right - left)}%` }} />}
      </div>
      <span>{labelWithUnit('time', unit)}</span>
      <div className="ticks">
        {ticksIn(from, to, 6).map((tick) => (
          <span key={tick} style={{ left: `${(100 * (tick - from)) / (to - from)}%` }}>
            {rounded(tick / 1000 / factor, 9)}
          </span>
        ))}
      </div>
    </figure>
  );
}
