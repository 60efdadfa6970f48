import { useCallback, useState, type ReactNode } from 'react';
import { formatQuantity } from '../../core/format';
import { own } from '../../core/schema/fields';
import { Plot } from '../plots/Plot';
import { Select } from '../ui/controls';
import { Chart } from './Chart';
import { gapAlong, profileDesign, type Trace } from './designs';
import { timeExtent, timeSamples } from './extents';
import { sizesIn } from './level';
import { usePalette } from './palette';
import { Raster } from './Raster';
import { useLimit, useShown, useWatch } from './state';

export interface ProbeLine extends Trace {
  length: number;
}

const KINDS = { gather: 'Gather', profile: 'RMS profile' };
const NO_SHADES = new Uint8Array(1);
/** Gathers are clipped hard, so that weak reflections show beside the direct wave. */
const UNCLIPPED = 0.95;
/** Until the wave comes, a line holds only rounding. This share of the field's strength keeps that faint. */
const FAINTEST = 0.01;

function Picture({ name, length, children }: ProbeLine & { children: ReactNode }) {
  const { view, time, level } = useShown();
  const traces = view && own(view.probes, name);
  const palette = usePalette(true);
  const limit = useLimit(Math.max(traces ? sizesIn([traces.values])(UNCLIPPED) : 0, FAINTEST * level));
  const [x, y] = [{ name: 'along the line', unit: 'm', from: 0, to: length }, timeExtent(time, useWatch().span)];
  const times = view && timeSamples(y, view.time);
  return (
    <figure className="plot" aria-label="Gather">
      <figcaption>
        {children}
        <span className="last muted" title="The ends of the colour map">
          ±{formatQuantity(limit, 'Pa', 2)}
        </span>
      </figcaption>
      <Chart x={x} y={y}>
        {() =>
          traces &&
          times && (
            <Raster
              x={{ extent: x, first: 0, step: gapAlong(name, length) * traces.stride, count: traces.count }}
              y={times}
              values={traces.values}
              shades={NO_SHADES}
              palette={palette}
              limit={limit}
            />
          )
        }
      </Chart>
    </figure>
  );
}

function Profile({ name, series, length, children }: ProbeLine & { children: ReactNode }) {
  const design = useCallback(() => profileDesign({ name, series }, length), [name, series, length]);
  return (
    <Plot label="RMS profile" design={design}>
      {children}
    </Plot>
  );
}

/** One of the lines of probes, as all its traces side by side or as the strength along it. */
export function Gather({ lines }: { lines: ProbeLine[] }) {
  const [kind, setKind] = useState('gather');
  const [chosen, setChosen] = useState('');
  const line = lines.find(({ name }) => name === chosen) ?? lines[0];
  const Shown = kind === 'gather' ? Picture : Profile;
  return (
    <Shown {...line}>
      <Select label="Line shown as" className="title" value={kind} options={Object.entries(KINDS)} onChange={setKind} />
      {lines.length > 1 ? (
        <Select label="Probe line" value={line.name} options={lines.map(({ name }) => name)} onChange={setChosen} />
      ) : (
        <span className="muted">{line.name}</span>
      )}
    </Shown>
  );
}
