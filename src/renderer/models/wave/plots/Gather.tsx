import { useCallback, useRef, useState, type ReactNode } from 'react';
import { present } from '../../../../core/assert';
import { formatQuantity, prettyUnit } from '../../../../core/format';
import { ownValue } from '../../../../core/schema/fields';
import { PlotInteraction } from '../../../plots/PlotInteraction';
import { withColourBar } from '../../../plots/picture/colour-bar';
import { pictureOfPage } from '../../../plots/picture/page';
import { Plot } from '../../../plots/Plot';
import { PlotFrame } from '../../../plots/PlotFrame';
import type { Reading } from '../../../plots/readings';
import type { PlotTable } from '../../../plots/saving';
import { rescaleZoom } from '../../../plots/zoom';
import { Select } from '../../../ui/controls';
import { rounded, unitFor } from '../../../ui/numbers';
import { Chart } from '../chart/Chart';
import { probeSpacing, profileSpec, thinnedAlong, type ProbeSeries } from './specs';
import { nearest, timeAxis, timeSamples } from '../chart/axes';
import { magnitudeQuantiles } from '../display/auto-range';
import { usePalette } from '../display/palette';
import { Raster } from '../chart/Raster';
import { useLimit, useShownFrame, useWatch } from '../display/state';

export interface ProbeLine extends ProbeSeries {
  length: number;
}

const KINDS = { gather: 'Gather', profile: 'RMS profile' };
const NO_SHADES = new Uint8Array(1);
/** The colour map ends at this quantile of a gather, so that weak reflections show beside the direct wave. */
const UNCLIPPED = 0.95;
/**
 * Until the wave comes, a line holds only rounding error. The map spans at least this fraction of the field's, to hide
 * it.
 */
const FAINTEST = 0.01;
/** The smallest fraction of an axis that a zoom shows, which is a few samples. */
const CLOSEST = 0.02;

function Picture({ name, length, children }: ProbeLine & { children: ReactNode }) {
  const { view, time, level } = useShownFrame();
  const traces = view && ownValue(view.probes, name);
  const palette = usePalette(true);
  const limit = useLimit(Math.max(traces ? magnitudeQuantiles([traces.values])(UNCLIPPED) : 0, FAINTEST * level));
  const along = { name: 'along the line', unit: 'm', from: 0, to: length };
  const past = timeAxis(time, useWatch().span);
  // Time runs downward, and a zoom moves on with it.
  const whole = { x: { ...along, least: CLOSEST }, y: { from: past.to, to: past.from, least: CLOSEST } };
  const [saved, setSaved] = useState({ zoom: {}, whole });
  const zoom = rescaleZoom(saved.zoom, saved.whole, whole);
  const x = { ...along, ...zoom.x };
  const y = zoom.y ? { ...past, from: zoom.y.to, to: zoom.y.from } : past;
  const times = view && timeSamples(y, view.time);
  const places = traces && {
    extent: x,
    first: 0,
    step: probeSpacing(name, length) * traces.stride,
    count: traces.count,
  };
  const chart = useRef<HTMLDivElement>(null);

  const read = (place: number, moment: number): Reading | undefined => {
    if (!places || !times) return undefined;
    const column = nearest(places, place);
    const row = nearest(times, moment);
    const values = [
      { name: 'along', unit: 'm', value: column * places.step },
      { name: 'time', unit: 's', value: view.time[row] },
      { name: 'p', unit: 'Pa', value: traces.values[row * traces.count + column] },
    ];
    return { x: values[0].value, y: values[1].value, values };
  };
  const table = (): PlotTable => {
    if (!view || !places) return [];
    const { values, count } = traces;
    return [
      { name: 'time', unit: 's', values: Array.from(values, (_, i) => rounded(view.time[Math.floor(i / count)])) },
      { name: 'along', unit: 'm', values: Array.from(values, (_, i) => rounded((i % count) * places.step)) },
      { name: 'p', unit: 'Pa', values },
    ];
  };
  const picture = () => {
    const { unit, factor } = unitFor(limit, 'Pa');
    const map = pictureOfPage(present(chart.current, 'the gather'));
    return withColourBar(map, prettyUnit(unit), [-limit / factor, limit / factor], palette.colourOf);
  };
  const caption = (
    <>
      {children}
      <span className="last muted whole" title="The ends of the colour map" data-unexported>
        ±{formatQuantity(limit, 'Pa', 2)}
      </span>
    </>
  );
  return (
    <PlotFrame label="Gather" caption={caption} table={table} thinned={() => thinnedAlong(name)} picture={picture}>
      <div ref={chart}>
        <Chart x={x} y={y}>
          {() => (
            <>
              {places && times && (
                <Raster
                  x={places}
                  y={times}
                  values={traces.values}
                  shades={NO_SHADES}
                  palette={palette}
                  limit={limit}
                />
              )}
              <PlotInteraction
                whole={whole}
                zoom={zoom}
                onZoom={(next) => setSaved({ zoom: next, whole })}
                read={read}
                zoomsBothAxes
              />
            </>
          )}
        </Chart>
      </div>
    </PlotFrame>
  );
}

function Profile({ name, series, length, children }: ProbeLine & { children: ReactNode }) {
  const spec = useCallback(() => profileSpec({ name, series }, length), [name, series, length]);
  return (
    <Plot label="RMS profile" spec={spec}>
      {children}
    </Plot>
  );
}

/** Shows a line of probes as a gather, with its traces side by side, or as the RMS pressure along it. */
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
        <span className="muted spare">{line.name}</span>
      )}
    </Shown>
  );
}
