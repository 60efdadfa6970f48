import { describeTime, usePresentation } from '../models/registry';
import { useFeed } from '../state/live';
import { Guarded } from '../ui/controls';
import './view.css';

function Trouble() {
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

export function MainView({ model }: { model: string }) {
  const { View } = usePresentation();
  return (
    <div className="main-view">
      <Guarded key={model} name="view">
        <View />
      </Guarded>
      <Trouble />
    </div>
  );
}
