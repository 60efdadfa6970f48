/** The plot beside the traces: spikes, a phase plane or an I-V curve. */
import { useCallback, useState, type ReactNode } from 'react';
import { formatCount, formatNumber } from '../../core/format';
import type { Variable } from '../../core/neuron/variables';
import { Legend, Plot } from '../plots/Plot';
import { Select } from '../ui/controls';
import { useScope } from './circuit';
import { CurrentVoltage } from './ClampPlots';
import { legendOf, phaseDesign, rasterDesign, rateDesign } from './designs';
import { useFrame, useWatched } from './watched';

function Raster({ span, withTime, children }: { span: number; withTime: boolean; children: ReactNode }) {
  const { populations } = useWatched();
  const shown = useFrame((frame) => frame?.view.raster.cells ?? 0);
  const total = useFrame((frame) => frame?.view.populations.reduce((sum, { size }) => sum + size, 0) ?? 0);
  const several = populations.length > 1;
  const design = useCallback(() => rasterDesign(span, several, withTime), [span, several, withTime]);
  return (
    <Plot label="Raster" design={design}>
      {children}
      {several && <Legend entries={legendOf(populations, 0)} />}
      {shown < total && (
        <span className="muted" title="Evenly spaced">
          of {formatCount(shown)} cells
        </span>
      )}
    </Plot>
  );
}

function Rate({ span }: { span: number }) {
  const list = useWatched().populations.join(' ');
  const bin = useFrame((frame) => frame?.view.rates.bin);
  const design = useCallback(() => rateDesign(list.split(' '), span), [list, span]);
  return (
    <Plot label="Population rate" design={design}>
      <b>Population rate</b>
      {bin !== undefined && <span className="muted">in bins of {formatNumber(bin)} ms</span>}
    </Plot>
  );
}

function PhasePlane({ children }: { children: ReactNode }) {
  const { variables } = useWatched();
  const [chosen, setChosen] = useState({ across: 'v', up: '' });
  const slowest = variables.find(({ name }) => name === 'ca') ?? variables.findLast(({ kind }) => kind === 'gate');
  const across = variables.find(({ name }) => name === chosen.across) ?? variables[0];
  const up = variables.find(({ name }) => name === chosen.up) ?? slowest ?? variables[1];
  // A string stays equal across edits, so the plot is not built again.
  const pair = JSON.stringify([across, up]);
  const design = useCallback(() => phaseDesign(...(JSON.parse(pair) as [Variable, Variable])), [pair]);
  const options = variables.map(({ name }) => name);
  return (
    <Plot label="Phase plane" design={design}>
      {children}
      <Select
        label="Variable up"
        className="fit"
        value={up.name}
        options={options}
        onChange={(name) => setChosen({ ...chosen, up: name })}
      />
      <span className="muted">against</span>
      <Select
        label="Variable across"
        className="fit"
        value={across.name}
        options={options}
        onChange={(name) => setChosen({ ...chosen, across: name })}
      />
    </Plot>
  );
}

export function SidePlot({
  span,
  chosen,
  onChoose,
}: {
  span: number;
  chosen?: string;
  onChoose: (kind: string) => void;
}) {
  const connected = useScope().settings.projections.size > 0;
  const clamp = useWatched().variables.find(({ name }) => name === 'clamp');
  const kinds = ['Spikes', 'Spikes and rate', 'Phase plane', ...(clamp ? ['I-V'] : [])];
  const kind = kinds.find((other) => other === chosen) ?? (clamp ? 'I-V' : connected ? 'Spikes and rate' : 'Spikes');
  const title = <Select label="Side plot" className="title" value={kind} options={kinds} onChange={onChoose} />;
  return (
    <div className="side">
      {kind === 'Phase plane' && <PhasePlane>{title}</PhasePlane>}
      {kind === 'I-V' && <CurrentVoltage unit={clamp?.unit ?? ''}>{title}</CurrentVoltage>}
      {kind.startsWith('Spikes') && (
        <Raster span={span} withTime={kind === 'Spikes'}>
          {title}
        </Raster>
      )}
      {kind === 'Spikes and rate' && <Rate span={span} />}
    </div>
  );
}
