/** Writes the edits of a live run as `changes`, so that the run can be made again. */
import { formatCount } from '../format';
import type { RecordedEdits } from '../live';
import { InputError, refuse } from '../problem';
import { isObject, joinPath, ownValue, sameJson, type Json, type JsonObject } from '../schema/fields';
import { childOf, fieldAt, valueAt, withValue } from '../schema/tree';
import type { Change } from './data';
import type { Experiment } from './experiment';
import { amountText, readWith } from './load';
import { overlap } from './overrides';

/** This is half of the changes that an experiment may have, which leaves room for the file's own. */
const MAX_CHANGES = 10_000;
/** An edit of one of these keys does not alter a run in progress, so a replay takes its last value from time 0. */
const OUTPUT_KEYS = ['duration', 'steps', 'dt', 'sampleInterval', 'record'];

const replaced = (root: JsonObject, path: string, value: Json | undefined): JsonObject =>
  JSON.parse(JSON.stringify(withValue(undefined, root, path.split('.'), value))) as JsonObject;

/** Finds the narrowest paths at which two experiments differ. A spread counts as one value. */
function differences(before: JsonObject, after: Experiment): string[] {
  const within = (a: Json | undefined, b: Json | undefined, path: string): string[] => {
    if (sameJson(a, b)) return [];
    const lists = Array.isArray(a) && Array.isArray(b) && a.length === b.length;
    if (path === 'changes' || after.quantities.has(path) || !(lists || (isObject(a) && isObject(b)))) return [path];
    const keys = [...new Set([...Object.keys(a), ...Object.keys(b)])];
    const [was, is] = [a, b].map((one) => Object.keys(one).filter((key) => key in a && key in b));
    // The order of a record's entries affects results, so a record that was reordered differs as a whole.
    if (path && !sameJson(was, is) && fieldAt(after.model.schema, after.filled, path).type === 'record') return [path];
    return keys.flatMap((key) => within(childOf(a, key), childOf(b, key), joinPath(path, key)));
  };
  return within(before, after.filled, '');
}

/** Gives the experiment that replays a recorded live run. */
export function experimentOf({ start, changes }: RecordedEdits): JsonObject {
  const written = Array.isArray(start.changes) ? start.changes : [];
  // At one step the file's own changes come last, as they overruled the edits in the live run.
  return changes.length > 0 ? { ...start, changes: [...changes, ...written] } : start;
}

/** The edits of one pass of a live run, from time 0. A log is immutable, so each edit gives a new one. */
export class EditLog {
  private constructor(
    readonly recording: RecordedEdits,
    /**
     * The experiment that the run continues with. It has the recorded changes, since a solver may read earlier values.
     */
    readonly experiment: Experiment,
    /** The experiment as the user last edited it. */
    private readonly edited: Experiment,
    private readonly recorded: Change[],
  ) {}

  static from(experiment: Experiment): EditLog {
    return new EditLog({ start: experiment.filled, changes: [] }, experiment, experiment, []);
  }

  /** `sameFile` tells whether two names stand for one data file, as they do after saving in another folder. */
  after(edited: Experiment, step: number, sameFile: (was: string, is: string) => boolean): EditLog {
    if (this.recording.gap) return new EditLog(this.recording, edited, edited, []);
    let before = this.edited.filled;
    for (const [path, name] of edited.files) {
      const was = this.edited.files.get(path);
      if (was !== undefined && was !== name && sameFile(was, name)) before = replaced(before, path, name);
    }
    const paths = differences(before, edited);
    try {
      return paths.length > 0 ? this.record(paths, edited, step) : this;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const [{ path, message }] = error.problems;
      const gap = { step, path: path.replace(/^changes\.0\.set\./, ''), reason: message };
      return new EditLog({ ...this.recording, gap }, edited, edited, []);
    }
  }

  private record(paths: string[], edited: Experiment, step: number): EditLog {
    let { start, changes } = this.recording;
    let { recorded } = this;
    const set: JsonObject = {};
    const probes = new Set<string>();
    const { outputKeys = [], probePlace } = edited.model.liveEdits ?? {};
    for (const path of paths) {
      const [key, name = ''] = path.split('.');
      const was = this.edited.quantities.get(path);
      const is = edited.quantities.get(path);
      const overruled = edited.changes.some((change) => change.step <= step && change.values.has(path));
      if (OUTPUT_KEYS.includes(key) || outputKeys.includes(key))
        start = replaced(start, key, ownValue(edited.filled, key));
      else if (key === 'probes' && !(was && is && probePlace?.test(path))) probes.add(name ? `${key}.${name}` : key);
      else if (key === 'parameters' && name && valueAt(start, path) === undefined)
        start = replaced(start, path, valueAt(edited.filled, path));
      // A removed parameter needs no change, since no formula uses it any more.
      else if (!overruled && !(key === 'parameters' && name && !is)) set[path] = this.valueFor(path, edited);
    }

    // A probe that is new or of another kind records from time 0, where it now stands.
    for (const probe of probes) {
      const elsewhere = ([path]: [string, unknown]): boolean => !overlap(path, probe);
      start = replaced(start, probe, valueAt(edited.filled, probe));
      changes = changes
        .map((change) => ({ ...change, set: Object.fromEntries(Object.entries(change.set).filter(elsewhere)) }))
        .filter((change) => Object.keys(change.set).length > 0);
      recorded = recorded
        .map((change) => ({ ...change, values: new Map([...change.values].filter(elsewhere)) }))
        .filter(({ values }) => values.size > 0);
    }

    const fresh = Object.entries(set).filter(([path]) => ![...probes].some((probe) => overlap(path, probe)));
    // Edits at the same step merge into one change.
    const joins = changes.at(-1)?.step === step;
    const change = { step, set: { ...(joins && changes.at(-1)?.set), ...Object.fromEntries(fresh) } };
    const read = readWith(() => edited.model, { ...start, changes: [change] }, edited.inputs);
    if (fresh.length > 0) {
      const kept = changes.length - Number(joins);
      if (kept === MAX_CHANGES) refuse(paths[0], `A run can record ${formatCount(MAX_CHANGES)} changes at most.`);
      changes = [...changes.slice(0, kept), change];
      recorded = [...recorded.slice(0, kept), ...read.changes];
    }
    const all = [...recorded, ...edited.changes].sort((a, b) => a.step - b.step);
    return new EditLog({ start, changes }, { ...read, changes: all }, edited, recorded);
  }

  private valueFor(path: string, edited: Experiment): Json {
    const was = this.edited.quantities.get(path);
    const is = edited.quantities.get(path);
    const first = valueAt(this.recording.start, path);
    const value = valueAt(edited.filled, path);
    if (value === undefined) refuse(path, 'It was removed, and only a number that changes can be recorded.');
    if (first === undefined) refuse(path, 'It was added, and only a number that changes can be recorded.');
    if (!was || !is) refuse(path, 'It is not a number, and only a number that changes can be recorded.');
    if (was.unit !== is.unit) refuse(path, 'It became another kind of quantity.');
    if (isObject(value) && edited.files.has(`${path}.file`)) refuse(path, 'A change cannot read a file.');
    // Beside a value in another unit, a bare number would be ambiguous.
    return typeof value === 'number' && typeof first !== 'number' ? amountText(value, is.unit) : value;
  }
}
