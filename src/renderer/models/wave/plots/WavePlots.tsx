import { useCallback, useState } from 'react';
import { formatQuantity } from '../../../../core/format';
import { minus, norm } from '../../../../core/wave/math/vectors';
import { Legend, Plot, useStable } from '../../../plots/Plot';
import { Select } from '../../../ui/controls';
import { seriesVariable } from '../../../ui/theme';
import { spectrumSpec, tracesSpec, type ProbeSeries } from './specs';
import { Gather } from './Gather';
import { spansOf } from '../scene/pacing';
import { useScene } from '../scene/scene';
import { useWatch, watch } from '../display/state';

const MOST_TRACES = 12;

function Traces({ traces, middle }: { traces: ProbeSeries[]; middle: boolean }) {
  const { span } = useWatch();
  const spans = [...new Set([...spansOf(useScene()), span])].sort((a, b) => a - b);
  const spec = useCallback(() => tracesSpec(traces, span), [traces, span]);
  const entries = traces.map(({ name, series }) => ({
    name: middle ? `middle of ${name}` : name,
    colour: seriesVariable(series),
  }));
  return (
    <Plot label="Traces" spec={spec}>
      <b>Traces</b>
      {entries.length > 0 ? (
        <Legend entries={entries} />
      ) : (
        <span className="muted">Place a probe to see its trace</span>
      )}
      <Select
        label="Time shown"
        className="last"
        value={String(span)}
        options={spans.map((time) => [String(time), time < 1 ? formatQuantity(time, 's') : `${time} s`] as const)}
        onChange={(time) => watch({ span: Number(time) })}
      />
    </Plot>
  );
}

function Spectrum({ traces }: { traces: ProbeSeries[] }) {
  const [peak, setPeak] = useState('');
  const spec = useCallback(() => spectrumSpec(traces, setPeak), [traces]);
  return (
    <Plot label="Spectrum" spec={spec}>
      <b>Spectrum</b>
      <span className="last muted" title={peak}>
        {peak}
      </span>
    </Plot>
  );
}

export function WavePlots() {
  const { scope } = useScene();
  const probes = [...scope.settings.probes].map(([name, probe], series) => ({ name, probe, series }));
  const lines = probes.flatMap(({ name, probe, series }) => {
    if (probe.kind === 'ring')
      return [{ name, series, length: 2 * Math.PI * scope.shared(probe.radius) * (1 - 1 / scope.shared(probe.count)) }];
    if (probe.kind !== 'line') return [];
    const [from, to] = [probe.from, probe.to].map((end) => end.map(scope.at(0)));
    return [{ name, series, length: norm(minus(to, from)) || 1 }];
  });
  const points = probes.filter(({ probe }) => probe.kind === 'point');
  const traced = (points.length > 0 ? points : probes).slice(0, MOST_TRACES);
  const traces = useStable(traced.map(({ name, series }) => ({ name, series })));
  return (
    <div className="wave-plots">
      <Traces traces={traces} middle={points.length === 0} />
      <Spectrum traces={traces} />
      {lines.length > 0 && <Gather lines={lines} />}
    </div>
  );
}
