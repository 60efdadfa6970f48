/** An experiment whose points are the trials of its study. */
import { present } from '../assert';
import { axisValue, type Axis } from './axes';
import type { ExperimentData } from './data';
import type { Experiment } from './experiment';
import type { Trials } from './study-plan';

/** The experiment over every value that its points may take, those that a study tries included. */
export const envelopeOf = <Data extends ExperimentData>(experiment: Data): Data =>
  experiment.study ? { ...experiment, ...experiment.study.envelope } : experiment;

/** Whether the file has a sweep. A study's own axes do not count. */
export const isSweep = ({ axes, study }: ExperimentData): boolean =>
  axes.some((axis) => !study?.sought.some(({ path }) => path === axis.path));

/** Gives the sought paths axes of their own. With `trials.points`, point i is trial i, and records only its measures. */
export function withTrials(experiment: Experiment, trials: Trials): Experiment {
  const { model, settings, axes } = experiment;
  const { points } = trials;
  const listed = { stride: 1, dimension: axes.length, scattered: true };
  const sought = present(experiment.study, 'a study').sought.map((path, i): Axis => ({
    ...path,
    ...listed,
    values: trials.values[i],
  }));
  if (!points) return { ...experiment, trials, axes: [...axes, ...sought] };
  const swept = axes.map((axis): Axis => {
    const values = new Float64Array(points.length);
    for (let i = 0; i < values.length; i++) values[i] = axisValue(axis, points[i]);
    return { ...axis, ...listed, values };
  });
  return {
    ...experiment,
    settings: model.measuresOnly(settings),
    trials,
    axes: [...swept, ...sought],
    points: points.length,
  };
}
