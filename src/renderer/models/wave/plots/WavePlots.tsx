import { useCallback, useState } from 'react';
import { formatQuantity } from '../../../../core/format';
import { minus, norm } from '../../../../core/wave/math/vectors';
import { Legend, Plot } from '../../../plots/Plot';
import { Select } from '../../../ui/controls';
import { spectrumSpec, tracesSpec, type ProbeSeries } from './specs';
import { Gather } from './Gather';
import { spansOf } from '../scene/pacing';
import { useScene } from '../scene/scene';
import { useWatch, watch } from '../display/state';

const MOST_TRACES = 12;

/** Traces travel as JSON: a string stays equal across edits, so the plot is not built again. */
const parsed = (list: string): ProbeSeries[] => JSON.parse(list) as ProbeSeries[];

function Traces({ list, middle }: { list: string; middle: boolean }) {
  const { span } = useWatch();
  const spans = [...new Set([...spansOf(useScene()), span])].sort((a, b) => a - b);
  const design = useCallback(() => tracesSpec(parsed(list), span), [list, span]);
  const entries = parsed(list).map(({ name, series }) => ({
    name: middle ? `middle of ${name}` : name,
    colour: `var(--series-${series % 6})`,
  }));
  return (
    <Plot label="Traces" spec={design}>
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

function Spectrum({ list }: { list: string }) {
  const [peak, setPeak] = useState('');
  const design = useCallback(() => spectrumSpec(parsed(list), setPeak), [list]);
  return (
    <Plot label="Spectrum" spec={design}>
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
    if (probe.kind !== 'line') return [];
    const [from, to] = [probe.from, probe.to].map((end) => end.map(scope.at(0)));
    return [{ name, series, length: norm(minus(to, from)) || 1 }];
  });
  const points = probes.filter(({ probe }) => probe.kind === 'point');
  const traced = (points.length > 0 ? points : lines).slice(0, MOST_TRACES);
  const list = JSON.stringify(traced.map(({ name, series }) => ({ name, series })));
  return (
    <div className="wave-plots">
      <Traces list={list} middle={points.length === 0} />
      <Spectrum list={list} />
      {lines.length > 0 && <Gather lines={lines} />}
    </div>
  );
}
