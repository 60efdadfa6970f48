import { ratesOf, TIME_USE_NAMES, usesWorthNaming, type Rate } from '../../../core/profile/figures';
import type { DeviceReport } from '../../../core/profile/report';
import { percent, type ProfileVerdict } from '../../../core/profile/verdict';
import { Timeline, type TimeZoom } from './Timeline';

function Sentence({ limit, sentence, label }: ProfileVerdict & { label: string }) {
  const at = limit ? sentence.indexOf(limit) : 0;
  return (
    <p className="verdict" data-device={label}>
      {sentence.slice(0, at)}
      <b>{limit}</b>
      {sentence.slice(at + (limit?.length ?? 0))}
    </p>
  );
}

function Gauge({ name, reached, peak, share, limiting }: Rate & { limiting: boolean }) {
  return (
    <div className={limiting ? 'gauge limiting' : 'gauge'} role="group" aria-label={name}>
      <span>{name}</span>
      <b>{share === undefined ? '–' : percent(share)}</b>
      <div className="scale">
        <i style={{ width: `${100 * Math.min(share ?? 0, 1)}%` }} />
      </div>
      <span>{reached}</span>
      <span className="muted">{peak ? `peak ${peak}` : 'peak not measured'}</span>
    </div>
  );
}

interface DeviceViewProps {
  report: DeviceReport;
  length: number;
  zoom: TimeZoom;
  onZoom: (zoom: TimeZoom) => void;
}

export function DeviceView({ report, ...timeline }: DeviceViewProps) {
  const { label, device, figures, verdict, notes } = report;
  return (
    <section aria-label={label}>
      <Sentence {...verdict} label={label} />
      <div className="time">
        <Timeline device={report} {...timeline} />
        <span className="uses">
          {usesWorthNaming(figures).map((use) => (
            <span key={use}>
              <i className={use} />
              {TIME_USE_NAMES[use]} {percent(figures.shares[use])}
            </span>
          ))}
        </span>
      </div>
      <div className="gauges" title="While it computes, as a share of its measured peak">
        {ratesOf(figures).map((rate) => (
          <Gauge key={rate.name} {...rate} limiting={rate.name === verdict.limit} />
        ))}
      </div>
      <p className="notes muted">
        <b>{device.name}. </b> {notes.join(' ')}
      </p>
    </section>
  );
}
