/** The live run: what the user asks of it, and the latest that the engine has said. */
import { create } from 'zustand';
import type { Choice, DeviceInfo, Frame, LiveControl, Watch } from '../../core/messages';
import type { Json } from '../../core/schema/fields';
import { call, on } from './bridge';
import { useDocument } from './document';
import { attempt } from './notices';

type Controls = Omit<LiveControl, 'experiment'>;

interface Feed {
  frame?: Frame;
  choice?: Choice;
  devices: DeviceInfo[];
  /** Why the engine cannot run it. */
  trouble?: string;
}

/** The lengths of the past that plots can show, in ms. */
export const SPANS = [25, 50, 100, 200];

/** The first cell, over a span that suits the experiment, at a speed that fills the span in about five seconds. */
function startingView(): Pick<Controls, 'watch' | 'speed'> {
  const { experiment, shapes } = useDocument.getState().single;
  const { steps, dt } = shapes[0].outline;
  const span = SPANS.find((option) => option >= Math.min(steps * dt, 100) - dt) ?? 100;
  return { watch: { population: Object.keys(experiment.filled.populations ?? {})[0], cell: 0, span }, speed: span / 5 };
}

export const useLive = create<Controls>(() => ({
  ...startingView(),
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

export function watch(change: Partial<Watch>): void {
  useLive.setState((state) => ({ watch: { ...state.watch, ...change } }));
}

function sendControl(): void {
  // The round trip drops keys that have no value.
  const experiment = JSON.parse(JSON.stringify(useDocument.getState().single.experiment.filled)) as Json;
  attempt(call('control', { ...useLive.getState(), experiment }));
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

export function startLive(): void {
  on('frame', receive);
  on('choice', (choice) => useFeed.setState({ choice }));
  on('liveFailed', (trouble) => {
    useFeed.setState({ trouble });
    if (useLive.getState().playing) useLive.setState({ playing: false });
  });
  useLive.setState(startingView());
  useLive.subscribe(sendControl);
  useDocument.subscribe((now, before) => {
    if (now.generation !== before.generation) {
      useLive.setState(({ resets }) => ({ ...startingView(), playing: true, resets: resets + 1 }));
    } else if (now.single.text !== before.single.text) {
      sendControl();
    }
  });
  sendControl();
  attempt(call('devices').then((devices) => useFeed.setState({ devices })));
}
