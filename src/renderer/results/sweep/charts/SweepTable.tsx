import { ArrowDown, ArrowUp } from 'lucide-react';
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type KeyboardEvent } from 'react';
import { axisValue } from '../../../../core/experiment/axes';
import { formatNumber } from '../../../../core/format';
import type { Failure } from '../../../../core/messages';
import { clamp, labelWithUnit } from '../../../ui/numbers';
import type { SweepValues } from './slices';
import { measureLabel, shortName } from '../../labels';
import { sortedRows } from './radix-sort';

const ROW_HEIGHT = 22;
const HEAD_HEIGHT = 36;
/** A page cannot be much taller than this. In a longer table, a pixel of scrolling is more than a pixel of rows. */
const MOST_HEIGHT = 8_000_000;
/** While results come in, the order follows them this often. */
const RESORT_MS = 500;

interface SweepColumn {
  label: string;
  keyOf: (point: number) => number;
  textOf: (point: number) => string;
}

function columnsOf({ axes, measures, values }: SweepValues, failures: Failure[]): SweepColumn[] {
  const numbers = (label: string, keyOf: SweepColumn['keyOf']): SweepColumn => ({
    label,
    keyOf,
    textOf: (point) => (Number.isNaN(keyOf(point)) ? '' : formatNumber(keyOf(point), 7)),
  });
  const failed = new Map(failures.map((failure) => [failure.point, failure.status]));
  const status: SweepColumn = {
    label: 'status',
    keyOf: (point) => Number(!failed.has(point)),
    textOf: (point) => failed.get(point) ?? '',
  };
  return [
    numbers('point', (point) => point),
    ...axes.map((axis) => numbers(labelWithUnit(shortName(axis.path), axis.unit), (point) => axisValue(axis, point))),
    ...measures.map((name, i) => numbers(measureLabel(name), (point) => values[point * measures.length + i])),
    ...(failed.size > 0 ? [status] : []),
  ];
}

/** Sorts the points by a column. One sort runs at a time, and the next includes the results that have come since. */
function useOrder(points: number, column: SweepColumn, sort: { column: number; descending: boolean }) {
  const [order, setOrder] = useState<Uint32Array>();
  const latest = useRef(column);
  useEffect(() => void (latest.current = column), [column]);
  useEffect(() => {
    let timer = 0;
    let stopped = false;
    let sorted: SweepColumn | undefined;
    const follow = async (): Promise<void> => {
      const rows = sorted !== latest.current && sortedRows(points, (sorted = latest.current).keyOf, sort.descending);
      const found = rows && (await rows);
      if (stopped) return;
      if (found) setOrder(found);
      if (sort.column > 0) timer = window.setTimeout(() => void follow(), RESORT_MS);
    };
    void follow();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [points, sort]);
  return order;
}

interface SweepTableProps {
  results: SweepValues;
  failures: Failure[];
  selected: number | undefined;
  onSelect: (point: number) => void;
}

/** A virtual table, which renders only the rows in view. */
export function SweepTable({ results, failures, selected, onSelect }: SweepTableProps) {
  const { points } = results;
  const box = useRef<HTMLDivElement>(null);
  const [sort, setSort] = useState({ column: 0, descending: false });
  const [{ top, height }, setViewport] = useState({ top: 0, height: 0 });
  const columns = useMemo(() => columnsOf(results, failures), [results, failures]);
  const order = useOrder(points, columns[sort.column], sort);
  const measureViewport = (): void =>
    setViewport({ top: box.current?.scrollTop ?? 0, height: box.current?.clientHeight ?? 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(measureViewport);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);

  const fit = Math.max(Math.floor((height - HEAD_HEIGHT) / ROW_HEIGHT), 1);
  const hidden = Math.max(points - fit, 0);
  const travel = Math.min(hidden * ROW_HEIGHT, MOST_HEIGHT);
  const first = travel > 0 ? Math.min(Math.round((top / travel) * hidden), hidden) : 0;
  const rows = Array.from({ length: Math.min(fit + 1, points - first) }, (_, i) => first + i);
  const pointIn = (row: number): number => order?.[row] ?? row;

  const move = (event: KeyboardEvent): void => {
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: fit, PageUp: -fit, End: points, Home: -points };
    const step = (steps as Record<string, number | undefined>)[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const now = selected === undefined ? first - 1 : (order?.indexOf(selected) ?? selected);
    const row = clamp(now + step, 0, points - 1);
    const start = clamp(first, row - fit + 1, row);
    if (start !== first) box.current?.scrollTo({ top: (start / hidden) * travel });
    onSelect(pointIn(row));
  };
  const sortBy = (column: number): void => {
    setSort({ column, descending: sort.column === column && !sort.descending });
    box.current?.scrollTo({ top: 0 });
  };
  const Arrow = sort.descending ? ArrowDown : ArrowUp;
  const direction = sort.descending ? 'descending' : 'ascending';
  return (
    <div
      ref={box}
      className="points-table"
      role="grid"
      aria-label="Sweep points"
      aria-rowcount={points + 1}
      tabIndex={0}
      onScroll={measureViewport}
      onKeyDown={move}
    >
      <div style={{ height: travel + height, minWidth: columns.length * 118 - 60 }}>
        <div className="visible-rows" style={{ height }}>
          <div role="row" aria-rowindex={1} style={{ height: HEAD_HEIGHT }}>
            {columns.map(({ label }, i) => (
              <div key={i} role="columnheader" aria-sort={i === sort.column ? direction : undefined}>
                <button type="button" className="quiet" title={`Sort by ${label}`} onClick={() => sortBy(i)}>
                  {i === sort.column && <Arrow size={12} aria-hidden />}
                  <span>{label}</span>
                </button>
              </div>
            ))}
          </div>
          {rows.map((row, place) => (
            <div
              key={place}
              role="row"
              aria-rowindex={row + 2}
              aria-selected={pointIn(row) === selected}
              style={{ height: ROW_HEIGHT }}
              onClick={() => onSelect(pointIn(row))}
            >
              {columns.map(({ textOf }, i) => (
                <div key={i} role="gridcell">
                  {textOf(pointIn(row))}
                </div>
              ))}
            </div>
          ))}
        </div>
      </div>
    </div>
  );
}
