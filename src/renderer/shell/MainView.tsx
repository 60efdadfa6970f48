import { useRef } from 'react';
import { describeTime, usePresentation } from '../presentation';
import { Capture } from './Capture';
import { backToPresent, useFeed } from '../state/live';
import { Button, PanelBoundary } from '../ui/controls';
import { Changes } from './Changes';
import './view.css';

function LiveError() {
  const presentation = usePresentation();
  const trouble = useFeed((state) => state.trouble);
  const failure = useFeed(
    ({ frame }) =>
      frame?.failure &&
      `Diverged at ${describeTime(presentation, frame.failure.time ?? 0, 9)}: ${frame.failure.cause}. Change a value to start again.`,
  );
  const text = trouble ?? failure;
  return text ? (
    <p className="trouble" role="alert">
      {text}
    </p>
  ) : null;
}

function LookingBack() {
  const presentation = usePresentation();
  const time = useFeed(({ frame, lookingBack }) => (lookingBack && frame ? frame.step * frame.dt : undefined));
  if (time === undefined) return null;
  return (
    <Button aria-pressed title="Run also goes on from the present" onClick={backToPresent}>
      Looking back at {describeTime(presentation, time, 5)} · Return
    </Button>
  );
}

export function MainView({ model }: { model: string }) {
  const { View } = usePresentation();
  const shown = useRef<HTMLDivElement>(null);
  return (
    <div className="main-view">
      <div ref={shown} className="shown">
        <PanelBoundary key={model} name="view">
          <View />
        </PanelBoundary>
      </div>
      <div className="view-actions">
        <LookingBack />
        <Changes />
        <Capture viewRef={shown} />
      </div>
      <LiveError />
    </div>
  );
}
