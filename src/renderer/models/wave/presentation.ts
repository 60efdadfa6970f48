import { prettyUnit } from '../../../core/format';
import type { Quantity } from '../../../core/schema/fields';
import type { Presentation } from '../../presentation';
import { rounded, unitFor } from '../../ui/numbers';
import { waveRules } from './inspector/rules';
import { pacingOf, startOf } from './scene/pacing';
import { currentScene, sceneOf } from './scene/scene';
import { WavePlots } from './plots/WavePlots';
import { WaveView } from './view/WaveView';

const LIKELIEST = [/^parameters\./, /^sources\..*\.frequency$/, /^sources\./, /^medium\./, /^probes\./, /./];

/** Suggests a sweep's span that stays within the grid, and within what the grid resolves. */
function spanOf({ path, unit, field }: Quantity, now: number): [number, number] | undefined {
  const axis = /^(?:sources|probes)\..*\.(\d)$/.exec(path)?.[1];
  const about = (from: number, to: number, of: number): [number, number] => [
    rounded(from * of, 3),
    rounded(to * of, 3),
  ];
  if (axis) return about(0.1, 0.9, currentScene().size[Number(axis)]);
  if (unit === 'Hz' || path === 'dt') return about(0.5, 1, now);
  if (unit === 'm/s') return about(0.8, 1.2, now);
  if (unit === 's' && !field.structural && now === 0) return about(0, 0.5, currentScene().duration);
  if (path.startsWith('grid.') && path !== 'grid.spacing') return about(1, 1.5, now);
  return field.usual ? [...field.usual] : undefined;
}

export const wavePresentation: Presentation = {
  View: WaveView,
  Plots: WavePlots,
  plotsHeight: () => '34%',
  start: (loaded) => startOf(sceneOf(loaded)),
  pacing: (loaded) => pacingOf(sceneOf(loaded)),
  timeUnitFor(time) {
    const { unit, factor } = unitFor(time, 's');
    return { unit: prettyUnit(unit), factor };
  },
  inspector: waveRules,
  sweep: {
    rank: ({ path }) => LIKELIEST.findIndex((pattern) => pattern.test(path)),
    count: 11,
    spanOf,
    measures: ['.peak_Pa'],
    leastTop: 0,
  },
};
