import { Plus, X } from 'lucide-react';
import { present } from '../../core/assert';
import { plural, prettyUnit } from '../../core/format';
import { usePresentation } from '../models/registry';
import { useDocument } from '../state/document';
import { Button, Select } from '../ui/controls';
import { axisFor, sweepable, type AxisDraft, type Draft } from './draft';
import { measureAmong, measureLabel, shortName } from './curves';
import { useSweep } from './state';

const change = (part: Partial<Draft>): void => useSweep.setState(({ draft }) => ({ draft: { ...draft, ...part } }));

function AxisRow({ axis, index }: { axis: AxisDraft; index: number }) {
  const experiment = useDocument(({ single }) => single.experiment);
  const axes = useSweep(({ draft }) => draft.axes);
  const set = (next: AxisDraft): void => change({ axes: axes.with(index, next) });
  const quantities = sweepable(experiment);
  const paths = [...new Set([...quantities.map(({ path }) => path), axis.path])];
  const input = (key: 'from' | 'to' | 'count', label: string) => (
    <label>
      <span className="muted">{label}</span>
      <input
        type="text"
        aria-label={`Axis ${index + 1} ${key}`}
        value={axis[key]}
        onChange={(event) => set({ ...axis, [key]: event.target.value })}
      />
    </label>
  );
  const unit = axis.unit && ` (${prettyUnit(axis.unit)})`;
  return (
    <div className="axis">
      <div className="line">
        <Select
          label={`Axis ${index + 1}`}
          value={axis.path}
          options={paths.map((path) => [path, shortName(path)] as const)}
          onChange={(path) =>
            set(
              axisFor(
                experiment,
                present(
                  quantities.find((quantity) => quantity.path === path),
                  path,
                ),
              ),
            )
          }
        />
        {axes.length > 1 && (
          <Button
            icon={X}
            className="quiet"
            label={`Remove axis ${index + 1}`}
            onClick={() => change({ axes: axes.toSpliced(index, 1) })}
          />
        )}
      </div>
      {axis.list ? (
        <p className="muted">{plural(axis.list.length, 'value')}, as listed in the file</p>
      ) : (
        <div className="span">
          {input('from', `From${unit}`)}
          {input('to', 'To')}
          {input('count', 'Points')}
          <label className="log">
            <span className="muted">Log</span>
            <input
              type="checkbox"
              checked={axis.log}
              onChange={(event) => set({ ...axis, log: event.target.checked })}
            />
          </label>
        </div>
      )}
    </div>
  );
}

function MeasureRow() {
  const experiment = useDocument(({ single }) => single.experiment);
  const chosen = useSweep((state) => state.measure);
  const { sweep } = usePresentation();
  const offers = sweep.offers?.(experiment);
  if (!offers) return null;
  const ready = offers.filter(({ measure, needs }) => !needs || measure === chosen).map(({ measure }) => measure);
  return (
    <label className="line">
      <span className="muted">Measure</span>
      <Select
        label="Measure to take"
        value={measureAmong(ready, chosen, sweep.measures)}
        options={offers.map(({ measure }) => [measure, measureLabel(measure)] as const)}
        onChange={(measure) => useSweep.setState({ measure })}
      />
    </label>
  );
}

export function SweepForm() {
  const experiment = useDocument(({ single }) => single.experiment);
  const { axes, cells } = useSweep((state) => state.draft);
  const { sweep } = usePresentation();
  const addAxis = (): void => {
    const free = sweepable(experiment).filter(({ path }) => !axes.some((axis) => axis.path === path));
    const next = free.find(({ path }) => path === sweep.secondAxis) ?? free[0];
    change({ axes: [...axes, { ...axisFor(experiment, next), count: '5' }] });
  };
  return (
    <>
      {axes.map((axis, index) => (
        <AxisRow key={index} axis={axis} index={index} />
      ))}
      <div className="line">
        <Button icon={Plus} className="quiet" disabled={axes.length >= 6} onClick={addAxis}>
          Add axis
        </Button>
        {sweep.cells && (
          <label
            className="cells"
            title="The size of each population at each point. Leave it empty to keep their sizes."
          >
            <span className="muted">Cells a point</span>
            <input
              type="text"
              placeholder="all"
              value={cells}
              onChange={(event) => change({ cells: event.target.value.trim() })}
            />
          </label>
        )}
      </div>
      <MeasureRow />
    </>
  );
}
