/** A live run for a client that asks for frames, so that none pile up while it is busy. */
import { EventEmitter, once } from 'node:events';
import type { LiveFrame } from '../../core/live';
import { RunError } from '../errors';
import type { Live } from '../live';
import type { ExperimentInput } from '../load';
import type { LiveOptions } from '../options';
import type { Session } from '../session';

export type PolledOptions = Omit<LiveOptions, 'onFrame' | 'onError'>;

export interface PolledLive extends Omit<Live, 'edits' | 'step'> {
  /** Gives the newest frame that shows every edit. With `unseen`, a playing run gives no frame twice. */
  frame(unseen: boolean, signal: AbortSignal): Promise<LiveFrame>;
  /** Pauses, takes the steps, and gives the frame after them. */
  step(count: number, signal: AbortSignal): Promise<LiveFrame>;
}

export async function startPolledLive(
  session: Session,
  experiment: ExperimentInput,
  options: PolledOptions,
): Promise<PolledLive> {
  const news = new EventEmitter().setMaxListeners(0);
  let newest: LiveFrame | undefined;
  let seen: LiveFrame | undefined;
  /** An error holds until the next edit, which may mend its cause. */
  let failed: { error: Error; edits: number } | undefined;
  const fail = (error: Error): void => {
    failed = { error, edits: live.edits };
    news.emit('change');
  };
  const live = await session.live(experiment, {
    ...options,
    onError: fail,
    onFrame(frame) {
      newest = frame;
      news.emit('change');
    },
  });

  async function until(wanted: (frame: LiveFrame) => boolean, signal: AbortSignal): Promise<LiveFrame> {
    for (;;) {
      if (failed?.edits === live.edits) throw failed.error;
      if (newest?.edits === live.edits && wanted(newest)) return (seen = newest);
      await once(news, 'change', { signal });
    }
  }

  return {
    set: (values) => live.set(values),
    update: (settings) => live.update(settings),
    reset: () => live.reset(),
    frame: (unseen, signal) => until((frame) => !unseen || !frame.playing || frame !== seen, signal),
    async step(count, signal) {
      live.update({ playing: false });
      const { step, steps } = await until(() => true, signal);
      live.step(count);
      const { edits } = live;
      const goal = Math.min(step + count, steps);
      // Another caller's edit, such as a reset, may keep the run from the goal.
      return until((frame) => frame.step >= goal || frame.failure !== undefined || frame.edits !== edits, signal);
    },
    stop() {
      live.stop();
      fail(new RunError('The live run was stopped.'));
    },
  };
}
