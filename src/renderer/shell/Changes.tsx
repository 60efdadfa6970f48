/** The edits that the live run has recorded, and the choice of exporting with or without them. */
import { ListVideo, TriangleAlert } from 'lucide-react';
import { plural } from '../../core/format';
import type { Json } from '../../core/schema/fields';
import { valueAt } from '../../core/schema/tree';
import { describeTime, usePresentation } from '../presentation';
import { keepAsPlayed } from '../results/runs/actions';
import { exportRun } from '../state/files';
import { notifyOnError } from '../state/notices';
import {
  asPlayed,
  canRepeat,
  presentSettings,
  useEditLog,
  wasEdited,
  type RunToExport,
  type PassLog,
} from '../state/edit-log';
import { Button } from '../ui/controls';
import { Dialog } from '../ui/Dialog';

const MOST_ROWS = 200;

interface ChangeRow {
  path: string;
  steps: number[];
  from: Json | undefined;
  to: Json | undefined;
}

/** A drag changes the same keys many times in succession. Such changes are merged into one row for each key. */
function rowsOf({ start, changes }: PassLog): ChangeRow[] {
  const rows: ChangeRow[] = [];
  const latest = new Map<string, ChangeRow & { index: number }>();
  changes.forEach(({ step, set }, index) => {
    for (const [path, to] of Object.entries(set)) {
      const last = latest.get(path);
      // A dragged position may move along only one axis for a while.
      const between = changes.slice((last?.index ?? index) + 1, index).flatMap((other) => Object.keys(other.set));
      if (last && between.every((other) => other.startsWith(path.replace(/\d+$/, '')))) {
        Object.assign(last, { to, index }).steps.push(step);
      } else {
        const row = { path, steps: [step], from: last ? last.to : valueAt(start, path), to, index };
        rows.push(row);
        latest.set(path, row);
      }
    }
  });
  return rows;
}

const show = (value: Json | undefined): string => (typeof value === 'string' ? value : JSON.stringify(value));

function List({ pass }: { pass: PassLog }) {
  const presentation = usePresentation();
  const timeOf = (step: number): string => describeTime(presentation, step * pass.dt, 6);
  const rows = rowsOf(pass);
  return (
    <>
      {rows.length > 0 && (
        <div className="list" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th>Time</th>
                <th>Step</th>
                <th>Key</th>
                <th>Value</th>
              </tr>
            </thead>
            <tbody>
              {rows.slice(0, MOST_ROWS).map(({ path, steps, from, to }, i) => (
                <tr key={i}>
                  <td>{steps[0] < pass.steps ? timeOf(steps[0]) : 'after the end'}</td>
                  <td>{steps.length > 1 ? `${steps[0]} to ${steps[steps.length - 1]}` : steps[0]}</td>
                  <td>{path}</td>
                  <td>
                    {show(from)} → {show(to)}
                    {steps.length > 1 && <span className="muted"> in {plural(steps.length, 'change')}</span>}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {rows.length > MOST_ROWS && <p className="muted">and {plural(rows.length - MOST_ROWS, 'more line')}</p>}
        </div>
      )}
      {pass.gap && pass.gap.step < pass.steps && (
        <p className="remark warning" role="alert">
          This run cannot be exported as it was played. At {timeOf(pass.gap.step)}, {pass.gap.path} was edited.{' '}
          {pass.gap.reason} After a reset, that edit is part of the start, and recording begins again.
        </p>
      )}
    </>
  );
}

function Choices({ now, earlier }: { now?: PassLog; earlier?: PassLog }) {
  const close = (): void => useEditLog.setState({ shown: false });
  const start = (run: RunToExport): void => {
    close();
    notifyOnError(exportRun(run));
  };
  const keep = (pass: PassLog): void => {
    close();
    notifyOnError(keepAsPlayed(pass));
  };
  return (
    <Dialog title="Changes during the run" className="changes" onClose={close}>
      {now && wasEdited(now) ? <List pass={now} /> : <p className="muted">Nothing has changed since time 0.</p>}
      <div className="choices">
        <Button onClick={() => start(presentSettings())}>Export the present settings from time 0…</Button>
        {now && canRepeat(now) && (
          <>
            <Button title="As a run in the library" onClick={() => keep(now)}>
              Keep as played
            </Button>
            <Button className="primary" onClick={() => start(asPlayed(now))}>
              Export as played…
            </Button>
          </>
        )}
      </div>
      {earlier && (
        <>
          <h3>Before the run started again</h3>
          <List pass={earlier} />
          <div className="choices">
            <Button title="As a run in the library" onClick={() => keep(earlier)}>
              Keep the earlier run
            </Button>
            <Button onClick={() => start(asPlayed(earlier))}>Export the earlier run…</Button>
          </div>
        </>
      )}
    </Dialog>
  );
}

export function Changes() {
  const { now, earlier, shown } = useEditLog();
  const edited = now && wasEdited(now) ? now : undefined;
  const broken = edited && !canRepeat(edited);
  const count = plural(edited?.changes.filter(({ step }) => step < edited.steps).length ?? 0, 'change');
  return (
    <>
      {(edited ?? earlier) && (
        <Button
          icon={broken ? TriangleAlert : ListVideo}
          className={broken ? 'warning' : undefined}
          title="Show the edits that were made during the run"
          onClick={() => useEditLog.setState({ shown: true })}
        >
          {broken ? 'An edit is not recorded' : edited ? `${count} recorded` : 'Earlier changes'}
        </Button>
      )}
      {shown && <Choices now={now} earlier={earlier} />}
    </>
  );
}
