/** The options that the API's calls share, and their checks. A caller in JavaScript or Python may pass anything. */
import * as z from 'zod/mini';
import type { LiveFrame } from '../core/live';
import type { AnyView, WatchKeys } from '../core/models';
import type { DeviceChoice, CsvStyle, JobProgress } from '../core/messages';
import { quote, refuseSource, suggest } from '../core/problem';
import { MAX_SHARDS } from '../engine/store/shards/assignment';

export { MAX_SHARDS };
export const MAX_THREADS = 512;

/** An array of any number of dimensions, with its last index fastest. */
export interface NdArray<Data = Float32Array | Float64Array> {
  data: Data;
  shape: number[];
}

export interface LoadOptions {
  /** Values that replace the experiment's own, by their dotted paths. */
  set?: Record<string, unknown>;
  /** Where the experiment's data files are looked for. The default is the file's folder, or the working directory. */
  folder?: string;
  /** Data files in memory, by the names that the experiment gives them: their bytes, or an array, which reads as .npy. */
  files?: Record<string, Uint8Array | NdArray<ArrayLike<number>>>;
}

export interface CallOptions {
  /** `auto` (the default), `cpu`, `gpu`, `all`, or ids from `devices` with commas between. */
  device?: string;
  /** CPU threads. The default is one for each core. */
  threads?: number;
  /** Cancels the call, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** Hears which devices were chosen, and why. */
  onChoice?: (choice: DeviceChoice) => void;
  onProgress?: (progress: JobProgress) => void;
  /** Without it, each distinct warning goes once to `process.emitWarning`. */
  onWarning?: (message: string) => void;
}

export interface LiveSettings {
  device?: string;
  /** What the frames show. Its keys depend on the model, and each has a default. */
  watch?: WatchKeys;
  playing?: boolean;
  /** The model time to simulate in each second. The default, null, is as fast as possible. */
  speed?: number | null;
  /** Start again at the end. */
  repeat?: boolean;
}

/** One picture of a live run. `view.model` tells the models' views apart. */
export interface Frame extends LiveFrame {
  view: AnyView;
}

export interface LiveOptions extends LiveSettings, LoadOptions, Pick<CallOptions, 'onChoice' | 'onWarning'> {
  /** The next frame is sent when this has returned, or its promise has settled. Frames in between are left out. */
  onFrame: (frame: Frame) => void | Promise<void>;
  /** Without it, an error is thrown as an unhandled rejection. */
  onError?: (error: Error) => void;
}

export interface EstimateOptions extends LoadOptions, Pick<CallOptions, 'device' | 'threads' | 'signal'> {}

export interface EvaluateOptions extends CallOptions, LoadOptions {
  /** The tables to return besides the summary. The default is all that the experiment records. */
  tables?: string[];
}

export interface AccuracyOptions extends CallOptions, LoadOptions {
  /** The sweep point to check, counted from 0. The default is the first. */
  point?: number;
}

/** One of `count` shares of a sweep, counted from 1. */
export interface ShardOption {
  index: number;
  count: number;
}

export interface ResumeOptions extends CallOptions {
  /** Seconds between checkpoints. By default they take about 2% of the run. */
  checkpoint?: number;
  shard?: ShardOption;
  /** Hears how much of an unfinished run was solved before, from 0 to 1, when that run is taken up. */
  onResume?: (share: number) => void;
}

export interface RunOptions extends ResumeOptions, LoadOptions {
  /** The folder for the results. Without it they stay in memory, and nothing is written. */
  out?: string;
  csv?: CsvStyle;
  /** Replace the results that the folder holds, and drop an unfinished run there. */
  force?: boolean;
  /** If the folder holds an unfinished run of this experiment, finish that. */
  resume?: boolean;
  /** Also write what each device did, as trace.json and profile.json. */
  profile?: boolean;
}

const callback = z.custom((value) => typeof value === 'function');
const count = z.int().check(z.gte(1));

/** Each option's check, and what it expects in words. */
const RULES = {
  device: [z.string(), 'a name such as "cpu" or "gpu"'],
  threads: [count.check(z.lte(MAX_THREADS)), `a whole number from 1 to ${MAX_THREADS}`],
  signal: [z.instanceof(AbortSignal), 'an AbortSignal'],
  onChoice: [callback, 'a function'],
  onProgress: [callback, 'a function'],
  onWarning: [callback, 'a function'],
  onResume: [callback, 'a function'],
  set: [z.record(z.string(), z.unknown()), 'an object of paths and values'],
  folder: [z.string(), 'a path'],
  node: [z.string(), 'a path'],
  files: [z.record(z.string(), z.unknown()), 'an object of names and contents'],
  tables: [z.array(z.string()), 'a list of names'],
  point: [z.int().check(z.gte(0)), 'a whole number, counted from 0'],
  checkpoint: [z.number().check(z.gte(0)), 'a number of seconds'],
  shard: [
    z
      .object({ index: count, count: count.check(z.lte(MAX_SHARDS)) })
      .check(z.refine((shard) => shard.index <= shard.count)),
    `{index, count}, with an index from 1 to count, and a count up to ${MAX_SHARDS}`,
  ],
  out: [z.string().check(z.minLength(1)), 'the path of a folder'],
  csv: [z.enum(['plain', 'semicolon']), '"plain" or "semicolon"'],
  force: [z.boolean(), 'true or false'],
  resume: [z.boolean(), 'true or false'],
  profile: [z.boolean(), 'true or false'],
  watch: [z.record(z.string(), z.unknown()), 'an object'],
  playing: [z.boolean(), 'true or false'],
  speed: [z.nullable(z.number().check(z.positive())), 'a number above 0'],
  repeat: [z.boolean(), 'true or false'],
  onFrame: [callback, 'a function'],
  onError: [callback, 'a function'],
} satisfies Record<
  keyof (RunOptions & EvaluateOptions & LiveOptions & AccuracyOptions) | 'node',
  [z.ZodMiniType, string]
>;

type OptionName = keyof typeof RULES;

export const LOAD_OPTIONS: OptionName[] = ['set', 'folder', 'files'];
export const CALL_OPTIONS: OptionName[] = ['device', 'threads', 'signal', 'onChoice', 'onProgress', 'onWarning'];
export const RESUME_OPTIONS: OptionName[] = [...CALL_OPTIONS, 'checkpoint', 'shard', 'onResume'];
export const FOLDER_OPTIONS: OptionName[] = ['csv', 'force', 'resume', 'profile', 'checkpoint', 'shard'];
export const LIVE_SETTINGS: OptionName[] = ['device', 'watch', 'playing', 'speed', 'repeat'];

/** A mistyped option would otherwise be ignored, and `output` in place of `out` would lose a run's files. */
export function checkOptions(options: unknown, known: OptionName[], required: OptionName[] = []): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    refuseSource('options', `Expected an object of options, but found ${quote(options)}.`);
  const absent = Object.fromEntries(required.map((name) => [name, undefined]));
  for (const [key, value] of Object.entries<unknown>({ ...absent, ...options })) {
    if (value === undefined && !(key in absent)) continue;
    const name = known.find((each) => each === key);
    if (!name) refuseSource(key, `There is no such option. ${suggest(key, [...new Set(known)])}`);
    const [rule, expected] = RULES[name];
    if (!rule.safeParse(value).success)
      refuseSource(
        key,
        `Expected ${expected}, but found ${typeof value === 'function' ? 'a function' : quote(value)}.`,
      );
  }
}
