/** Speeds and spans, which follow from the time that a wave takes to cross the grid. */
import type { WaveWatch } from '../../../../core/wave/live';
import type { Pacing } from '../../../presentation';
import { clamp, nice, niceSeries, rounded } from '../../../ui/numbers';
import type { Scene } from './scene';

/** More periods than this would blur in a plot. */
const PERIODS_SHOWN = 40;
/** More periods a second than this would flicker. */
const PERIODS_A_SECOND = 4.5;

const periodOf = ({ signals }: Scene): number => Math.min(...signals.map(({ frequency }) => 1 / frequency));

const startingSpeed = (scene: Scene): number =>
  nice(Math.min(scene.crossingTime / (scene.closed ? 2 : 6), scene.duration / 3, PERIODS_A_SECOND * periodOf(scene)));

export function pacingOf(scene: Scene): Pacing {
  const speed = startingSpeed(scene);
  const nudge = nice(Math.min(scene.crossingTime, scene.duration) / 10);
  return { speeds: niceSeries(speed / 50, speed * 200), realTime: 1, nudge };
}

export function spansOf({ crossingTime, duration }: Scene): number[] {
  const whole = rounded(duration, 6);
  return [...niceSeries(Math.min(crossingTime, duration) / 10, duration).filter((span) => span < whole), whole];
}

export function startOf(scene: Scene): { watch: WaveWatch; speed: number } {
  const { scope, dimensions, size, crossingTime, closed, duration } = scene;
  // A room's modes need a long span to stand apart in the spectrum.
  const wanted = Math.min(crossingTime * (closed && dimensions > 1 ? 30 : 3), PERIODS_SHOWN * periodOf(scene));
  const source = [...scope.settings.sources.values()].at(0);
  const share = (axis: number): number =>
    source ? clamp(scope.shared(source.position[axis]) / size[axis], 0, 1) : 0.5;
  return {
    watch: {
      model: 'wave',
      field: 'pressure',
      slices: dimensions === 3 ? [0, 1, 2].map(share) : [],
      volume: false,
      span: duration < 1.5 * wanted ? rounded(duration, 6) : nice(wanted),
    },
    speed: startingSpeed(scene),
  };
}
