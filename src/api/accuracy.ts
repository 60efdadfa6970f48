/** The accuracy check: one point is solved as it is, and again more exactly in one way at a time. */
import { estimate } from '../core/experiment/estimate';
import type { Loaded } from '../core/experiment/load';
import type { ResultTable } from '../core/experiment/model';
import { loadExperiment } from '../core/models';
import { messageOf, refuseSource } from '../core/problem';
import { comparedMeasures, comparedTables, movementOf } from '../core/study/accuracy/movement';
import type { PointRecord, ResultRow } from '../core/study/accuracy/movement';
import { pointToCheck, refinementsOf } from '../core/study/accuracy/refinements';
import { unchecked, verdictOf, type AccuracyVerdict } from '../core/study/accuracy/verdict';
import type { Engine } from '../engine/schedule/engine';
import { evaluatePoints, type Evaluation } from '../engine/schedule/evaluate';
import { RunError } from './errors';
import type { CheckedExperiment } from './load';
import type { AccuracyOptions, CallOptions } from './options';

function* rowsOf({ rows }: Evaluation, { file, columns }: ResultTable): Generator<ResultRow, undefined> {
  for (const block of rows.get(file) ?? [])
    for (let at = 0; at < block.length; at += columns.length) yield block.subarray(at, at + columns.length);
}

function recordOf(evaluation: Evaluation, what: string): PointRecord {
  const { solved, study, measures, failures } = evaluation;
  const failure = failures.at(0);
  if (failure) throw new RunError(`The ${what} ${failure.status}: ${failure.cause}.`);
  const found = study && comparedMeasures(solved.experiment).map((name) => Number(study.table.columns[name][0]));
  return { measures: found ?? measures, rows: (table) => rowsOf(evaluation, table) };
}

export async function checkAccuracy(
  engine: Engine,
  checked: CheckedExperiment,
  options: AccuracyOptions & Required<Pick<CallOptions, 'signal' | 'onWarning'>>,
): Promise<AccuracyVerdict[]> {
  const { point = 0, device = 'auto', signal, onChoice, onWarning: onNotice } = options;
  const whole = checked.loaded.experiment;
  if (point >= whole.points)
    refuseSource('point', `There is no point ${point}. The points go from 0 to ${whole.points - 1}.`);
  const single = pointToCheck(whole, point);
  const load = (text: string): Loaded => loadExperiment(text, [], whole.inputs);
  const own = load(JSON.stringify(single.filled));
  const reruns = refinementsOf(single).map((each) => ('text' in each ? { ...each, loaded: load(each.text) } : each));

  const total = reruns.reduce(
    (sum, each) => sum + ('loaded' in each ? estimate(each.loaded).work : 0),
    estimate(own).work,
  );
  let done = 0;
  const tables = comparedTables(single).map(({ file }) => file);
  const evaluate = (loaded: Loaded): Promise<Evaluation> => {
    const before = done;
    const { work } = estimate(loaded);
    done += work;
    return evaluatePoints(engine, loaded, {
      device,
      signal,
      inputs: checked.currentSources(),
      tables,
      onChoice,
      onNotice,
      onProgress: (progress) => options.onProgress?.({ ...progress, share: (before + progress.share * work) / total }),
    });
  };

  const before = recordOf(await evaluate(own), 'run');
  const verdicts: AccuracyVerdict[] = [];
  for (const rerun of reruns) {
    try {
      if ('problem' in rerun) throw new Error(rerun.problem);
      const after = recordOf(await evaluate(rerun.loaded), 'rerun');
      verdicts.push(verdictOf(single, rerun.kind, movementOf(single, before, after)));
    } catch (error) {
      signal.throwIfAborted();
      verdicts.push(unchecked(rerun.kind, messageOf(error)));
    }
  }
  return verdicts;
}
