/** The plot beside the traces: spikes, a phase plane, an I-V curve or the voltage along a cell. */
import { useCallback, useState, type ReactNode } from 'react';
import { formatCount, formatNumber } from '../../../../core/format';
import type { CompartmentTree } from '../../../../core/neuron/morphology/compartments';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import { Legend, Plot, useStable } from '../../../plots/Plot';
import { Select } from '../../../ui/controls';
import { useScope } from '../scope';
import { CurrentVoltage } from './ClampPlots';
import { legendOf, phaseSpec, profileSpec } from './specs';
import { seriesOf } from '../view/connections';
import { rasterSpec, rateSpec } from './spike-specs';
import { useFrame, useWatched } from '../watched';

/** With fewer cells than this, the raster shows their names, and there are too few spikes for a rate. */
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
  const spec = useCallback(() => rasterSpec(span, series, withTime, names), [span, series, withTime, names]);
  return (
    <Plot label="Raster" spec={spec}>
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
  const spec = useCallback(() => rateSpec(names, series, span), [names, series, span]);
  return (
    <Plot label="Population rate" spec={spec}>
      <b>Rate</b>
      <PopulationLegend />
      {bin !== undefined && <span className="muted spare">{formatNumber(bin)} ms bins</span>}
    </Plot>
  );
}

function PhasePlane({ children }: { children: ReactNode }) {
  const { variables } = useWatched();
  const [chosen, setChosen] = useState({ across: 'v', up: '' });
  const slowest =
    variables.find(({ name }) => /^cai?$/.test(name)) ?? variables.findLast(({ kind }) => kind === 'gate');
  const across = variables.find(({ name }) => name === chosen.across) ?? variables[0];
  const up = variables.find(({ name }) => name === chosen.up) ?? slowest ?? variables[1];
  const pair = useStable([across, up] as const);
  const spec = useCallback(() => phaseSpec(...pair), [pair]);
  const options = variables.map(({ name }) => name);
  return (
    <Plot label="Phase plane" spec={spec} zoomsBothAxes>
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

function Profile({ tree, children }: { tree: CompartmentTree; children: ReactNode }) {
  const { population, cell } = useWatched();
  const spec = useCallback(() => profileSpec(population, cell, tree), [population, cell, tree]);
  return (
    <Plot label="Voltage along the cell" spec={spec}>
      {children}
    </Plot>
  );
}

interface SidePlotProps {
  span: number;
  chosen?: string;
  onChoose: (kind: string) => void;
}

export function SidePlot({ span, chosen, onChoose }: SidePlotProps) {
  const scope = useScope();
  const { population, variables } = useWatched();
  const cells = [...scope.settings.populations.values()].reduce((sum, { size }) => sum + scope.shared(size), 0);
  const connected = scope.settings.projections.size > 0 && cells >= MANY_CELLS;
  const tree = compartmentsOf(scope, population);
  const clamp = variables.find(({ name }) => name === 'clamp');
  const kinds = [
    'Spikes',
    'Spikes and rate',
    'Phase plane',
    ...(clamp ? ['I-V'] : []),
    ...(tree ? ['Along the cell'] : []),
  ];
  const kind =
    kinds.find((other) => other === chosen) ??
    (clamp ? 'I-V' : connected ? 'Spikes and rate' : tree ? 'Along the cell' : 'Spikes');
  const title = <Select label="Side plot" className="title" value={kind} options={kinds} onChange={onChoose} />;
  return (
    <div className="side">
      {kind === 'Phase plane' && <PhasePlane>{title}</PhasePlane>}
      {kind === 'Along the cell' && tree && <Profile tree={tree}>{title}</Profile>}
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
