import { useCallback, type ReactNode } from 'react';
import { create } from 'zustand';
import { formatNumber, prettyUnit } from '../../../../core/format';
import { compartmentsOf } from '../../../../core/neuron/morphology';
import type { Variable } from '../../../../core/neuron/variables';
import { Legend, Plot } from '../../../plots/Plot';
import { useDocument } from '../../../state/document';
import { Select, TextInput } from '../../../ui/controls';
import { useScope } from '../scope';
import { Family } from './ClampPlots';
import { legendOf, traceSpec } from './specs';
import { SidePlot } from './SidePlot';
import { SPANS, useWatch, useWatched, watch } from '../watched';

/** The user's choice of plots. It is kept across a visit to another tab, and reset with a new experiment. */
const useChosen = create<{ traces?: string; side?: string }>(() => ({}));

useDocument.subscribe((now, before) => {
  if (now.generation !== before.generation) useChosen.setState({}, true);
});

const CLAMP = 'Clamp current';
/** The first of these that a cell has is shown first. */
const LEADING = [CLAMP, 'Synaptic conductances', 'Calcium', 'Gates'];

/** Names the plot that a variable belongs to. The variables of one plot share a unit. */
function groupOf({ name, kind, unit }: Variable): string {
  if (name === 'clamp') return CLAMP;
  if (kind === 'conductance') return unit === 'nS' ? 'Synaptic conductances' : 'Conductances';
  if (kind === 'current') return unit === 'nA' ? 'Input currents' : 'Currents';
  return kind === 'gate' ? 'Gates' : 'Calcium';
}

function Voltage({ span }: { span: number }) {
  const scope = useScope();
  const { population, cell, compartment, populations, variables } = useWatched();
  const names = scope.settings.populations.get(population)?.names;
  const distance = compartmentsOf(scope, population)?.distance[compartment ?? 0];
  const spec = useCallback(
    () =>
      traceSpec({
        names: ['v'],
        colours: [0],
        label: () => 'V (mV)',
        unit: 'mV',
        least: [-90, 55],
        span,
        withTime: false,
      }),
    [span],
  );
  const choose = (text: string): boolean => {
    const named = names?.findIndex((name) => name.toLowerCase() === text.toLowerCase()) ?? -1;
    if (named >= 0 || /^\d{1,9}$/.test(text)) watch({ cell: named >= 0 ? named : Number(text) });
    return true;
  };
  const caption = (
    <>
      <b>Voltage</b>
      <span className="muted">of cell</span>
      <TextInput label="Probed cell" className="index" value={names?.at(cell) ?? String(cell)} onCommit={choose} />
      {populations.length > 1 && (
        <Select
          label="Probed population"
          value={population}
          options={populations}
          onChange={(name) => watch({ population: name, compartment: undefined })}
        />
      )}
      {distance !== undefined && <span className="muted">{formatNumber(distance, 4)} µm along</span>}
      <Select
        label="Time shown"
        className="last"
        value={String(span)}
        options={SPANS.map((ms) => [String(ms), `${ms} ms`] as const)}
        onChange={(ms) => watch({ span: Number(ms) })}
      />
    </>
  );
  return variables.some(({ name }) => name === 'clamp') ? (
    <Family of="v" unit="mV" span={span}>
      {caption}
    </Family>
  ) : (
    <Plot label="Voltage" spec={spec}>
      {caption}
    </Plot>
  );
}

interface TracesProps {
  /** The names are joined by spaces. A string stays equal across edits, so the plot is not built again. */
  list: string;
  unit: string;
  span: number;
  children: ReactNode;
}

function Traces({ list, unit, span, children }: TracesProps) {
  const spec = useCallback(() => {
    const names = list.split(' ').filter(Boolean);
    return traceSpec({
      names,
      colours: names.map((_, i) => i + 1),
      label: (shown) => prettyUnit(shown) || 'open share',
      unit,
      least: [0, unit ? 0 : 1],
      span,
      withTime: true,
    });
  }, [list, unit, span]);
  return (
    <Plot label="Channels" spec={spec}>
      {children}
    </Plot>
  );
}

function Channels({ span }: { span: number }) {
  const chosen = useChosen((state) => state.traces);
  const variables = useWatched().variables.filter(({ kind }) => kind !== 'voltage');
  const groups = [...new Set(variables.map(groupOf))];
  const group = [chosen, ...LEADING].find((name) => name && groups.includes(name)) ?? groups[0];
  const shown = variables.filter((variable) => groupOf(variable) === group);
  const names = shown.map(({ name }) => name);
  const title = (
    <Select
      label="Traces"
      className="title"
      value={group}
      options={groups}
      onChange={(traces) => useChosen.setState({ traces })}
    />
  );
  return group === CLAMP ? (
    <Family of="clamp" unit={shown[0].unit} span={span}>
      {title}
      <span className="muted">outward is positive</span>
    </Family>
  ) : (
    <Traces list={names.join(' ')} unit={shown[0].unit} span={span}>
      {title}
      <Legend entries={legendOf(names, 1)} />
    </Traces>
  );
}

export function LivePlots() {
  const { span } = useWatch();
  const side = useChosen((state) => state.side);
  return (
    <div className="live-plots">
      <Voltage span={span} />
      <Channels span={span} />
      <SidePlot span={span} chosen={side} onChoose={(kind) => useChosen.setState({ side: kind })} />
    </div>
  );
}
