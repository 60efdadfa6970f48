/** The live run: the controls that the user sets (`useLive`), and what the engine has sent back (`useFeed`). */
import { create } from 'zustand';
import type { Loaded } from '../../core/experiment/load';
import type { DeviceChoice, DeviceInfo } from '../../core/messages';
import type { LiveFrame, LiveControl, RecordedEdits, Watch } from '../../core/live';
import type { Json } from '../../core/schema/fields';
import { call, on } from './bridge';
import { useDocument } from './document';
import { notifyOnError } from './notices';
import { FrameHistory } from './frame-history';

/** There is no watch until the run is started. */
type Controls = Omit<LiveControl, 'experiment' | 'watch' | 'edits'> & { watch?: Watch };

interface Feed {
  /** The frame on view. It is the latest, unless the user is looking back. */
  frame?: LiveFrame;
  /** The recent frames, up to the latest. */
  past: LiveFrame[];
  lookingBack: boolean;
  recorded?: RecordedEdits;
  choice?: DeviceChoice;
  devices: DeviceInfo[];
  /** Why the engine cannot run the experiment. */
  trouble?: string;
}

export const useLive = create<Controls>(() => ({
  speed: null,
  device: 'auto',
  playing: true,
  repeat: true,
  resets: 0,
  singleSteps: 0,
}));
export const useFeed = create<Feed>(() => ({ devices: [], past: [], lookingBack: false }));

const past = new FrameHistory();
let latest: LiveFrame | undefined;
let edits = 0;

export const latestFrame = (): LiveFrame | undefined => latest;

export function backToPresent(): void {
  if (useFeed.getState().lookingBack) useFeed.setState({ frame: latest, lookingBack: false });
}

/** Pauses the run, and shows one of the recent frames. */
export function lookBack(index: number): void {
  const frames = useFeed.getState().past;
  if (index >= frames.length - 1) return void backToPresent();
  if (useLive.getState().playing) useLive.setState({ playing: false });
  useFeed.setState({ frame: frames[Math.max(index, 0)], lookingBack: true });
}

/** Where the frame on view stands among the recent ones. */
export const historyIndex = ({ past: frames, frame, lookingBack }: Feed): number =>
  lookingBack && frame ? Math.max(frames.indexOf(frame), 0) : frames.length - 1;

export const scrub = (by: number): void => lookBack(historyIndex(useFeed.getState()) + by);

function forgetFrames(): void {
  latest = undefined;
  past.clear();
  useFeed.setState({ frame: undefined, trouble: undefined, recorded: undefined, past: [], lookingBack: false });
}

/** Resolves when the engine has applied the last edit and the last reset, or at once if there is no frame yet. */
export function whenEditsApplied(): Promise<void> {
  const applied = (): boolean =>
    !latest ||
    useFeed.getState().trouble !== undefined ||
    (latest.edits === edits && latest.resets === useLive.getState().resets);
  return new Promise((resolve) => {
    if (applied()) return void resolve();
    const stop = useFeed.subscribe(() => {
      if (!applied()) return;
      stop();
      resolve();
    });
  });
}

export function reset(): void {
  useLive.setState(({ resets }) => ({ resets: resets + 1 }));
}

function hasEnded(): boolean {
  const frame = latest;
  const { trouble } = useFeed.getState();
  return trouble !== undefined || frame?.failure !== undefined || (frame !== undefined && frame.step === frame.steps);
}

export function togglePlaying(): void {
  useLive.setState(({ playing, resets }) => ({ playing: !playing, resets: resets + Number(!playing && hasEnded()) }));
}

export function nudge(steps: number): void {
  useLive.setState(({ singleSteps }) => ({ playing: false, singleSteps: singleSteps + steps }));
}

/** Whether the device is too slow for the speed. A few steps a second are too few to tell. */
export const fallsShort = ({ stepRate, dt }: LiveFrame, speed: number): boolean =>
  stepRate * dt < 0.85 * speed && stepRate > 50;

const sizeOf = ({ launchGroups }: Loaded): number => launchGroups[0].resources.nodes;

function sendControl(): void {
  const { model, filled } = useDocument.getState().single.experiment;
  const { watch, ...controls } = useLive.getState();
  // The round trip drops keys that have no value.
  const experiment = JSON.parse(JSON.stringify(filled)) as Json;
  if (watch?.model === model.name) notifyOnError(call('control', { ...controls, watch, experiment, edits }));
}

function receive(frame: LiveFrame): void {
  const { resets, playing, repeat } = useLive.getState();
  if (frame.resets === resets) {
    if (frame.resets !== latest?.resets) past.clear();
    latest = frame;
    past.add(frame, performance.now());
    useFeed.setState((feed) => ({
      frame: feed.lookingBack ? feed.frame : frame,
      past: past.frames,
      recorded: frame.recording ?? feed.recorded,
      trouble: undefined,
    }));
    // A last frame that still plays was sent before Repeat went off, and the run has started again since.
    if (playing && !repeat && frame.step === frame.steps && !frame.playing) useLive.setState({ playing: false });
  }
  // The views have just asked for an animation frame, so this callback runs after they have drawn.
  requestAnimationFrame(() => notifyOnError(call('frameDrawn')));
}

/** `start` says how an experiment is first watched. */
export function startLive(start: (loaded: Loaded) => Pick<LiveControl, 'watch' | 'speed'>): void {
  on('frame', receive);
  on('choice', (choice) => useFeed.setState({ choice }));
  on('liveFailed', (trouble) => {
    useFeed.setState({ trouble, choice: undefined, recorded: undefined });
    if (useLive.getState().playing) useLive.setState({ playing: false });
  });
  useLive.setState(start(useDocument.getState().single));
  useLive.subscribe((now, before) => {
    // Earlier frames hold the traces of what was watched then.
    if (now.watch !== before.watch) past.clear();
    if (now.playing || (['watch', 'resets', 'singleSteps', 'device'] as const).some((key) => now[key] !== before[key]))
      backToPresent();
    sendControl();
  });
  useDocument.subscribe((now, before) => {
    if (now.generation !== before.generation) {
      forgetFrames();
      useLive.setState(({ resets }) => ({ ...start(now.single), playing: true, resets: resets + 1 }));
    } else if (sizeOf(now.single) !== sizeOf(before.single)) {
      // Frames of the old size would mislead while the new one is set up, and a failed run may now fit.
      const failed = useFeed.getState().trouble !== undefined;
      forgetFrames();
      useLive.setState(({ playing, resets }) => ({ playing: playing || failed, resets: resets + 1 }));
    } else if (now.single !== before.single) {
      edits++;
      backToPresent();
      sendControl();
    }
  });
  sendControl();
  notifyOnError(call('devices').then((devices) => useFeed.setState({ devices })));
}
