import { useCallback, useMemo, useState } from 'react';
import type uPlot from 'uplot';
import { create } from 'zustand';
import { formatNumber } from '../../../../core/format';
import { channel as channelField, type IonChannel } from '../../../../core/mechanism/schema';
import type { NeuronScope } from '../../../../core/neuron/schema';
import { valueAt } from '../../../../core/schema/tree';
import { FieldView } from '../../../inspector/FieldView';
import { OpenWithin } from '../../../inspector/Section';
import { axis } from '../../../plots/axes';
import { Legend, Plot, useStable } from '../../../plots/Plot';
import type { PlotSpec } from '../../../plots/spec';
import { useDocument } from '../../../state/document';
import { showTab } from '../../../state/layout';
import { Select, TextInput } from '../../../ui/controls';
import { rounded } from '../../../ui/numbers';
import { legendOf, line, plainTicks } from '../plots/specs';
import { scopeOf, useScope } from '../scope';
import { gateCurves, gateInputsOf, type GateInput } from './gate-curves';

const useChosen = create<{ path?: string }>(() => ({}));

export function showChannel(path: string): void {
  useChosen.setState({ path });
  showTab('Channels');
}

const GATE_INPUTS = {
  v: { name: 'voltage', label: 'V (mV)', unit: 'mV', other: 'ca' },
  ca: { name: 'calcium', label: 'calcium (mM)', unit: 'mM', other: 'v' },
} as const;

/** The formulas come first, so that those of two gates are in sight together. */
const { gates: GATE_RECORD } = channelField.fields;
const { alpha, beta, inf, tau, transitions, open, power, instant } = GATE_RECORD.entry.fields;
const GATES = {
  ...GATE_RECORD,
  entry: { ...GATE_RECORD.entry, fields: { alpha, beta, inf, tau, transitions, open, power, instant } },
};
const LOG_SCALE: object = { distr: 3 };
const DECADES: uPlot.Axis = {
  splits: () => [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1],
  filter: (_, ticks) => ticks,
  values: (_, ticks) => ticks.map((tick) => rounded(tick, 6).toExponential()),
};

const channelsOf = ({ settings }: NeuronScope): Map<string, IonChannel> =>
  new Map(
    [...settings.populations].flatMap(([population, { cell }]) =>
      [...cell.channels].map(
        ([name, channel]) => [`populations.${population}.cell.channels.${name}`, channel] as const,
      ),
    ),
  );

interface CurvesProps {
  title: string;
  label: string;
  input: GateInput;
  x: number[];
  curves: (number | null)[][];
  names: string[];
  /** The plot reaches at least this high. */
  top: number;
}

function Curves({ title, label, input, x, curves, names, top }: CurvesProps) {
  const gates = useStable(names);
  const spec = useCallback((): PlotSpec => {
    return {
      options: {
        scales: {
          x: { time: false, ...(input === 'ca' && LOG_SCALE), range: () => [x[0], x[x.length - 1]] },
          y: { range: (_plot, _min, max: number | null) => [0, Math.max(max ?? 1, top) * 1.04] },
        },
        axes: [
          axis(GATE_INPUTS[input].label, { size: 20, values: plainTicks, ...(input === 'ca' && DECADES) }),
          axis(label, { size: 42, space: 30, values: plainTicks }),
        ],
        series: [{}, ...curves.map((_, i) => ({ ...line(i + 1, 2), label: gates[i] }))],
      },
      feed(plot) {
        plot.setData([x, ...curves]);
        return () => undefined;
      },
    };
  }, [label, input, x, curves, gates, top]);
  return (
    <Plot label={title} spec={spec}>
      <b>{title}</b>
      <Legend entries={legendOf(names, 1)} />
    </Plot>
  );
}

function GatePlots({ path }: { path: string }) {
  const scope = useDocument(({ preview, single }) => scopeOf((preview ?? single).experiment));
  const [wanted, setWanted] = useState<string>('v');
  const [held, setHeld] = useState({ v: -20, ca: 0.001 });
  const plotted = useMemo(() => {
    const channel = channelsOf(scope).get(path);
    if (!channel?.gates.size) return undefined;
    const inputs = gateInputsOf(scope, channel);
    const input = inputs.find((name) => name === wanted) ?? inputs[0];
    return { channel, inputs, input, curves: gateCurves(scope, channel, path, input, held[GATE_INPUTS[input].other]) };
  }, [scope, path, wanted, held]);
  if (!plotted) return <div className="placeholder">With no gates, this is a leak.</div>;
  const { channel, inputs, input, curves } = plotted;
  const { other } = GATE_INPUTS[input];
  const hold = (text: string): boolean => {
    if (text !== '' && Number.isFinite(Number(text))) setHeld({ ...held, [other]: Number(text) });
    return true;
  };
  const shared = { input, x: curves.x };
  const gates = [...channel.gates];
  return (
    <div className="gate-plots">
      <Curves
        {...shared}
        title="Steady state"
        label="open share"
        curves={curves.steady}
        names={gates.map(([name]) => name)}
        top={1}
      />
      <Curves
        {...shared}
        title="Time constant"
        label={`τ (ms) at ${formatNumber(scope.shared(scope.settings.temperature))} °C`}
        curves={curves.tau}
        names={gates.map(([name, gate]) =>
          gate.instant ? `${name} is instant` : gate.transitions ? `${name} has several` : name,
        )}
        top={0}
      />
      {inputs.length > 1 && (
        <p className="against muted">
          Against
          <Select
            label="Plot against"
            value={input}
            options={inputs.map((name) => [name, GATE_INPUTS[name].name] as const)}
            onChange={setWanted}
          />
          with {GATE_INPUTS[other].name} at
          <TextInput label="Held at" value={String(held[other])} onCommit={hold} />
          {GATE_INPUTS[other].unit}
        </p>
      )}
    </div>
  );
}

/** Edits one channel's formulas, beside plots that are redrawn at each keystroke. */
export function ChannelEditor() {
  const scope = useScope();
  const chosen = useChosen((state) => state.path);
  const paths = [...channelsOf(scope).keys()];
  const path = paths.find((other) => other === chosen) ?? paths.at(0);
  if (!path) return <div className="placeholder">No cell has a typed channel. Add one in the inspector.</div>;
  const nameOf = (at: string): string => {
    const [, population, , , name] = at.split('.');
    return scope.settings.populations.size > 1 ? `${name} of ${population}` : name;
  };
  const gates = `${path}.gates`;
  return (
    <div className="channel-editor">
      <div className="fields">
        <label className="chooser">
          <b>Channel</b>
          <Select
            label="Channel shown"
            value={path}
            options={paths.map((at) => [at, nameOf(at)] as const)}
            onChange={showChannel}
          />
        </label>
        <OpenWithin value>
          <FieldView key={path} field={GATES} path={gates} value={valueAt(scope.experiment.filled, gates)} />
        </OpenWithin>
      </div>
      <GatePlots path={path} />
    </div>
  );
}
