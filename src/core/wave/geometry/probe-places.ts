/** Where the positions of a probe lie. */
import { readInput } from '../../experiment/inputs';
import { FileError } from '../../files/error';
import { numbersOf, readTable, tableText } from '../../files/table';
import { columnsByRole, listColumns, type ColumnMapping } from '../../files/table/columns';
import { unitAtEnd } from '../../files/table/heading-units';
import { product } from '../../product';
import { eachCombination, range } from '../../range';
import { AXES, type Quantity } from '../../schema/fields';
import { parseUnit, sameDimension, shiftDecimal, unitOf } from '../../units';
import { between, type Vector } from '../math/vectors';
import type { WaveScope } from '../schema/experiment';
import type { WaveProbe } from '../schema/outputs';

const LENGTHS = ['km', 'm', 'cm', 'mm', 'um'];

const axisOf = (heading: string): string | undefined => /^[xyz](?![a-z])/i.exec(heading)?.[0].toLowerCase();

/** Reads a row for each position, with a column for each axis. A column that states no unit is in metres. */
function readPositions(bytes: Uint8Array, axes: string[], mapping?: ColumnMapping): Vector[] {
  const kind = { knows: (heading: string) => axisOf(heading) !== undefined, severalColumns: axes.length > 1 };
  const table = readTable(tableText(bytes, 'a table of positions'), kind, mapping);
  const named = columnsByRole(table.columns, AXES, axisOf);
  const isBare = !table.hasNamedColumns && !mapping && table.columns.length === axes.length;
  const columns = isBare ? table.columns : axes.flatMap((axis) => named[axis] ?? []);
  if (columns.length < axes.length)
    throw new FileError(
      `It is not clear which of ${listColumns(table.columns)} are ${axes.join(', ')}. Say so with "columns", as in {"x (mm)": 1}.`,
    );
  const spare = AXES.slice(axes.length).find((axis) => named[axis]);
  if (spare)
    throw new FileError(`It has a column ${spare}, and the grid has no such axis. Name the others in "columns".`);
  const coordinates = numbersOf(table, columns).map((values, i) => {
    const text = unitAtEnd(columns[i].key ?? '', LENGTHS) ?? unitAtEnd(columns[i].heading, LENGTHS);
    const unit = parseUnit(text ?? 'm');
    if (!unit || !sameDimension(unit, unitOf('m')))
      throw new FileError(
        `The unit of ${axes[i]} is no length. Give one in "columns", as in {"${axes[i]} (mm)": ${columns[i].index + 1}}.`,
      );
    return values.map((value) => shiftDecimal(value, unit.power));
  });
  return range(table.lines.length).map((row) => coordinates.map((values) => values[row]));
}

/** Gives the positions of a probe in the order of their `index`, in units of so many metres. */
export function probePlaces(scope: WaveScope, point: number, name: string, probe: WaveProbe, unit = 1): Vector[] {
  const at = scope.at(point);
  const lengthOf = (quantity: Quantity): number => at(quantity) / unit;
  switch (probe.kind) {
    case 'point':
      return [probe.position.map(lengthOf)];
    case 'line': {
      const [from, to] = [probe.from, probe.to].map((end) => end.map(lengthOf));
      return range(at(probe.count)).map((i, _, { length }) => between(from, to, i / (length - 1)));
    }
    case 'ring': {
      const center = probe.center.map(lengthOf);
      const normal = AXES.indexOf(probe.axis ?? 'z');
      return range(at(probe.count)).map((i, _, { length }) => {
        const angle = (2 * Math.PI * i) / length;
        const shares = [Math.cos(angle), Math.sin(angle), 0];
        return center.map((x, axis) => x + lengthOf(probe.radius) * shares[(axis + 5 - normal) % 3]);
      });
    }
    case 'grid': {
      const places: Vector[] = [];
      const coordinates = probe.counts.map((count, axis) => {
        const [from, to] = [probe.from[axis], probe.to[axis]].map(lengthOf);
        return range(at(count)).map((i, _, { length }) => from + (to - from) * (length > 1 ? i / (length - 1) : 0.5));
      });
      eachCombination(coordinates, (place) => places.push([...place]));
      return places;
    }
    case 'table': {
      const { grid } = scope.settings;
      const axes = AXES.slice(0, (grid.points ?? grid.size ?? []).length);
      const manner = JSON.stringify(['positions', axes, probe.columns]);
      return readInput(scope.experiment.inputs, probe.file, `probes.${name}.file`, manner, (bytes) =>
        readPositions(bytes, axes, probe.columns),
      ).map((place) => place.map((x) => x / unit));
    }
  }
}

/** Counts the positions, which are as many at every point of a launch group. */
export function probeCount(scope: WaveScope, name: string, probe: WaveProbe): number {
  if (probe.kind === 'grid') return product(probe.counts.map((count) => scope.shared(count)));
  return 'count' in probe ? scope.shared(probe.count) : probePlaces(scope, 0, name, probe).length;
}

/** Gives the positions that bound a probe, at each sweep point where it differs: the ends of a line, and all of any other. */
export const probeOutlines = (scope: WaveScope, name: string, probe: WaveProbe): Vector[][] =>
  scope
    .distinct(`probes.${name}`)
    .map((point) =>
      probe.kind === 'line' || probe.kind === 'grid'
        ? [probe.from, probe.to].map((end) => end.map(scope.at(point)))
        : probePlaces(scope, point, name, probe),
    );
