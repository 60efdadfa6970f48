/** What the inspector needs to know of waves beyond their schema. */
import { isObject, type Json, type JsonObject } from '../../../../core/schema/fields';
import { childOf, valueAt } from '../../../../core/schema/tree';
import { nodeCountsOf } from '../../../../core/wave/grid/grid';
import { between } from '../../../../core/wave/math/vectors';
import type { InspectorRules } from '../../../presentation';
import { nice, rounded } from '../../../ui/numbers';
import { figuresOf } from '../scene/figures';
import { switchToOtherMethod } from './method';
import { currentScene, type Scene } from '../scene/scene';
import {
  amplitudeLike,
  snapToGrid,
  middleOf,
  probeTemplate,
  shapeTemplate,
  signalTemplate,
  slowerAt,
  sourceTemplate,
} from '../scene/templates';

function startsOpen(path: string): boolean {
  const { parameters, sources } = currentScene().scope.settings;
  if (path === 'parameters') return parameters.size > 0;
  if (path === 'initial') return sources.size === 0;
  const [first = ''] = sources.keys();
  return ['', 'sources', `sources.${first}`, 'medium', 'medium.regions', 'probes', 'grid'].includes(path);
}

/** Water and dense bone, at 0 and 2,000 Hounsfield units. */
const WATER_AND_BONE: Record<string, number[] | undefined> = { speed: [1500, 3100], density: [1000, 2200] };

function tableTemplate(path: string): Json {
  const [water, bone] = WATER_AND_BONE[path.split('.').at(-2) ?? ''] ?? [0, 1];
  return [
    [0, water],
    [2000, bone],
  ];
}

function templateAt(path: string): Json | undefined {
  const scene = currentScene();
  const middle = middleOf(scene);
  if (/^sources\.[^.]*$/.test(path)) return sourceTemplate(scene, 'point', middle);
  if (/^probes\.[^.]*$/.test(path)) return probeTemplate(scene, 'point', middle);
  if (/^fields\.[^.]*$/.test(path)) return { kind: 'snapshot' };
  if (path.endsWith('.within')) return { min: middle.map(() => 0), max: scene.size.map((length) => rounded(length)) };
  if (/^medium\.regions\.[^.]*$/.test(path))
    return { ...shapeTemplate(scene, scene.grid.degree ? 'box' : 'sphere', middle), ...slowerAt(scene, middle) };
  if (path.endsWith('.table')) return tableTemplate(path);
  if (path.endsWith('.where')) return shapeTemplate(scene, 'formula', middle).where;
  return path === 'medium.speed' ? rounded(scene.medium.usualSpeed, 4) : undefined;
}

/** The position of an entry, which it keeps when its kind is changed. */
function placeOf(scene: Scene, path: string): number[] {
  const places = Object.values(figuresOf(scene).find((figure) => figure.path === path)?.places ?? {});
  const mean = places.reduce((sum, place, i) => between(sum, place, 1 / (i + 1)), places.at(0) ?? []);
  return snapToGrid(
    scene,
    middleOf(scene).map((value, axis) => mean.at(axis) ?? value),
  );
}

function convertKind(path: string, kind: string, kept: JsonObject): JsonObject {
  const scene = currentScene();
  const [section, name, part] = path.split('.');
  if (section === 'fields') return { ...(kind === 'series' && { interval: nice(scene.duration / 10) }), ...kept };
  if (section === 'probes') return probeTemplate(scene, kind, placeOf(scene, path));
  if (section === 'medium') return { ...kept, ...shapeTemplate(scene, kind, placeOf(scene, path)) };
  // The delay of a Ricker wavelet is to its peak, and that of any other signal to its start.
  if (part === 'signal') return { ...signalTemplate(scene, kind), ...kept, delay: undefined };

  const changed = { ...sourceTemplate(scene, kind, placeOf(scene, path)), ...kept };
  const wasPoint = valueAt(scene.scope.experiment.filled, `${path}.kind`) === 'point';
  if (!isObject(kept.signal) || wasPoint === (kind === 'point')) return changed;
  // The amplitude of a point source and that of a surface have different units.
  return { ...changed, signal: { ...kept.signal, amplitude: amplitudeLike(scene, kind, name) } };
}

/** Gives a wall's impedance for its absorption, or the other way round. */
function otherWallForm(filled: Json | undefined): JsonObject | undefined {
  const [absorption, impedance] = ['absorption', 'impedance'].map((key) => childOf(filled, key));
  if (impedance !== undefined)
    return { absorption: rounded(4 / (2 + Number(impedance) + 1 / Number(impedance)), 3) || 0.2 };
  if (absorption === undefined) return undefined;
  const reflection = Math.sqrt(1 - Number(absorption));
  return { impedance: rounded(Math.min((1 + reflection) / (1 - reflection), 1e6), 3) || 18 };
}

function convertForm(filled: Json | undefined, written: Json | undefined): JsonObject {
  const wall = otherWallForm(filled);
  if (wall) return wall;
  const { grid, size } = currentScene();
  const other = childOf(filled, 'points')
    ? { size: size.map((length) => rounded(length)) }
    : { points: nodeCountsOf(grid) };
  return { ...(isObject(written) && written), points: undefined, size: undefined, ...other };
}

/** Opposite sides are periodic together or not at all. */
function linkedEdits(path: string, choice: Json | undefined): JsonObject {
  if (!/^boundaries\.[xyz][-+]$/.test(path)) return {};
  const opposite = path.slice(0, -1) + (path.endsWith('-') ? '+' : '-');
  return [choice, valueAt(currentScene().scope.experiment.filled, opposite)].includes('periodic')
    ? { [opposite]: choice }
    : {};
}

export const waveRules: InspectorRules = {
  leadingKeys: ['parameters', 'sources', 'medium', 'probes', 'boundaries', 'grid', 'initial'],
  sections: ['medium', 'boundaries', 'grid', 'initial', 'record'],
  startsOpen,
  templateAt,
  convertKind,
  convertForm,
  linkedEdits,
  handleChoice(path) {
    if (path === 'method') switchToOtherMethod();
    return path === 'method';
  },
};
