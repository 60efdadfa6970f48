/** Speeds and spans, which follow from the time that a wave takes to cross the grid. */
import type { WaveWatch } from '../../core/messages';
import type { Pacing } from '../models/presentation';
import { ladder, nice, rounded } from '../ui/numbers';
import type { Scene } from './scene';

/** A trace has about a thousand values, so more periods than this would blur. */
const PERIODS_SHOWN = 80;

const startingSpeed = ({ crossing, closed, duration }: Scene): number =>
  nice(Math.min(crossing / (closed ? 2 : 4), duration / 3));

export function pacingOf(scene: Scene): Pacing {
  const speed = startingSpeed(scene);
  const nudge = nice(Math.min(scene.crossing, scene.duration) / 10);
  return { speeds: ladder(speed / 50, speed * 200), realTime: 1, nudge };
}

export function spansOf({ crossing, duration }: Scene): number[] {
  const whole = rounded(duration, 6);
  return [...ladder(Math.min(crossing, duration) / 10, duration).filter((span) => span < whole), whole];
}

export function startOf(scene: Scene): { watch: WaveWatch; speed: number } {
  const { scope, rank, size, crossing, closed, signals, duration } = scene;
  // A room's modes need a long span to stand apart in the spectrum.
  const wanted = Math.min(
    crossing * (closed && rank > 1 ? 20 : 3),
    ...signals.map(({ frequency }) => PERIODS_SHOWN / frequency),
  );
  const source = [...scope.settings.sources.values()].at(0);
  const share = (axis: number): number =>
    source ? Math.min(Math.max(scope.shared(source.position[axis]) / size[axis], 0), 1) : 0.5;
  return {
    watch: {
      model: 'wave',
      field: 'pressure',
      slices: rank === 3 ? [0, 1, 2].map(share) : [],
      volume: false,
      span: duration < 1.5 * wanted ? rounded(duration, 6) : nice(wanted),
    },
    speed: startingSpeed(scene),
  };
}
