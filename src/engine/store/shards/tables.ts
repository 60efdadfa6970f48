/** Interleaves the shards' tables by point. Its memory does not grow with the results. */
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SUMMARY_FILE } from '../../../core/experiment/model';
import { refuse, refuseSource } from '../../../core/problem';
import { openRecords } from './records';
import { openRows, pointsIn } from './rows';
import type { FinishedShard } from './scan';

/** The readers of all shards share this much buffer. */
const READ_BYTES = 2 ** 25;
const LEAST_BUFFER_BYTES = 2 ** 10;
const BUFFER_BYTES = 2 ** 20;

function damaged(source: string, cause: string): never {
  refuseSource(source, `${cause}. Run this shard again, with --force.`);
}

const ASSIGNED_OTHERWISE =
  'Two releases of Spikewave dealt the points out differently. Put all shards in one folder, and run those of the later release again there, with --force.';

/** Finds the shard that holds each point, from the summaries. */
export function ownersOf(shards: FinishedShard[]): Int32Array {
  const owners = new Int32Array(shards[0].sweepPoints).fill(-1);
  const mixed = new Set(shards.flatMap(({ program, identity }) => [program, identity.program])).size > 1;
  shards.forEach(({ folder, points: { total } }, shard) => {
    const path = join(folder, SUMMARY_FILE);
    const points = pointsIn(folder);
    points.forEach((point, row) => {
      if (mixed && owners[point] >= 0)
        refuseSource(path, `Another shard has point ${point} too. ${ASSIGNED_OTHERWISE}`);
      if (owners[point] !== -1) damaged(path, `Row ${row + 2} is not of a point of this shard alone`);
      owners[point] = shard;
    });
    if (points.length !== total) damaged(path, `It has ${points.length} points, and was written with ${total}`);
  });
  if (owners.includes(-1))
    refuse('', `No shard has point ${owners.indexOf(-1)}. ${mixed ? ASSIGNED_OTHERWISE : 'Run them all again.'}`);
  return owners;
}

export async function mergeTable(
  sources: string[],
  owners: Int32Array,
  target: string,
  wrote: (bytes: number) => Promise<void>,
): Promise<void> {
  const share = Math.min(Math.max(Math.floor(READ_BYTES / sources.length), LEAST_BUFFER_BYTES), BUFFER_BYTES);
  const { header, readers, odd } = (target.endsWith('.npy') ? openRecords : openRows)(sources, share);
  if (odd) damaged(odd, `Its columns are not those of ${sources.find((path) => path !== odd) ?? 'a run'}`);

  const descriptor = openSync(target, 'w');
  const pending = Buffer.allocUnsafe(2 * BUFFER_BYTES);
  let length = 0;
  let unreported = 0;
  const flush = (): void => {
    writeFileSync(descriptor, pending.subarray(0, length));
    length = 0;
  };
  const put = (bytes: Buffer, from: number, to: number): void => {
    unreported += to - from;
    for (let at = from; at < to;) {
      const copied = bytes.copy(pending, length, at, to);
      at += copied;
      length += copied;
      if (length === pending.length) flush();
    }
  };
  try {
    put(header, 0, header.length);
    for (let point = 0; point < owners.length;) {
      if (!readers[owners[point]].take(point, put)) point++;
      if (unreported < BUFFER_BYTES) continue;
      await wrote(unreported);
      unreported = 0;
    }
    flush();
  } finally {
    closeSync(descriptor);
  }
  await wrote(unreported);
  for (const reader of readers) if (!reader.exhausted) damaged(reader.path, 'It has rows that are out of place');
}
