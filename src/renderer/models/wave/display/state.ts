/** How the field is shown, and what the pointer is doing. */
import { create } from 'zustand';
import type { WaveView, WaveWatch } from '../../../../core/wave/live';
import type { Vector } from '../../../../core/wave/math/vectors';
import type { AxisRange } from '../../../plots/zoom';
import { useDocument } from '../../../state/document';
import { feedOf } from '../../../state/feed';
import { useFeed } from '../../../state/live';
import { rounded } from '../../../ui/numbers';
import { AutoRange, strengthOf } from './auto-range';
import { usePalette, type Colouring } from './palette';
import { currentScene } from '../scene/scene';

export const { useWatch, watch, onFrames, stepsApart } = feedOf<WaveWatch, WaveView>('wave');

export type Tool = 'move' | 'wall' | 'box' | 'disc' | 'source' | 'probe';

interface Display {
  tool: Tool;
  /** The gain of the colour map, in dB. */
  gain: number;
  /** In 2D, whether the field is drawn as a height surface. */
  surface: boolean;
  /** In 3D, which of the slices across x, y and z are drawn. */
  slicesShown: boolean[];
  /** In a flat view, the fractions of x and y that are in view. */
  zoom?: AxisRange[];
  dragging?: boolean;
  /** The position under the cursor, and in the space-time picture its time. */
  hover?: { place: Vector; time?: number };
}

const START: Display = { tool: 'move', gain: 0, surface: false, slicesShown: [true, true, true] };

export const useDisplay = create<Display>(() => START);

/** The latest view, its time, and the strength of its field. */
export const useShownFrame = create<{ view?: WaveView; time: number; level: number }>(() => ({ time: 0, level: 0 }));

const autoRange = new AutoRange();
/** A frame that is looked back at keeps the colours that it had. */
const levels = new WeakMap<WaveView, number>();

onFrames(({ view, step, dt, resets }) => {
  const scene = currentScene();
  const amplitudes = [...scene.scope.settings.sources.values()].map(({ signal }) =>
    scene.scope.shared(signal.amplitude),
  );
  const time = step * dt;
  const subject = [resets, view.field, view.pictures.length, amplitudes].join();
  const own = levels.get(view) ?? autoRange.follow(scene, subject, time, strengthOf(view));
  levels.set(view, own);
  useShownFrame.setState({ view, time, level: own });
});

useDocument.subscribe((now, before) => {
  if (now.generation !== before.generation) useDisplay.setState(START, true);
});

useFeed.subscribe(({ frame }, before) => {
  if (!frame && before.frame) useShownFrame.setState({ view: undefined, time: 0, level: 0 });
});

/** The colour map's limit for a field of this strength. A field that is all but zero gets 1 Pa. */
export function useLimit(strength: number): number {
  const gain = useDisplay((state) => state.gain);
  return rounded((strength > 1e-24 ? strength : 1) / 10 ** (gain / 20), 3);
}

export function useColouring(): Colouring {
  const signed = useShownFrame(({ view }) => (view?.field ?? 'pressure') === 'pressure');
  return { palette: usePalette(signed), limit: useLimit(useShownFrame((state) => state.level)) };
}
