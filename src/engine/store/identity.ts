/** A run's identity is what must be the same in all of its shards and attempts. This file also names any difference. */
import { createHash } from 'node:crypto';
// Every run loads this, and the whole of Zod would add to its start.
import * as z from 'zod/mini';
import { version } from '../../../package.json';
import type { Experiment } from '../../core/experiment/experiment';
import { normalForm } from '../../core/stored-experiment';
import type { CsvStyle } from '../../core/messages';
import { quote } from '../../core/problem';
import type { Json } from '../../core/schema/fields';
import { copyOf, portable } from './inputs/portable';
import { readRecordJson } from './inputs/plain-file';
import { PLAIN_FILE } from './names';
import { orNothing } from './owner';
import { jsonText } from './record';

export const IDENTITY = z.object({
  /** The release that wrote experiment.json. */
  program: z.string(),
  csv: z.enum(['plain', 'semicolon']),
  /** The SHA-256 of experiment.json. */
  experiment: z.string(),
  /** The SHA-256 of each file in inputs/. */
  inputs: z.record(z.string().check(z.regex(PLAIN_FILE)), z.string()),
});

export type Identity = z.infer<typeof IDENTITY>;

export const digest = (bytes: string | Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export function identityOf(source: Experiment, csv: CsvStyle): Identity {
  const { experiment, copies } = portable(source);
  const inputs = Object.fromEntries([...copies].map(([name, copy]) => [copy, digest(copyOf(source, name))]));
  return { program: version, csv, experiment: digest(jsonText(experiment)), inputs };
}

/** An identity, with a function that reads its experiment. The experiment is read only to name a difference. */
export interface IdentifiedRun {
  identity: Identity;
  experiment(): unknown;
}

export const identifyRun = (experiment: Experiment, csv: CsvStyle): IdentifiedRun => ({
  identity: identityOf(experiment, csv),
  experiment: () => portable(experiment).experiment,
});

export function storedRun(identity: Identity, file: string): IdentifiedRun {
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

const OTHER_ORDER = 'the experiment differs, if only in its order';

/** Releases write out different defaults, so their experiments are compared by meaning and not by digest. */
function changeAcrossReleases(one: IdentifiedRun, other: IdentifiedRun): string | undefined {
  const [is, was] = [one, other].map((run) => orNothing(() => normalForm(run.experiment() as Json)));
  if (!is || !was) return 'the experiment of another release of Spikewave cannot be read';
  return JSON.stringify(is) === JSON.stringify(was) ? undefined : (firstChange(is, was, []) ?? OTHER_ORDER);
}

/** Says how `one` differs from `other`, as a clause about `one`. Returns nothing if they are the same. */
export function difference(one: IdentifiedRun, other: IdentifiedRun): string | undefined {
  const a = one.identity;
  const b = other.identity;
  if (a.experiment !== b.experiment) {
    if (a.program === b.program) return firstChange(one.experiment(), other.experiment(), []) ?? OTHER_ORDER;
    const change = changeAcrossReleases(one, other);
    if (change) return change;
  }
  const input = Object.keys({ ...a.inputs, ...b.inputs }).find((file) => a.inputs[file] !== b.inputs[file]);
  if (input) return `the input file ${input.replace('inputs/', '')} has other contents`;
  return a.csv === b.csv ? undefined : `--csv is ${a.csv}, not ${b.csv}`;
}
