import { useRunInfo, useRuns } from '../runs/state';
import { Button } from '../../ui/controls';
import { Tabs } from '../../ui/Tabs';
import { useForm } from './setup/form';
import { Launcher } from './setup/Launcher';
import { SweepStatus } from './SweepStatus';
import { PointPane, PointFigure } from './point/PointPane';
import { endReplay, useReplay } from './replay';
import { SweepCharts } from './charts/SweepCharts';
import { useRunView } from '../runs/view';
import { SweepForm, ThresholdForm } from './setup/SweepForm';
import { ThresholdAnswer } from './ThresholdAnswer';
import './results.css';
import './sweep.css';

function Setup() {
  const task = useForm((form) => form.task);
  if (useReplay(({ replay }) => replay !== undefined)) {
    return (
      <div className="setup">
        <div className="placeholder">
          <p>The main view replays a point.</p>
          <Button onClick={endReplay}>End the replay</Button>
        </div>
      </div>
    );
  }
  return (
    <div className="setup">
      <div className="form">
        <Tabs
          label="Task"
          names={['Points', 'Threshold']}
          value={task === 'Sweep' ? 'Points' : task}
          onChange={(name) => useForm.setState({ task: name === 'Points' ? 'Sweep' : 'Threshold' })}
        />
        {task === 'Sweep' ? <SweepForm /> : <ThresholdForm />}
      </div>
      <Launcher />
    </div>
  );
}

function Shown() {
  const run = useRuns(({ open }) => open);
  const trouble = useRuns((state) => state.trouble);
  const info = useRunInfo();
  if (!run || !info) {
    const start =
      'Pick values to vary, here or with the button beside any number in the inspector. Results fill in as points finish.';
    return <div className="placeholder">{trouble ?? (info ? `Opening ${info.name}…` : start)}</div>;
  }
  const isOneSearch = run.experiment.study !== undefined && run.experiment.points === 1;
  return (
    <>
      <ThresholdAnswer run={run} />
      <div key={run.id} className={isOneSearch ? 'shown one' : 'shown'}>
        {isOneSearch ? <PointFigure run={run} point={0} /> : <SweepCharts run={run} />}
        <SweepStatus run={run} info={info} />
      </div>
    </>
  );
}

function Picked() {
  const run = useRuns(({ open }) => open);
  const point = useRunView((view) => view.point);
  return run && point !== undefined && <PointPane key={run.id} run={run} point={point} />;
}

export function SweepPanel() {
  return (
    <div className="sweep-container">
      <div className="sweep">
        <Setup />
        <div className="result">
          <Shown />
        </div>
        <Picked />
      </div>
    </div>
  );
}
