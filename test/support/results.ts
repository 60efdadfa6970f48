import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';

/** Reads a CSV file as the plainest reader would: no quotes, no comments, and as many fields in each row. */
export function readTable(path, separator = ',') {
  const lines = readFileSync(path, 'utf8').split('\n');
  if (lines.pop() !== '') throw new Error(`${path} does not end its last line.`);
  const [header, ...rows] = lines.map((line) => line.split(separator));
  if (rows.some((row) => row.length !== header.length)) throw new Error(`${path} has a ragged row.`);
  const view = (kept) => {
    const indexOf = (name) => {
      if (!header.includes(name)) throw new Error(`${path} has no column ${name}, only ${header.join(', ')}.`);
      return header.indexOf(name);
    };
    const text = (name) => {
      const index = indexOf(name);
      return kept.map((row) => row[index]);
    };
    return {
      header,
      rows: kept,
      text,
      numbers: (name) => text(name).map((field) => (field === '' ? NaN : Number(field))),
      where(name, value) {
        const index = indexOf(name);
        return view(kept.filter((row) => row[index] === String(value)));
      },
    };
  };
  return view(rows);
}

/** The text of every file under a folder, by its path there. */
export function contentsOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name)).sort();
  return Object.fromEntries(
    paths.map((path) => [relative(folder, path).replaceAll('\\', '/'), readFileSync(path, 'utf8')]),
  );
}

export function resultsIn(folder) {
  return {
    folder,
    table: (name) => readTable(join(folder, `${name}.csv`)),
    record: () => JSON.parse(readFileSync(join(folder, 'run.json'), 'utf8')),
    /** The files that are promised to be the same on every run. */
    bytes: () =>
      Object.fromEntries(
        Object.entries(contentsOf(folder)).filter(([file]) => !['timings.csv', 'run.json'].includes(file)),
      ),
  };
}

/** The rows of one sweep point, without the column that numbers it. */
export const rowsOfPoint = (table, point) => table.where('point', point).rows.map((row) => row.slice(1));
