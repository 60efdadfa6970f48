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
const LEADING = [CLAMP, 'Potential outside', 'Synaptic weights', 'Synaptic conductances', 'Calcium', 'Gates'];
/** A plot with more traces than this is split by channel or mechanism. */
const MAX_TRACES = 8;

/** Names the plot that a variable belongs to. The variables of one plot share a unit. */
function kindOf({ name, kind, unit, input }: Variable): string {
  const named = (title: string, usual: string): string =>
    unit === usual ? title : `${title} in ${prettyUnit(unit) || 'no unit'}`;
  if (name === 'clamp') return CLAMP;
  if (kind === 'conductance') return input ? named('Synaptic conductances', 'nS') : named('Conductances', 'mS/cm2');
  if (kind === 'current') return unit === 'nA' ? 'Input currents' : named('Currents', 'uA/cm2');
  if (kind === 'voltage')
    return unit === 'uV' ? 'Potential outside' : name === 'myelin' ? 'Across the myelin' : 'Reversals';
  if (kind === 'concentration') return /^cai?$/.test(name) ? 'Calcium' : `Concentration ${name}`;
  if (kind === 'gate') return 'Gates';
  return name.endsWith('.w') && unit === 'nS' ? 'Synaptic weights' : `Variable ${name}`;
}

function plotsOf(variables: Variable[]): Map<string, Variable[]> {
  const plots = new Map<string, Variable[]>();
  for (const variable of variables) {
    const kind = kindOf(variable);
    const isCrowded =
      variable.kind === 'gate' && variables.filter((other) => kindOf(other) === kind).length > MAX_TRACES;
    const title = isCrowded ? `${kind} of ${variable.name.split('.')[0]}` : kind;
    plots.set(title, [...(plots.get(title) ?? []), variable]);
  }
  return plots;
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
  isGate: boolean;
  span: number;
  children: ReactNode;
}

function Traces({ list, unit, isGate, span, children }: TracesProps) {
  const spec = useCallback(() => {
    const names = list.split(' ').filter(Boolean);
    return traceSpec({
      names,
      colours: names.map((_, i) => i + 1),
      label: (shown) => prettyUnit(shown) || (isGate ? 'open share' : 'value'),
      unit,
      least: [0, Number(isGate)],
      span,
      withTime: true,
    });
  }, [list, unit, isGate, span]);
  return (
    <Plot label="Channels" spec={spec}>
      {children}
    </Plot>
  );
}

function Channels({ span }: { span: number }) {
  const chosen = useChosen((state) => state.traces);
  const plots = plotsOf(useWatched().variables.filter(({ name }) => name !== 'v'));
  const groups = [...plots.keys()];
  const group = [chosen, ...LEADING].find((name) => name && groups.includes(name)) ?? groups[0];
  const shown = plots.get(group) ?? [];
  const names = shown.map(({ name }) => name);
  // A potential outside goes by the name of its probe.
  const labels = names.map((name) => name.replace(/^lfp:/, ''));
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
    <Traces list={names.join(' ')} unit={shown[0].unit} isGate={shown[0].kind === 'gate'} span={span}>
      {title}
      <Legend entries={legendOf(labels, 1)} />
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
