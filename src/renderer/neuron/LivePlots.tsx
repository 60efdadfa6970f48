import { useCallback, useState, type ReactNode } from 'react';
import { formatCount, prettyUnit } from '../../core/format';
import { Legend, Plot } from '../plots/Plot';
import { Select, TextInput } from '../ui/controls';
import { rasterDesign, traceDesign } from './designs';
import { SPANS, useFrame, useWatch, useWatched, watch } from './watched';

const KINDS = { gate: 'Gates', conductance: 'Conductances', current: 'Currents' } as const;
const legendOf = (names: string[], first: number) =>
  names.map((name, i) => ({ name, colour: `var(--series-${(first + i) % 6})` }));

function Voltage({ span }: { span: number }) {
  const { population, cell, populations } = useWatched();
  const design = useCallback(
    () => traceDesign({ names: ['v'], colours: [0], label: 'V (mV)', least: [-90, 55], span, withTime: false }),
    [span],
  );
  const choose = (text: string): boolean => {
    if (/^\d{1,9}$/.test(text)) watch({ cell: Number(text) });
    return true;
  };
  return (
    <Plot label="Voltage" design={design}>
      <b>Voltage</b>
      <span className="muted">of cell</span>
      <TextInput label="Probed cell" className="index" value={String(cell)} onCommit={choose} />
      {populations.length > 1 && (
        <Select
          label="Probed population"
          value={population}
          options={populations}
          onChange={(name) => watch({ population: name })}
        />
      )}
    </Plot>
  );
}

interface TracesProps {
  /** Names with spaces between: a string stays equal across edits, so the plot is not built again. */
  list: string;
  unit: string;
  span: number;
  children: ReactNode;
}

function Traces({ list, unit, span, children }: TracesProps) {
  const design = useCallback(() => {
    const names = list.split(' ').filter(Boolean);
    return traceDesign({
      names,
      colours: names.map((_, i) => i + 1),
      label: prettyUnit(unit) || 'open share',
      least: [0, 1],
      span,
      withTime: true,
    });
  }, [list, unit, span]);
  return (
    <Plot label="Channels" design={design}>
      {children}
    </Plot>
  );
}

function Channels({ span }: { span: number }) {
  const [kind, setKind] = useState<string>('gate');
  const shown = useWatched().variables.filter((variable) => variable.kind === kind);
  const names = shown.map(({ name }) => name);
  return (
    <Traces list={names.join(' ')} unit={shown.at(0)?.unit ?? ''} span={span}>
      <Select label="Traces" className="title" value={kind} options={Object.entries(KINDS)} onChange={setKind} />
      <Legend entries={legendOf(names, 1)} />
    </Traces>
  );
}

function Raster({ span }: { span: number }) {
  const { populations } = useWatched();
  const shown = useFrame((frame) => frame?.view.raster.cells ?? 0);
  const total = useFrame((frame) => frame?.view.populations.reduce((sum, { size }) => sum + size, 0) ?? 0);
  const several = populations.length > 1;
  const design = useCallback(() => rasterDesign(span, several), [span, several]);
  return (
    <Plot label="Raster" design={design}>
      <b>Spikes</b>
      {several ? (
        <Legend entries={legendOf(populations, 0)} />
      ) : (
        shown < total && (
          <span className="muted" title="Evenly spaced through the population">
            of {formatCount(shown)} cells
          </span>
        )
      )}
      <Select
        label="Time shown"
        className="last"
        value={String(span)}
        options={SPANS.map((ms) => [String(ms), `${ms} ms`] as const)}
        onChange={(ms) => watch({ span: Number(ms) })}
      />
    </Plot>
  );
}

export function LivePlots() {
  const { span } = useWatch();
  return (
    <div className="live-plots">
      <Voltage span={span} />
      <Channels span={span} />
      <Raster span={span} />
    </div>
  );
}
