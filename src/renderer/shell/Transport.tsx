import { Pause, Play, Repeat, RotateCcw, StepForward } from 'lucide-react';
import { formatNumber } from '../../core/format';
import { describeTime, usePresentation } from '../models/registry';
import { useDocument } from '../state/document';
import { nudge, reset, togglePlaying, useFeed, useLive } from '../state/live';
import { Button } from '../ui/controls';

function Clock() {
  const presentation = usePresentation();
  const frame = useFeed((state) => state.frame);
  if (!frame) return <output className="clock" />;
  const { unit, factor } = presentation.timeUnitFor(frame.steps * frame.dt);
  const dt = frame.dt / factor;
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(dt) - 1e-9), 0), 6);
  return (
    <output className="clock" aria-label="Time" aria-live="off">
      {(frame.step * dt).toFixed(decimals)}
      <span className="muted"> / {formatNumber(Number((frame.steps * dt).toFixed(decimals)), 9)}</span>
      <span className="unit"> {unit}</span>
    </output>
  );
}

export function Transport() {
  const { playing, speed, repeat } = useLive();
  const presentation = usePresentation();
  const single = useDocument((state) => state.single);
  const { dt } = single.shapes[0].outline;
  const pacing = presentation.pacing(single);
  // An edit can move the offered speeds away from the one in use. The last, null, is flat out.
  const speeds = [...[...new Set([...pacing.speeds, speed ?? pacing.speeds[0]])].sort((a, b) => a - b), null];
  const setting =
    speed === null ? 'flat out' : speed === pacing.realTime ? 'real time' : `${describeTime(presentation, speed)}/s`;
  const leap = describeTime(presentation, pacing.nudge);
  return (
    <div className="transport">
      <Button className="primary run" icon={playing ? Pause : Play} title="Space" onClick={togglePlaying}>
        {playing ? 'Pause' : 'Run'}
      </Button>
      <Button
        icon={StepForward}
        label="Step"
        title={`One step of ${describeTime(presentation, dt)} (.)`}
        onClick={() => nudge(1)}
      />
      <Button title={`Advance by ${leap}`} onClick={() => nudge(Math.max(Math.round(pacing.nudge / dt), 1))}>
        +{leap}
      </Button>
      <Button icon={RotateCcw} label="Reset" title="Back to time 0 (R)" onClick={reset} />
      <Button
        icon={Repeat}
        label="Repeat"
        title="Start again at the end"
        aria-pressed={repeat}
        onClick={() => useLive.setState({ repeat: !repeat })}
      />
      <label className="speed">
        <span className="muted">Speed</span>
        <input
          type="range"
          aria-label="Speed"
          aria-valuetext={setting}
          max={speeds.length - 1}
          value={speeds.indexOf(speed)}
          onChange={(event) => useLive.setState({ speed: speeds[event.target.valueAsNumber] })}
        />
        <span className="setting">{setting}</span>
      </label>
      <Clock />
    </div>
  );
}
