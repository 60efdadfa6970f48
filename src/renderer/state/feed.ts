/** Typed access to the live run's watch and frames, for the views of one model. */
import { present } from '../../core/assert';
import type { LiveFrame, LiveView, Watch } from '../../core/live';
import { useFeed, useLive } from './live';

export type FrameOf<V extends LiveView> = LiveFrame & { view: V };

export function feedOf<ModelWatch extends Watch, ModelView extends LiveView>(model: ModelWatch['model']) {
  type OwnFrame = FrameOf<ModelView>;
  const ownFrame = (frame: LiveFrame | undefined) => (frame?.view.model === model ? (frame as OwnFrame) : undefined);
  const ownWatch = (watch: Watch | undefined) => (watch?.model === model ? (watch as ModelWatch) : undefined);
  return {
    useWatch: (): ModelWatch => present(ownWatch(useLive((state) => state.watch)), `a ${model} watch`),

    watch: (change: Partial<ModelWatch>): void => {
      const now = ownWatch(useLive.getState().watch);
      if (now) useLive.setState({ watch: { ...now, ...change } });
    },

    useFrame: <Part>(select: (frame: OwnFrame | undefined) => Part): Part =>
      useFeed(({ frame }) => select(ownFrame(frame))),

    /** The number of steps between two samples of the live traces. */
    stepsApart: (): number => {
      const frame = ownFrame(useFeed.getState().frame);
      const time = frame ? frame.view.time : [];
      return frame && time.length > 1 ? Math.round((time[1] - time[0]) / frame.dt) : 1;
    },

    /** Calls `draw` with the latest frame and each new one, until the returned function is called. */
    onFrames: (draw: (frame: OwnFrame) => void): (() => void) => {
      const latest = ownFrame(useFeed.getState().frame);
      if (latest) draw(latest);
      return useFeed.subscribe((now, before) => {
        const frame = ownFrame(now.frame);
        if (frame && frame !== before.frame) draw(frame);
      });
    },
  };
}
