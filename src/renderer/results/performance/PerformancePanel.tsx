import { Download, Gauge } from 'lucide-react';
import { useEffect, useMemo, useState, type ReactNode } from 'react';
import type { RunProfile } from '../../../core/profile/profile';
import { reportOf } from '../../../core/profile/report';
import { SIZE_BENCHMARKS } from '../../../core/models';
import { useStable } from '../../plots/Plot';
import { useLive } from '../../state/live';
import { notifyOnError } from '../../state/notices';
import { Button, Select } from '../../ui/controls';
import { DeviceView } from './DeviceView';
import { SizesChart } from './SizesChart';
import { measurePeaks, measureSizes, recallPeaks, saveSizes, saveTrace, usePerformance } from './state';
import { WHOLE } from './Timeline';
import './performance.css';

function Toolbar({ children }: { children: ReactNode }) {
  const shown = usePerformance((state) => state.shown);
  const job = usePerformance((state) => state.job?.name ?? 'Last sweep or export');
  const measuring = usePerformance((state) => state.measuring);
  const views = [
    ['live', 'Live run'],
    ['job', job],
    ['sizes', 'Time against size'],
  ] as const;
  return (
    <div className="tools">
      <span className="views">
        {views.map(([view, name]) => (
          <Button key={view} aria-pressed={view === shown} onClick={() => usePerformance.setState({ shown: view })}>
            {name}
          </Button>
        ))}
      </span>
      <span className="muted activity-status" role="status">
        {measuring && 'Measuring…'}
      </span>
      {children}
    </div>
  );
}

function ProfileView({ profile, absent }: { profile: RunProfile | undefined; absent: string }) {
  const peaks = usePerformance((state) => state.peaks);
  const measuring = usePerformance((state) => state.measuring);
  const [zoom, setZoom] = useState(WHOLE);
  const report = useMemo(() => profile && reportOf(profile, peaks), [profile, peaks]);
  const names = useStable([...new Set(profile?.devices.map(({ device }) => device.name))]);
  useEffect(() => notifyOnError(recallPeaks(names)), [names]);
  return (
    <>
      <Toolbar>
        <Button
          icon={Gauge}
          className={names.every((name) => peaks[name]) ? '' : 'primary'}
          disabled={names.length === 0 || measuring}
          title="Holds the live run for a second or two, and times a copy and multiply-adds"
          onClick={() => notifyOnError(measurePeaks(names))}
        >
          Measure peaks
        </Button>
        <Button
          icon={Download}
          disabled={!report}
          title="In Chrome's trace format, for Perfetto or chrome://tracing"
          onClick={() => report && notifyOnError(saveTrace(report))}
        >
          Save trace…
        </Button>
      </Toolbar>
      {report ? (
        <div className="devices">
          {report.devices.map((own) => (
            <DeviceView key={own.label} report={own} length={report.length} zoom={zoom} onZoom={setZoom} />
          ))}
        </div>
      ) : (
        <div className="placeholder">{absent}</div>
      )}
    </>
  );
}

function LiveView() {
  const profile = usePerformance((state) => state.live);
  const playing = useLive((state) => state.playing);
  const absent = playing ? 'Timing the run…' : 'Press Run, and its last five seconds show here.';
  return <ProfileView profile={profile} absent={absent} />;
}

function JobView() {
  const profile = usePerformance((state) => state.job?.profile);
  return <ProfileView profile={profile} absent="Run a sweep or an export, and what each device did shows here." />;
}

function SizesView() {
  const problem = usePerformance((state) => state.problem);
  const measuring = usePerformance((state) => state.measuring);
  const all = usePerformance((state) => state.timings);
  const timings = useMemo(() => all.filter((timing) => timing.problem === problem), [all, problem]);
  return (
    <>
      <Toolbar>
        <Select
          label="Problem"
          value={problem}
          options={Object.keys(SIZE_BENCHMARKS).map((name) => [name, SIZE_BENCHMARKS[name].title] as const)}
          onChange={(name) => usePerformance.setState({ problem: name })}
        />
        <Button
          icon={Gauge}
          className={timings.length > 0 ? '' : 'primary'}
          disabled={measuring}
          onClick={() => notifyOnError(measureSizes())}
        >
          Measure
        </Button>
        <Button icon={Download} disabled={all.length === 0} onClick={() => notifyOnError(saveSizes(all))}>
          Save CSV…
        </Button>
      </Toolbar>
      {timings.length > 0 ? (
        <SizesChart problem={problem} timings={timings} />
      ) : (
        <div className="placeholder">
          Measure times a step at many sizes on each device, to show where a GPU overtakes the CPU. It holds the live
          run for some seconds.
        </div>
      )}
    </>
  );
}

const VIEWS = { live: LiveView, job: JobView, sizes: SizesView };

export function PerformancePanel() {
  const View = VIEWS[usePerformance((state) => state.shown)];
  return (
    <div className="performance">
      <View />
    </div>
  );
}
