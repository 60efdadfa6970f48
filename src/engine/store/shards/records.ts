/** Reads the shards' .npy tables as bytes, in whole records. */
import { closeSync, openSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { messageOf, refuse } from '../../../core/problem';
import { readAt } from '../bytes-at';
import { NpyFile } from '../npy/file';
import { groupOf, headerOf, recordSize, type NpyField, type NpyHeader } from '../npy/header';
import { padding } from '../npy/printer';
import type { ShardReader, ShardTables } from './rows';

/** The file is open only while the buffer fills, since thousands are read side by side. */
class RecordReader implements ShardReader {
  private readonly size: number;
  private bytes = Buffer.alloc(0);
  private at = 0;
  private filled = 0;
  private recordsRead = 0;

  /** `missing` follows each record, if the merged file has room for more cells or positions. */
  constructor(
    readonly path: string,
    private readonly layout: NpyHeader,
    private readonly bufferBytes: number,
    private readonly missing: Buffer,
  ) {
    this.size = recordSize(layout.fields);
  }

  take(point: number, use: (bytes: Buffer, from: number, to: number) => void): boolean {
    const { bytes, missing } = this;
    let from = this.at;
    while (this.at < this.filled && bytes.readInt32LE(this.at) === point) {
      this.at += this.size;
      if (missing.length === 0) continue;
      use(bytes, from, (from = this.at));
      use(missing, 0, missing.length);
    }
    use(bytes, from, this.at);
    return this.at === this.filled && this.refill();
  }

  get exhausted(): boolean {
    return this.at === this.filled && this.recordsRead === this.layout.records;
  }

  private refill(): boolean {
    const { size, layout } = this;
    const records = Math.min(Math.ceil(this.bufferBytes / size), layout.records - this.recordsRead);
    if (records === 0) return false;
    this.at = 0;
    this.filled = records * size;
    if (this.bytes.length < this.filled) this.bytes = Buffer.allocUnsafe(this.filled);
    const descriptor = openSync(this.path, 'r');
    try {
      readAt(descriptor, this.bytes.subarray(0, this.filled), layout.start + this.recordsRead * size, this.path);
    } finally {
      closeSync(descriptor);
    }
    this.recordsRead += records;
    return true;
  }
}

function layoutOf(path: string): NpyHeader {
  try {
    return NpyFile.read(path, ({ layout }) => layout);
  } catch (error) {
    refuse('', `${messageOf(error)} Run this shard again, with --force.`);
  }
}

/** Only the length of the last field may differ between shards, where a sweep varies a probe's size. */
const withoutLength = (fields: NpyField[]): NpyField[] => fields.with(-1, { ...fields[fields.length - 1], count: 0 });

/** A shard without records cannot know the table's fields, so it is not asked. */
export function openRecords(paths: string[], bufferBytes: number): ShardTables {
  const layouts = paths.map(layoutOf);
  const rank = ({ fields, records }: NpyHeader): number => (records > 0 ? groupOf(fields) : 0);
  const { fields } = layouts.reduce((widest, layout) => (rank(layout) > rank(widest) ? layout : widest));
  const records = layouts.reduce((sum, layout) => sum + layout.records, 0);
  const isOdd = (layout: NpyHeader): boolean =>
    layout.records > 0 && !isDeepStrictEqual(withoutLength(layout.fields), withoutLength(fields));
  const readers = layouts.map((layout, i) => {
    const missing = padding(fields[fields.length - 1], Math.max(groupOf(fields) - groupOf(layout.fields), 0));
    return new RecordReader(paths[i], layout, bufferBytes, missing);
  });
  return { header: headerOf(fields, records), readers, odd: paths.find((_, i) => isOdd(layouts[i])) };
}
