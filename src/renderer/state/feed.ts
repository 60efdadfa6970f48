/** The live run as one model's views see it. */
import { present } from '../../core/assert';
import type { Frame, View, Watch } from '../../core/messages';
import { useFeed, useLive } from './live';

export type FrameOf<V extends View> = Frame & { view: V };

/** `timesOf` gives the times at which the live traces of a view were sampled. */
export function feedOf<Name extends Watch['model']>(
  model: Name,
  timesOf: (view: Extract<View, { model: Name }>) => ArrayLike<number>,
) {
  type Own<Union> = Extract<Union, { model: Name }>;
  type OwnFrame = FrameOf<Own<View>>;
  const ownFrame = (frame: Frame | undefined) => (frame?.view.model === model ? (frame as OwnFrame) : undefined);
  const ownWatch = (watch: Watch | undefined) => (watch?.model === model ? (watch as Own<Watch>) : undefined);
  return {
    useWatch: (): Own<Watch> => present(ownWatch(useLive((state) => state.watch)), `a ${model} watch`),

    watch: (change: Partial<Own<Watch>>): void => {
      const now = ownWatch(useLive.getState().watch);
      if (now) useLive.setState({ watch: { ...now, ...change } });
    },

    useFrame: <Part>(select: (frame: OwnFrame | undefined) => Part): Part =>
      useFeed(({ frame }) => select(ownFrame(frame))),

    /** The steps between the samples of the live traces. */
    stepsApart: (): number => {
      const frame = ownFrame(useFeed.getState().frame);
      const time = frame ? timesOf(frame.view) : [];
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
