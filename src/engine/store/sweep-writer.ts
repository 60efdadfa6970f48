/**
 * Writes the samples of a sweep into a .npy file during the solve. Every point is expected to have the same number of
 * records, so each record's place is known beforehand.
 */
import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { isNpyTable, isProbeFile, type ResultTable } from '../../core/experiment/model';
import { pointAt, recordBytes, viewOf, type RowPacking } from '../rows';
import { Scratch } from '../system/scratch';
import { readAt, writeAt } from './bytes-at';
import { headerOf, recordSize, type NpyField } from './npy/header';
import { fieldsOf, NpyPrinter } from './npy/printer';
import { extentFile, packingOf, type SpooledRows, type SpoolExtent } from './spool';
import { makeWayFor } from './table-writer';

/** Each point takes a write of its own for each batch, which more points would make too small. */
const MOST_POINTS = 4096;

export const canPlace = ({ file }: ResultTable, points: number): boolean =>
  isNpyTable(file) && isProbeFile(file) && points > 1 && points <= MOST_POINTS;

export class SweepWriter {
  /** The extents that the file holds, and the records of each point in them. */
  private held: { extents: number; last: string; records: number } | undefined;
  /** Set once the points of that launch have turned out to differ, as when one has diverged. */
  private isUneven = false;
  private readonly scratch = new Scratch();
  private sink: (bytes: Uint8Array) => void = () => undefined;
  private readonly printer = new NpyPrinter((bytes) => this.sink(bytes));

  /** `records` is the number that each point is expected to have. */
  constructor(
    private readonly path: string,
    private readonly table: ResultTable,
    private readonly index: number,
    private readonly records: number,
  ) {}

  /** Writes the rows that a launch has gained, and says whether the file is then whole. */
  follow(launch: SpooledRows): boolean {
    const { table, index, path } = this;
    const extents = launch.extents[index];
    if (extents.length === 0) return false;
    const packingAt = (i: number): RowPacking => packingOf(extents[i], table.columns.length);
    // A spool file only grows, so a place in it tells one launch from another.
    const placeOf = (i: number): string => `${extentFile(launch.spool, index, extents[i])} ${extents[i].end}`;
    const fields = fieldsOf(table, [packingAt(0)]);
    let { held } = this;
    if (!held || held.extents > extents.length || held.last !== placeOf(held.extents - 1)) {
      makeWayFor(path);
      writeFileSync(path, headerOf(fields, launch.points.length * this.records));
      held = { extents: 0, last: '', records: 0 };
      this.isUneven = false;
    }
    this.held = undefined;
    const descriptor = openSync(path, 'r+');
    try {
      for (; held.extents < extents.length; held.extents++) {
        const extent = extents[held.extents];
        const packing = packingAt(held.extents);
        const count = extent.rows / packing.group / launch.points.length;
        this.isUneven ||=
          !Number.isInteger(count) ||
          held.records + count > this.records ||
          !this.place(descriptor, fields, launch, { ...extent, packing }, held.records);
        held.records += count;
      }
    } finally {
      closeSync(descriptor);
    }
    this.held = { ...held, last: placeOf(extents.length - 1) };
    return !this.isUneven && held.records === this.records;
  }

  discard(): void {
    this.held = undefined;
    rmSync(this.path, { force: true });
  }

  /** Writes an extent after the first `done` records of each point. Returns false unless the points have equal shares. */
  private place(
    descriptor: number,
    fields: NpyField[],
    { spool, points }: SpooledRows,
    extent: SpoolExtent & { packing: RowPacking },
    done: number,
  ): boolean {
    const { packing } = extent;
    const size = recordBytes(packing);
    const all = this.read(extentFile(spool, this.index, extent), extent);
    const start = headerOf(fields, 0).length;
    let position = 0;
    this.sink = (bytes) => writeAt(descriptor, bytes, (position += bytes.length) - bytes.length);
    for (const [i, point] of points.entries()) {
      const bytes = all.subarray((i * all.length) / points.length, ((i + 1) * all.length) / points.length);
      if ([0, bytes.length - size].some((at) => pointAt(viewOf(bytes), at, packing) !== point)) return false;
      position = start + (i * this.records + done) * recordSize(fields);
      this.printer.packed(this.table.columns, fields, { packing, bytes });
    }
    return true;
  }

  private read(file: string, { offset, end }: SpoolExtent): Uint8Array {
    const bytes = new Uint8Array(this.scratch.take(end - offset), 0, end - offset);
    const descriptor = openSync(file, 'r');
    try {
      return readAt(descriptor, bytes, offset, 'A spool file');
    } finally {
      closeSync(descriptor);
    }
  }
}
