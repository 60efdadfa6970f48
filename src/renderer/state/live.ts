/** The live run: what the user asks of it, and the latest that the engine has said. */
import { create } from 'zustand';
import type { Loaded } from '../../core/experiment/load';
import type { Choice, DeviceInfo, Frame, LiveControl, Watch } from '../../core/messages';
import type { Json } from '../../core/schema/fields';
import { call, on } from './bridge';
import { useDocument } from './document';
import { attempt } from './notices';

/** There is no watch until the run is started. */
type Controls = Omit<LiveControl, 'experiment' | 'watch'> & { watch?: Watch };

interface Feed {
  frame?: Frame;
  choice?: Choice;
  devices: DeviceInfo[];
  /** Why the engine cannot run it. */
  trouble?: string;
}

export const useLive = create<Controls>(() => ({
  speed: null,
  device: 'auto',
  playing: true,
  repeat: true,
  resets: 0,
  nudges: 0,
}));
export const useFeed = create<Feed>(() => ({ devices: [] }));

export function reset(): void {
  useLive.setState(({ resets }) => ({ resets: resets + 1 }));
}

function hasEnded(): boolean {
  const { frame, trouble } = useFeed.getState();
  return trouble !== undefined || frame?.failure !== undefined || (frame !== undefined && frame.step === frame.steps);
}

export function togglePlaying(): void {
  useLive.setState(({ playing, resets }) => ({ playing: !playing, resets: resets + Number(!playing && hasEnded()) }));
}

export function nudge(steps: number): void {
  useLive.setState(({ nudges }) => ({ playing: false, nudges: nudges + steps }));
}

/** The device cannot reach the speed. A few steps a second are too few to tell. */
export const fallsShort = ({ stepRate, dt }: Frame, speed: number): boolean =>
  stepRate * dt < 0.85 * speed && stepRate > 50;

const sizeOf = ({ shapes }: Loaded): number => shapes[0].outline.lanes;

function sendControl(): void {
  const { model, filled } = useDocument.getState().single.experiment;
  const { watch, ...controls } = useLive.getState();
  // The round trip drops keys that have no value.
  const experiment = JSON.parse(JSON.stringify(filled)) as Json;
  if (watch?.model === model.name) attempt(call('control', { ...controls, watch, experiment }));
}

function receive(frame: Frame): void {
  const { resets, playing, repeat } = useLive.getState();
  if (frame.resets === resets) {
    useFeed.setState({ frame, trouble: undefined });
    if (playing && !repeat && frame.step === frame.steps) useLive.setState({ playing: false });
  }
  // Views draw in the next animation frame, and were put in its queue just now.
  requestAnimationFrame(() => attempt(call('frameDrawn')));
}

/** `start` says how an experiment is first watched. */
export function startLive(start: (loaded: Loaded) => Pick<LiveControl, 'watch' | 'speed'>): void {
  on('frame', receive);
  on('choice', (choice) => useFeed.setState({ choice }));
  on('liveFailed', (trouble) => {
    useFeed.setState({ trouble, choice: undefined });
    if (useLive.getState().playing) useLive.setState({ playing: false });
  });
  useLive.setState(start(useDocument.getState().single));
  useLive.subscribe(sendControl);
  useDocument.subscribe((now, before) => {
    if (now.generation !== before.generation) {
      useFeed.setState({ frame: undefined, trouble: undefined });
      useLive.setState(({ resets }) => ({ ...start(now.single), playing: true, resets: resets + 1 }));
    } else if (sizeOf(now.single) !== sizeOf(before.single)) {
      // Frames of the old size would mislead while the new one is set up, and a failed run may now fit.
      const failed = useFeed.getState().trouble !== undefined;
      useFeed.setState({ frame: undefined, trouble: undefined });
      useLive.setState(({ playing, resets }) => ({ playing: playing || failed, resets: resets + 1 }));
    } else if (now.single !== before.single) {
      sendControl();
    }
  });
  sendControl();
  attempt(call('devices').then((devices) => useFeed.setState({ devices })));
}
