import { MAX_STEPS } from '../experiment/common-keys';
import type { Model } from '../experiment/model';
import { refuse } from '../problem';
import type { JsonObject } from '../schema/fields';
import { valueAt } from '../schema/tree';
import { divideWaves } from './decomposition/division';
import { isMeasured } from './outputs/field-measures';
import { waveArrays, waveMeasures, waveTables } from './outputs/tables';
import { waveRefining } from './refining';
import { smallerGrid, waveResources } from './resources';
import { DEFAULT_UNITS } from './schema/common';
import { METHODS, waveSchema, type MethodName, type WaveSettings } from './schema/experiment';

/** The standard problem of costs and benchmarks: waves all over a closed grid whose speed varies. */
export function standardWaves(points: number[], order = 2): JsonObject {
  const last = 'xyz'.charAt(points.length - 1);
  return {
    model: 'wave',
    steps: MAX_STEPS,
    order,
    grid: { points, spacing: 1 },
    medium: {
      speed: `1500 + 300*sin(x/40)${points.length > 1 ? ` + ${last}/${points[points.length - 1] / 100}` : ''}`,
    },
    boundaries: 'soft',
    initial: { pressure: `sin(x/3) + (${last}/${points[points.length - 1]})^2` },
  };
}

function waveModel(dimensions: number, method: MethodName): Model<WaveSettings> {
  const side = (nodes: number): number => Math.max(Math.round(Math.sqrt(nodes)), 8);
  // A short line stays inside one workgroup, so a GPU's step costs far less than on other grids.
  const line = dimensions === 1 && method === 'fd';
  return {
    name: 'wave',
    schema: waveSchema(dimensions, method),
    timeUnit: 's',
    defaultUnits: DEFAULT_UNITS,
    nodeNoun: 'point',
    nodeNounFor: () => (method === 'dg' ? 'node' : undefined),
    liveEdits: {
      outputKeys: ['order', 'grid', 'fields', 'macrocells'],
      probePlace: /^probes\.\w+\.(position|from|to)\.\d$/,
    },
    calibration: {
      name: line ? 'line' : 'plane',
      experiment: (nodes) => standardWaves(line ? [Math.max(nodes, 64)] : [side(nodes), side(nodes)]),
      saturatingNodes: { gpu: 2 ** 23, thread: 2 ** 16 },
    },
    refining: waveRefining,
    resources: waveResources,
    tables: waveTables,
    measures: waveMeasures,
    measuresOnly: (settings) => ({
      ...settings,
      record: { ...settings.record, audio: false },
      fields: new Map(
        [...settings.fields].flatMap(([name, field]) =>
          isMeasured(field) ? [[name, { ...field, format: 'none' }] as const] : [],
        ),
      ),
    }),
    arrays: waveArrays,
    divide: divideWaves,
    memoryAdvice: smallerGrid,
  };
}

const MODELS = METHODS.map((method) => [1, 2, 3].map((dimensions) => waveModel(dimensions, method)));

/** The model for the file's method, and for as many axes as its grid has. */
export function waveModelOf(raw: JsonObject): Model {
  const models = MODELS[Number(raw.method === 'dg')];
  for (const path of ['grid.points', 'grid.size']) {
    const given = valueAt(raw, path);
    if (given === undefined) continue;
    if (Array.isArray(given) && given.length >= 1 && given.length <= models.length) return models[given.length - 1];
    refuse(path, 'Expected a list of one, two or three entries: [x], [x, y] or [x, y, z].');
  }
  return refuse('grid', 'Give the grid "size", or "points" and "spacing", with one entry for each axis.');
}
