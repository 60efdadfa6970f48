import { useMemo } from 'react';
import type { Axis } from '../../../../core/experiment/axes';
import { presentationOf } from '../../../presentation';
import { isActive, useRunInfo, type OpenRun } from '../../runs/state';
import { Select } from '../../../ui/controls';
import { Tabs } from '../../../ui/Tabs';
import { sweepAxesOf, othersOf, planeOf, type SweepAxes } from './slices';
import { usePlottedMeasure } from '../plotted-measure';
import { describePoint, measureLabel, shortName } from '../../labels';
import { pickPoint, useRunView, type ChartKind } from '../../runs/view';
import { SweepCurves } from './SweepCurves';
import { SweepMap } from './SweepMap';
import { SweepTable } from './SweepTable';

/** With no more values than this on the second axis, curves say more than a map. */
const FEW = 4;

/** The axis with the most values runs across. Of two that are as long, that is the faster one. */
function plottedAxes({ free }: SweepAxes, chosen: { x?: string; y?: string }): [Axis | undefined, Axis | undefined] {
  const longest = free.toSorted((a, b) => b.values.length - a.values.length || a.stride - b.stride);
  const x = free.find(({ path }) => path === chosen.x) ?? longest.at(0);
  const rest = longest.filter((axis) => axis !== x);
  return [x, rest.find(({ path }) => path === chosen.y) ?? rest.at(0)];
}

function HeldSlider({ joint }: { joint: Axis[] }) {
  const [{ dimension, values }] = joint;
  const index = useRunView(({ held }) => held[dimension] ?? 0);
  const name = joint.map(({ path }) => shortName(path)).join(', ');
  const hold = (next: number): void =>
    useRunView.setState(({ held }) => ({ held: { ...held, [dimension]: next }, point: undefined }));
  return (
    <label className="held">
      <span className="muted">{name}</span>
      <input
        type="range"
        aria-label={`Hold ${name}`}
        max={values.length - 1}
        value={index}
        onChange={(event) => hold(event.target.valueAsNumber)}
      />
    </label>
  );
}

/** Shows a run as curves, a map or a table. */
export function SweepCharts({ run }: { run: OpenRun }) {
  const { experiment, summary } = run;
  const { axes, points } = experiment;
  const { measures, values, failures } = summary;
  const runView = useRunView();
  const running = isActive(useRunInfo(run.id));
  const defaults = presentationOf(experiment).sweep;
  const results = useMemo(() => ({ axes, points, ...summary }), [axes, points, summary]);
  const sweepAxes = useMemo(() => sweepAxesOf(axes), [axes]);
  const [x, y] = plottedAxes(sweepAxes, runView);
  const plane = useMemo(() => x && y && planeOf(sweepAxes, x, y, runView.held), [sweepAxes, x, y, runView.held]);
  const [measure, chooseMeasure] = usePlottedMeasure(run);
  const none = useMemo(() => {
    if (running || summary.done === 0) return false;
    for (let i = measure; i < values.length; i += measures.length) if (!Number.isNaN(values[i])) return false;
    return true;
  }, [values, measures, measure, running, summary]);

  const plots = measures.length === 0 || !x ? [] : y ? (['Curves', 'Map'] as const) : (['Curves'] as const);
  const views: ChartKind[] = [...plots, 'Table'];
  const usual = y && (y.values.length > FEW || y.dimension === x?.dimension) ? 'Map' : 'Curves';
  const view = views.find((name) => name === (runView.view ?? usual)) ?? 'Table';
  const options = sweepAxes.free.map(({ path }) => [path, shortName(path)] as const);
  const held = view === 'Map' && x && y ? othersOf(sweepAxes, [x, y]) : [];
  const choose = (next: { x?: string; y?: string }): void =>
    useRunView.setState(next.x === next.y ? { x: y?.path, y: x?.path } : next);
  const title = (
    <>
      <Select
        label="Measure"
        className="title"
        value={measures[measure]}
        options={measures.map((name) => [name, measureLabel(name)] as const)}
        onChange={chooseMeasure}
      />
      {plane && held.length > 0 && <span>at {describePoint(held.flat(), plane.pointAt(0))}</span>}
      {none && <span className="muted">No point has a value for this</span>}
    </>
  );
  return (
    <>
      <div className="choices">
        <Tabs
          label="View"
          names={views}
          value={view}
          onChange={(name) => useRunView.setState({ view: name as ChartKind })}
        />
        {view !== 'Table' && x && y && (
          <label>
            <span className="muted">x</span>
            <Select label="Across" value={x.path} options={options} onChange={(to) => choose({ x: to, y: y.path })} />
          </label>
        )}
        {view === 'Map' && x && y && options.length > 2 && (
          <label>
            <span className="muted">y</span>
            <Select label="Up" value={y.path} options={options} onChange={(to) => choose({ x: x.path, y: to })} />
          </label>
        )}
        {held.map((joint) => (
          <HeldSlider key={joint[0].path} joint={joint} />
        ))}
      </div>
      {view === 'Table' && (
        <SweepTable results={results} failures={failures} selected={runView.point} onSelect={pickPoint} />
      )}
      {view === 'Curves' && x && (
        <SweepCurves results={results} sweepAxes={sweepAxes} x={x} measure={measure} leastTop={defaults.leastTop}>
          {title}
        </SweepCurves>
      )}
      {view === 'Map' && plane && (
        <SweepMap key={`${plane.x.path} ${plane.y.path}`} {...{ run, results, sweepAxes, plane, measure }}>
          {title}
        </SweepMap>
      )}
    </>
  );
}
