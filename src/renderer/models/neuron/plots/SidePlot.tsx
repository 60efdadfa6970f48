/** The plot beside the traces: spikes, a phase plane, an I-V curve or the voltage along a cell. */
import { useCallback, useState, type ReactNode } from 'react';
import { formatCount, formatNumber } from '../../../../core/format';
import type { CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { Legend, Plot, useStable } from '../../../plots/Plot';
import { Select } from '../../../ui/controls';
import { useScope } from '../scope';
import { CurrentVoltage } from './ClampPlots';
import { legendOf, phaseDesign, profileDesign } from './designs';
import { seriesOf } from '../view/connections';
import { rasterDesign, rateDesign } from './spike-designs';
import { useFrame, useWatched } from '../watched';

/** Fewer have their names on the raster, and too few spikes for a rate. */
const MANY_CELLS = 12;

function PopulationLegend() {
  const scope = useScope();
  const series = seriesOf(scope);
  const entries = [...scope.settings.populations.keys()].flatMap((name, i) => legendOf([name], series[i]));
  return entries.length > 1 && <Legend entries={entries} />;
}

function Raster({ span, withTime, children }: { span: number; withTime: boolean; children: ReactNode }) {
  const scope = useScope();
  const shown = useFrame((frame) => frame?.view.raster.cells ?? 0);
  const total = useFrame((frame) => frame?.view.populations.reduce((sum, { size }) => sum + size, 0) ?? 0);
  const all = total < MANY_CELLS ? [...scope.settings.populations.values()].flatMap(({ names }) => names ?? []) : [];
  const [names, series] = useStable([all.length === total ? all : [], seriesOf(scope)] as const);
  const design = useCallback(() => rasterDesign(span, series, withTime, names), [span, series, withTime, names]);
  return (
    <Plot label="Raster" spec={design}>
      {children}
      {withTime && <PopulationLegend />}
      {shown < total && (
        <span className="muted spare" title="Evenly spaced">
          of {formatCount(shown)} cells
        </span>
      )}
    </Plot>
  );
}

function Rate({ span }: { span: number }) {
  const [names, series] = useStable([useWatched().populations, seriesOf(useScope())] as const);
  const bin = useFrame((frame) => frame?.view.rates.bin);
  const design = useCallback(() => rateDesign(names, series, span), [names, series, span]);
  return (
    <Plot label="Population rate" spec={design}>
      <b>Rate</b>
      <PopulationLegend />
      {bin !== undefined && <span className="muted spare">{formatNumber(bin)} ms bins</span>}
    </Plot>
  );
}

function PhasePlane({ children }: { children: ReactNode }) {
  const { variables } = useWatched();
  const [chosen, setChosen] = useState({ across: 'v', up: '' });
  const slowest = variables.find(({ name }) => name === 'ca') ?? variables.findLast(({ kind }) => kind === 'gate');
  const across = variables.find(({ name }) => name === chosen.across) ?? variables[0];
  const up = variables.find(({ name }) => name === chosen.up) ?? slowest ?? variables[1];
  const pair = useStable([across, up] as const);
  const design = useCallback(() => phaseDesign(...pair), [pair]);
  const options = variables.map(({ name }) => name);
  return (
    <Plot label="Phase plane" spec={design} zoomsBothAxes>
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

function Profile({ shape, children }: { shape: CompartmentTree; children: ReactNode }) {
  const { population, cell } = useWatched();
  const design = useCallback(() => profileDesign(population, cell, shape), [population, cell, shape]);
  return (
    <Plot label="Voltage along the cell" spec={design}>
      {children}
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
  const scope = useScope();
  const { population, variables } = useWatched();
  const cells = [...scope.settings.populations.values()].reduce((sum, { size }) => sum + scope.shared(size), 0);
  const connected = scope.settings.projections.size > 0 && cells >= MANY_CELLS;
  const shape = compartmentsOf(scope, population);
  const clamp = variables.find(({ name }) => name === 'clamp');
  const kinds = [
    'Spikes',
    'Spikes and rate',
    'Phase plane',
    ...(clamp ? ['I-V'] : []),
    ...(shape ? ['Along the cell'] : []),
  ];
  const kind =
    kinds.find((other) => other === chosen) ??
    (clamp ? 'I-V' : connected ? 'Spikes and rate' : shape ? 'Along the cell' : 'Spikes');
  const title = <Select label="Side plot" className="title" value={kind} options={kinds} onChange={onChoose} />;
  return (
    <div className="side">
      {kind === 'Phase plane' && <PhasePlane>{title}</PhasePlane>}
      {kind === 'Along the cell' && shape && <Profile shape={shape}>{title}</Profile>}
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
