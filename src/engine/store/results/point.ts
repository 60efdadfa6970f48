/** One point's traces and spikes, thinned for plotting. */
import { join } from 'node:path';
import type { PointData, PointRequest, Spikes, ProbeTrace } from '../../../core/bridge/runs';
import { isProbeFile, isSpikesFile, isTracesFile } from '../../../core/experiment/model';
import type { TableFile } from '../table-file';
import type { TableFiles } from './csv-file';
import { readTableFile } from './tables';
import { Thinner } from './thin';

const MOST_SPIKES = 50_000;
/** A probe of many cells or positions is plotted with at most this many traces. */
const MOST_TRACES = 8;

function someIndices(file: TableFile, offset: number, end: number): number[] {
  const all: number[] = [];
  let first: number | undefined;
  file.scan(offset, (row) => {
    first ??= row.number(file.time);
    return row.offset < end && row.number(file.time) === first && all.push(row.number(2)) > 0;
  });
  const count = Math.min(all.length, MOST_TRACES);
  return Array.from({ length: count }, (_, i) => all[Math.round((i * (all.length - 1)) / Math.max(count - 1, 1))]);
}

/** If `many`, the probe's table has a row for each cell or position at each time, and one column of values. */
function readTraces(file: TableFile, many: boolean, { point, buckets, span }: PointRequest): ProbeTrace[] {
  const begin = file.seek(point);
  const end = file.seek(point + 1);
  if (begin === end) return [];
  const [from, to] = span ?? [0, file.numberBefore(end, file.time)];
  const within = file.seek(point, from);
  const start = within > begin ? file.seek(point, file.numberBefore(within, file.time)) : begin;
  const lines: Pick<ProbeTrace, 'column' | 'index'>[] = many
    ? someIndices(file, begin, end).map((index) => ({ column: file.header[3], index }))
    : file.header.slice(2).map((column) => ({ column }));
  const thinners = lines.map(() => new Thinner(from, (to - from) / buckets || 1));
  const byIndex = new Map(lines.map(({ index }, i) => [index, thinners[i]]));
  let last = Infinity;
  file.scan(start, (row) => {
    const time = row.number(file.time);
    if (row.offset >= end || time > last) return false;
    if (time >= to) last = time;
    if (many) byIndex.get(row.number(2))?.add(time, row.number(3));
    else for (let i = 0; i < thinners.length; i++) thinners[i].add(time, row.number(2 + i));
    return true;
  });
  return lines.map((line, i) => ({ ...line, ...thinners[i].finish() }));
}

function readSpikes(file: TableFile, { point, span }: PointRequest): Spikes {
  const end = file.seek(point + 1);
  const names = new Map<string, number>();
  let kept: [population: number, cell: number, time: number][] = [];
  let total = 0;
  let stride = 1;
  file.scan(file.seek(point, span?.[0]), (row) => {
    if (row.offset >= end || (span && row.number(file.time) > span[1])) return false;
    if (total++ % stride > 0) return true;
    const name = row.text(1);
    if (!names.has(name)) names.set(name, names.size);
    kept.push([names.get(name) ?? 0, row.number(2), row.number(file.time)]);
    if (kept.length > MOST_SPIKES) {
      kept = kept.filter((_, i) => i % 2 === 0);
      stride = 2 * stride;
    }
    return true;
  });
  return {
    populations: [...names.keys()],
    population: Uint32Array.from(kept, (spike) => spike[0]),
    cell: Uint32Array.from(kept, (spike) => spike[1]),
    time: Float64Array.from(kept, (spike) => spike[2]),
    total,
  };
}

export function readPoint({ parts: [part], files }: TableFiles, request: PointRequest): PointData {
  const traces = files
    .filter(isProbeFile)
    .flatMap((name) => readTableFile(join(part, name), (file) => readTraces(file, !isTracesFile(name), request)));
  const spikes = files.find(isSpikesFile);
  if (!spikes) return { traces };
  return { traces, spikes: readTableFile(join(part, spikes), (file) => readSpikes(file, request)) };
}
