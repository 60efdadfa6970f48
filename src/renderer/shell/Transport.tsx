import { Pause, Play, Repeat, RotateCcw, StepForward } from 'lucide-react';
import { formatNumber } from '../../core/format';
import { useDocument } from '../state/document';
import { nudge, reset, togglePlaying, useFeed, useLive } from '../state/live';
import { Button } from '../ui/controls';

/** Model milliseconds for each second; null is flat out. */
const SPEEDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 100, 200, 500, 1000, null];

const describeSpeed = (speed: number | null): string =>
  speed === null ? 'flat out' : speed === 1000 ? 'real time' : `${speed} ms/s`;

function Clock() {
  const frame = useFeed((state) => state.frame);
  if (!frame) return <output className="clock" />;
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(frame.dt) - 1e-9), 0), 6);
  return (
    <output className="clock" aria-label="Time" aria-live="off">
      {(frame.step * frame.dt).toFixed(decimals)}
      <span className="muted"> / {formatNumber(frame.steps * frame.dt, 9)} ms</span>
    </output>
  );
}

export function Transport() {
  const { playing, speed, repeat } = useLive();
  const dt = useDocument(({ single }) => single.shapes[0].outline.dt);
  return (
    <div className="transport">
      <Button className="primary run" icon={playing ? Pause : Play} title="Space" onClick={togglePlaying}>
        {playing ? 'Pause' : 'Run'}
      </Button>
      <Button
        icon={StepForward}
        label="Step"
        title={`One step of ${formatNumber(dt)} ms (.)`}
        onClick={() => nudge(1)}
      />
      <Button title="Advance by 1 ms" onClick={() => nudge(Math.max(Math.round(1 / dt), 1))}>
        +1 ms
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
          aria-valuetext={describeSpeed(speed)}
          max={SPEEDS.length - 1}
          value={SPEEDS.indexOf(speed)}
          onChange={(event) => useLive.setState({ speed: SPEEDS[event.target.valueAsNumber] })}
        />
        <span className="setting">{describeSpeed(speed)}</span>
      </label>
      <Clock />
    </div>
  );
}
