/** The tables beside a run's plots. */
import { useMemo } from 'react';
import { describeValue, measureOf, shortName } from '../labels';
import type { ComparedPoint } from './comparison';
import { differencesOf } from './differences';
import { useRunInfo, type OpenRun } from '../runs/state';

const MOST_ROWS = 100;

interface ComparisonTableProps {
  heading: string;
  sides: ComparedPoint[];
  rows: { name: string; title?: string; values: string[] }[];
}

function Table({ heading, sides, rows }: ComparisonTableProps) {
  return (
    <table aria-label={heading}>
      <thead>
        <tr>
          <th>{heading}</th>
          {sides.map(({ name }, i) => (
            <th key={i} className={`side-${i}`} title={name}>
              {sides.length > 1 && <span>{name}</span>}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, MOST_ROWS).map(({ name, title, values }, row) => (
          <tr key={row}>
            <th title={title}>{name.replaceAll('.', '.\u200B')}</th>
            {values.map((value, i) => (
              <td key={i}>{value}</td>
            ))}
          </tr>
        ))}
        {rows.length > MOST_ROWS && (
          <tr>
            <th colSpan={1 + sides.length}>and {rows.length - MOST_ROWS} more</th>
          </tr>
        )}
      </tbody>
    </table>
  );
}

export function Differences({ own, other, sides }: { own: OpenRun; other: OpenRun; sides: ComparedPoint[] }) {
  const found = useMemo(() => differencesOf(own.experiment, other.experiment), [own.experiment, other.experiment]);
  const devices = [useRunInfo(own.id), useRunInfo(other.id)].map((run) => run?.devices.join(' and ') ?? '');
  const rows = [
    ...found.map(({ path, values }) => ({ name: shortName(path), title: path, values })),
    ...(devices.every(Boolean) && devices[0] !== devices[1] ? [{ name: 'device', values: devices }] : []),
  ];
  if (rows.length === 0) return <p className="muted">The two have the same settings.</p>;
  return <Table heading="Differences" sides={sides} rows={rows} />;
}

export function Measures({ runs, sides }: { runs: OpenRun[]; sides: ComparedPoint[] }) {
  const rows = [...new Set(runs.flatMap(({ summary }) => summary.measures))].map((column) => {
    const { name, unit } = measureOf(column);
    const values = runs.map(({ summary: { measures, values } }, i) => {
      const value = measures.includes(column)
        ? values[sides[i].point * measures.length + measures.indexOf(column)]
        : NaN;
      return Number.isNaN(value) ? '–' : describeValue(value, unit, unit ? 5 : 7);
    });
    return { name, title: column, values };
  });
  return rows.length > 0 && <Table heading="Measures" sides={sides} rows={rows} />;
}
