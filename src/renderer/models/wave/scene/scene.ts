/** The open wave experiment, with the lengths and times by which its views and templates scale themselves. */
import type { Experiment } from '../../../../core/experiment/experiment';
import type { Loaded } from '../../../../core/experiment/load';
import { Scope } from '../../../../core/experiment/scope';
import { lengthsOf, type Grid } from '../../../../core/wave/grid/grid';
import type { WaveResources } from '../../../../core/wave/resources';
import type { WaveScope, WaveSettings } from '../../../../core/wave/schema/experiment';
import type { Scheme } from '../../../../core/wave/scheme/scheme';
import { signalOf, type Signal } from '../../../../core/wave/sources/signals';
import { useDocument } from '../../../state/document';
import { mediumShadingOf, type MediumShading } from './medium-shading';

export interface Scene {
  scope: WaveScope;
  grid: Grid;
  scheme: Scheme;
  dimensions: number;
  /** The length of each axis. */
  size: number[];
  longest: number;
  medium: MediumShading;
  signals: Signal[];
  duration: number;
  /** The time that a wave takes along the longest axis. */
  crossingTime: number;
  /** Whether no boundary absorbs, so that waves stay in the grid. */
  closed: boolean;
}

const scenes = new WeakMap<Loaded, Scene>();

export function sceneOf(loaded: Loaded): Scene {
  const known = scenes.get(loaded);
  if (known) return known;
  const scope = new Scope(loaded.experiment as Experiment<WaveSettings>);
  const { grid, scheme, dt, steps } = loaded.launchGroups[0].resources as WaveResources;
  const size = lengthsOf(grid);
  const longest = Math.max(...size);
  const medium = mediumShadingOf(scope, grid);
  const scene = {
    scope,
    grid,
    scheme,
    dimensions: size.length,
    size,
    longest,
    medium,
    signals: [...scope.settings.sources.values()].map(({ signal }) => signalOf(scope, 0, signal)),
    duration: steps * dt,
    crossingTime: longest / medium.usualSpeed,
    closed: grid.axes.every(({ before, after }) => before + after === 0),
  };
  scenes.set(loaded, scene);
  return scene;
}

export const currentScene = (): Scene => sceneOf(useDocument.getState().single);
export const useScene = (): Scene => sceneOf(useDocument((state) => state.single));
