/** Reads a potential that another program has computed on a line or a rectilinear grid, and interpolates it. */
import { FileError } from '../../files/error';
import { numbersOf, readTable, tableText } from '../../files/table';
import { columnsByRole, listColumns, type ColumnMapping, type FileColumn } from '../../files/table/columns';
import { cutAtBracket, plainHeading, unitAtEnd } from '../../files/table/heading-units';
import { formatCount } from '../../format';
import { asciiUnits, parseUnit, sameDimension, unitOf } from '../../units';

const ROLES = ['x', 'y', 'z', 'potential'] as const;

export interface PotentialGrid {
  /** The rising coordinates in um along each axis that the potential varies on. The last runs fastest. */
  axes: { axis: number; coordinates: Float64Array }[];
  /** The potential in mV. */
  values: Float64Array;
}

function roleOf(heading: string): (typeof ROLES)[number] | undefined {
  const name = cutAtBracket(plainHeading(heading))[0].toLowerCase();
  return /^(?:ve?|phi|(?:electric.?)?potential|voltage)(?![a-z])/.test(name)
    ? 'potential'
    : ROLES.find((role) => new RegExp(`^${role}(?![a-z])`).test(name));
}

/** Simulators differ in their units, so a column must state its own, unless a line above does so as in COMSOL's files. */
function scaleOf(column: FileColumn, role: string, wanted: 'um' | 'mV', above: string[]): number {
  const stated = above.flatMap((line) => /^%\s*Length unit[:,;\s]+(\S+)/.exec(asciiUnits(line))?.[1] ?? []).at(0);
  const known = wanted === 'um' ? ['m', 'cm', 'mm', 'um'] : ['V', 'mV', 'uV'];
  const unit = parseUnit(unitAtEnd(column.key ?? '', known) ?? unitAtEnd(column.heading, known) ?? stated ?? '');
  if (unit && sameDimension(unit, unitOf(wanted))) return 10 ** (unit.power - unitOf(wanted).power);
  throw new FileError(
    `The ${role} has no unit such as ${wanted}. Give it in "columns", as in {"${role} (${wanted})": ${column.index + 1}}.`,
  );
}

export function readPotential(bytes: Uint8Array, mapping?: ColumnMapping): PotentialGrid {
  const kind = { knows: (heading: string) => roleOf(heading) !== undefined, severalColumns: true };
  const table = readTable(tableText(bytes, 'a table of potentials'), kind, mapping);
  const columns = columnsByRole(table.columns, ROLES, roleOf);
  const given = ROLES.flatMap((role, axis) =>
    [columns[role]].flatMap((column) => (column ? { role, axis, column } : [])),
  );
  if (!columns.potential || given.length < 2)
    throw new FileError(
      `It is not clear which of ${listColumns(table.columns)} are the place and the potential. Say so with "columns", as in {"x (mm)": 1, "potential (V)": 2}.`,
    );
  const numbers = numbersOf(
    table,
    given.map(({ column }) => column),
  ).map((values, i) => {
    const scale = scaleOf(given[i].column, given[i].role, given[i].role === 'potential' ? 'mV' : 'um', table.above);
    return values.map((value) => value * scale);
  });
  const axes = given
    .slice(0, -1)
    .map(({ axis }, i) => ({ axis, ofRows: numbers[i], coordinates: Float64Array.from(new Set(numbers[i])).sort() }))
    .filter(({ coordinates }) => coordinates.length > 1);
  const size = axes.reduce((product, { coordinates }) => product * coordinates.length, 1);
  const irregular = (): FileError =>
    new FileError(
      `Its ${formatCount(table.lines.length)} rows do not fill a line or a grid along the axes. Export the potential on one.`,
    );
  if (size !== table.lines.length || axes.length === 0) throw irregular();
  const indices = axes.map(({ coordinates }) => new Map(Array.from(coordinates, (coordinate, i) => [coordinate, i])));
  const values = new Float64Array(size).fill(NaN);
  numbers[numbers.length - 1].forEach((value, row) => {
    values[
      axes.reduce((at, { ofRows, coordinates }, i) => at * coordinates.length + (indices[i].get(ofRows[row]) ?? 0), 0)
    ] = value;
  });
  if (values.some(Number.isNaN)) throw irregular();
  return { axes, values };
}

/**
 * Interpolates by cubic Lagrange polynomials, since a cell feels the second derivative of the potential. Gives NaN
 * outside the grid.
 */
export function potentialAt({ axes, values }: PotentialGrid, point: ArrayLike<number>): number {
  const along = (level: number, offset: number): number => {
    if (level === axes.length) return values[offset];
    const { axis, coordinates } = axes[level];
    const x = point[axis];
    const { length } = coordinates;
    const margin = 1e-6 * (coordinates[length - 1] - coordinates[0]);
    if (x < coordinates[0] - margin || x > coordinates[length - 1] + margin) return NaN;
    let low = 0;
    for (let stride = 2 ** Math.floor(Math.log2(length)); stride >= 1; stride /= 2)
      if (coordinates[low + stride] <= x) low += stride;
    const first = Math.max(Math.min(low - 1, length - 4), 0);
    const nodes = coordinates.subarray(first, first + 4);
    return nodes.reduce((sum, node, i) => {
      const weight = nodes.reduce(
        (product, other, j) => (i === j ? product : (product * (x - other)) / (node - other)),
        1,
      );
      return sum + weight * along(level + 1, offset * length + first + i);
    }, 0);
  };
  return along(0, 0);
}
