import { ScanSearch, X } from 'lucide-react';
import { useLayoutEffect, useMemo, useState, type ReactNode } from 'react';
import { axisValue } from '../../../../core/experiment/axes';
import { editText, loadExperiment } from '../../../../core/models';
import { PlotInteraction } from '../../../plots/PlotInteraction';
import { PlotFrame } from '../../../plots/PlotFrame';
import { nearestMarker } from '../../../plots/readings';
import type { PlotTable } from '../../../plots/saving';
import { shareOf, type Viewport, type Zoom } from '../../../plots/zoom';
import type { OpenRun } from '../../runs/state';
import { notifyOnError } from '../../../state/notices';
import { Button } from '../../../ui/controls';
import { percent } from '../../../ui/numbers';
import type { PointReading } from './curve-spec';
import { meansOver, overRepeats, type SweepAxes, type MapPlane, type SweepValues } from './slices';
import { finerSweep } from './finer';
import { runFiner } from '../setup/launch';
import { Cost } from '../setup/Launcher';
import { hasDots, placesOf, shadingOf, mapAxisOf, type MapData } from './map-paint';
import { HeatMap } from './HeatMap';
import { briefName, measureOf, shortName } from '../../labels';
import { splitUnit } from '../../../../core/experiment/model';
import { latestOnly } from './time-slicing';
import { problemText } from '../setup/prepare';
import { pickPoint, useRunView } from '../../runs/view';

interface FinerSweepOfferProps {
  run: OpenRun;
  plane: MapPlane;
  box: Viewport;
  onClose: () => void;
}

/** Offers a finer sweep of a dragged box, and says what it would cost. */
function FinerSweepOffer({ run, plane, box, onClose }: FinerSweepOfferProps) {
  const { text, experiment } = run;
  const { sweep, loaded, problem } = useMemo(() => {
    const finer = finerSweep(experiment, plane, { x: [box.x.from, box.x.to], y: [box.y.from, box.y.to] });
    try {
      return { sweep: finer, loaded: loadExperiment(editText(text, 'sweep', finer), [], experiment.inputs) };
    } catch (error) {
      return { sweep: finer, problem: problemText(error) };
    }
  }, [text, experiment, plane, box]);
  return (
    <div className="offer last" data-unexported onKeyDown={({ key }) => key === 'Escape' && onClose()}>
      <Button
        autoFocus
        icon={ScanSearch}
        className="primary"
        disabled={!loaded}
        onClick={() => notifyOnError(runFiner(run, sweep))}
      >
        Sweep this part
      </Button>
      {loaded ? <Cost loaded={loaded} /> : <p className="remark error">{problem}</p>}
      <Button icon={X} className="quiet" label="Clear the box" onClick={onClose} />
    </div>
  );
}

interface SweepMapProps {
  run: OpenRun;
  results: SweepValues;
  sweepAxes: SweepAxes;
  plane: MapPlane;
  measure: number;
  children?: ReactNode;
}

export function SweepMap({ run, results, sweepAxes: { repeats }, plane, measure, children }: SweepMapProps) {
  const [zoom, setZoom] = useState<Zoom>({});
  const [box, setBox] = useState<Viewport>();
  const selected = useRunView((view) => view.point);
  const { x, y } = plane;
  const layout = useMemo(() => {
    const dots = hasDots(plane);
    const sides = { x: mapAxisOf(plane.x, dots), y: mapAxisOf(plane.y, dots) };
    return { plane, sides, places: dots ? placesOf(plane) : undefined };
  }, [plane]);
  const [found, setFound] = useState<Pick<MapData, 'means' | 'shading'>>({ means: new Float64Array() });
  const [schedule] = useState(latestOnly);
  useLayoutEffect(() => {
    schedule(async () => {
      const means = await meansOver(plane, results, measure, repeats);
      setFound({ means, shading: shadingOf(means) });
    });
  }, [plane, results, measure, repeats, schedule]);
  const map = useMemo(() => ({ ...layout, ...found }), [layout, found]);
  const { sides, places, means } = map;
  const shown = useMemo(() => ({ x: zoom.x ?? sides.x.span, y: zoom.y ?? sides.y.span }), [zoom, sides]);
  const quantity = measureOf(results.measures[measure]);
  const deviationAt = (entry: number): number => overRepeats(results, measure, repeats, plane.pointAt(entry)).deviation;

  const read = (across: number, up: number): PointReading | undefined => {
    const entry = places
      ? nearestMarker(...places, across, up, shown)
      : sides.y.cellAt(up) * x.values.length + sides.x.cellAt(across);
    if (entry < 0 || means.length === 0) return undefined;
    const point = plane.pointAt(entry);
    const place = [x, y].map((axis) => ({
      name: shortName(axis.path),
      unit: axis.unit,
      value: axisValue(axis, point),
    }));
    const measured = [
      { ...quantity, value: means[entry] },
      { ...quantity, name: 'sd', value: deviationAt(entry) },
    ].filter(({ value }) => !Number.isNaN(value));
    return { x: place[0].value, y: place[1].value, values: [...place, ...measured], point };
  };
  const table = (): PlotTable => {
    const { name } = splitUnit(results.measures[measure]);
    return [
      ...(places ?? placesOf(plane)).map((values, i) => ({ name: [x, y][i].path, unit: [x, y][i].unit, values })),
      { ...quantity, name, values: means },
      ...(repeats ? [{ ...quantity, name: `${name}_sd`, values: means.map((_, entry) => deviationAt(entry)) }] : []),
    ];
  };
  const at = (across: number, up: number) => ({
    left: percent(shareOf(shown.x, across)),
    bottom: percent(shareOf(shown.y, up)),
  });
  const caption = (
    <>
      {children}
      {repeats && <span className="muted">mean of {repeats.values.length} seeds</span>}
      {box ? (
        <FinerSweepOffer run={run} plane={plane} box={box} onClose={() => setBox(undefined)} />
      ) : (
        selected === undefined && (
          <span className="muted spare hint" data-unexported>
            Click a point, or drag a box
          </span>
        )
      )}
    </>
  );
  return (
    <PlotFrame label="Sweep map" caption={caption} table={table}>
      <HeatMap map={map} shown={shown} measure={{ ...quantity, name: briefName(results.measures[measure]) }}>
        <div className="marks" data-unexported>
          {selected !== undefined && <i style={at(axisValue(x, selected), axisValue(y, selected))} />}
          {box && (
            <div
              style={{
                ...at(box.x.from, box.y.from),
                right: percent(1 - shareOf(shown.x, box.x.to)),
                top: percent(1 - shareOf(shown.y, box.y.to)),
              }}
            />
          )}
        </div>
        <PlotInteraction
          zoomsBothAxes
          whole={{ x: sides.x.span, y: sides.y.span }}
          zoom={zoom}
          onZoom={setZoom}
          read={read}
          onPick={(reading) => pickPoint((reading as PointReading).point)}
          onBox={setBox}
        />
      </HeatMap>
    </PlotFrame>
  );
}
