import { InvalidArgumentError } from 'commander';
import { formatCount } from '../core/format';
import { MAX_SHARDS, type Shard } from '../engine/shards/share';

export function shardCount(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MAX_SHARDS)
    throw new InvalidArgumentError(`Give a whole number from 1 to ${formatCount(MAX_SHARDS)}.`);
  return Number(text);
}

export function parseShard(text: string, earlier?: Shard): Shard {
  if (earlier) throw new InvalidArgumentError('A run takes one shard. Start another run for each.');
  const found = /^(\d+)\/(\d+)$/.exec(text.trim());
  if (!found) throw new InvalidArgumentError('Write it as i/n, with i from 1 to n: 2/8 is the second of eight shards.');
  const [index, count] = [Number(found[1]), Number(found[2])];
  if (count < 1 || count > MAX_SHARDS)
    throw new InvalidArgumentError(`The number of shards goes from 1 to ${formatCount(MAX_SHARDS)}.`);
  if (index < 1 || index > count)
    throw new InvalidArgumentError(
      `Shards count from 1: they are 1/${count} to ${count}/${count}.${index < 1 ? ' Add 1 to an index that counts from 0.' : ''}`,
    );
  return { index, count };
}
