/** Turns an edge list into a projection's connections. */
import { present } from '../../../assert';
import { readInput } from '../../../experiment/inputs';
import { FileError } from '../../../files/error';
import { formatCount, plural } from '../../../format';
import { quote, refuse } from '../../../problem';
import type { Json } from '../../../schema/fields';
import { valueAt } from '../../../schema/tree';
import { asciiUnits } from '../../../units';
import { populationOf, sizeOf } from '../../cells';
import type { Connect, NeuronScope } from '../../schema';
import { projection as schema } from '../../schema/projections';
import { unreadColumns, type EdgeList } from '../edges';
import { sharedDoubles, sharedIndices, sharedSingles } from '../memory';
import { edgeListOf } from '../names';
import { forEachRow, type EdgeEnd, type EdgeSelection } from './edge-rows';
import type { Wiring } from './types';

export interface EdgeWiring {
  /** A serial number, which stands for these connections in a cache key. */
  id: number;
  wiring: Wiring;
  longestDelay: number;
  warnings: string[];
}

function checkRow({ weights, delays, lines }: EdgeList, row: number, gap: boolean): void {
  const { weight: weightField, delay: delayField } = schema.fields;
  const weight = weights?.[row] ?? 1;
  const delay = gap ? 0 : (delays?.[row] ?? 0);
  let fault: string | undefined;
  if (weight < 0)
    fault = `the weight ${weight} is negative. For inhibition, use a positive weight in a projection whose synapse has a low "reversal".`;
  else if (weight > weightField.max)
    fault = `the weight ${weight} is too large. The limit is ${formatCount(weightField.max)}.`;
  else if (delay < 0 || delay > delayField.max)
    fault = `the delay ${delay} ms is out of range. Use 0 to ${formatCount(delayField.max)} ms.`;
  if (fault) throw new FileError(`Line ${lines[row]}: ${fault}`);
}

/** A file's weights are factors, so those under `weight (uS)` mean what they say only if `weight` is in uS. */
function checkWeightUnit({ weightUnit = 'nS' }: EdgeList, weight: Json | undefined, path: string): void {
  if (
    weightUnit === 'nS' ||
    asciiUnits(JSON.stringify(weight ?? ''))
      .match(/[a-z]+/gi)
      ?.includes(weightUnit)
  )
    return;
  refuse(
    path,
    `The file's weights are in ${weightUnit}, and multiply this. Write "1 ${weightUnit}", or name their column in "columns" to use them as plain factors.`,
  );
}

/** Gives the projection's rows, sorted by source, target and delay. The other arrays are indexed by row. */
function sortedRows(list: EdgeList, selection: EdgeSelection, typePath: string) {
  const { length } = list.lines;
  const [rows, sources, targets] = [0, 1, 2].map(() => new Uint32Array(length));
  const reversed = new Uint8Array(length);
  let count = 0;
  forEachRow(list, selection, typePath, (row, source, target, backwards) => {
    checkRow(list, row, selection.gap);
    rows[count++] = row;
    sources[row] = source;
    targets[row] = target;
    reversed[row] = Number(backwards);
  });
  const delays = selection.gap ? undefined : list.delays;
  const compare = (a: number, b: number): number =>
    sources[a] - sources[b] || targets[a] - targets[b] || (list.places ? a - b : delays ? delays[a] - delays[b] : 0);
  return { rows: rows.subarray(0, count).sort(compare), sources, targets, delays, reversed, compare };
}

let nextId = 0;

function wireRows(list: EdgeList, selection: EdgeSelection, typePath: string): EdgeWiring {
  const { from, to } = selection;
  const { rows, sources, targets, delays, reversed, compare } = sortedRows(list, selection, typePath);
  const firsts = rows.filter((row, i) => i === 0 || compare(rows[i - 1], row) !== 0);
  const strengths = sharedSingles(firsts.length);
  const wiring: Wiring = { starts: sharedIndices(from.size + 1), targets: sharedIndices(firsts.length) };
  if (delays) wiring.delays = sharedDoubles(firsts.length);
  const { places } = list;
  if (places) {
    const placesAt = (end: Float64Array, other: Float64Array): Float64Array =>
      Float64Array.from(
        [...firsts].flatMap((row) => [...(reversed[row] ? other : end).subarray(2 * row, 2 * row + 2)]),
      );
    wiring.sourcePlaces = placesAt(places.sources, places.targets);
    wiring.targetPlaces = placesAt(places.targets, places.sources);
  }
  const asymmetric: number[] = [];
  let next = 0;
  firsts.forEach((first, i) => {
    const sums: (number | undefined)[] = [undefined, undefined];
    for (; next < rows.length && compare(first, rows[next]) === 0; next++) {
      const row = rows[next];
      sums[reversed[row]] = (sums[reversed[row]] ?? 0) + (list.weights?.[row] ?? 1);
    }
    const there = sums[0] ?? sums[1] ?? 0;
    const back = sums[1] ?? there;
    if (Math.abs(there - back) > 1e-9 * there) asymmetric.push(first);
    strengths[i] = (there + back) / 2;
    wiring.starts[sources[first] + 1]++;
    wiring.targets[i] = targets[first];
    if (delays && wiring.delays) wiring.delays[i] = delays[first];
  });
  for (let source = 0; source < from.size; source++) wiring.starts[source + 1] += wiring.starts[source];
  if (strengths.some((strength) => strength !== 1)) wiring.strengths = strengths;

  const warnings: string[] = [];
  if (firsts.length === 0) warnings.push(`No row joins a cell of "${from.population}" to one of "${to.population}".`);
  if (asymmetric.length > 0) {
    const row = asymmetric.reduce((a, b) => Math.min(a, b));
    const pair = [list.sources[row], list.targets[row]].map((cell) => quote(list.cells[cell])).join(' and ');
    warnings.push(
      `The two directions differ in weight for ${plural(asymmetric.length, 'gap junction')}, such as that of ${pair} on line ${list.lines[row]}. The mean is used.`,
    );
  }
  warnings.push(...unreadColumns(list));
  return { id: nextId++, wiring, longestDelay: wiring.delays?.reduce((a, b) => Math.max(a, b), 0) ?? 0, warnings };
}

const digests = new WeakMap<string[], string>();

/** Hashes a list of names to 64 bits for a cache key, since each reading of the experiment makes a new list. */
function digestOf(names: string[]): string {
  let digest = digests.get(names);
  if (digest === undefined) {
    const text = JSON.stringify(names);
    let a = 0x811c9dc5;
    let b = text.length;
    for (let i = 0; i < text.length; i++) {
      a = Math.imul(a ^ text.charCodeAt(i), 0x01000193);
      b = Math.imul(b ^ (b >>> 15) ^ text.charCodeAt(i), 0x85ebca6b);
    }
    digests.set(names, (digest = `${a} ${b}`));
  }
  return digest;
}

export function edgeWiringOf(
  scope: NeuronScope,
  name: string,
  { file, columns, type }: Extract<Connect, { kind: 'edges' }>,
  point: number,
): EdgeWiring {
  const { populations, projections } = scope.settings;
  const { inputs } = scope.experiment;
  const projection = present(projections.get(name), `projection ${name}`);
  const [from, to] = [projection.from, projection.to].map((population): EdgeEnd => {
    return { population, size: sizeOf(scope, population, point), names: populationOf(scope, population).names };
  });
  const gap = projection.synapse.kind === 'gap';
  const known = [...populations.values()].map(({ names }) => names).filter((names) => names !== undefined);
  const sides = [from, to].map(({ population, size, names }) => [population, size, names && digestOf(names)]);
  const cacheKey = JSON.stringify([sides, gap, columns, type, known.map(digestOf)]);
  const path = `projections.${name}.connect`;
  const list = edgeListOf(inputs, file, columns, `${path}.file`);
  checkWeightUnit(list, valueAt(scope.experiment.filled, projection.weight.path), projection.weight.path);
  return readInput(inputs, file, `${path}.file`, cacheKey, () =>
    wireRows(list, { from, to, gap, type, known }, `${path}.type`),
  );
}
