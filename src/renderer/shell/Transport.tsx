import { Pause, Play, Repeat, RotateCcw, SkipForward, StepForward } from 'lucide-react';
import { clockOf, describeTime, usePresentation } from '../presentation';
import { useDocument } from '../state/document';
import { backToPresent, lookBack, nudge, historyIndex, reset, togglePlaying, useFeed, useLive } from '../state/live';
import { Button } from '../ui/controls';
import './view.css';

function Scrubber() {
  const presentation = usePresentation();
  const feed = useFeed();
  const { frame, past, lookingBack } = feed;
  // With only one frame, the slider's thumb still stands at the right.
  const last = Math.max(past.length - 1, 1);
  return (
    <span className="scrubber">
      <input
        type="range"
        aria-label="Recent frames"
        aria-valuetext={lookingBack && frame ? describeTime(presentation, frame.step * frame.dt, 6) : 'now'}
        title="Drag to look back through recent frames"
        disabled={past.length < 2}
        min={-last}
        max={0}
        value={historyIndex(feed) - past.length + 1}
        onChange={(event) => lookBack(past.length - 1 + event.target.valueAsNumber)}
      />
      <Button
        className="quiet"
        icon={SkipForward}
        label="Back to the present"
        disabled={!lookingBack}
        onClick={backToPresent}
      />
    </span>
  );
}

function Clock() {
  const presentation = usePresentation();
  const frame = useFeed((state) => state.frame);
  if (!frame) return <output className="clock" />;
  const { time, end, unit } = clockOf(presentation, frame);
  return (
    <output className="clock" aria-label="Time" aria-live="off">
      {/* The clock keeps its width, so that the slider beside it does not move under the pointer. */}
      <span className="now" style={{ minWidth: `${time.replace(/^\d+/, end.split('.')[0]).length}ch` }}>
        {time}
      </span>
      <span className="muted"> / {end}</span>
      <span className="unit"> {unit}</span>
    </output>
  );
}

export function Transport() {
  const { playing, speed, repeat } = useLive();
  const presentation = usePresentation();
  const single = useDocument((state) => state.single);
  const { dt } = single.launchGroups[0].resources;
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
      <Scrubber />
      <Clock />
    </div>
  );
}
