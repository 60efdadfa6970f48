/** The options that several commands take. */
import { InvalidArgumentError, Option } from 'commander';
import { MAX_SHARDS, MAX_THREADS, type ShardOption } from '../api/options';
import { formatCount } from '../core/format';

const countUpTo =
  (most: number) =>
  (text: string): number => {
    if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > most)
      throw new InvalidArgumentError(`Give a whole number from 1 to ${formatCount(most)}.`);
    return Number(text);
  };

export const threadsOption = (help: string): Option =>
  new Option('--threads <n>', help).argParser(countUpTo(MAX_THREADS));
export const threads = threadsOption('CPU threads (default: one for each core)');
export const device = new Option(
  '--device <device>',
  'auto, cpu, gpu, all, or ids from "spikewave devices" with commas between',
).default('auto');
export const csv = new Option('--csv <style>', 'semicolon also writes decimal commas')
  .choices(['plain', 'semicolon'])
  .default('plain');
export const precision = new Option('--precision <format>', "override the file's; f64 runs on the CPU").choices([
  'f32',
  'f64',
]);
export const set = new Option('--set <path=value>', 'override one value of the file; may be repeated').argParser(
  (value, earlier?: string[]) => [...(earlier ?? []), value],
);

export const point = new Option('--point <n>', 'the sweep point whose accuracy is checked (default: 0)')
  .implies({ accuracy: true })
  .argParser((text) => {
    if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number, counted from 0.');
    return Number(text);
  });

export const checkpoint = new Option(
  '--checkpoint <seconds>',
  'time between checkpoints (default: as often as costs about 2% of the run)',
).argParser((text) => {
  if (!/^(\d+\.?\d*|\.\d+)$/.test(text)) throw new InvalidArgumentError('Give a number of seconds, 0 or more.');
  return Number(text);
});

export const shardCount = countUpTo(MAX_SHARDS);

export function parseShard(text: string, earlier?: ShardOption): ShardOption {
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
