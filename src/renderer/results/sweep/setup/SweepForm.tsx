import { FileSpreadsheet, Plus, X } from 'lucide-react';
import { Fragment } from 'react';
import type { Experiment } from '../../../../core/experiment/experiment';
import { childOf } from '../../../../core/schema/tree';
import { presentationOf, usePresentation } from '../../../presentation';
import { edit, useDocument } from '../../../state/document';
import { chooseInput } from '../../../state/files';
import { Button, Select } from '../../../ui/controls';
import { labelWithUnit } from '../../../ui/numbers';
import { AxisRow, Entry } from './AxisRow';
import { axisBeside, changeDraft, MAX_FORM_AXES, measuresOffered, measureToTake, useForm } from './form';
import { measureLabel, measureOf } from '../../labels';
import { sweepable } from './default-axes';

function addAxis(experiment: Experiment): void {
  const { axes } = useForm.getState().draft;
  const free = sweepable(experiment).filter(({ path }) => !axes.some((axis) => axis.path === path));
  const second = free.find(({ path }) => axes.length > 0 && path === presentationOf(experiment).sweep.secondAxis);
  const next = free.length > 0 && axisBeside(axes, (second ?? free[0]).path);
  if (next) changeDraft({ axes: [...axes, next] });
}

function addFile(name: string): void {
  const { draft, suggested } = useForm.getState();
  const files = draft.files.some(({ file }) => file === name)
    ? draft.files
    : [...draft.files, { file: name, columns: '' }];
  changeDraft({ files, axes: suggested ? [] : draft.axes });
}

function useMeasure(): string | undefined {
  const experiment = useDocument(({ single }) => single.experiment);
  return useForm((form) => measureToTake(experiment, form));
}

function MeasureRow() {
  const experiment = useDocument(({ single }) => single.experiment);
  const measure = useMeasure();
  if (!measure) return null;
  return (
    <label className="line">
      <span className="muted">Measure</span>
      <Select
        label="Measure to take"
        className="path"
        value={measure}
        options={measuresOffered(experiment).map((offer) => [offer.measure, measureLabel(offer.measure)] as const)}
        onChange={(chosen) => useForm.setState({ measure: chosen })}
      />
    </label>
  );
}

function PointSizeEntry() {
  const typed = useForm(({ draft }) => draft.pointSize);
  const { pointSize } = usePresentation().sweep;
  if (!pointSize) return null;
  return (
    <Entry
      caption={pointSize.caption}
      label={pointSize.caption}
      title={pointSize.help}
      placeholder="all"
      value={typed}
      onChange={(text) => useForm.setState(({ draft }) => ({ draft: { ...draft, pointSize: text.trim() } }))}
    />
  );
}

/** The points of the sweep. Its axes begin at `first` among those of the form. */
function SweepFields({ first }: { first: number }) {
  const experiment = useDocument(({ single }) => single.experiment);
  const { axes, files, repeats } = useForm((state) => state.draft);
  return (
    <>
      {files.map(({ file, columns }) => (
        <Fragment key={file}>
          <div className="line">
            <FileSpreadsheet size={15} aria-hidden />
            <span className="path" title={file}>
              {file}
            </span>
            <Button
              icon={X}
              className="quiet"
              label={`Remove ${file}`}
              onClick={() => changeDraft({ files: files.filter((other) => other.file !== file) })}
            />
          </div>
          <div className="span">
            <Entry
              caption="Columns"
              label={`Columns of ${file}`}
              title="A path, then its column's heading or number, as in temperature: T, na.gmax: 2"
              placeholder="from the headings"
              value={columns}
              onChange={(text) =>
                changeDraft({ files: files.map((each) => (each.file === file ? { file, columns: text } : each)) })
              }
            />
          </div>
        </Fragment>
      ))}
      {axes.map((_, index) => index >= first && <AxisRow key={index} index={index} />)}
      <div className="adding">
        <Button
          icon={Plus}
          className="quiet"
          disabled={axes.length >= MAX_FORM_AXES}
          onClick={() => addAxis(experiment)}
        >
          Add axis
        </Button>
        <Button
          icon={FileSpreadsheet}
          className="quiet"
          title="A table with a column for each path, and a row for each point"
          onClick={() => chooseInput(addFile)}
        >
          Points from CSV…
        </Button>
      </div>
      <div className="span">
        <Entry
          caption="Repeats"
          label="Repeats"
          title="Runs each point with this many seeds"
          placeholder="1"
          value={repeats}
          onChange={(text) => changeDraft({ repeats: text.trim() })}
        />
        <PointSizeEntry />
      </div>
    </>
  );
}

function KeptKeys() {
  const kept = useDocument(({ json }) => (childOf(json, 'threshold') ? 'search' : childOf(json, 'sweep') && 'sweep'));
  if (kept !== 'search' && kept !== 'sweep') return null;
  return (
    <p className="remark muted">
      The experiment keeps its last {kept}.{' '}
      <button type="button" className="link" onClick={() => edit('sweep', undefined, { threshold: undefined })}>
        Remove
      </button>
    </p>
  );
}

export function SweepForm() {
  return (
    <>
      <SweepFields first={0} />
      {usePresentation().sweep.offers && <MeasureRow />}
      <KeptKeys />
    </>
  );
}

export function ThresholdForm() {
  const experiment = useDocument(({ single }) => single.experiment);
  const { draft, level, within } = useForm();
  const measure = useMeasure() ?? '';
  const axis = draft.axes.at(0);
  if (!axis)
    return (
      <Button icon={Plus} className="quiet" onClick={() => addAxis(experiment)}>
        Add axis
      </Button>
    );
  return (
    <>
      <AxisRow index={0} spanOnly />
      <MeasureRow />
      <div className="span">
        <Entry
          caption={labelWithUnit('Reaches', measure && measureOf(measure).unit)}
          label="Level"
          title="The threshold is where the measure crosses this level"
          placeholder={measure.endsWith('_count') ? '1' : 'halfway'}
          value={level}
          onChange={(text) => useForm.setState({ level: text })}
        />
        <Entry
          caption="Within"
          label="Within"
          title="The search ends when the bracket is this narrow. Left empty, that is 0.01% of the threshold."
          placeholder="auto"
          value={within}
          onChange={(text) => useForm.setState({ within: text })}
        />
      </div>
      <p className="remark muted">
        {draft.axes.length + draft.files.length > 1 ? 'For each of' : 'Add an axis for a curve of thresholds.'}
      </p>
      <SweepFields first={1} />
      <KeptKeys />
    </>
  );
}
