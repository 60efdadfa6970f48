/** What must be the same in all shards and sittings of one run, and how to say what is not. */
import { createHash } from 'node:crypto';
// Every run loads this, and the whole of Zod would add to its start.
import * as z from 'zod/mini';
import { version } from '../../../package.json';
import type { Experiment } from '../../core/experiment/experiment';
import type { CsvStyle } from '../../core/messages';
import { quote } from '../../core/problem';
import { copyOf, portable } from '../files/portable';
import { readRecordJson } from '../files/plain';
import { PLAIN_FILE } from './folder';
import { jsonText } from './record';

export const IDENTITY = z.object({
  program: z.string(),
  csv: z.enum(['plain', 'semicolon']),
  /** The SHA-256 of experiment.json. */
  experiment: z.string(),
  /** That of each file in inputs/. */
  inputs: z.record(z.string().check(z.regex(PLAIN_FILE)), z.string()),
});

export type Identity = z.infer<typeof IDENTITY>;

export const digest = (bytes: string | Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export function identityOf(source: Experiment, csv: CsvStyle): Identity {
  const { experiment, copies } = portable(source);
  const inputs = Object.fromEntries([...copies].map(([name, copy]) => [copy, digest(copyOf(source, name))]));
  return { program: version, csv, experiment: digest(jsonText(experiment)), inputs };
}

/** An identity, with a way to its experiment. That is read only to name a difference. */
export interface Side {
  identity: Identity;
  experiment(): unknown;
}

export function sideAt(identity: Identity, file: string): Side {
  const experiment = (): unknown => {
    try {
      return readRecordJson(file);
    } catch {
      return undefined;
    }
  };
  return { identity, experiment };
}

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

function firstChange(is: unknown, was: unknown, path: string[]): string | undefined {
  if (isBranch(is) && isBranch(was)) {
    for (const key of new Set([...Object.keys(is), ...Object.keys(was)])) {
      const change = firstChange(is[key], was[key], [...path, key]);
      if (change) return change;
    }
    return undefined;
  }
  if (is === was || path.length === 0) return undefined;
  const [now, before] = [is, was].map((value) => (value === undefined ? 'left out' : quote(value)));
  return `${path.join('.')} is ${now}, not ${before}`;
}

/** How `one` differs from `other`, as a clause about `one`. Nothing if they are the same. */
export function difference(one: Side, other: Side): string | undefined {
  const [a, b] = [one.identity, other.identity];
  if (a.program !== b.program) return `the version of Spikewave is ${a.program}, not ${b.program}`;
  if (a.experiment !== b.experiment)
    return firstChange(one.experiment(), other.experiment(), []) ?? 'the experiment differs, if only in its order';
  const input = Object.keys({ ...a.inputs, ...b.inputs }).find((file) => a.inputs[file] !== b.inputs[file]);
  if (input) return `the input file ${input.replace('inputs/', '')} has other contents`;
  return a.csv === b.csv ? undefined : `--csv is ${a.csv}, not ${b.csv}`;
}
